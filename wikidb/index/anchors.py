"""Finding the links whose heading or block is not there."""

import json
import sqlite3
from functools import cache
from itertools import groupby

from wikidb.parse.anchors import Anchors

_DOUBTFUL = """
    select resolved_id, link.file_id, seq, anchor, link.kind
    from link cross join file on id = resolved_id
    where anchor is not null and not commented and file.kind = 'note' and {narrowed}
      and (instr(anchor, '#') or not exists (
          -- A shortcut for the usual case. The limit keeps it from being quadratic.
          select 1 from (select text from heading where heading.file_id = resolved_id limit 50)
          where text = anchor
      ))
      and not exists (
          select 1 from problem where problem.file_id = resolved_id and kind = 'unreadable'
      )
    order by +resolved_id
"""
_NARROWED = (
    "(link.file_id in (select value from json_each(:ids))"
    " or resolved_id in (select value from json_each(:ids)))"
)


def judge_anchors(db: sqlite3.Connection, file_ids: set[int] | None) -> None:
    """Judge the anchors of the links from and to these files, or of all links."""
    parameters = {"ids": json.dumps(list(file_ids or ()))}
    if file_ids is None:
        db.execute("delete from link_fault where fault = 'anchor'")
    else:
        db.execute(
            "delete from link_fault where fault = 'anchor' and (file_id, seq) in"
            f" (select file_id, seq from link where {_NARROWED})",
            parameters,
        )
    sql = _DOUBTFUL.format(narrowed="true" if file_ids is None else _NARROWED)
    faults = []
    for target_id, links in groupby(db.execute(sql, parameters), key=lambda row: row[0]):
        anchors = _anchors_of(db, target_id)
        has, closest = cache(anchors.has), cache(anchors.closest)
        for _, file_id, seq, anchor, kind in links:
            if not has(anchor, kind):
                cause = "block" if anchor.rpartition("#")[2].startswith("^") else "heading"
                faults.append((file_id, seq, cause, closest(anchor, kind)))
    db.executemany(
        "insert into link_fault (file_id, seq, fault, cause, replacement)"
        " values (?, ?, 'anchor', ?, ?)",
        faults,
    )


def _anchors_of(db: sqlite3.Connection, file_id: int) -> Anchors:
    key = (file_id,)
    return Anchors(
        db.execute(
            "select level, text from heading where file_id = ? order by line", key
        ).fetchall(),
        [name for (name,) in db.execute("select id from block where file_id = ?", key)],
        [name for (name,) in db.execute("select id from html_id where file_id = ?", key)],
    )
