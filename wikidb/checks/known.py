"""Findings that are known already, from the baseline or from a git revision."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from wikidb.checks.audit import general_checks
from wikidb.checks.catalogue import Check
from wikidb.checks.report import in_order
from wikidb.checks.subjects import Subjects
from wikidb.index.connection import Index
from wikidb.model import Finding
from wikidb.text import nfc

# Their `related` comes from the memory of renames, which a fresh index lacks.
_REMEMBERING = ("broken-link", "broken-reference")


class Key(NamedTuple):
    """What stays of a finding when text moves, and is the same in every index of the vault."""

    path: str
    check: str
    subject: str = ""
    related: str = ""


def key_of(finding: Finding) -> Key:
    is_remembered = finding.check in _REMEMBERING or finding.detail.get("reason") == "renamed"
    related = "" if is_remembered else finding.related or ""
    return Key(nfc(finding.path), finding.check, nfc(finding.subject or ""), nfc(related))


def count_keys(findings: Iterable[Finding]) -> Counter[Key]:
    return Counter(map(key_of, findings))


def numbered(findings: Iterable[Finding]) -> Iterator[tuple[Finding, Key, int]]:
    """Each finding with its key and its occurrence, which counts from 1 down the note."""
    seen: Counter[Key] = Counter()
    for finding in in_order(findings):
        key = key_of(finding)
        seen[key] += 1
        yield finding, key, seen[key]


def looked_at(
    known: Counter[Key], index: Index, checks: Collection[Check], subjects: Subjects
) -> Counter[Key]:
    """Those that a run of these checks would have found again, had they not been fixed."""
    named = json.dumps(list({path for key in known for path in (key.path, key.related)}))
    rows = index.db.execute(
        "select path, is_audited or kind not in ('note', 'canvas'), is_readable from file_roles"
        " where path in (select value from json_each(?))",
        (named,),
    ).fetchall()
    is_audited = {path: audited for path, audited, _ in rows}
    unreadable = {path for path, _, readable in rows if not readable}
    ran = {check.id for check in checks}
    general = {check.id for check in general_checks(checks)}
    scope, unaudited = subjects.paths, set(subjects.unaudited)

    def is_in_scope(path: str) -> bool:
        if scope is None or path in scope:
            return True
        is_gone = path not in is_audited
        return is_gone and any(str(folder) in scope for folder in PurePosixPath(path).parents[:-1])

    def is_seen(key: Key) -> bool:
        if key.check not in ran or key.path in unreadable:
            return False
        if key.path in unaudited and key.check in general:
            return True
        paths = [path for path in (key.path, key.related) if path]
        return any(is_audited.get(p, True) for p in paths) and any(map(is_in_scope, paths))

    return Counter({key: count for key, count in known.items() if is_seen(key)})
