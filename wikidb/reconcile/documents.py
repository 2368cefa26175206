"""The files that are compared with and written to, read once each."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from wikidb.config import Settings
from wikidb.disk import is_inside, read_inside
from wikidb.model import Warn, WikidbError
from wikidb.parse.decode import decode_input, encoding_of
from wikidb.reconcile.items import Item
from wikidb.reconcile.outline import Outline
from wikidb.reconcile.paths import target_path

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LONGEST_POINTER = 60  # words


class Edit(NamedTuple):
    """Lines that take the place of the lines from `start` up to `end`."""

    start: int
    end: int
    lines: list[str]
    section: str | None


class Document:
    def __init__(self, path: str, data: bytes | None, encoding: str | None) -> None:
        """`data` is None for a file that does not exist yet."""
        self.path, self.data, self.fallback = path, data, encoding
        self.text = decode_input(data or b"", path, encoding)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.text)

    def edited(self, edits: Iterable[Edit]) -> "Document":
        """The file after edits that are in order and apart. Every other byte stays."""
        data = self.data or b""
        encoding = encoding_of(data)
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            encoding = self.fallback or encoding
            text = data.decode(encoding)
        mark = "\ufeff" * text.startswith("\ufeff")
        old = _LINE.findall(text, len(mark))
        endings = Counter(map(_ending, old))
        del endings[""]
        newline = max(endings, key=endings.__getitem__, default="\n")
        new, position = [], 0
        for edit in edits:
            new += old[position : edit.start]
            if new and edit.lines and not new[-1].endswith(("\r", "\n")):
                new[-1] += newline
            is_swap = len(edit.lines) == 1 and edit.end > edit.start
            ending = _ending(old[edit.end - 1]) if is_swap else newline
            new += [line + ending for line in edit.lines]
            position = edit.end
        try:
            if text.encode(encoding) == data:
                result = "".join([mark, *new, *old[position:]]).encode(encoding)
                return Document(self.path, result, self.fallback)
        except UnicodeEncodeError:
            pass
        raise WikidbError(
            f"{self.path} is in {encoding}, which cannot hold the edited text. Save it as UTF-8."
        )


def _ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


class Documents:
    """The house rules, and any target on request. They come from disk: the index skips some."""

    def __init__(self, root: Path, settings: Settings, warn: Warn) -> None:
        self._root, self._settings, self._warn = root, settings, warn
        self.read: dict[str, Document] = {}
        self._by_name: dict[str, Document] = {}
        self.house_rules = {self.named(name).path for name in self._house_rule_names()}

    def named(self, name: str) -> Document:
        if name not in self._by_name:
            path = target_path(self._root, name)
            if path not in self.read:
                data = read_inside(self._root, path)
                self.read[path] = Document(path, data, self._settings.encoding)
            self._by_name[name] = self.read[path]
        return self._by_name[name]

    def target_of(self, item: Item) -> Document:
        default = self._settings.reconcile.tasks_file or "TODO.md"
        try:
            return self.named(item.file or (default if item.is_task else self._rules_file))
        except WikidbError as error:
            raise WikidbError(f"{item.origin}, item {item.id}: {error}") from None

    @cached_property
    def _rules_file(self) -> str:
        if self._settings.reconcile.rules_file:
            return self._settings.reconcile.rules_file
        has_claude, has_agents = ((self._root / f).exists() for f in ("CLAUDE.md", "AGENTS.md"))
        if has_agents and (not has_claude or _points_to_agents(self.named("CLAUDE.md"))):
            return "AGENTS.md"
        return "CLAUDE.md"

    def _house_rule_names(self) -> list[str]:
        names = ["CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md"]
        folder = self._root / ".claude/rules"
        if is_inside(self._root, folder):
            names += sorted(p.relative_to(self._root).as_posix() for p in folder.rglob("*.md"))
        else:
            self._warn(".claude/rules leads outside the vault, so its rules were not compared.")
        names = [name for name in names if (self._root / name).is_file()]
        for name in [name for name in names if not is_inside(self._root, self._root / name)]:
            self._warn(f"{name} leads outside the vault, so its rules were not compared.")
            names.remove(name)
        own = self._settings.reconcile.rules_file
        return [*names, own] if own else names


def _points_to_agents(claude: Document) -> bool:
    passages = claude.outline.passages
    others = [passage for passage in passages if "AGENTS" not in passage.text]
    has_own_rules = any(passage.kind == "bullet" for passage in others)
    words = sum(len(passage.text.split()) for passage in others)
    return len(others) < len(passages) and not has_own_rules and words <= _LONGEST_POINTER
