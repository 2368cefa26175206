"""A watcher's own copy of what it last told.

The index cannot say what changed: any other command may have synced or rechecked it first.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable

Pairs = Iterable[tuple[str, str]]
Difference = tuple[str, str | None, str | None]  # a key, its old value and its new one


class Mirror:
    """Named sets of keys and values, in a temporary file so that a big vault costs no memory."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(
            """
            create table told (name, key, value, primary key (name, key)) without rowid;
            create table now (key primary key, value) without rowid;
            """
        )

    def close(self) -> None:
        self._db.close()

    def fill(self, name: str, pairs: Pairs) -> None:
        with self._db as db:
            db.executemany("insert into told values (?, ?, ?)", ((name, *pair) for pair in pairs))

    def replace(self, name: str, pairs: Pairs, keys: Collection[str] | None) -> list[Difference]:
        """Let `pairs` stand for a whole set, or for its part with these keys."""
        among = "" if keys is None else "and key in (select value from json_each(:keys))"
        with self._db as db:
            db.executemany("insert into now values (?, ?)", pairs)
            differences = db.execute(
                f"""
                select now.key, told.value, now.value
                from now left join told on name = :name and told.key = now.key
                where told.value is not now.value
                union all
                select key, value, null from told
                where name = :name {among} and key not in (select key from now)
                """,
                {"name": name, "keys": json.dumps(list(keys or ()))},
            ).fetchall()
            db.execute("delete from now")
            for key, _, value in differences:
                if value is None:
                    db.execute("delete from told where name = ? and key = ?", (name, key))
                else:
                    db.execute("insert or replace into told values (?, ?, ?)", (name, key, value))
        return differences
