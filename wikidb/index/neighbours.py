"""The record of what each sync could affect, from which checks rerun only what they must."""

import json
from collections.abc import Iterable
from typing import Any

from wikidb.index.connection import Index

# What a check that reruns whole may name in its `depends-on` header: rows of the given files.
TOPICS = {
    "tags": "select file_id, tag, line, col, commented from tag where file_id in {ids}",
    "parents": "select file_id, resolved_id from link where role = 'parent' and file_id in {ids}",
}
_SUPPRESSIONS = "select file_id, line, check_id from suppression where file_id in {ids}"
_IDS = "(select value from json_each(:ids))"


def touch(index: Index, file_ids: Iterable[int], with_neighbours: bool) -> None:
    """Mark files for rechecking, and perhaps all that they link to or that link to them."""
    ids = f"select value from {_IDS}"
    if with_neighbours:
        ids += f" union select resolved_id from link where file_id in {_IDS}"
        ids += f" union select file_id from link where resolved_id in {_IDS}"
    index.db.execute(
        f"insert or replace into touched select path, :revision from file where id in ({ids})",
        {"ids": json.dumps(list(file_ids)), "revision": index.revision},
    )


def touch_everything(index: Index) -> None:
    index.db.execute("delete from touched")
    index.set_meta("revision:everything", index.revision)
    touch_topics(index, TOPICS)


def touch_topics(index: Index, topics: Iterable[str]) -> None:
    for topic in topics:
        index.set_meta(f"revision:{topic}", index.revision)


def topic_rows(index: Index, file_ids: list[int]) -> dict[str, list[Any]]:
    """To be taken before and after a change, and compared."""
    parameters = {"ids": json.dumps(file_ids)}
    suppressions = index.db.execute(_SUPPRESSIONS.format(ids=_IDS), parameters).fetchall()
    return {
        topic: [*index.db.execute(sql.format(ids=_IDS), parameters), *suppressions]
        for topic, sql in TOPICS.items()
    }


def touched_since(index: Index, revision: int) -> list[str] | None:
    """The paths that changes after `revision` can affect, or None if that is about all of them."""
    if revision < index.meta("revision:everything", 0):
        return None
    most = max(1000, index.note_count // 4)
    rows = index.db.execute("select path from touched where revision > ? limit ?", (revision, most))
    paths = [path for (path,) in rows]
    return paths if len(paths) < most else None


def topic_revision(index: Index, topic: str) -> int:
    return int(index.meta(f"revision:{topic}", index.revision))
