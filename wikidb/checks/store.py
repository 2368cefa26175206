"""Keeping the stored findings up to date, with the least work."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from hashlib import sha256

from wikidb.checks.catalogue import Check, choose_checks, load_checks
from wikidb.checks.runner import only_audited, run_check
from wikidb.index.connection import Index
from wikidb.index.findings import FINDING_TABLES, CheckRun, FindingTable, NoteFinding, narrowed
from wikidb.index.neighbours import topic_revision, touched_since
from wikidb.model import VERSION
from wikidb.query.sql import Limits


class Store:
    """The stored findings of a vault's checks. `table` reads them."""

    def __init__(self, index: Index, catalogue: Mapping[str, Check], limits: Limits) -> None:
        self._index, self._catalogue, self._limits = index, catalogue, limits
        self.table = FindingTable(index)

    @contextmanager
    def current(self, checks: list[Check]) -> Iterator[None]:
        """Hold a transaction in which these checks' findings are up to date."""
        with self._index.reading():
            runs = self.table.runs()
            if not self._outdated(runs) and not any(self._would_change(c, runs) for c in checks):
                yield
                return
        with self._index.writing():
            runs = self.table.runs()
            for check_id in self._outdated(runs):
                self.table.forget(check_id)
                del runs[check_id]
            self._recheck([check for check in checks if self._is_stale(check, runs)], runs)
            yield

    def changed_at(self, check: Check) -> int:
        """Return the last revision that changed anything that a check reads."""
        topic = check.option("depends-on")
        return topic_revision(self._index, topic) if topic else self._index.revision

    def _outdated(self, runs: dict[str, CheckRun]) -> list[str]:
        """Return the checks that have gone or changed since they ran."""
        catalogue, settings = self._catalogue, self._index.settings
        return [
            check_id
            for check_id, run in runs.items()
            if check_id not in catalogue
            or not catalogue[check_id].applies(settings)
            or run.fingerprint != _fingerprint(catalogue[check_id])
        ]

    def _is_stale(self, check: Check, runs: dict[str, CheckRun]) -> bool:
        run = runs.get(check.id)
        return run is None or check.reads_clock or run.revision < self.changed_at(check)

    def _would_change(self, check: Check, runs: dict[str, CheckRun]) -> bool:
        run = runs.get(check.id)
        if not (check.reads_clock and run and run.revision == self._index.revision):
            return self._is_stale(check, runs)
        # Most days it finds what it found before, and that is worth no write lock.
        return sorted(map(repr, self.table.by_note(check.id))) != sorted(
            map(repr, self._run(check))
        )

    def _recheck(self, checks: list[Check], runs: dict[str, CheckRun]) -> None:
        groups: dict[int | None, list[Check]] = defaultdict(list)
        for check in checks:
            run = runs.get(check.id) if check.is_incremental else None
            groups[run.revision if run else None].append(check)
        for since, group in groups.items():
            paths = None if since is None else touched_since(self._index, since)
            wanted = set(paths or ())
            with nullcontext() if paths is None else narrowed(self._index, paths):
                for check in group:
                    found = [(n, f) for n, f in self._run(check) if paths is None or n in wanted]
                    run = CheckRun(
                        check.severity, check.is_on, _fingerprint(check), self._index.revision
                    )
                    self.table.replace(check.id, run, found, paths)

    def _run(self, check: Check) -> list[NoteFinding]:
        findings = run_check(self._index, check, self._limits)
        if not (check.file.is_bundled and check.is_incremental):  # those start from `audited`
            findings = only_audited(self._index, findings)
        is_per_related = check.option("per") == "related"
        return [((is_per_related and f.related) or f.path, f) for f in findings]


def refresh_tables(index: Index, tables: Collection[str]) -> None:
    """Bring up to date the stored results among some tables, the findings included."""
    index.refresh(tables)
    if not FINDING_TABLES.isdisjoint(tables):
        catalogue = load_checks(index.files, index.settings)
        with Store(index, catalogue, Limits()).current(choose_checks(index, catalogue)):
            pass


def _fingerprint(check: Check) -> str:
    config = check.config._replace(rule=None, remedy=None)
    return sha256(ascii((VERSION, check.file.text, config)).encode()).hexdigest()
