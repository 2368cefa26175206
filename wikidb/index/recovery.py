"""What to do when SQLite fails: rebuild a corrupt index of ours, and explain anything else."""

import os
import sqlite3
from pathlib import Path

from wikidb.disk import cause
from wikidb.model import WikidbError

APPLICATION_ID = int.from_bytes(b"wiki")
ELSEWHERE = "name another file with --db or WIKIDB_DB"

_NEXT_STEPS = {
    sqlite3.SQLITE_FULL: f"Free some space, or {ELSEWHERE}.",
    sqlite3.SQLITE_IOERR: f"Check that its disk has room, or {ELSEWHERE}.",
    sqlite3.SQLITE_READONLY: f"Make its folder writable, or {ELSEWHERE}.",
    sqlite3.SQLITE_CANTOPEN: f"Make its folder writable, or {ELSEWHERE}.",
}


def error_code(error: sqlite3.Error) -> int:
    return int(getattr(error, "sqlite_errorcode", None) or 0) & 0xFF


def is_corruption(error: sqlite3.Error) -> bool:
    is_damaged = error_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
    signs = ("no such table", "Could not decode", "unsupported file format")
    return is_damaged or str(error).startswith(signs)


def as_error(error: sqlite3.Error, path: Path) -> WikidbError:
    next_step = _NEXT_STEPS.get(error_code(error), "Run the command again.")
    return WikidbError(f"Cannot use the index {path}: {error}. No note was touched. {next_step}")


def not_ours(path: Path) -> WikidbError:
    return WikidbError(
        f"{path} is not a wikidb index, and was left alone. Move it, or {ELSEWHERE}."
    )


def marker(path: Path) -> Path:
    """An empty file beside an index, which shows that it is ours even if its header is lost."""
    return Path(f"{path}-wikidb")


def set_aside(path: Path) -> Path:
    """Move a corrupt index out of the way. Any other file is refused."""
    kept = Path(f"{path}.corrupt")
    try:
        with open(path, "rb") as stream:
            has_our_id = int.from_bytes(stream.read(72)[68:]) == APPLICATION_ID
        if not has_our_id and not marker(path).exists():
            raise not_ours(path)
        for journal in ("-wal", "-shm"):
            Path(f"{path}{journal}").unlink(missing_ok=True)
        os.replace(path, kept)
    except OSError as error:
        raise WikidbError(
            f"The index {path} is corrupt, and cannot be moved: {cause(error)}. Delete it."
        ) from error
    return kept
