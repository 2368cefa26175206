"""One open index: whose it is, its transactions, and its lock."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wikidb.config import Settings
from wikidb.disk import cause, read_regular
from wikidb.index.migrations import migrate, migration_files
from wikidb.index.recovery import APPLICATION_ID, ELSEWHERE, error_code, marker, not_ours
from wikidb.model import Warn, WikidbError
from wikidb.parse.decode import decode
from wikidb.parse.facts import Unreadable

OLDEST_SQLITE = (3, 35, 0)  # for `materialized` and `returning`

_BUSY_SECONDS = 0.5


class Busy(Exception):
    """Another process holds the write lock, and the caller chose not to wait."""


class Index:
    def __init__(self, root: Path, path: Path, settings: Settings, warn: Warn) -> None:
        """Open the index at `path`, creating or migrating it if need be."""
        self.root, self.path, self.settings, self.warn = root, path, settings, warn
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise WikidbError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and wikidb needs 3.35 or later. "
                "Use a newer Python."
            )
        _create_private(path)
        self._is_writing, self._inode = False, path.stat().st_ino
        self.db = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)
        try:
            self._prepare()
        except BaseException:
            self.db.close()
            raise

    def close(self) -> None:
        self.db.close()

    def meta(self, key: str, default: Any = None) -> Any:
        row = self.db.execute("select value from meta where key = ?", (key,)).fetchone()
        return row[0] if row else default

    def set_meta(self, key: str, value: str | int) -> None:
        self.db.execute("insert or replace into meta values (?, ?)", (key, value))

    @property
    def revision(self) -> int:
        """Rises with every sync that changes what a view shows."""
        return int(self.meta("revision", 0))

    @property
    def note_count(self) -> int:
        return int(self.meta("notes", 0))

    @property
    def holds_vault(self) -> bool:
        """Whether it was last synced with this vault."""
        return bool(self.meta("root") == ascii(str(self.root)))

    @property
    def is_still_on_disk(self) -> bool:
        """Caches get cleared, and another process may have rebuilt a corrupt index."""
        try:
            return self.path.stat().st_ino == self._inode
        except OSError:
            return False

    def disk_path(self, path: str) -> Path | None:
        """Where an indexed file is, in the disk's own spelling."""
        row = self.db.execute("select disk_path from file where path = ?", (path,)).fetchone()
        return None if row is None else self.root / (os.fsdecode(row[0]) if row[0] else path)

    def read_text(self, path: str) -> str | None:
        """An indexed note's text as the parser would see it now, or None if it cannot be had."""
        file = self.disk_path(path)
        try:
            return None if file is None else decode(read_regular(file), self.settings.encoding)
        except (OSError, Unreadable):
            return None

    @contextmanager
    def reading(self) -> Iterator[None]:
        """One consistent view of the index, whatever other processes commit meanwhile."""
        if self.db.in_transaction:
            yield
            return
        self.db.execute("begin")
        try:
            self._patiently("select 1 from sqlite_master limit 1")
            yield
        finally:
            self.db.rollback()

    @contextmanager
    def writing(self, wait: bool = True) -> Iterator[None]:
        """One transaction under the write lock. Raises Busy only if told not to wait."""
        if self._is_writing:
            yield
            return
        try:
            if wait:
                self._patiently("begin immediate")
            else:
                self._begin_at_once()
            self._is_writing = True
            yield
            self._patiently("commit")
        finally:
            self._is_writing = False
            self.db.rollback()

    def _begin_at_once(self) -> None:
        self.db.execute("pragma busy_timeout = 0")
        try:
            self.db.execute("begin immediate")
        except sqlite3.OperationalError as error:
            raise Busy from error
        finally:
            self.db.execute(f"pragma busy_timeout = {int(_BUSY_SECONDS * 1000)}")

    def _patiently(self, sql: str) -> Any:
        """Run a statement once no other process is in its way. Short waits let Ctrl-C through."""
        started, has_said = time.monotonic(), False
        while True:
            try:
                return self.db.execute(sql).fetchone()
            except sqlite3.OperationalError as error:
                if error_code(error) != sqlite3.SQLITE_BUSY:
                    raise
            if not has_said and time.monotonic() - started >= _BUSY_SECONDS:
                self.warn("Waiting for another process that is updating the index.")
                has_said = True
            time.sleep(0.01)

    def _prepare(self) -> None:
        owner, version, objects = self._patiently(
            "select *, (select count(*) from sqlite_master)"
            " from pragma_application_id, pragma_user_version"
        )
        if owner != APPLICATION_ID and (owner or version or objects):
            raise not_ours(self.path)
        known = len(migration_files())
        if version > known:
            raise WikidbError(
                f"The index {self.path} was made by a newer wikidb, and was left alone. "
                f"Upgrade wikidb, or {ELSEWHERE}."
            )
        # Normal is enough: a power cut may lose the last sync, which the next one repeats.
        self._patiently("pragma synchronous = normal")
        self.db.execute("pragma cache_size = -32768")
        self.db.execute("pragma journal_size_limit = 16777216")
        if version < known:
            marker(self.path).touch(0o600)
            if not owner:
                self._patiently("pragma page_size = 8192")
            self._patiently("pragma journal_mode = wal")
            with self.writing():
                self.db.execute(f"pragma application_id = {APPLICATION_ID}")
                migrate(self.db)


def _create_private(path: Path) -> None:
    # An existing file is not opened: closing it would drop this process's SQLite locks on it.
    if path.suffix.lower() == ".md" or (os.path.exists(path) and not os.path.isfile(path)):
        raise not_ours(path)
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not path.exists():
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    except OSError as error:
        raise WikidbError(
            f"Cannot create the index {path}: {cause(error)}. Make room for it, or {ELSEWHERE}."
        ) from error
