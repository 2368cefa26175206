"""The memory of files that were renamed or deleted."""

import json
import posixpath
import sqlite3
from collections import defaultdict

from wikidb.index.survey import Row
from wikidb.resolve import name_key

_KEPT_DAYS = 90  # and for as long as a broken link bears the name


def identity(size: int, mtime_ns: int, digest: str | None) -> str | None:
    """What stays the same when a file moves. Attachments are not hashed."""
    if digest is None:
        return f"{size}:{mtime_ns}"
    return None if digest.startswith("!") else f"{size}:{digest}"


def record_departures(
    db: sqlite3.Connection, removed: list[Row], added_ids: list[int]
) -> tuple[dict[str, str], set[str]]:
    """Returns the moves found, old path to new, and the keys of all departures that changed."""
    keys: set[str] = set()
    for row in removed:
        if row.kind != "folder":
            mark = identity(row.size, row.mtime_ns, row.hash)
            db.execute(
                "insert or replace into departure values (?, ?, ?, null, datetime('now'))",
                (row.path, name_key(posixpath.basename(row.path)), mark),
            )
    moves = {}
    if added_ids and db.execute("select 1 from departure limit 1").fetchone():
        arrivals = db.execute(
            "select id, path, size, mtime_ns, hash from file left join content on file_id = id"
            " where kind != 'folder' and id in (select value from json_each(?))",
            (json.dumps(added_ids),),
        ).fetchall()
        db.executemany("delete from departure where path = ?", [row[1:2] for row in arrivals])
        moves = _pair(db, arrivals)
    # A file's earlier names follow it, or share its end.
    ends = {row.path: None for row in removed} | moves
    for old, new in ends.items():
        changed = db.execute(
            "update departure set moved_to = :new, identity = iif(path = :old, identity, null),"
            " left_at = datetime('now') where path = :old or moved_to = :old returning name_key",
            {"old": old, "new": new},
        )
        keys.update(key for (key,) in changed.fetchall())
    db.execute(
        "delete from departure where left_at < datetime('now', ?)"
        " and not exists (select 1 from link_fault where name_key = departure.name_key)",
        (f"-{_KEPT_DAYS} days",),
    )
    return moves, keys


def _pair(db: sqlite3.Connection, arrivals: list[tuple[int, str, int, int, str]]) -> dict[str, str]:
    """Match what came with what left. A wrong guess would rewrite links, so doubt means no."""
    came = defaultdict(list)
    for _, path, size, mtime_ns, digest in arrivals:
        came[identity(size, mtime_ns, digest)].append(path)
    left = defaultdict(list)
    for path, mark in db.execute("select path, identity from departure where moved_to is null"):
        if mark is not None and mark in came:
            left[mark].append(path)
    moves, by_content = {}, {}
    for mark, old_paths in left.items():
        old_names, new_names = _by_name(old_paths), _by_name(came[mark])
        for name, paths in old_names.items():
            if len(paths) == 1 == len(new_names.get(name, ())):
                moves[paths[0]] = new_names[name][0]
        if len(old_paths) == 1 == len(came[mark]) and not mark.startswith("0:"):
            by_content[mark.partition(":")[2]] = old_paths[0], came[mark][0]
    if by_content:
        # Notes that share their content, as fresh ones from a template do, prove nothing.
        shared = db.execute(
            "select hash from content where hash in (select value from json_each(?))"
            " group by hash having count(*) > 1",
            (json.dumps(list(by_content)),),
        )
        for (digest,) in shared:
            del by_content[digest]
    return moves | dict(by_content.values())


def _by_name(paths: list[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for path in paths:
        groups[name_key(posixpath.basename(path))].append(path)
    return groups
