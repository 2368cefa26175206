"""The shingles of each body, kept by content hash so that no note is read twice."""

import json
import os
import sqlite3
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from wikidb.duplicates import signing
from wikidb.index.connection import Index
from wikidb.index.scan import storable
from wikidb.index.workers import working

IDS = "(select value from json_each(?))"

_NOTES = """
    from file join content on file_id = id left join body_of_content using (hash)
    where kind = 'note' and hash not like '!%'
"""


class SignedNote(NamedTuple):
    path: str
    hash: str
    is_template: int
    body_id: int


def sign_notes(index: Index, progress: Callable[[int, int], None] | None) -> bool:
    """Sign what is new. False if a note has changed since the sync, and so had to be left out."""
    db = index.db
    unsigned = f"select min(path), hash, size {_NOTES} and body_id is null group by 2 order by 1"
    jobs = [
        ((str(index.disk_path(path)), digest), size) for path, digest, size in db.execute(unsigned)
    ]
    is_complete, done = True, 0
    with working(signing.__name__, index.settings.encoding, jobs) as batches:
        for batch, signatures in batches:
            for (_, digest), signature in zip(batch, signatures, strict=True):
                is_complete &= signature is not None
                if signature:
                    body_id = _store(db, signature)
                    db.execute("insert into body_of_content values (?, ?)", (digest, body_id))
            done += len(batch)
            if progress:
                progress(done, len(jobs))
    return is_complete


def signed_notes(index: Index) -> list[SignedNote]:
    """A symlink within the vault gives notes a second name, and makes no copy of them."""
    links = index.db.execute("select path from file where is_symlink").fetchall()
    second_names = tuple(f"{path}/" for (path,) in links if _leads_to_indexed_file(index, path))
    rows = index.db.execute(
        f"select path, hash, is_template, body_id {_NOTES} and body_id is not null"
    )
    return [SignedNote._make(row) for row in rows if not f"{row[0]}/".startswith(second_names)]


def stored_shingles(
    db: sqlite3.Connection, body_ids: Iterable[int] | None = None
) -> Iterator[tuple[int, Sequence[int]]]:
    """Those of some bodies, or of all, in rising order."""
    sql = "select body_id, shingles from signature"
    if body_ids is None:
        rows = db.execute(sql)
    else:
        rows = db.execute(f"{sql} where body_id in {IDS}", (json.dumps(list(body_ids)),))
    return ((body_id, array("I", packed)) for body_id, packed in rows)


def _store(db: sqlite3.Connection, signature: signing.Signature) -> int:
    digest, passages, shingles = signature
    if known := db.execute("select id from body where digest = ?", (digest,)).fetchone():
        return int(known[0])
    body_id = db.execute("insert into body values (null, ?, 0, 0)", (digest,)).lastrowid
    assert body_id
    db.execute("insert into signature values (?, ?, ?)", (body_id, passages, shingles))
    return body_id


def _leads_to_indexed_file(index: Index, path: str) -> bool:
    target = os.path.realpath(str(index.disk_path(path)))
    inside = target.removeprefix(os.path.join(index.root, "")).replace(os.sep, "/")
    return index.disk_path(storable(inside)) is not None
