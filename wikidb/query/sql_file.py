"""A stored check or query: an SQL file that opens with `-- key: value` comments."""

import os
import re
from typing import NamedTuple

from wikidb.files.source import FileSource
from wikidb.model import STATE_FOLDER, WikidbError, bundled_sql
from wikidb.text import nfc

_ENTRY = re.compile(r"-- ?([A-Za-z][\w.-]*(?: \w+)?)\s*:(?:\s+(.*))?")
_INDENT = "--   "
_LARGEST = 1024 * 1024


class SqlFile(NamedTuple):
    name: str
    origin: str  # its path, for messages
    is_bundled: bool
    text: str
    header: dict[str, str]
    error: str | None = None  # why it cannot be read; that matters only to whoever runs it


def read_header(text: str) -> dict[str, str]:
    """Parse the header. An entry continues over the comment lines indented under it."""
    entries: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in text.lstrip().split("\n"):
        line = line.rstrip()
        if not line.startswith("--"):
            break
        if line.startswith(_INDENT) or line == "--":
            lines.append(line[len(_INDENT) :])
        elif entry := _ENTRY.fullmatch(line):
            lines = entries[entry[1].lower()] = [entry[2] or ""]
        else:
            lines = []
    return {key: "\n".join(lines).strip("\n") for key, lines in entries.items()}


def bundled_files(folder: str) -> dict[str, SqlFile]:
    files = {}
    for path in sorted(bundled_sql("queries", folder).glob("*.sql")):
        text = path.read_text(encoding="utf-8")
        origin = f"queries/{folder}/{path.name}"
        files[path.stem] = SqlFile(path.stem, origin, True, text, read_header(text))
    return files


def vault_files(source: FileSource, folder: str) -> dict[str, SqlFile]:
    """Read the vault's own SQL files, from a folder of `.wikidb`."""
    files = {}
    for file_name in source.list_names(f"{source.state_path()}/{folder}"):
        if file_name.lower().endswith(".sql") and not file_name.startswith("."):
            name = nfc(os.fsencode(file_name[: -len(".sql")]).decode(errors="replace"))
            files[name] = _read(source, name, f"{STATE_FOLDER}/{folder}/{file_name}")
    return files


def _read(source: FileSource, name: str, origin: str) -> SqlFile:
    try:
        text = nfc(source.read_text(origin, limit=_LARGEST) or "")
    except WikidbError as error:
        return SqlFile(name, origin, False, "", {}, str(error))
    return SqlFile(name, origin, False, text, read_header(text))
