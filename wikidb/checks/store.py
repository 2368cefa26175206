"""The findings kept in the index, and the least work that brings them up to date."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from hashlib import sha256
from itertools import groupby
from typing import Any

from wikidb.checks.catalogue import Check
from wikidb.checks.runner import Prepare, narrowed, only_audited, run_check
from wikidb.index.connection import Index
from wikidb.index.neighbours import topic_revision, touched_since
from wikidb.model import VERSION, Finding
from wikidb.query.guard import Limits

_IN = "in (select value from json_each(?))"
_COLUMNS = "path, line, col, subject, related, message, suggestion, detail"
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Store:
    def __init__(
        self, index: Index, catalogue: Mapping[str, Check], prepare: Prepare, limits: Limits
    ) -> None:
        self._index, self._db, self._catalogue = index, index.db, catalogue
        self._prepare, self._limits = prepare, limits

    @contextmanager
    def current(self, checks: list[Check]) -> Iterator[None]:
        """A transaction in which these checks' findings are up to date."""
        with self._index.reading():
            if not self._outdated_runs() and not any(map(self._needs_writing, checks)):
                yield
                return
        with self._index.writing():
            for check_id in self._outdated_runs():
                self._db.execute("delete from finding where check_id = ?", (check_id,))
                self._db.execute("delete from check_run where check_id = ?", (check_id,))
            self._recheck([check for check in checks if self._is_stale(check)])
            yield

    def load(self, checks: list[Check], paths: Collection[str] | None = None) -> list[Finding]:
        """The stored findings, or those whose path or related note is among `paths`."""
        severities = {check.id: check.severity for check in checks}
        return [
            _finding(check_id, severities[check_id], row)
            for check_id, *row in self._select(f"check_id, {_COLUMNS}", checks, paths)
        ]

    def by_note(
        self, check: Check, notes: Collection[str] | None = None
    ) -> Iterator[tuple[str, list[Finding]]]:
        """A check's stored findings, under the note whose recheck replaces them."""
        sql, parameters = f"select about, {_COLUMNS} from finding where check_id = ?", [check.id]
        if notes is not None:
            sql += f" and about {_IN}"
            parameters.append(json.dumps(list(notes)))
        severity = check.severity
        rows = self._db.execute(f"{sql} order by about", parameters)
        for note, group in groupby(rows, key=lambda row: row[0]):
            yield note, [_finding(check.id, severity, row[1:]) for row in group]

    def changed_at(self, check: Check) -> int:
        """The last revision that changed anything that a check reads."""
        topic = check.option("depends-on")
        return topic_revision(self._index, topic) if topic else self._index.revision

    def count(self, checks: list[Check], paths: Collection[str] | None = None) -> dict[str, int]:
        return dict(self._select("check_id, count(*)", checks, paths, "group by check_id"))

    def _select(
        self, columns: str, checks: list[Check], paths: Collection[str] | None, tail: str = ""
    ) -> Any:
        sql = f"select {columns} from finding where check_id {_IN}"
        parameters = [json.dumps([check.id for check in checks])]
        if paths is not None:
            sql += f" and (path {_IN} or related {_IN})"
            parameters += [json.dumps(list(paths))] * 2
        return self._db.execute(f"{sql} {tail}", parameters)

    def _outdated_runs(self) -> list[str]:
        """Those of checks that have gone or changed."""
        catalogue, settings = self._catalogue, self._index.settings
        return [
            check_id
            for check_id, kept in self._db.execute("select check_id, fingerprint from check_run")
            if check_id not in catalogue
            or not catalogue[check_id].applies(settings)
            or kept != _fingerprint(catalogue[check_id])
        ]

    def _last_revision(self, check: Check) -> int | None:
        sql = "select revision from check_run where check_id = ?"
        row = self._db.execute(sql, (check.id,)).fetchone()
        return row[0] if row else None

    def _is_stale(self, check: Check) -> bool:
        last = self._last_revision(check)
        return last is None or check.reads_clock or last < self.changed_at(check)

    def _needs_writing(self, check: Check) -> bool:
        if not check.reads_clock or self._last_revision(check) != self._index.revision:
            return self._is_stale(check)
        # Most days it finds what it found before, and that is worth no write lock.
        kept = self._select(f"check_id, about, {_COLUMNS}", [check], None)
        return Counter(kept) != Counter(self._rows(check))

    def _recheck(self, checks: list[Check]) -> None:
        groups: dict[int | None, list[Check]] = {}
        for check in checks:
            since = self._last_revision(check) if check.is_incremental else None
            groups.setdefault(since, []).append(check)
        for since, group in groups.items():
            paths = None if since is None else touched_since(self._index, since)
            with nullcontext() if paths is None else narrowed(self._index, paths):
                for check in group:
                    self._replace(check, paths)

    def _replace(self, check: Check, paths: list[str] | None) -> None:
        db, rows = self._db, self._rows(check)
        if paths is None:
            db.execute("delete from finding where check_id = ?", (check.id,))
        else:
            narrow = (check.id, json.dumps(paths))
            db.execute(f"delete from finding where check_id = ? and about {_IN}", narrow)
            wanted = set(paths)
            rows = [row for row in rows if row[1] in wanted]
        db.executemany("insert into finding values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        run = (check.id, check.severity, check.is_on, _fingerprint(check), self._index.revision)
        db.execute("insert or replace into check_run values (?, ?, ?, ?, ?)", run)

    def _rows(self, check: Check) -> list[tuple[Any, ...]]:
        findings = run_check(self._index, check, self._prepare, self._limits)
        if not (check.file.is_bundled and check.is_incremental):  # those start from `audited`
            findings = only_audited(self._index, findings)
        is_per_related = check.option("per") == "related"
        return [
            (f.check, (is_per_related and f.related) or f.path, *f[2:-1], _detail(f))
            for f in findings
        ]


def _finding(check_id: str, severity: str, row: Sequence[Any]) -> Finding:
    return Finding._make((check_id, severity, *row[:-1], json.loads(row[-1] or "{}")))


def _detail(finding: Finding) -> str | None:
    return _to_json(finding.detail) if finding.detail else None


def _fingerprint(check: Check) -> str:
    config = check.config._replace(rule=None, remedy=None)
    return sha256(ascii((VERSION, check.file.text, config)).encode()).hexdigest()
