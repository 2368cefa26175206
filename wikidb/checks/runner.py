"""One check's SQL, to findings."""

import json
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import cache
from operator import itemgetter
from typing import Any

from wikidb.checks.catalogue import Check
from wikidb.config.patterns import Globs
from wikidb.index.connection import Index
from wikidb.model import Finding, WikidbError
from wikidb.query.guard import BadSql, Limits, Statement

# Brings up to date the stored results, such as `duplicates`, among some tables.
Prepare = Callable[[Collection[str]], None]

_COLUMNS = ("path", "line", "col", "subject", "related", "message", "suggestion")
_SHADOWED = {"audited": "notes", "audited_files": "file_roles"}


def run_check(index: Index, check: Check, prepare: Prepare, limits: Limits) -> list[Finding]:
    """Every row as a finding, in English, but for those that config or a comment ignores."""
    try:
        if not check.file.is_bundled or check.option("reads"):
            _prepare_tables(Statement(index.db, check.file.text).tables(), prepare)
        if check.file.is_bundled:
            limits = Limits(float("inf"), 2**62)  # their time follows the vault's size
        with Statement(index.db, check.file.text, limits=limits).rows() as (columns, rows):
            findings = list(_findings(check, [name.lower() for name in columns], rows))
    except BadSql as error:
        raise WikidbError(f"The check {check.file.origin} failed. {error}") from None
    return _without_ignored(index, check, findings) if findings else []


@contextmanager
def narrowed(index: Index, paths: Collection[str], only_audited: bool = True) -> Iterator[None]:
    """Shadow `audited` with some files. A filter around a check would still run all of it."""
    db = index.db
    db.execute("create temp table narrowed (path text primary key) without rowid")
    db.executemany("insert or ignore into narrowed values (?)", [(path,) for path in paths])
    for view, wider in _SHADOWED.items():
        source = view if only_audited else wider
        db.execute(f"create temp view {view} as select * from main.{source} where path in narrowed")
    try:
        yield
    finally:
        for view in _SHADOWED:
            db.execute(f"drop view if exists temp.{view}")
        db.execute("drop table if exists temp.narrowed")


def only_audited(index: Index, findings: list[Finding]) -> list[Finding]:
    """Leave out the findings that are about no audited note, yet name an unaudited one."""
    paths = {finding.path for finding in findings} | {finding.related for finding in findings}
    is_audited = dict(
        index.db.execute(
            "select path, is_audited from file"
            " where kind in ('note', 'canvas') and path in (select value from json_each(?))",
            (json.dumps(list(paths)),),
        )
    )
    return [f for f in findings if is_audited.get(f.path, True) or is_audited.get(f.related)]


def _prepare_tables(tables: set[str], prepare: Prepare) -> None:
    if tables & {"findings", "finding", "check_run"}:
        raise BadSql("A check may not read `findings`. Ask that with `wikidb query` instead.")
    prepare(tables)


def _findings(
    check: Check, columns: list[str], rows: Iterator[tuple[Any, ...]]
) -> Iterator[Finding]:
    if "path" not in columns:
        raise BadSql("It selects no column named path. Add one, as in `source as path`.")
    check_id, severity, template_for = check.id, check.severity, cache(check.template)
    # A column that the check lacks is read from a None at the row's end.
    own = itemgetter(*(columns.index(name) if name in columns else -1 for name in _COLUMNS))
    others = [(name, place) for place, name in enumerate(columns) if name not in _COLUMNS]
    for row in rows:
        path, line, col, subject, related, message, suggestion = own((*row, None))
        if path is None:
            raise BadSql("A row's path is null. Leave such rows out, with `path is not null`.")
        detail = {name: _plain(row[place]) for name, place in others if row[place] is not None}
        template = template_for(detail.get("reason"))
        finding = Finding(
            check_id, severity, str(_plain(path)), _position(line), _position(col), _text(subject),
            _text(related), _text(message) or "", _text(suggestion), detail,
        )  # fmt: skip
        is_fixed_text = template and "{" not in template
        yield finding._replace(
            message=template if is_fixed_text else check.sentence(finding).render()
        )


def _position(value: Any) -> int | None:
    if value is None or type(value) is int:
        return value if value and value > 0 else None
    if str(value).isascii() and str(value).isdigit() and len(str(value)) < 10:
        return int(value) or None
    raise BadSql(f"line and col must be whole numbers, not '{value}'. Select other columns.")


def _text(value: Any) -> str | None:
    return None if value is None else str(_plain(value))


def _plain(value: Any) -> Any:
    return value.decode(errors="replace") if type(value) is bytes else value


def _without_ignored(index: Index, check: Check, findings: list[Finding]) -> list[Finding]:
    suppressed = set(
        index.db.execute(
            "select path, line from file cross join suppression on file_id = id"
            " where check_id in (?, '*') and path in (select value from json_each(?))",
            (check.id, json.dumps(list({finding.path for finding in findings}))),
        )
    )
    paths = Globs(check.config.ignore, f"checks.{check.id}.ignore")
    subjects = check.config.ignore_subjects

    def is_ignored(finding: Finding) -> bool:
        subject = finding.subject
        return (
            (finding.path, None) in suppressed
            or (finding.path, finding.line) in suppressed
            or paths.matches(finding.path)
            or (finding.related == subject and subject is not None and paths.matches(subject))
            or (subject is not None and any(_matches(subject, pattern) for pattern in subjects))
        )

    if not (suppressed or paths or subjects):
        return findings
    return [finding for finding in findings if not is_ignored(finding)]


def _matches(subject: str, pattern: str) -> bool:
    return subject == pattern or fnmatchcase(subject, pattern)
