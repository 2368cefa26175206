"""The stored pairs as groups, for a threshold and a scope."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator

from wikidb.duplicates import LOWEST_THRESHOLD
from wikidb.duplicates.group import IDENTICAL, KINDS, NEAR, Group
from wikidb.index.connection import Index
from wikidb.model import WikidbError


def require_threshold(threshold: float) -> None:
    if not LOWEST_THRESHOLD <= threshold <= 1:
        why = " Below that, pairs would be missed." if threshold < LOWEST_THRESHOLD else ""
        raise WikidbError(
            f"--threshold must be from {LOWEST_THRESHOLD} to 1, not {threshold:g}.{why} "
            "To find notes that share only a part, pass --passages."
        )


def find_groups(
    index: Index, threshold: float, with_passages: bool, scope: Collection[str] | None
) -> list[Group]:
    """Those with a note in the scope, or without one, with a note that is audited."""
    with index.reading():
        groups = list(_whole_notes(index.db, threshold))
        if with_passages:
            from wikidb.duplicates.passages import shared_passages

            groups += shared_passages(index, groups)
        if scope is None:
            sql = "select 1 from file where path = ? and is_audited"
            scope = {p for g in groups for p in g.paths if index.db.execute(sql, (p,)).fetchone()}
    wanted = [group for group in groups if any(path in scope for path in group.paths)]
    return sorted(wanted, key=lambda g: (KINDS.index(g.kind), -g.similarity, g.paths, g.lines))


def _whole_notes(db: sqlite3.Connection, threshold: float) -> Iterator[Group]:
    paths = defaultdict(list)
    for body_id, path in db.execute("select body_id, path from repeated_note order by path"):
        paths[body_id].append(path)
    yield from (Group(IDENTICAL, 1.0, copies) for copies in paths.values() if len(copies) > 1)

    neighbours: dict[int, dict[int, float]] = defaultdict(dict)
    sql = "select body_id, other_id, similarity from body_pair where similarity >= ?"
    for one, other, similarity in db.execute(sql, (threshold,)):
        neighbours[one][other] = neighbours[other][one] = similarity
    while neighbours:
        first, links = neighbours.popitem()
        members, lowest, pending = list(paths[first]), 1.0, list(links.items())
        while pending:
            body_id, similarity = pending.pop()
            lowest = min(lowest, similarity)
            if body_id in neighbours:
                members += paths[body_id]
                pending += neighbours.pop(body_id).items()
        yield Group(NEAR, lowest, sorted(members))
