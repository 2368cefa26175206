"""Running the checks that are due, and finding how their findings differ from those last told."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from math import inf

from wikidb.checks.audit import why_no_checks
from wikidb.checks.catalogue import Check, choose_checks, find_check, load_checks
from wikidb.checks.known import Key, numbered
from wikidb.checks.report import Request, in_order
from wikidb.checks.runner import Prepare
from wikidb.checks.store import Store
from wikidb.index.connection import Index
from wikidb.index.neighbours import touched_since
from wikidb.model import Finding, WikidbError
from wikidb.watch.events import Change, Changed, Totals
from wikidb.watch.mirror import Mirror

_NOTES = "/notes"  # in the mirror, where no check can have this name
_NEVER = -1  # a revision before all others

# A check that reruns whole holds up the next save, so it waits for a lull, though not for ever.
# Both are multiples of the time that it last took.
_LULL, _PATIENCE = 2, 30
_REST = 1000  # likewise, before one that reads the clock is run on an unchanged index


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
    def __init__(self, request: Request) -> None:
        self._request = request
        self._mirror = Mirror()
        self._runs: dict[str, _Run] = {}
        self._catalogue: dict[str, Check] = {}
        self._index: Index | None = None
        self._revision, self._note_count = _NEVER, 0
        self._lang = "en"
        self._changed_at = -inf
        self._change = Change()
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

    def take_change(self) -> Changed | None:
        """What has differed since this was last asked."""
        change, self._change = self._change, Change()
        change.new, change.fixed = self._worded(change.new), self._worded(change.fixed)
        return Changed(change, self.totals, self._lang) if change else None

    def run_quick(self, index: Index, prepare: Prepare) -> None:
        """Run the checks that are incremental, new or edited. The others fall due."""
        store = self._open(index, prepare)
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

    def run_due(self, index: Index, prepare: Prepare) -> None:
        """Run one of the checks that were put off."""
        store = self._open(index, prepare)
        if self.next_due <= time.monotonic():
            self._follow_alone(index, store, min(self._runs.values(), key=self._due))

    def _due(self, run: _Run) -> float:
        if run.stale_since is None:
            return inf
        lull = max(self._changed_at, run.stale_since) + _LULL * run.seconds
        return min(lull, run.stale_since + _PATIENCE * run.seconds)

    def _open(self, index: Index, prepare: Prepare) -> Store:
        """Take up the checks as they are on disk now."""
        request, settings = self._request, index.settings
        catalogue = load_checks(index.root, settings)
        for name in (*(request.select or ()), *request.ignore):
            find_check(catalogue, name)
        self._catalogue, self._lang = catalogue, request.lang or settings.lang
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
        return Store(index, catalogue, prepare, request.limits)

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
        if paths is None:
            hashes = index.db.execute(sql)
        else:
            sql += " where path in (select value from json_each(?))"
            hashes = index.db.execute(sql, (json.dumps(paths),))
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
        name, found = run.check.id, _encoded(store.by_note(run.check, paths))
        if self._is_starting and not run.count:
            self._mirror.fill(name, found)
            run.count = store.count([run.check]).get(name, 0)
            return
        for _, old_findings, new_findings in self._mirror.replace(name, found, paths):
            old, new = _identified(old_findings), _identified(new_findings)
            self._change.new += (new[identity] for identity in new if identity not in old)
            self._change.fixed += (old[identity] for identity in old if identity not in new)
            run.count += len(new) - len(old)

    def _worded(self, findings: list[Finding]) -> list[Finding]:
        checks, lang = self._catalogue, self._lang
        return in_order(
            checks[f.check].translated(f, lang) if f.check in checks else f for f in findings
        )


def _encoded(notes: Iterator[tuple[str, list[Finding]]]) -> Iterator[tuple[str, str]]:
    return ((path, json.dumps(findings)) for path, findings in notes)


def _identified(encoded: str | None) -> dict[tuple[Key, int], Finding]:
    findings = (Finding(*values) for values in json.loads(encoded or "[]"))
    return {(key, occurrence): finding for finding, key, occurrence in numbered(findings)}
