"""The stored pairs of notes that say the same, which are found only when something reads them.

1. `shingles` cuts a note's body into overlapping runs of three words, and hashes them.
2. `signatures` keeps those by content hash, and finds the boilerplate. The rest are a body's own.
3. Here, the bodies whose lowest own shingles overlap are picked, and measured exactly.
"""

import json
import sqlite3
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import filterfalse, groupby
from operator import itemgetter

from wikidb.index.connection import LIST, Index
from wikidb.index.signatures import (
    CROWD,
    SignedNote,
    count_boilerplate,
    load_boilerplate,
    recount_boilerplate,
    sign_notes,
    signed_notes,
    stored_shingles,
)
from wikidb.model import VERSION

DEFAULT_THRESHOLD = 0.8  # the view `duplicates` has it too
LOWEST_THRESHOLD = 0.5

# With fewer own words than these, a note is a stub, and stubs are no copies of each other.
FEWEST_WORDS_IDENTICAL = 5
# Fewer own words than these in common are chance, or the blanks of a form filled in alike.
FEWEST_WORDS_NEAR = 12
_MANY = 1000  # bodies, past which it is quicker to count everything than to trace what they affect
# Hashes are as good as random, so the lowest 16 of two bodies are a fair sample of them. Under two
# of those are shared once in 600 pairs at the lowest threshold, and once in a million at 0.75.
_PROBES = 16
_CANDIDATES = f"""
    select one.body_id, two.body_id
    from probe one cross join probe two on two.shingle = one.shingle and two.body_id != one.body_id
    where one.body_id in {LIST}
    group by one.body_id, two.body_id having count(*) >= 2
    order by one.body_id
"""

_METHOD, _REVISION = "duplicates:method", "duplicates:revision"


def refresh(index: Index) -> None:
    """Bring the stored pairs up to date. If they are, it takes no write lock."""
    # Whatever turns the same bytes into another signature.
    method = ascii((VERSION, index.settings.encoding, sys.byteorder))

    def is_current() -> bool:
        return bool(index.meta(_METHOD) == method and index.meta(_REVISION) == index.revision)

    if is_current():
        return
    with index.writing():
        if is_current():  # another process did it while this one waited
            return
        if index.meta(_METHOD) != method:
            _clear(index.db)
            index.set_meta(_METHOD, method)
        is_complete = _update(index)
        index.set_meta(_REVISION, index.revision if is_complete else "")


def _clear(db: sqlite3.Connection) -> None:
    for table in ("body", "body_of_content", "signature", "boilerplate", "probe", "body_pair"):
        db.execute(f"delete from {table}")


def _update(index: Index) -> bool:
    """False if a note had to be left out, since it has changed since the sync."""
    db = index.db
    is_complete = sign_notes(index)
    notes = signed_notes(index)
    weights = {note.body_id: 1 for note in notes}
    weights |= {note.body_id: CROWD for note in notes if note.is_template}
    _reweigh(db, weights)
    _forget_contents(db, notes)
    _list_repeated(db, notes)
    return is_complete


def _reweigh(db: sqlite3.Connection, weights: Mapping[int, int]) -> None:
    """Take account of the bodies that came, went, or became or ceased to be a template's."""
    before = dict(db.execute("select id, weight from body"))
    gone = before.keys() - weights.keys()
    changed = {body_id for body_id, weight in weights.items() if before[body_id] != weight}
    if not gone and not changed:
        return
    is_sweeping = len(gone) + len(changed) > _MANY
    shifts: Counter[int] = Counter()
    for body_id, shingles in stored_shingles(db, () if is_sweeping else gone | changed):
        shifts.update(dict.fromkeys(shingles, weights.get(body_id, 0) - before[body_id]))

    db.executemany("update body set weight = ? where id = ?", ((weights[n], n) for n in changed))
    db.execute(f"delete from body where id in {LIST}", (json.dumps(list(gone)),))
    db.execute(f"delete from signature where body_id in {LIST}", (json.dumps(list(gone)),))
    _forget(db, gone)
    if is_sweeping:
        count_boilerplate(db, weights)
        _compare(db, set(weights))
    else:
        _compare(db, changed | recount_boilerplate(db, weights, shifts))


def _forget_contents(db: sqlite3.Connection, notes: list[SignedNote]) -> None:
    in_use = {note.hash for note in notes}
    unused = [row for row in db.execute("select hash from body_of_content") if row[0] not in in_use]
    db.executemany("delete from body_of_content where hash = ?", unused)


def _list_repeated(db: sqlite3.Connection, notes: list[SignedNote]) -> None:
    paired = {n for pair in db.execute("select body_id, other_id from body_pair") for n in pair}
    stubs = {
        n for (n,) in db.execute("select id from body where own < ?", (FEWEST_WORDS_IDENTICAL,))
    }
    paths = defaultdict(list)
    for note in notes:
        paths[note.body_id].append(note.path)
    db.execute("delete from repeated_note")
    db.executemany(
        "insert into repeated_note values (?, ?, ?)",
        (
            (body_id, place, path)
            for body_id, copies in paths.items()
            if body_id in paired or (len(copies) > 1 and body_id not in stubs)
            for place, path in enumerate(sorted(copies, key=lambda path: (len(path), path)), 1)
        ),
    )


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


def _forget(db: sqlite3.Connection, body_ids: Collection[int]) -> None:
    ids = json.dumps(list(body_ids))
    db.execute(f"delete from probe where body_id in {LIST}", (ids,))
    db.execute(f"delete from body_pair where body_id in {LIST} or other_id in {LIST}", (ids, ids))


def _compare(db: sqlite3.Connection, body_ids: set[int]) -> None:
    """Find again all the pairs that these bodies are in."""
    boilerplate = load_boilerplate(db)
    _forget(db, body_ids)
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


def repeated_paths(index: Index) -> dict[int, list[str]]:
    """Return the notes that have a copy or a near-copy, by the id of their body."""
    paths = defaultdict(list)
    for body_id, path in index.execute("select body_id, path from repeated_note order by path"):
        paths[body_id].append(path)
    return paths


def similar_bodies(index: Index, threshold: float) -> Iterator[tuple[int, int, float]]:
    """Yield each pair of bodies that are at least this alike, with their similarity."""
    sql = "select body_id, other_id, similarity from body_pair where similarity >= ?"
    return index.execute(sql, threshold)
