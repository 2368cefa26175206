"""Paragraphs that several notes share. Only the notes that have one are read again."""

import sqlite3
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from wikidb.duplicates.boilerplate import CROWD, load_boilerplate
from wikidb.duplicates.group import PASSAGE, Group
from wikidb.duplicates.shingles import paragraphs, shingles, tidied
from wikidb.duplicates.signatures import signed_notes
from wikidb.index.connection import Index
from wikidb.parse.note import split_note

_EXCERPT = 100  # characters


class _Place(NamedTuple):
    path: str
    number: int  # among the note's paragraphs
    line: int
    end_line: int
    excerpt: str


def shared_passages(index: Index, reported: list[Group]) -> Iterator[Group]:
    """But for those that only the notes of one reported group share: that is no news."""
    # A near group comes after the identical ones that it holds, and so takes their place.
    family = {path: group.paths[0] for group in reported for path in group.paths}
    bodies = _bodies_by_passage(index.db)
    paths = defaultdict(list)
    for note in signed_notes(index):
        paths[note.body_id].append(note.path)
    wanted = defaultdict(set)
    for passage, body_ids in bodies.items():
        holders = [path for body_id in body_ids for path in paths[body_id]]
        if len({family.get(path, path) for path in holders}) > 1:
            for path in holders:
                wanted[path].add(passage)

    boilerplate = load_boilerplate(index.db)
    places = defaultdict(list)
    for path in sorted(wanted):
        for passage, place in _locate(index, path, wanted[path], boilerplate):
            places[passage].append(place)
    return _joined([found for found in places.values() if len(found) > 1])


def _bodies_by_passage(db: sqlite3.Connection) -> dict[int, list[int]]:
    counts: Counter[int] = Counter()
    for (packed,) in db.execute("select passages from signature"):
        counts.update(array("q", packed))
    shared = {passage for passage, count in counts.items() if 1 < count < CROWD}
    bodies = defaultdict(list)
    for body_id, packed in db.execute("select body_id, passages from signature"):
        for passage in shared.intersection(array("q", packed)):
            bodies[passage].append(body_id)
    return bodies


def _locate(
    index: Index, path: str, wanted: set[int], boilerplate: set[int]
) -> Iterator[tuple[int, _Place]]:
    """The first place of each wanted passage that is not mostly boilerplate."""
    _, body, first_line = split_note(index.read_text(path) or "")
    for number, part in enumerate(paragraphs(tidied(body), first_line)):
        passage = part.passage_hash
        if passage is not None and passage in wanted:
            wanted.remove(passage)
            found = shingles([part])
            if 2 * len(found & boilerplate) < len(found):
                excerpt = " ".join(part.text.split())
                excerpt = excerpt if len(excerpt) <= _EXCERPT else excerpt[: _EXCERPT - 1] + "…"
                yield passage, _Place(path, number, part.line, part.end_line, excerpt)


def _joined(passages: list[list[_Place]]) -> Iterator[Group]:
    """Paragraphs that follow each other in all the same notes make one passage."""
    by_start = {tuple((p.path, p.number) for p in places): places for places in passages}
    for start in sorted(by_start):
        if start not in by_start:
            continue
        first = last = by_start.pop(start)
        while following := by_start.pop(tuple((p.path, p.number + 1) for p in last), None):
            last = following
        lines = [(begin.line, end.end_line) for begin, end in zip(first, last, strict=True)]
        yield Group(PASSAGE, 1.0, [place.path for place in first], lines, first[0].excerpt)
