"""What a run of the checks is asked, and what it answers."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from wikidb.checks.catalogue import Check
from wikidb.checks.wording import Sentence
from wikidb.disk import STATE_FOLDER
from wikidb.model import Finding
from wikidb.query.guard import Limits

PASS, NEEDS_FIX, BLOCKED = VERDICTS = ("PASS", "NEEDS_FIX", "BLOCKED")
BASELINE_FILE = f"{STATE_FOLDER}/baseline.json"


class Request(NamedTuple):
    paths: Sequence[str | Path] = ()
    scope: str | None = None
    select: Collection[str] | None = None
    ignore: Collection[str] = ()
    fail_on: str = "low"
    lang: str | None = None
    list_info: bool = True  # else `info` findings are only counted, unless selected or failing
    limits: Limits = Limits()
    since: str | None = None  # a git revision, whose findings are left out
    baseline: bool = True  # whether those that the baseline accepts are left out
    write_baseline: bool = False


class Known(NamedTuple):
    """How many findings a baseline or a revision has, where the run looked."""

    total: int
    fixed: int  # of those; the rest are still there, and left out of the report
    commit: str | None = None


class Report(NamedTuple):
    verdict: str
    vault: str
    scope: str
    lang: str = "en"
    files_scanned: int = 0
    findings: Sequence[Finding] = ()
    summary: Mapping[str, int] = MappingProxyType({})  # includes those only counted
    reason: str | None = None  # why it is BLOCKED
    checks: Mapping[str, Check] = MappingProxyType({})  # all that there are
    ran: Collection[str] = ()
    notices: Sequence[Sentence] = ()  # what a reader must not miss
    remarks: Sequence[Sentence] = ()  # the rest of what is worth knowing
    focus: str | None = None  # the note of a `file:` scope
    baseline: Known | None = None
    since: Known | None = None

    @property
    def exit_status(self) -> int:
        return VERDICTS.index(self.verdict)

    @property
    def notes(self) -> list[str]:
        return [sentence.render() for sentence in (*self.notices, *self.remarks)]

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            **({"reason": self.reason} if self.reason else {}),
            "vault": self.vault,
            "scope": self.scope,
            "files_scanned": self.files_scanned,
            "summary": dict(self.summary),
            **({"baseline": _known_as_json(self.baseline, "accepted")} if self.baseline else {}),
            **({"since": _known_as_json(self.since, "existing")} if self.since else {}),
            "findings": [finding.as_json() for finding in self.findings],
            "notes": self.notes,
        }


def _known_as_json(known: Known, total: str) -> dict[str, Any]:
    commit = {"commit": known.commit} if known.commit else {}
    return {**commit, total: known.total, "fixed": known.fixed}


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    def key(f: Finding) -> tuple[Any, ...]:
        return f.path, f.line or 0, f.column or 0, f.check, f.subject or "", f.related or "", f[7]

    return sorted(findings, key=key)
