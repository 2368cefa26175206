"""Turning SQLite's complaint about a statement into what was probably meant."""

import re
import sqlite3

from wikidb.text import did_you_mean

_MISSING_PARAMETER = re.compile(r"You did not supply a value for binding(?: parameter)? :?(\w+)")


def public_views(db: sqlite3.Connection) -> list[str]:
    sql = "select name from sqlite_master where type = 'view' or name = 'search' order by name"
    return [name for (name,) in db.execute(sql)]


def explain_error(db: sqlite3.Connection, sql: str, complaint: str) -> str:
    kind, _, name = complaint.partition(": ")
    is_of_a_value = kind == "no such column" and "." not in name and not _is_named(sql, name)
    if re.search(r"\bmatch\b|\bsearch\s*\(", sql, re.IGNORECASE) and (
        is_of_a_value or kind in ("fts5", "unterminated string", "unknown special query")
    ):
        return (
            f"What follows `match` is FTS5 syntax, and SQLite says: {complaint}. "
            "Put each word in double quotes, or use `wikidb search`, which takes plain text."
        )
    if kind == "no such column":
        return f"There is no column '{name}'.{_column_hint(db, sql, name.rpartition('.')[2])}"
    if kind == "no such table":
        hint = did_you_mean(name.removeprefix("main."), public_views(db), 2)
        return f"There is no view '{name}'.{hint} `wikidb schema` lists them."
    if missing := _MISSING_PARAMETER.match(complaint):
        return f"The parameter :{missing[1]} has no value. Give one with -p {missing[1]}=VALUE."
    if "has no name" in complaint or "Incorrect number of bindings" in complaint:
        return "A `?` cannot be given a value. Name it, as in :tag, and pass -p tag=VALUE."
    if "one statement at a time" in complaint:
        return "There is more than one statement. Run one `select` at a time."
    return f"SQLite says: {complaint.rstrip('.')}. Correct the SQL."


def _is_named(sql: str, name: str) -> bool:
    """Whether a word stands in the SQL itself, outside its strings."""
    bare = re.sub(r"'[^']*'", "", sql)
    return re.search(rf"(?<![\w:]){re.escape(name)}(?!\w)", bare) is not None


def _column_hint(db: sqlite3.Connection, sql: str, name: str) -> str:
    words = set(re.findall(r"\w+", sql.lower()))
    columns = {
        view: [name for _, name, *_ in db.execute(f'pragma table_info("{view}")')]
        for view in public_views(db)
        if view in words
    }
    others = [column for names in columns.values() for column in names if column != name]
    listed = "; ".join(f"{view} has {', '.join(names)}" for view, names in columns.items())
    return did_you_mean(name, others) or f" {listed or '`wikidb schema` lists them'}."
