"""The index for a Python caller, through sqlite-utils."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from wikidb.index.connection import Index
from wikidb.query.guard import BadSql, Statement
from wikidb.query.rows import Refresh, connect_read_only


def open_database(path: Path, index: Callable[[], Index], refresh: Refresh) -> Database:
    """It cannot write, and each statement finds the stored results that it reads up to date."""

    def before_statement(sql: str, parameters: Any) -> None:
        tables: set[str] = set()
        with suppress(BadSql):  # the caller is about to hear of it from SQLite
            tables = Statement(index().db, sql, parameters).tables()
        refresh(tables)

    connection = connect_read_only(path)
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # which also stops `vacuum into`
    return Database(connection, tracer=before_statement, execute_plugins=False)
