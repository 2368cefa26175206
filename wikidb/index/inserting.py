"""Writing many rows at once, which is most of a first sync's work in SQLite."""

import sqlite3
from collections.abc import Sequence
from itertools import chain
from typing import Any

_ROWS_PER_STATEMENT = 32

# Without this, sqlite3 searches in vain for an adapter each time that it binds a None.
sqlite3.register_adapter(type(None), {None: None}.get)


def insert(db: sqlite3.Connection, table: str, rows: Sequence[Sequence[Any]]) -> None:
    if not rows:
        return
    width = len(rows[0])
    marks = f"({', '.join('?' * width)})"
    # `or rollback` spares SQLite a journal for each statement.
    sql = f"insert or rollback into {table} values "
    whole = len(rows) - len(rows) % _ROWS_PER_STATEMENT
    if whole:
        values = chain.from_iterable(rows[:whole])
        groups = zip(*[values] * (width * _ROWS_PER_STATEMENT), strict=True)
        db.executemany(sql + ", ".join([marks] * _ROWS_PER_STATEMENT), groups)
    db.executemany(sql + marks, rows[whole:])
