"""Whether a watcher runs, as other processes see it, and asking it to stop.

The lock alone says that one runs, and the system drops it however its holder ends. A process id
could by now be another program's, so none is ever signalled: the watcher is left a request.
"""

import json
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from wikidb.disk import read_regular
from wikidb.index.recovery import error_code
from wikidb.model import WikidbError

RUNNING, STOPPED, CRASHED = "running", "stopped", "crashed"

_STOP_SECONDS = 15


class Files(NamedTuple):
    lock: Path  # an empty database: SQLite knows how to lock a file on every system
    record: Path
    stop: Path
    log: Path

    @classmethod
    def beside(cls, index: Path) -> "Files":
        return cls(*(Path(f"{index}-watch.{end}") for end in ("lock", "json", "stop", "log")))


class Presence(NamedTuple):
    state: str = STOPPED
    # The rest is the watcher's record of itself.
    pid: int | None = None
    vault: str | None = None
    started: str | None = None
    mode: str | None = None  # events or polling; None until it is ready
    log: str | None = None
    errors: tuple[str, ...] = ()


def find_watcher(files: Files) -> Presence:
    had_record = files.record.exists()  # or one that starts this instant would seem to have crashed
    is_running = _is_locked(files.lock)
    record = _read_record(files.record)
    if is_running:
        return Presence(RUNNING, **record)
    return Presence(CRASHED, **record) if had_record and record else Presence()


def stop_watcher(files: Files) -> Presence:
    """Returns the watcher as it was, once it has gone."""
    found, deadline = find_watcher(files), time.monotonic() + _STOP_SECONDS
    while _is_locked(files.lock):
        if time.monotonic() > deadline:
            raise WikidbError(
                f"The watcher (pid {found.pid}) has not stopped in {_STOP_SECONDS} seconds. "
                "It may be suspended: resume it or kill it, which harms nothing."
            )
        files.stop.touch(0o600)
        time.sleep(0.02)
    files.stop.unlink(missing_ok=True)
    if found.state != STOPPED:
        files.record.unlink(missing_ok=True)
    return found


def _is_locked(lock: Path) -> bool:
    if not lock.exists():
        return False
    try:
        with closing(sqlite3.connect(f"{lock.as_uri()}?mode=ro", uri=True, timeout=0)) as db:
            db.execute("pragma schema_version")
    except sqlite3.Error as error:
        return error_code(error) == sqlite3.SQLITE_BUSY
    return False


def _read_record(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = json.loads(read_regular(path))
        known = {key: record[key] for key in Presence._fields[1:]}
        return known | {"errors": tuple(map(str, record["errors"]))}
    return {}
