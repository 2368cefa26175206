"""What the frontmatter shows: required, placeholder and reference fields."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from posixpath import dirname
from sqlite3 import Connection
from typing import NamedTuple

from wikidb.dialects.names import without_extension
from wikidb.index.connection import Index
from wikidb.index.resolver import Resolver
from wikidb.init.layout import FEWEST_NOTES, allowed_gaps
from wikidb.text import fold, nfc

_COMMON_SHARE, _REFERENCE_SHARE = 0.75, 0.8
_MOST_REQUIRED, _LONGEST_KEY = 12, 80
_FEWEST_UNWRITTEN = 3  # in the whole vault: one or two are mistakes

_HAS_VALUE = "trim(text, ' ' || char(9, 10, 160, 12288)) != ''"  # as `required-field` judges
_NOT_ABOUT_THE_NOTE = ("cssclass", "cssclasses", "wikidb-ignore")
_NEVER_CITE = ("title", "tags", "aliases")
_CITING = re.compile(r"sources?|references?|refs?|cites|출처")
_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,5}\Z")
_HOME_FOLDER = re.compile(r"/Users/|/home/|~/|[A-Za-z]:[\\/]")


class Shared(NamedTuple):
    required: list[str]
    gaps: int  # the findings that requiring them brings
    common: dict[str, int]  # too often absent to require, each with the notes that have it


class References(NamedTuple):
    keys: list[str]
    elsewhere: Counter[str]  # values that are paths on someone's machine, by how they start


def shared_fields(db: Connection, groups: Mapping[str, list[str]]) -> dict[str, Shared]:
    folder_of = {path: folder for folder, notes in groups.items() for path in notes}
    counts: dict[str, Counter[str]] = {folder: Counter() for folder in groups}
    # `key` compares without case, so each key comes in one spelling: its first in the vault.
    rows = db.execute(
        "select path, first_value(key) over (partition by key order by path) from fields"
        f" where {_HAS_VALUE} group by path, key order by path, min(line)"
    )
    for path, key in rows:
        if path in folder_of:
            counts[folder_of[path]][key] += 1
    return {folder: _shared(counts[folder], len(notes)) for folder, notes in groups.items()}


def _shared(counts: Counter[str], notes: int) -> Shared:
    required, gaps, common = [], 0, {}
    usable = [(key, n) for key, n in counts.most_common() if _can_be_named(key) and "/" not in key]
    for key, count in usable[:_MOST_REQUIRED]:
        if gaps + notes - count <= allowed_gaps(notes):
            required.append(key)
            gaps += notes - count
        elif count / notes >= _COMMON_SHARE:
            common[key] = count
    return Shared(required, gaps, common)


def lacks_any(db: Connection, path: str, keys: list[str]) -> bool:
    sql = f"select 1 from fields where path = ? and key = ? and {_HAS_VALUE}"
    return not all(db.execute(sql, (path, key)).fetchone() for key in keys)


def placeholder_fields(db: Connection, notes: Collection[str]) -> list[str]:
    """Return the fields in which at least a quarter of the targets are unwritten notes."""
    targets: dict[str, set[str]] = defaultdict(set)
    unwritten: dict[str, set[str]] = defaultdict(set)
    rows = db.execute("select source, lower(field), target from links where field is not null")
    for path, key, target in rows:
        if path in notes:
            targets[key].add(fold(target))
    # A target with a likely cause, such as a typo, is a mistake; so is a lost attachment.
    for path, key, target in db.execute(
        "select source, lower(field), target from link_faults"
        " where field is not null and kind = 'wikilink' and cause = 'missing'"
    ):
        if path in notes and not _EXTENSION.search(without_extension(target)):
            unwritten[key].add(fold(target))
    keys = [k for k in unwritten if 4 * len(unwritten[k]) >= len(targets[k]) and _can_be_named(k)]
    is_common = len(set().union(*(unwritten[key] for key in keys))) >= _FEWEST_UNWRITTEN
    return sorted(keys) if is_common else []


def reference_fields(index: Index, notes: Collection[str]) -> References:
    """Return the fields that look like references, by name or value, and mostly name files."""
    resolver = Resolver(index)

    def names_a_file(path: str, text: str) -> bool:
        found = resolver.resolve(text, dirname(path), "reference")
        return found.path not in (None, path)

    values: dict[str, list[tuple[str, str]]] = defaultdict(list)
    rows = index.execute("select path, lower(key), trim(text) from fields where type = 'text'")
    for path, key, text in rows:
        if path in notes and text and key not in _NEVER_CITE and "://" not in text:
            values[key].append((path, text))
    found = References([], Counter())
    for key, uses in sorted(values.items()):
        inside = [(path, text) for path, text in uses if not _HOME_FOLDER.match(text)]
        like_files = sum(_EXTENSION.search(text) is not None for _, text in inside)
        if _can_be_named(key) and (_CITING.fullmatch(key) or 2 * like_files > len(inside)):
            hits = sum(names_a_file(path, text) for path, text in inside)
            if hits >= FEWEST_NOTES and hits / len(inside) >= _REFERENCE_SHARE:
                found.keys.append(key)
                found.elsewhere.update(m[0] for _, text in uses if (m := _HOME_FOLDER.match(text)))
    return found


def _can_be_named(key: str) -> bool:
    """Return whether config can name this key: there, a final `*` is a wildcard."""
    is_plain = key.isprintable() and key == nfc(key.strip()) and not key.endswith("*")
    return is_plain and 0 < len(key) <= _LONGEST_KEY and fold(key) not in _NOT_ABOUT_THE_NOTE
