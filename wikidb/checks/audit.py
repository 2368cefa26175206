"""A whole run of `check`: choose the checks and the notes, gather the findings, and judge."""

import os
from collections import Counter
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from wikidb.checks.catalogue import Check, choose_checks, load_checks
from wikidb.checks.remarks import Remarks
from wikidb.checks.report import BASELINE_FILE, NEEDS_FIX, PASS, Report, Request, in_order
from wikidb.checks.runner import Prepare, narrowed, run_check
from wikidb.checks.store import Store
from wikidb.checks.subjects import find_subjects
from wikidb.config import CONFIG_FILE
from wikidb.index.connection import Index
from wikidb.model import LANGUAGES, SEVERITIES, Finding, WikidbError
from wikidb.query.guard import Limits
from wikidb.text import require_choice

if TYPE_CHECKING:
    from wikidb.checks.since import Visit

FAIL_LEVELS = (*SEVERITIES, "never")


def audit(index: Index, request: Request, prepare: Prepare, visit: "Visit") -> Report:
    require_choice("--fail-on", request.fail_on, FAIL_LEVELS)
    lang = require_choice("--lang", request.lang or index.settings.lang, LANGUAGES)
    catalogue = load_checks(index.root, index.settings)
    with index.reading():
        subjects = find_subjects(index, request.scope, request.paths)
        checks = choose_checks(index, catalogue, request.select, request.ignore)
    if not checks:
        raise WikidbError(why_no_checks(request))
    failing = (
        () if request.fail_on == "never" else SEVERITIES[: SEVERITIES.index(request.fail_on) + 1]
    )
    is_info_wanted = request.select is not None or "info" in failing
    wanted = [check for check in checks if is_info_wanted or check.severity != "info"]
    listed = checks if request.list_info else wanted

    comparison = None
    if _is_comparing(index, request):
        from wikidb.checks.comparison import Comparison

        comparison = Comparison(index, request, lang, subjects, checks, wanted)
    loaded = [c for c in checks if c in listed or (comparison and comparison.needs(c))]

    store = Store(index, catalogue, prepare, request.limits)
    with store.current(checks):
        findings = store.load(loaded, subjects.paths)
        findings += check_unaudited(index, loaded, subjects.unaudited, prepare, request.limits)
        counted = Counter(store.count([c for c in checks if c not in loaded], subjects.paths))
        counts = counted + Counter(finding.check for finding in findings)
        remarks = Remarks(index, lang, request, subjects, catalogue, checks, counts)
        notices, others, doubts = remarks.notices(), remarks.others(), remarks.doubts()
    if comparison:
        findings = comparison.new_among(findings, visit)
        notices += comparison.notices
        counts = counted + Counter(finding.check for finding in findings)
        listed_ids = {check.id for check in listed}
        findings = [finding for finding in findings if finding.check in listed_ids]
    others += [doubt for about, doubt in doubts if any(counts[check] for check in about)]
    findings = [catalogue[finding.check].translated(finding, lang) for finding in findings]
    return Report(
        verdict=NEEDS_FIX if any(f.severity in failing for f in findings) else PASS,
        vault=str(index.root),
        scope=subjects.label,
        lang=lang,
        files_scanned=subjects.note_count,
        findings=in_order(findings),
        summary={check.id: counts[check.id] for check in checks if counts[check.id]},
        checks=catalogue,
        ran=[check.id for check in checks],
        notices=notices,
        remarks=others,
        focus=subjects.focus,
        baseline=comparison.baseline if comparison else None,
        since=comparison.since if comparison else None,
    )


def refresh_findings(index: Index, prepare: Prepare) -> None:
    """Bring the view `findings` up to date."""
    catalogue = load_checks(index.root, index.settings)
    with Store(index, catalogue, prepare, Request().limits).current(
        choose_checks(index, catalogue)
    ):
        pass


def general_checks(checks: Iterable[Check]) -> list[Check]:
    return [c for c in checks if c.file.is_bundled and c.is_incremental and not c.option("needs")]


def check_unaudited(
    index: Index, checks: list[Check], paths: Collection[str], prepare: Prepare, limits: Limits
) -> list[Finding]:
    """Named notes get the general checks wherever they are. Their findings are not kept."""
    if not paths:
        return []
    with narrowed(index, paths, only_audited=False):
        return [f for c in general_checks(checks) for f in run_check(index, c, prepare, limits)]


def _is_comparing(index: Index, request: Request) -> bool:
    has_baseline = request.baseline and os.path.lexists(index.root / BASELINE_FILE)
    return has_baseline or request.write_baseline or request.since is not None


def why_no_checks(request: Request) -> str:
    if idle := sorted(set(request.select or ()) - set(request.ignore)):
        return (
            f"Nothing in this vault's config gives {', '.join(idle)} anything to check. "
            f"Describe the layout in {CONFIG_FILE} (`wikidb init` starts one), or pass --preset."
        )
    return "No check is left to run. Select one, or ignore fewer."
