"""Why each broken link is broken, and what it may have meant."""

import posixpath
import re
from functools import cache
from typing import NamedTuple

from wikidb.dialects.links import LinkCandidates
from wikidb.dialects.names import path_key
from wikidb.index.connection import Index
from wikidb.index.links import Resolver

_DIGITS = re.compile(r"\d+")
_SEPARATORS = re.compile(r"[\s_-]+")
_LONGEST_AFFIX = 4
_EXACT_CAUSES = {  # each with the rows that show it, in order of preference
    "folder": "file where name_key = :key and kind != 'folder'",
    "alias": "alias join file on id = file_id where key = :key",
    "title": "content join file on id = file_id where title_key = :key",
    "extension": "file where name_key > :key || '.' and name_key < :key || '/'"
    " and kind in ('attachment', 'canvas')",
}
_LAST_CHARACTER = "\U0010ffff"


class Diagnosis(NamedTuple):
    cause: str
    candidate: str | None = None
    since: str | None = None


def diagnose_links(index: Index, resolver: Resolver, changed_keys: set[str] | None) -> set[int]:
    """Diagnose new broken links, and those that the changed names affect (None: all).

    Returns the ids of the sources whose diagnoses changed.
    """
    columns = (
        "select link.file_id, link.seq, link_fault.name_key, target, folder, link.kind,"
        " cause, candidate, since, replacement"
        " from link_fault cross join link using (file_id, seq) cross join file on id = link.file_id"
        " where fault = 'broken' and not commented"
    )
    only_new = " and cause is null" if changed_keys == set() else ""
    sizes = range(1, _LONGEST_AFFIX + 1)
    heads = {key[:size] for key in changed_keys or () for size in sizes}
    tails = {key[-size:] for key in changed_keys or () for size in sizes}
    diagnoser, updates = LinkDiagnoser(index), []
    links = index.execute(columns + only_new).fetchall()
    for file_id, seq, key, target, folder, kind, *old in links:
        cause, candidate, *_ = old
        if changed_keys and cause is not None and key:
            head, tail = _affixes(key)
            candidate_changed = candidate and path_key(candidate) in changed_keys
            if not (head in heads or tail in tails or candidate_changed):
                continue
        found = diagnoser.diagnose(key, target, folder, kind)
        replacement = found.candidate and resolver.spell(found.candidate, folder, kind)
        if [*found, replacement] != old:
            updates.append((*found, replacement, file_id, seq))
    index.db.executemany(
        "update link_fault set cause = ?, candidate = ?, since = ?, replacement = ?"
        " where file_id = ? and seq = ? and fault = 'broken'",
        updates,
    )
    return {file_id for *_, file_id, _ in updates}


class LinkDiagnoser:
    """Finds a broken link's likely cause, and the file that it may have meant."""

    def __init__(self, index: Index) -> None:
        self._db = index.db
        self._departed = cache(self._load_departed)
        self._guess = cache(self._make_guess)
        self._keys_like = cache(self._load_keys_like)

    def diagnose(self, key: str, target: str, folder: str, kind: str) -> Diagnosis:
        departed, departures = self._departed(key)
        old_path = departed.resolve(target, folder, kind).path if departures else None
        guess = self._guess(key)
        if old_path is None:
            return guess
        moved_to, left_at = departures[old_path]
        if moved_to:
            return Diagnosis("renamed", moved_to)
        if guess.cause in ("folder", "alias", "title"):
            return guess
        return Diagnosis("deleted", guess.candidate, left_at)

    def _load_departed(self, key: str) -> tuple[LinkCandidates, dict[str, tuple[str | None, str]]]:
        rows = self._db.execute(
            "select path, moved_to, left_at from departure where name_key = ?", (key,)
        )
        departures = {path: (moved_to, left_at) for path, moved_to, left_at in rows}
        return LinkCandidates(departures), departures

    def _make_guess(self, key: str) -> Diagnosis:
        for cause, source in _EXACT_CAUSES.items():
            if path := self._first(source, key):
                return Diagnosis(cause, path)
        if near := self._nearest_key(key):
            return Diagnosis("typo", self._first(_EXACT_CAUSES["folder"], near))
        return Diagnosis("missing")

    def _first(self, source: str, key: str) -> str | None:
        sql = f"select path from {source} order by length(path), path limit 1"
        row = self._db.execute(sql, {"key": key}).fetchone()
        return row[0] if row else None

    def _nearest_key(self, key: str) -> str | None:
        squeezed = _SEPARATORS.sub("", key)
        stem_length = len(posixpath.splitext(squeezed)[0])
        if not 2 <= len(squeezed) <= 255:
            return None
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        allowed = 2 if stem_length >= 9 else int(stem_length >= (4 if key.isascii() else 3))
        head, tail = _affixes(key)
        near = []
        for column, prefix in (("name_key", head), ("reversed_key", tail[::-1])):
            # Another number is another note, not a typo.
            choices = self._keys_like(column, prefix).get(tuple(_DIGITS.findall(key)), {})
            found = process.extract(
                squeezed, choices, scorer=OSA.distance, score_cutoff=allowed, limit=None
            )
            # People seldom mistype a first letter: `link` is not `ink`, nor `internal` `external`.
            near += [
                (distance, name)
                for _, distance, name in found
                if name[0] == key[0] or (distance <= 1 and stem_length >= 6)
            ]
        return str(min(near)[1]) if near else None

    def _load_keys_like(self, column: str, prefix: str) -> dict[tuple[str, ...], dict[str, str]]:
        """Return the keys with a prefix by their digits, each with its separators removed."""
        rows = self._db.execute(
            f"select name_key from file where {column} >= ? and {column} < ? and kind != 'folder'",
            (prefix, prefix + _LAST_CHARACTER),
        )
        groups: dict[tuple[str, ...], dict[str, str]] = {}
        for (key,) in rows:
            groups.setdefault(tuple(_DIGITS.findall(key)), {})[key] = _SEPARATORS.sub("", key)
        return groups


def _affixes(key: str) -> tuple[str, str]:
    """Return a name's start and end. One typo leaves at least one of them intact."""
    size = max(1, min(_LONGEST_AFFIX, (len(key) - 1) // 2))
    return key[:size], key[-size:]
