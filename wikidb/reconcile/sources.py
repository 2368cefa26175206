"""The files that hold proposals, and which of YAML, JSON and Markdown each one is."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from wikidb.disk import MAX_FILE_BYTES, cause
from wikidb.model import Warn, WikidbError
from wikidb.parse.decode import decode_input
from wikidb.reconcile.data import Line, load_json, load_yaml
from wikidb.reconcile.outline import Outline, bullet_text

TEXT_KEYS = ("content", "task", "pattern", "rules")

_OPENS_WITH_KEY = re.compile(r"(?:(?:#.*|---)?\n)*[\w-]+:(?:\s|$)")
_ITEM_KEY = re.compile(rf"^[ \t-]*\{{?(?:{'|'.join(TEXT_KEYS)}):\s", re.MULTILINE)
_ONLY_MARKDOWN = re.compile(r"^(?:```|~~~|[*+] |\d+\. )", re.MULTILINE)


class Source(NamedTuple):
    """Proposals as text. The extension of `name`, if it has one, tells their format."""

    name: str
    text: str

    @property
    def agent(self) -> str:
        """The source of items that stand under no key."""
        return PurePath(self.name).stem


def read_sources(sources: Sequence[Source | str | Path], encoding: str | None) -> list[Source]:
    if not sources:
        raise WikidbError(
            "There is nothing to reconcile. Name a file of proposals, or - for stdin."
        )
    # A file that two globs match is still one voice.
    once = {n if isinstance(s, Source) else os.path.abspath(s): s for n, s in enumerate(sources)}
    return [s if isinstance(s, Source) else read_source(s, encoding) for s in once.values()]


def read_source(path: str | Path, encoding: str | None = None) -> Source:
    """A file, or standard input for `-`. A pipe will do, as `<(agent)` gives."""
    name = "stdin" if path == "-" else str(path).encode(errors="replace").decode()
    try:
        if path == "-":
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if sys.stdin else b""
        else:
            with open(path, "rb") as stream:
                data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise WikidbError(f"Cannot read {name}: {cause(error)}. Name a readable file.") from None
    if len(data) > MAX_FILE_BYTES:
        raise WikidbError(f"{name} is larger than {MAX_FILE_BYTES >> 20} MiB. Split it.")
    return Source(name, decode_input(data, name, encoding))


def load_documents(source: Source, warn: Warn) -> list[Any]:
    """The data that a source holds. Markdown's bullets come as lists under their headings."""
    text = decode_input(source.text.encode(errors="replace"), source.name)
    form = _format(source.name, text)
    if form == "markdown":
        return _from_markdown(text, source.name, warn)
    return load_data(text, source.name, warn, is_json=form == "json")


def load_data(text: str, name: str, warn: Warn, is_json: bool) -> list[Any]:
    """JSON that fails may still be YAML: `{a: [b]}`, or a list with a trailing comma."""
    if not is_json:
        return load_yaml(text, name, warn)
    try:
        return [load_json(text, name)]
    except WikidbError as error:
        try:
            documents = load_yaml(text, name, warn)
        except WikidbError:
            raise error from None
        if not all(isinstance(data, dict | list) and type(data) is not Line for data in documents):
            raise
        return documents


def _format(name: str, text: str) -> str:
    extension = PurePath(name).suffix.lower()
    # An agent often wraps its answer in a fence, whatever the file is called.
    if extension in (".md", ".markdown") or text.lstrip().startswith("```"):
        return "markdown"
    if extension == ".json" or text.lstrip().startswith(("{", "[")):
        return "json"
    if extension in (".yaml", ".yml"):
        return "yaml"
    is_yaml = not _ONLY_MARKDOWN.search(text) and (
        _OPENS_WITH_KEY.match(text) or _ITEM_KEY.search(text)
    )
    return "yaml" if is_yaml else "markdown"


def _from_markdown(text: str, name: str, warn: Warn) -> list[Any]:
    outline = Outline(text)
    documents: list[Any] = []
    section = None
    for block in outline.blocks:
        lines = outline.lines[block.start : block.end]
        if block.kind == "heading":
            section = block.text if block.level > 1 else None
        elif block.kind == "list":
            rules = [bullet_text(outline.lines[start:end]) for start, end in block.bullets]
            documents.append([{"section": section, "rules": rules}])
        elif block.kind == "code" and _holds_data(block.text, lines, len(outline.blocks)):
            is_closed = len(lines) > 1 and lines[-1].lstrip().startswith(("```", "~~~"))
            # The blank lines keep an error's line number true to the file.
            inside = "\n" * (block.start + 1) + "\n".join(lines[1 : -1 if is_closed else None])
            documents += load_data(inside + "\n", name, warn, is_json=block.text == "json")
    return documents


def _holds_data(language: str, lines: list[str], blocks: int) -> bool:
    """A fence that names no language counts if it is all that there is."""
    is_alone = not language and blocks == 1 and lines[0].startswith("```")
    return is_alone or language in ("yaml", "yml", "json")
