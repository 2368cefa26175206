"""The answer to a query, read on a connection of its own."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from wikidb.query.guard import Limits, Statement

# Brings up to date the stored results, such as `search`, among some tables.
Refresh = Callable[[Collection[str]], None]


class Rows(NamedTuple):
    columns: list[str]  # no two alike
    values: Iterable[tuple[Any, ...]]  # can be read once
    disk_spelling: Callable[[str], str] = str  # of a path; the index has them all in NFC

    def as_dicts(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.values)


def connect_read_only(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=30, isolation_level=None)
    db.text_factory = lambda data: data.decode(errors="replace")
    return db


@contextmanager
def open_rows(
    path: Path, sql: str, parameters: Mapping[str, Any] | None, limits: Limits | None
) -> Iterator[Rows]:
    with (
        closing(connect_read_only(path)) as db,
        Statement(db, sql, parameters, limits).rows() as (columns, values),
    ):
        yield Rows(_distinct(columns), values, disk_speller(db))


def disk_speller(db: sqlite3.Connection) -> Callable[[str], str]:
    def spell(path: str) -> str:
        sql = "select disk_path from file where path = ? and disk_path is not null"
        row = None if path.isascii() else db.execute(sql, (path,)).fetchone()
        return row[0].decode(errors="backslashreplace") if row else path

    return spell


def _distinct(columns: list[str]) -> list[str]:
    """A join may give two columns one name, and an object would keep only one of them."""
    names: list[str] = []
    for column in columns:
        name, number = column, 1
        while name in names:
            number += 1
            name = f"{column}_{number}"
        names.append(name)
    return names
