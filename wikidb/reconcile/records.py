"""The files in `.wikidb/history/`: a record per apply, with its files before and after."""

import json
import os
import re
from base64 import b64decode, b64encode
from pathlib import Path
from typing import Any, NamedTuple

from wikidb.disk import cause, read_regular, state_folder
from wikidb.model import WikidbError
from wikidb.reconcile.paths import target_path

FORMAT = 1
JOURNAL = "journal.json"

_RECORD_NAME = re.compile(r"[0-9]{4,9}\.json")
_MOST_BYTES = 1 << 30


class Change(NamedTuple):
    path: str
    before: bytes | None  # None if the apply created the file
    after: bytes


class Record(NamedTuple):
    id: int
    time: str
    sources: list[str]
    changes: list[Change]
    new_folders: list[str]
    fingerprint: str = ""  # of what was asked, and of the files as it left them

    def as_json(self) -> dict[str, Any]:
        files = [change.path for change in self.changes]
        return {"id": self.id, "time": self.time, "files": files, "sources": self.sources}

    def encode(self) -> bytes:
        files = [
            {
                "path": path,
                "before": None if before is None else b64encode(before).decode(),
                "after": b64encode(after).decode(),
            }
            for path, before, after in self.changes
        ]
        data = {"format": FORMAT, **self.as_json(), "files": files, "new_folders": self.new_folders}
        data["fingerprint"] = self.fingerprint
        return json.dumps(data, indent=1).encode() + b"\n"


def history_folder(root: Path) -> Path:
    folder = state_folder(root) / "history"
    if Path(os.path.realpath(folder)) != folder:
        raise WikidbError(f"{folder} is a symlink. Replace it with a real folder.")
    return folder


def record_file(root: Path, record_id: int) -> Path:
    return history_folder(root) / f"{record_id:04}.json"


def record_ids(root: Path) -> list[int]:
    folder = history_folder(root)
    try:
        names = os.listdir(folder) if folder.is_dir() else []
    except OSError as error:
        raise WikidbError(f"Cannot list {folder}: {cause(error)}. Check its permissions.") from None
    return sorted(int(name[:-5]) for name in names if _RECORD_NAME.fullmatch(name))


def read_record(file: Path) -> Record:
    try:
        if file.is_symlink():
            raise ValueError("a symlink")
        data = json.loads(read_regular(file, _MOST_BYTES))
        if _typed(data["format"], int) > FORMAT:
            raise WikidbError(f"{file} was written by a newer wikidb. Upgrade wikidb to use it.")
        changes = [
            Change(
                _typed(entry["path"], str),
                None if entry["before"] is None else b64decode(entry["before"], validate=True),
                b64decode(entry["after"], validate=True),
            )
            for entry in data["files"]
        ]
        sources, folders = (
            [_typed(x, str) for x in data[key]] for key in ("sources", "new_folders")
        )
        record_id = _typed(data["id"], int) if file.name == JOURNAL else int(file.stem)
        fingerprint = _typed(data.get("fingerprint", ""), str)
        return Record(record_id, _typed(data["time"], str), sources, changes, folders, fingerprint)
    except OSError as error:
        raise WikidbError(f"Cannot read {file}: {cause(error)}. Mend or remove it.") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise WikidbError(f"{file} is damaged. Restore it from a backup, or remove it.") from None


def with_checked_paths(root: Path, record: Record, file: Path) -> Record:
    """A history may come from a stranger, so its paths are checked like targets."""
    try:
        changes = [c._replace(path=target_path(root, c.path)) for c in record.changes]
    except WikidbError as error:
        problem = str(error).rpartition(". ")[0]
        raise WikidbError(f"Cannot use {file}: {problem}. Remove that record.") from None
    above = {folder.as_posix() for change in changes for folder in Path(change.path).parents[:-1]}
    return record._replace(changes=changes, new_folders=sorted(above & set(record.new_folders)))


def _typed(value: Any, wanted: type) -> Any:
    if type(value) is not wanted:
        raise TypeError(value)
    return value
