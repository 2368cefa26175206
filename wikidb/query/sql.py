"""Running SQL that a user, or a stranger's vault, supplies: read-only, and within limits."""

import re
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import inf
from typing import Any, NamedTuple

from wikidb.index.location import error_code
from wikidb.model import WikidbError
from wikidb.query.hints import explain_error

MOST_SECONDS, MOST_ROWS = 30.0, 5_000_000
LONGEST_VALUE = 64 * 1024 * 1024
_STEPS_PER_TICK, _STEPS_PER_TICK_UNTIMED = 1000, 100_000
_GRACE_SECONDS = 2

_ALLOWED = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE}
_PRAGMAS = {"data_version", "table_info", "table_xinfo", "table_list"}
_DENIED_FUNCTIONS = {"fts3_tokenizer", "load_extension"}
_FAULTS_OF_THE_INDEX = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_IOERR}
_NOTHING = "There is no statement to run. Write a `select`."

# SQLite looks at a deadline only between steps, and `instr` or `like` on huge values is one step.
# Only ending the process stops that, so a program must set this; a library caller is left alone.
end_process: Callable[[str], None] | None = None


class Limits(NamedTuple):
    seconds: float = MOST_SECONDS  # of SQLite's own time: a slow reader of the rows does not count
    rows: int = MOST_ROWS


class BadSql(WikidbError):
    """A statement was refused, is wrong, or met a limit."""


class Statement:
    """One statement on a connection that is fenced for as long as `rows` is open."""

    def __init__(
        self,
        db: sqlite3.Connection,
        sql: str,
        parameters: Mapping[str, Any] | Sequence[Any] | None = None,
        limits: Limits | None = None,
    ) -> None:
        self._db, self._sql, self._limits = db, sql, limits or Limits()
        self._parameters = dict(parameters) if isinstance(parameters, Mapping) else parameters or {}
        self._tables: set[str] = set()
        self._was_refused = False
        self._seconds_left, self._deadline = self._limits.seconds, inf

    def tables(self) -> set[str]:
        """The tables and views that the statement reads. It is not run."""
        if not re.sub(r"--.*", "", self._sql).strip():
            raise BadSql(_NOTHING)
        is_explained = self._sql.lstrip()[:7].lower() == "explain"
        with self._fenced():
            self._timed(self._db.execute, "explain " * (not is_explained) + self._sql).close()
        return self._tables

    @contextmanager
    def rows(self) -> Iterator[tuple[list[str], Iterator[tuple[Any, ...]]]]:
        """The names of the columns, and the rows as they come."""
        with self._fenced(), _watchdog(self._is_stalled, self._too_long()):
            cursor = self._timed(self._db.execute, self._sql)
            try:
                if cursor.description is None:
                    raise BadSql(_NOTHING)
                yield [column[0] for column in cursor.description], self._fetch(cursor)
            finally:
                cursor.close()

    def _fetch(self, cursor: sqlite3.Cursor) -> Iterator[tuple[Any, ...]]:
        # One at a time, since a single row may be as large as memory allows.
        count, step = 0, lambda *_: cursor.fetchone()
        while (row := self._timed(step, self._sql)) is not None:
            count += 1
            if count > self._limits.rows:
                raise BadSql(
                    f"Stopped at the limit of {self._limits.rows:,} rows. "
                    "Add a `limit`, or raise it with --max-rows."
                )
            yield row

    def _timed(self, step: Any, sql: str) -> Any:
        self._deadline = time.monotonic() + self._seconds_left
        try:
            return step(sql, self._parameters)
        except sqlite3.Error as error:
            raise self._translate(error) from None
        except (ValueError, OverflowError, MemoryError) as error:
            raise BadSql(f"The SQL or a parameter cannot be used: {error}. Correct it.") from None
        finally:
            self._seconds_left, self._deadline = self._deadline - time.monotonic(), inf

    def _is_stalled(self) -> bool:
        return time.monotonic() > self._deadline + _GRACE_SECONDS

    def _too_long(self) -> str:
        return (
            f"Stopped at the limit of {self._limits.seconds:g} seconds. "
            "Look for a recursion or a join without end, or raise it with --timeout."
        )

    def _translate(self, error: sqlite3.Error) -> BaseException:
        if error_code(error) == sqlite3.SQLITE_INTERRUPT:
            if time.monotonic() < self._deadline:
                return KeyboardInterrupt()  # raised in the progress handler, which swallows it
            return BadSql(self._too_long())
        if self._was_refused or str(error).startswith("cannot modify"):
            return BadSql("SQL here may only read. Write one `select`; to change a note, edit it.")
        if error_code(error) in _FAULTS_OF_THE_INDEX:
            return error
        self._db.set_progress_handler(None, 0)
        return BadSql(explain_error(self._db, self._sql, str(error)))

    @contextmanager
    def _fenced(self) -> Iterator[None]:
        db = self._db
        longest = db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_VALUE)
        # `mode=ro` and `query_only` are not enough: `vacuum into` writes a file in spite of both.
        db.set_authorizer(self._authorize)
        steps = _STEPS_PER_TICK if self._limits.seconds < inf else _STEPS_PER_TICK_UNTIMED
        db.set_progress_handler(lambda: time.monotonic() > self._deadline, steps)
        try:
            yield
        finally:
            db.set_progress_handler(None, 0)
            db.set_authorizer(None)
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, longest)

    def _authorize(self, action: int, first: str | None, second: str | None, *_: Any) -> int:
        if action == sqlite3.SQLITE_READ and first:
            self._tables.add(first.lower())
        if is_reading(action, first, second):
            return sqlite3.SQLITE_OK
        self._was_refused = True
        return sqlite3.SQLITE_DENY


def is_reading(action: int, first: str | None, second: str | None) -> bool:
    """Whether what SQLite's authorizer asks about is harmless."""
    if action == sqlite3.SQLITE_FUNCTION:
        return second not in _DENIED_FUNCTIONS
    if action == sqlite3.SQLITE_PRAGMA:
        return (first or "").lower() in _PRAGMAS
    if action == sqlite3.SQLITE_UPDATE:
        # Opening json_each or FTS5 asks this, though it writes nothing. SQLite refuses a real one.
        return first == "sqlite_master"
    return action == sqlite3.SQLITE_READ or action in _ALLOWED


@contextmanager
def _watchdog(is_stalled: Callable[[], bool], message: str) -> Iterator[None]:
    from threading import Event, Thread

    done = Event()

    def watch() -> None:
        while not done.wait(0.5):
            if end_process and is_stalled():
                end_process(message)

    if end_process:
        Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()
