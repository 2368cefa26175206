"""Being the one watcher of an index: holding its lock, keeping the record, and heeding `--stop`."""

import json
import os
import signal
import sqlite3
import threading
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Self

from wikidb.disk import cause, write_atomically
from wikidb.index.recovery import ELSEWHERE, error_code
from wikidb.model import WikidbError
from wikidb.watch.presence import RUNNING, Files, Presence, find_watcher

_GLANCE_SECONDS = 0.25
_GRACE_SECONDS = 5.0


class Claim:
    def __init__(self, files: Files, root: Path, has_log: bool) -> None:
        self._files = files
        started = datetime.now().astimezone().isoformat(timespec="seconds")
        log = str(files.log) if has_log else None
        self._presence = Presence(RUNNING, os.getpid(), str(root), started, None, log)
        self._is_over = threading.Event()
        # A thread, since the main one may be deep in a sync or waiting for its turn.
        self._sentry = threading.Thread(target=self._keep_guard, daemon=True)

    def __enter__(self) -> Self:
        self._lock, self._inode = self._acquire()
        self._files.stop.unlink(missing_ok=True)  # it was meant for an earlier watcher
        self._write_record()
        self._sentry.start()
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._is_over.set()
        self._sentry.join()
        is_orderly = error is None or isinstance(error, KeyboardInterrupt | OSError | WikidbError)
        if is_orderly and self._holds_lock():
            self._files.record.unlink(missing_ok=True)
        self._lock.close()

    def record(self, is_polling: bool, errors: Iterable[str]) -> None:
        mode = "polling" if is_polling else "events"
        presence = self._presence._replace(mode=mode, errors=tuple(errors))
        if presence != self._presence:
            self._presence = presence
            self._write_record()

    def _acquire(self) -> tuple[sqlite3.Connection, int]:
        path = self._files.lock
        try:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            # Long enough to outlast a `status`, which takes the lock for an instant to test it.
            lock = sqlite3.connect(path, timeout=1, isolation_level=None, check_same_thread=False)
            try:
                lock.execute("pragma journal_mode = off")
                lock.execute("begin exclusive")
                return lock, path.stat().st_ino
            except BaseException:
                lock.close()
                raise
        except (OSError, sqlite3.Error) as error:
            if isinstance(error, sqlite3.Error) and error_code(error) == sqlite3.SQLITE_BUSY:
                other = find_watcher(self._files)
                raise WikidbError(
                    f"A watcher (pid {other.pid}) is running on {other.vault} already. "
                    "`wikidb watch --stop` ends it."
                ) from None
            why = cause(error) if isinstance(error, OSError) else error
            raise WikidbError(f"Cannot lock {path}: {why}. Mend that, or {ELSEWHERE}.") from None

    def _holds_lock(self) -> bool:
        try:
            return self._files.lock.stat().st_ino == self._inode
        except OSError:
            return False

    def _write_record(self) -> None:
        with suppress(OSError):  # a full disk is no reason to stop watching
            write_atomically(self._files.record, json.dumps(self._presence._asdict()).encode())

    def _keep_guard(self) -> None:
        while not self._is_over.wait(_GLANCE_SECONDS):
            if os.path.exists(self._files.stop) or not (self._holds_lock() or self._lock_again()):
                os.kill(os.getpid(), signal.SIGTERM)
                if not self._is_over.wait(_GRACE_SECONDS):
                    os._exit(0)  # as safe as any crash

    def _lock_again(self) -> bool:
        """The cache was cleared. Unless another has started since, this is still the one."""
        try:
            lock, inode = self._acquire()
        except WikidbError:
            return find_watcher(self._files).state != RUNNING
        self._lock.close()
        self._lock, self._inode = lock, inode
        self._write_record()
        return True
