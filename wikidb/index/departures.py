"""The record of files that were renamed or deleted."""

from collections.abc import Iterator
from typing import NamedTuple

from wikidb.dialects.names import extension, is_note, path_key
from wikidb.index.changes import IndexedFile
from wikidb.index.connection import LIST, Index
from wikidb.index.distinctive import ENOUGH_WORDS, OwnText, count_words
from wikidb.text import grouped

_KEPT_DAYS = 90  # and for as long as a broken link uses the name
_FEW_SYNCS = 5  # how far apart a file's leaving and arriving may be


class Departure(NamedTuple):
    moved_to: str | None
    is_proved: bool  # else the move is a guess
    left_at: str
    mtime_ns: int | None  # None if only git saw the file


class Move(NamedTuple):
    to: str | None  # None for a deletion
    is_proved: bool = False


class _Seen(NamedTuple):
    """A file that left or came."""

    path: str
    mtime_ns: int
    revision: int
    has_body: bool = False


def departures_named(index: Index, key: str) -> dict[str, Departure]:
    """Return the files with a name key that left, by their old paths."""
    sql = "select path, moved_to, is_proved, left_at, mtime_ns from departure where name_key = ?"
    return {path: Departure(*facts) for path, *facts in index.execute(sql, key)}


def identity(size: int, mtime_ns: int, digest: str | None) -> str | None:
    """Return what stays the same when a file moves. Attachments are not hashed."""
    if digest is None:
        return f"{size}:{mtime_ns}"
    return None if digest.startswith("!") else f"{size}:{digest}"


def record_departures(
    index: Index, removed: list[IndexedFile], added_ids: list[int]
) -> tuple[dict[str, str], set[str]]:
    """Remember the files that left. Returns the moves found, and the name keys affected."""
    db, revision = index.db, index.revision
    db.executemany(
        "insert or replace into departure (path, name_key, identity, mtime_ns, revision, left_at)"
        " values (?, ?, ?, ?, ?, datetime('now'))",
        [
            (f.path, path_key(f.path), identity(f.size, f.mtime_ns, f.hash), f.mtime_ns, revision)
            for f in removed
            if f.kind != "folder"
        ],
    )
    db.execute("delete from arrival where revision < ?", (revision - _FEW_SYNCS,))
    if revision > 1:  # what the first sync finds did not arrive: it was there
        sql = f"insert or replace into arrival select value, ? from {LIST}"
        index.execute(sql, revision, added_ids)
        sql = f"delete from departure where path in (select path from file where id in {LIST})"
        index.execute(sql, added_ids)
    moves = _pair(index)
    keys = record_moves(index, {row.path: Move(None) for row in removed} | moves)
    db.execute(
        "delete from departure where left_at < datetime('now', ?)"
        " and not exists (select 1 from link_fault where name_key = departure.name_key)",
        (f"-{_KEPT_DAYS} days",),
    )
    db.execute(
        "delete from asked_name"
        " where not exists (select 1 from link_fault where name_key = asked_name.name_key)"
    )
    return {old: move.to for old, move in moves.items() if move.to}, keys


def record_moves(index: Index, moves: dict[str, Move], time: int | None = None) -> set[str]:
    """Store where files went, now or at a Unix time. Returns the name keys affected."""
    keys: set[str] = set()
    # A file's earlier names follow it to its new path, or count as deleted with it.
    for old, move in moves.items():
        changed = index.db.execute(
            "update departure set moved_to = :to, is_proved = :is_proved"
            "  and (path = :old or is_proved),"
            " identity = iif(path = :old, identity, null),"
            " left_at = coalesce(datetime(:time, 'unixepoch'), datetime('now'))"
            " where path = :old or moved_to = :old returning name_key",
            {"old": old, "time": time, **move._asdict()},
        )
        keys.update(key for (key,) in changed.fetchall())
    return keys


def _pair(index: Index) -> dict[str, Move]:
    """Match the files that lately left with those that lately came."""
    rows = index.execute(
        "select identity, path, mtime_ns, revision from departure"
        " where moved_to is null and identity is not null and revision >= ?",
        index.revision - _FEW_SYNCS,
    )
    left = grouped((mark, _Seen(*facts)) for mark, *facts in rows)
    if not left:
        return {}
    rows = index.execute(
        "select size, hash, path, mtime_ns, revision, words"
        " from arrival cross join file on id = arrival.file_id"
        " left join content on content.file_id = id where kind != 'folder'"
    )
    came = grouped(
        (identity(size, mtime_ns, digest), _Seen(path, mtime_ns, revision, bool(words)))
        for size, digest, path, mtime_ns, revision, words in rows
    )
    digests = {mark: mark.partition(":")[2] for mark in left if mark in came and mark[0] != "0"}
    sql = f"select hash from content where hash in {LIST} group by hash having count(*) > 1"
    copied = set(index.column(sql, list(digests.values()))) if digests else set()
    own_text, moves = OwnText(index), {}
    for mark, digest in digests.items():
        # Notes that share their content, as fresh ones from a template do, prove nothing.
        is_unique = len(left[mark]) == 1 == len(came[mark]) and digest not in copied
        for old, new in _matches(left[mark], came[mark], is_unique):
            if _is_proved(old, new, is_unique, own_text):
                moves[old.path] = Move(new.path, is_proved=True)
            elif is_unique and (old.revision == new.revision or old.mtime_ns == new.mtime_ns):
                moves[old.path] = Move(new.path)
    return moves


def _matches(
    left: list[_Seen], came: list[_Seen], is_unique: bool
) -> Iterator[tuple[_Seen, _Seen]]:
    """Pair files of one identity: the only two, or else those with a name of their own."""
    if is_unique:
        if extension(left[0].path) == extension(came[0].path) or is_note(left[0].path):
            yield left[0], came[0]
        return
    old_names, new_names = (grouped((path_key(f.path), f) for f in side) for side in (left, came))
    for name, old in old_names.items():
        if len(old) == 1 == len(new_names.get(name, ())):
            yield old[0], new_names[name][0]


def _is_proved(old: _Seen, new: _Seen, is_unique: bool, own_text: OwnText) -> bool:
    """Tell whether two files with one identity are one file. A wrong yes would rewrite links."""
    if old.mtime_ns != new.mtime_ns:
        return is_unique and count_words(own_text.of(new.path)) >= ENOUGH_WORDS
    # A move keeps the time, which a new note from the same template would not have.
    return path_key(old.path) == path_key(new.path) or (is_unique and new.has_body)
