"""Bringing the stored pairs up to date, with work that follows the change."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping

from wikidb.duplicates import boilerplate, pairs
from wikidb.duplicates.signatures import IDS, SignedNote, sign_notes, signed_notes, stored_shingles
from wikidb.index.connection import Index

# With fewer own words than these, a note is a stub, and stubs are no copies of each other.
FEWEST_WORDS_IDENTICAL = 5

_MANY = 1000  # bodies, past which it is quicker to count everything than to trace what they affect


def clear(db: sqlite3.Connection) -> None:
    for table in ("body", "body_of_content", "signature", "boilerplate", "probe", "body_pair"):
        db.execute(f"delete from {table}")


def run(index: Index, progress: Callable[[int, int], None] | None) -> bool:
    """False if a note had to be left out, since it has changed since the sync."""
    db = index.db
    is_complete = sign_notes(index, progress)
    notes = signed_notes(index)
    weights = {note.body_id: 1 for note in notes}
    weights |= {note.body_id: boilerplate.CROWD for note in notes if note.is_template}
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
    db.execute(f"delete from body where id in {IDS}", (json.dumps(list(gone)),))
    db.execute(f"delete from signature where body_id in {IDS}", (json.dumps(list(gone)),))
    pairs.forget(db, gone)
    if is_sweeping:
        boilerplate.count_all(db, weights)
        pairs.compare(db, set(weights))
    else:
        pairs.compare(db, changed | boilerplate.recount(db, weights, shifts))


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
