"""The record of files that were renamed or deleted."""

from typing import Any

from wikidb.dialects.names import path_key
from wikidb.index.changes import IndexedFile
from wikidb.index.connection import LIST, Index
from wikidb.text import grouped

_KEPT_DAYS = 90  # and for as long as a broken link uses the name


def identity(size: int, mtime_ns: int, digest: str | None) -> str | None:
    """Return what stays the same when a file moves. Attachments are not hashed."""
    if digest is None:
        return f"{size}:{mtime_ns}"
    return None if digest.startswith("!") else f"{size}:{digest}"


def record_departures(
    index: Index, removed: list[IndexedFile], added_ids: list[int]
) -> tuple[dict[str, str], set[str]]:
    """Remember the files that left. Returns the moves found, and the name keys affected."""
    db, keys = index.db, set[str]()
    for row in removed:
        if row.kind != "folder":
            mark = identity(row.size, row.mtime_ns, row.hash)
            db.execute(
                "insert or replace into departure values (?, ?, ?, null, datetime('now'))",
                (row.path, path_key(row.path), mark),
            )
    moves = {}
    if added_ids and db.execute("select 1 from departure limit 1").fetchone():
        arrivals = index.execute(
            "select path, size, mtime_ns, hash from file left join content on file_id = id"
            f" where kind != 'folder' and id in {LIST}",
            added_ids,
        ).fetchall()
        db.executemany("delete from departure where path = ?", [(path,) for path, *_ in arrivals])
        moves = _pair(index, arrivals)
    # A file's earlier names follow it to its new path, or count as deleted with it.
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


def _pair(index: Index, arrivals: list[Any]) -> dict[str, str]:
    """Match added files with removed ones, where certain: a wrong match would rewrite links."""
    came = grouped((identity(*facts), path) for path, *facts in arrivals)
    rows = index.execute("select identity, path from departure where moved_to is null")
    left = grouped((mark, path) for mark, path in rows if mark is not None and mark in came)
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
        sql = f"select hash from content where hash in {LIST} group by hash having count(*) > 1"
        for digest in index.column(sql, list(by_content)):
            del by_content[digest]
    return moves | dict(by_content.values())


def _by_name(paths: list[str]) -> dict[str, list[str]]:
    return grouped((path_key(path), path) for path in paths)
