"""The shingles that say nothing about a note, since a template or many other notes have them."""

import sqlite3
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping

from wikidb.duplicates.signatures import stored_shingles

# A shingle is boilerplate once the bodies that hold it weigh this much. A body weighs 1, however
# many notes have it, so that copies do not hide themselves. A template's is enough alone.
CROWD = 10

_SHARDS = 32


def load_boilerplate(db: sqlite3.Connection) -> set[int]:
    return {shingle for (shingle,) in db.execute("select shingle from boilerplate")}


def count_all(db: sqlite3.Connection, weights: Mapping[int, int]) -> None:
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


def recount(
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
