"""The shingles of each body, and which of them are boilerplate.

Signatures are kept by content hash, so that no note is read twice. A shingle is boilerplate when a
template or many other notes have it, and then says nothing about a note.
"""

import json
import os
import sqlite3
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from wikidb.index.connection import LIST, Index
from wikidb.index.workers import run_in_workers
from wikidb.text import storable

_NOTES = """
    from file join content on file_id = id left join body_of_content using (hash)
    where kind = 'note' and hash not like '!%'
"""

# A shingle is boilerplate once the bodies that hold it weigh this much. A body weighs 1, however
# many notes have it, so that copies do not hide themselves. A template's is enough alone.
CROWD = 10
_SHARDS = 32


class SignedNote(NamedTuple):
    path: str
    hash: str
    is_template: int
    body_id: int


def sign_notes(index: Index) -> bool:
    """Sign what is new. False if a note has changed since the sync, and so had to be left out."""
    db = index.db
    unsigned = f"select min(path), hash, size {_NOTES} and body_id is null group by 2 order by 1"
    jobs = [((index.disk_path(path), digest), size) for path, digest, size in db.execute(unsigned)]
    is_complete, done = True, 0
    setup = index.files.arguments(), index.settings.encoding
    with run_in_workers("wikidb.index.shingles", setup, jobs) as batches:
        for batch, signatures in batches:
            for (_, digest), signature in zip(batch, signatures, strict=True):
                is_complete &= signature is not None
                if signature:
                    body_id = _store(db, signature)
                    db.execute("insert into body_of_content values (?, ?)", (digest, body_id))
            done += len(batch)
            index.progress(done, len(jobs))
    return is_complete


def signed_notes(index: Index) -> list[SignedNote]:
    """A symlink within the vault gives notes a second name, and makes no copy of them."""
    links = index.db.execute("select path from file where is_symlink").fetchall()
    second_names = tuple(f"{path}/" for (path,) in links if _leads_to_indexed_file(index, path))
    rows = index.db.execute(
        f"select path, hash, is_template, body_id {_NOTES} and body_id is not null"
    )
    return [n for n in map(SignedNote._make, rows) if not f"{n.path}/".startswith(second_names)]


def stored_shingles(
    db: sqlite3.Connection, body_ids: Iterable[int] | None = None
) -> Iterator[tuple[int, Sequence[int]]]:
    """Those of some bodies, or of all, in rising order."""
    sql = "select body_id, shingles from signature"
    if body_ids is None:
        rows = db.execute(sql)
    else:
        rows = db.execute(f"{sql} where body_id in {LIST}", (json.dumps(list(body_ids)),))
    return ((body_id, array("I", packed)) for body_id, packed in rows)


def _store(db: sqlite3.Connection, signature: tuple[bytes, bytes, bytes]) -> int:
    digest, passages, shingles = signature
    if known := db.execute("select id from body where digest = ?", (digest,)).fetchone():
        return int(known[0])
    body_id = db.execute("insert into body values (null, ?, 0, 0)", (digest,)).lastrowid
    assert body_id
    db.execute("insert into signature values (?, ?, ?)", (body_id, passages, shingles))
    return body_id


def _leads_to_indexed_file(index: Index, path: str) -> bool:
    target = os.path.realpath(index.root / index.disk_path(path))
    inside = target.removeprefix(os.path.join(index.root, "")).replace(os.sep, "/")
    return bool(index.value("select 1 from file where path = ?", storable(inside)))


def load_boilerplate(db: sqlite3.Connection) -> set[int]:
    return {shingle for (shingle,) in db.execute("select shingle from boilerplate")}


def count_boilerplate(db: sqlite3.Connection, weights: Mapping[int, int]) -> None:
    """Find the boilerplate afresh."""
    # One Counter of every shingle would take twenty times the memory of these arrays.
    shards = [array("I") for _ in range(_SHARDS)]
    ceilings = [(number + 1) * 2**32 // _SHARDS for number in range(_SHARDS)]
    found: set[int] = set()
    for body_id, shingles in stored_shingles(db):
        if weights[body_id] >= CROWD:
            found.update(shingles)
        start = 0
        for shard, ceiling in zip(shards, ceilings, strict=True):
            end = bisect_left(shingles, ceiling, start)
            shard.extend(shingles[start:end])
            start = end
    while shards:
        found.update(shingle for shingle, count in Counter(shards.pop()).items() if count >= CROWD)
    db.execute("delete from boilerplate")
    db.executemany("insert into boilerplate values (?)", zip(sorted(found)))


def recount_boilerplate(
    db: sqlite3.Connection, weights: Mapping[int, int], shifts: Mapping[int, int]
) -> set[int]:
    """Count again the shingles whose weight has shifted. Returns the bodies that this affects."""
    before = load_boilerplate(db)
    # Boilerplate can only stop being so by losing weight, and the rest can only start by gaining.
    open_cases = {
        shingle for shingle, shift in shifts.items() if shift and (shift < 0) == (shingle in before)
    }
    totals: Counter[int] = Counter()
    holders = defaultdict(list)
    for body_id, shingles in stored_shingles(db):
        if not open_cases:
            break
        for shingle in open_cases.intersection(shingles):
            totals[shingle] += weights[body_id]
            holders[shingle].append(body_id)
            if totals[shingle] >= CROWD and shingle in before:
                open_cases.remove(shingle)
    lost = open_cases & before
    gained = {shingle for shingle in open_cases if totals[shingle] >= CROWD}
    db.executemany("delete from boilerplate where shingle = ?", zip(lost))
    db.executemany("insert into boilerplate values (?)", zip(gained))
    return {body_id for shingle in lost | gained for body_id in holders[shingle]}


def bodies_by_passage(db: sqlite3.Connection) -> dict[int, list[int]]:
    """Return the bodies that hold each passage which a few, but not a crowd, share."""
    counts: Counter[int] = Counter()
    for (packed,) in db.execute("select passages from signature"):
        counts.update(array("q", packed))
    shared = {passage for passage, count in counts.items() if 1 < count < CROWD}
    bodies = defaultdict(list)
    for body_id, packed in db.execute("select body_id, passages from signature"):
        for passage in shared.intersection(array("q", packed)):
            bodies[passage].append(body_id)
    return bodies
