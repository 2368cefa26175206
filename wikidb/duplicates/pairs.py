"""Which bodies are alike, without comparing each with every other."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from itertools import filterfalse, groupby
from operator import itemgetter

from wikidb.duplicates import LOWEST_THRESHOLD
from wikidb.duplicates.boilerplate import load_boilerplate
from wikidb.duplicates.signatures import IDS, stored_shingles

# Fewer own words than these in common are chance, or the blanks of a form filled in alike.
FEWEST_WORDS_NEAR = 12

# Hashes are as good as random, so the lowest 16 of two bodies are a fair sample of them. Under two
# of those are shared once in 600 pairs at the lowest threshold, and once in a million at 0.75.
_PROBES = 16
_CANDIDATES = f"""
    select one.body_id, two.body_id
    from probe one cross join probe two on two.shingle = one.shingle and two.body_id != one.body_id
    where one.body_id in {IDS}
    group by one.body_id, two.body_id having count(*) >= 2
    order by one.body_id
"""


def similarity(one: set[int], other: set[int], boilerplate: set[int]) -> float:
    """The Jaccard index, rounded down, with boilerplate at most a quarter of what is shared.

    Some must count: in a large vault, everyday phrases are boilerplate too.
    """
    shared = one & other
    own = len(shared - boilerplate)
    if own < FEWEST_WORDS_NEAR:
        return 0.0
    alike = own + min(len(shared) - own, own // 3)
    return 1000 * alike // (alike + len((one ^ other) - boilerplate)) / 1000


def forget(db: sqlite3.Connection, body_ids: Collection[int]) -> None:
    ids = json.dumps(list(body_ids))
    db.execute(f"delete from probe where body_id in {IDS}", (ids,))
    db.execute(f"delete from body_pair where body_id in {IDS} or other_id in {IDS}", (ids, ids))


def compare(db: sqlite3.Connection, body_ids: set[int]) -> None:
    """Find again all the pairs that these bodies are in."""
    boilerplate = load_boilerplate(db)
    forget(db, body_ids)
    for body_id, shingles in stored_shingles(db, body_ids):
        own = list(filterfalse(boilerplate.__contains__, shingles))
        db.execute("update body set own = ? where id = ?", (len(own), body_id))
        if len(own) >= FEWEST_WORDS_NEAR:
            probes = [(body_id, shingle) for shingle in own[:_PROBES]]
            db.executemany("insert into probe values (?, ?)", probes)
    db.executemany("insert into body_pair values (?, ?, ?)", _pairs(db, body_ids, boilerplate))


def _pairs(
    db: sqlite3.Connection, body_ids: set[int], boilerplate: set[int]
) -> Iterator[tuple[int, int, float]]:
    candidates = db.execute(_CANDIDATES, (json.dumps(list(body_ids)),))
    for body_id, rows in groupby(candidates, itemgetter(0)):
        # Where both are being compared again, the pair comes up twice.
        others = [other for _, other in rows if other > body_id or other not in body_ids]
        if not others:
            continue
        sets = {found: set(shingles) for found, shingles in stored_shingles(db, [body_id, *others])}
        for other in others:
            if (score := similarity(sets[body_id], sets[other], boilerplate)) >= LOWEST_THRESHOLD:
                yield min(body_id, other), max(body_id, other), score
