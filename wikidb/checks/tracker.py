"""Following the findings as the index changes: running the checks that are due, and comparing."""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import groupby
from math import inf
from operator import itemgetter
from typing import Any, NamedTuple

from wikidb.checks.audit import why_no_checks
from wikidb.checks.catalogue import Check, choose_checks, find_check, load_checks
from wikidb.checks.report import Key, Request, in_order, numbered
from wikidb.checks.store import Store
from wikidb.index.connection import LIST, Index
from wikidb.index.findings import Filed
from wikidb.index.neighbours import touched_since
from wikidb.model import Finding, WikidbError

_NOTES = "/notes"  # in the mirror, where no check can have this name
_NEVER = -1  # a revision before all others

# A check that reruns whole holds up the next save, so it waits for a lull, though not for ever.
# Both are multiples of the time that it last took.
_LULL, _PATIENCE = 2, 30
_REST = 1000  # likewise, before one that reads the clock is run on an unchanged index


Pairs = Iterable[tuple[str, str]]
Difference = tuple[str, str | None, str | None]  # a key, its old value and its new one


class Totals(NamedTuple):
    notes: int
    by_check: Mapping[str, tuple[str, int]]  # the severity and count of each that has findings

    @property
    def findings(self) -> int:
        return sum(count for _, count in self.by_check.values())

    def by_severity(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for severity, count in self.by_check.values():
            counts[severity] += count
        return counts

    def as_json(self) -> dict[str, Any]:
        return {"notes": self.notes, "findings": self.findings}


@dataclass
class Delta:
    """The paths of the notes that differ, and the findings that do."""

    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    new: list[Finding] = field(default_factory=list)
    fixed: list[Finding] = field(default_factory=list)
    is_sync: bool = False  # else the index is as it was, and only checks have run

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.removed or self.new or self.fixed)


class _Mirror:
    """Named sets of keys and values, in a temporary file so that a big vault costs no memory.

    It holds what was last reported. The index cannot say what changed: any other command may have
    synced or rechecked it first.
    """

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(
            """
            create table told (name, key, value, primary key (name, key)) without rowid;
            create table now (key primary key, value) without rowid;
            """
        )

    def close(self) -> None:
        self._db.close()

    def fill(self, name: str, pairs: Pairs) -> None:
        with self._db as db:
            db.executemany("insert into told values (?, ?, ?)", ((name, *pair) for pair in pairs))

    def replace(self, name: str, pairs: Pairs, keys: Collection[str] | None) -> list[Difference]:
        """Let `pairs` stand for a whole set, or for its part with these keys."""
        among = "" if keys is None else "and key in (select value from json_each(:keys))"
        with self._db as db:
            db.executemany("insert into now values (?, ?)", pairs)
            differences = db.execute(
                f"""
                select now.key, told.value, now.value
                from now left join told on name = :name and told.key = now.key
                where told.value is not now.value
                union all
                select key, value, null from told
                where name = :name {among} and key not in (select key from now)
                """,
                {"name": name, "keys": json.dumps(list(keys or ()))},
            ).fetchall()
            db.execute("delete from now")
            for key, _, value in differences:
                if value is None:
                    db.execute("delete from told where name = ? and key = ?", (name, key))
                else:
                    db.execute("insert or replace into told values (?, ?, ?)", (name, key, value))
        return differences


@dataclass
class _Run:
    """How far one check has been followed."""

    check: Check
    told: int = _NEVER  # the revision of its findings in the mirror
    tried: int = _NEVER
    count: int = 0
    seconds: float = 0.0
    ended_at: float = -inf
    error: str | None = None
    stale_since: float | None = None

    @property
    def is_quick(self) -> bool:
        return self.tried == _NEVER or (self.check.is_incremental and not self.error)


class Tracker:
    """Keeps a set of checks current, and collects how their findings differ from before."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._mirror = _Mirror()
        self._runs: dict[str, _Run] = {}
        self._catalogue: dict[str, Check] = {}
        self._index: Index | None = None
        self._revision, self._note_count = _NEVER, 0
        self.lang = "en"
        self._changed_at = -inf
        self._change = Delta()
        self._is_starting = True

    def close(self) -> None:
        self._mirror.close()

    @property
    def totals(self) -> Totals:
        runs = (run for run in self._runs.values() if run.count)
        return Totals(self._note_count, {r.check.id: (r.check.severity, r.count) for r in runs})

    @property
    def errors(self) -> dict[str | None, str]:
        """Why each check that cannot run cannot. Its findings stay as they last were."""
        return {name: run.error for name, run in self._runs.items() if run.error}

    @property
    def next_due(self) -> float:
        """When `run_due` will have something to do, by the monotonic clock."""
        return min(map(self._due, self._runs.values()), default=inf)

    def take_delta(self) -> Delta:
        """What has differed since this was last asked."""
        change, self._change = self._change, Delta()
        change.new, change.fixed = self._worded(change.new), self._worded(change.fixed)
        return change

    def run_quick(self, index: Index) -> None:
        """Run the checks that are incremental, new or edited. The others fall due."""
        store = self._open(index)
        now = time.monotonic()
        for run in self._runs.values():
            is_rested = run.check.reads_clock and now > run.ended_at + _REST * run.seconds
            if is_rested or run.tried < store.changed_at(run.check):
                run.stale_since = run.stale_since or now
        quick = [run for run in self._runs.values() if run.stale_since and run.is_quick]
        # Ours share a transaction, so that one event holds a change and all that it caused.
        ours = [run for run in quick if run.check.file.is_bundled and run.check.is_incremental]
        with suppress(WikidbError):  # each is then tried alone, which shows whose fault it is
            self._follow(index, store, ours)
        for run in quick:
            if run.stale_since:
                self._follow_alone(index, store, run)
        self._is_starting = False

    def run_due(self, index: Index) -> None:
        """Run one of the checks that were put off."""
        store = self._open(index)
        if self.next_due <= time.monotonic():
            self._follow_alone(index, store, min(self._runs.values(), key=self._due))

    def _due(self, run: _Run) -> float:
        if run.stale_since is None:
            return inf
        lull = max(self._changed_at, run.stale_since) + _LULL * run.seconds
        return min(lull, run.stale_since + _PATIENCE * run.seconds)

    def _open(self, index: Index) -> Store:
        """Take up the checks as they are on disk now."""
        request, settings = self._request, index.settings
        catalogue = load_checks(index.files, settings)
        for name in (*(request.select or ()), *request.ignore):
            find_check(catalogue, name)
        self._catalogue, self.lang = catalogue, request.lang or settings.lang
        if index is not self._index:  # it was rebuilt, and counts its revisions afresh
            self._index, self._revision = index, _NEVER
            for run in self._runs.values():
                run.told = run.tried = _NEVER
        runs = {}
        for name, check in catalogue.items():
            is_asked = check.is_on if request.select is None else name in request.select
            if is_asked and name not in request.ignore and check.applies(settings):
                old = self._runs.get(name, _Run(check))
                runs[name] = old if old.check == check else _Run(check, count=old.count)
        if not runs and self._is_starting:
            raise WikidbError(why_no_checks(request))
        for name in self._runs.keys() - runs.keys():
            for _, old_findings, _ in self._mirror.replace(name, (), None):
                self._change.fixed += _identified(old_findings).values()
        self._runs = runs
        return Store(index, catalogue, request.limits)

    def _follow_alone(self, index: Index, store: Store, run: _Run) -> None:
        started, revision = time.monotonic(), index.revision
        try:
            self._follow(index, store, [run])
        except WikidbError as error:
            run.error, run.tried, run.stale_since = str(error), revision, None
        run.ended_at = time.monotonic()
        run.seconds = run.ended_at - started

    def _follow(self, index: Index, store: Store, runs: list[_Run]) -> None:
        checks = choose_checks(index, self._catalogue, [run.check.id for run in runs])
        with store.current(checks):
            revision, touched = index.revision, cache(partial(touched_since, index))
            if revision != self._revision:
                self._compare_notes(index, touched(self._revision))
            for run in runs:
                self._compare(store, run, touched(run.told) if run.check.is_incremental else None)
                run.told = run.tried = revision
                run.error = run.stale_since = None

    def _compare_notes(self, index: Index, paths: list[str] | None) -> None:
        sql = "select path, coalesce(hash, '') from notes"
        hashes = (
            index.execute(sql)
            if paths is None
            else index.execute(f"{sql} where path in {LIST}", paths)
        )
        change = self._change
        if self._note_count == 0 and self._is_starting:
            self._mirror.fill(_NOTES, hashes)
        else:
            for path, old, new in self._mirror.replace(_NOTES, hashes, paths):
                kind = change.removed if new is None else change.changed
                (change.added if old is None else kind).append(path)
        change.is_sync = True
        self._revision, self._note_count = index.revision, index.note_count
        self._changed_at = time.monotonic()

    def _compare(self, store: Store, run: _Run, paths: list[str] | None) -> None:
        name, found = run.check.id, _encoded(store.table.filed(run.check.id, paths))
        if self._is_starting and not run.count:
            self._mirror.fill(name, found)
            run.count = store.table.count([name]).get(name, 0)
            return
        for _, old_findings, new_findings in self._mirror.replace(name, found, paths):
            old, new = _identified(old_findings), _identified(new_findings)
            self._change.new += (new[identity] for identity in new if identity not in old)
            self._change.fixed += (old[identity] for identity in old if identity not in new)
            run.count += len(new) - len(old)

    def _worded(self, findings: list[Finding]) -> list[Finding]:
        checks, lang = self._catalogue, self.lang
        return in_order(
            checks[f.check].translated(f, lang) if f.check in checks else f for f in findings
        )


def _encoded(found: Iterator[Filed]) -> Iterator[tuple[str, str]]:
    for path, group in groupby(found, itemgetter(0)):
        yield path, json.dumps([finding for _, finding in group])


def _identified(encoded: str | None) -> dict[tuple[Key, int], Finding]:
    findings = (Finding(*values) for values in json.loads(encoded or "[]"))
    return {(key, occurrence): finding for finding, key, occurrence in numbered(findings)}
