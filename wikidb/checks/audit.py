"""A whole run of `check`: choose the checks and the notes, gather the findings, and judge."""

from collections import Counter

from wikidb.checks.catalogue import Check, choose_checks, load_checks
from wikidb.checks.remarks import Remarks
from wikidb.checks.report import NEEDS_FIX, PASS, Report, Request, in_order
from wikidb.checks.runner import Prepare, narrowed, run_check
from wikidb.checks.store import Store
from wikidb.checks.subjects import Subjects, find_subjects
from wikidb.config import CONFIG_FILE
from wikidb.index.connection import Index
from wikidb.model import LANGUAGES, SEVERITIES, Finding, WikidbError
from wikidb.text import require_choice

FAIL_LEVELS = (*SEVERITIES, "never")


def audit(index: Index, request: Request, prepare: Prepare) -> Report:
    require_choice("--fail-on", request.fail_on, FAIL_LEVELS)
    lang = require_choice("--lang", request.lang or index.settings.lang, LANGUAGES)
    catalogue = load_checks(index.root, index.settings)
    with index.reading():
        subjects = find_subjects(index, request.scope, request.paths)
        checks = choose_checks(index, catalogue, request.select, request.ignore)
    if not checks:
        raise WikidbError(_why_no_checks(request))
    failing = (
        () if request.fail_on == "never" else SEVERITIES[: SEVERITIES.index(request.fail_on) + 1]
    )
    is_listing_all = request.list_info or request.select is not None or "info" in failing
    listed = [check for check in checks if is_listing_all or check.severity != "info"]

    store = Store(index, catalogue, prepare, request.limits)
    with store.current(checks):
        findings = store.load(listed, subjects.paths)
        findings += _check_unaudited(index, listed, subjects, request, prepare)
        counts = Counter(finding.check for finding in findings)
        counts.update(store.count([c for c in checks if c not in listed], subjects.paths))
        remarks = Remarks(index, lang, request, subjects, catalogue, checks, counts)
        notices, others = remarks.notices(), remarks.others()
    if lang != "en":
        findings = [
            f._replace(message=catalogue[f.check].sentence(f, lang).render()) for f in findings
        ]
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
    )


def refresh_findings(index: Index, prepare: Prepare) -> None:
    """Bring the view `findings` up to date."""
    catalogue = load_checks(index.root, index.settings)
    with Store(index, catalogue, prepare, Request().limits).current(
        choose_checks(index, catalogue)
    ):
        pass


def _check_unaudited(
    index: Index, checks: list[Check], subjects: Subjects, request: Request, prepare: Prepare
) -> list[Finding]:
    """Named notes get the general checks wherever they are. Their findings are not kept."""
    general = [
        c for c in checks if c.file.is_bundled and c.is_incremental and not c.option("needs")
    ]
    if not subjects.unaudited:
        return []
    with narrowed(index, subjects.unaudited, only_audited=False):
        return [f for check in general for f in run_check(index, check, prepare, request.limits)]


def _why_no_checks(request: Request) -> str:
    if idle := sorted(set(request.select or ()) - set(request.ignore)):
        return (
            f"Nothing in this vault's config gives {', '.join(idle)} anything to check. "
            f"Describe the layout in {CONFIG_FILE} (`wikidb init` starts one), or pass --preset."
        )
    return "No check is left to run. Select one, or ignore fewer."
