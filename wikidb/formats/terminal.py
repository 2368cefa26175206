"""The report for a person at a terminal: a line for each finding, then the totals."""

import sys
from collections.abc import Iterator
from typing import TextIO

from wikidb.checks.context import Context
from wikidb.checks.report import BLOCKED, Report
from wikidb.formats.screen import Paint, painter
from wikidb.messages import count_label, label, message
from wikidb.model import Finding
from wikidb.text import printable

LISTS_INFO = False
NEEDS = ("focus",)


def write(report: Report, context: Context, out: TextIO) -> None:
    if report.verdict == BLOCKED:
        verdict = painter(sys.stderr)(BLOCKED, BLOCKED)
        print(f"{verdict}: {printable(report.reason or '')}", file=sys.stderr)
        return
    paint = painter(out)
    blocks = [
        [
            f"{paint('bold', label(key, report.lang))}: {printable(', '.join(values)) or '-'}"
            for key, values in context.focus.items()
        ],
        [describe(finding, paint, report.lang) for finding in report.findings],
        list(_totals(report, paint)),
        [
            *(paint("dim", printable(n.render())) for n in report.notices),
            *_repairable(report),
            _verdict(report, paint),
        ],
    ]
    out.write("\n\n".join("\n".join(block) for block in blocks if block) + "\n")


def describe(finding: Finding, paint: Paint, lang: str = "en") -> str:
    parts = (printable(finding.path), finding.line, finding.line and finding.column)
    place = ":".join(str(part) for part in parts if part)
    check = paint(finding.severity, printable(finding.check))
    text = f"{paint('bold', place)}: {check} {printable(finding.message)}"
    lead = f"    {label('try', lang)}: "
    for line in (finding.suggestion or "").splitlines():
        text += "\n" + paint("dim", lead) + paint("good", printable(line))
        lead = " " * (9 if lang == "en" else 10)  # the width of the first lead
    return text


def _totals(report: Report, paint: Paint) -> Iterator[str]:
    listed = {finding.check for finding in report.findings}
    width = max(map(len, report.summary), default=0)
    for check_id, count in report.summary.items():
        severity = report.checks[check_id].severity
        hint = "" if check_id in listed else "  " + label("counted", report.lang).format(check_id)
        name = printable(check_id).ljust(width)
        yield f"{count:>7,}  {name}  {paint(severity, severity)}{paint('dim', printable(hint))}"


def _repairable(report: Report) -> Iterator[str]:
    sure, guesses = report.repairable
    if sure or guesses:
        key = "repairable-both" if sure and guesses else "repairable" if sure else "guessable"
        yield message(key, report.lang, sure=sure, guesses=guesses).render()


def _verdict(report: Report, paint: Paint) -> str:
    totals = label("totals", report.lang).format(
        findings=count_label(len(report.findings), "finding", report.lang),
        notes=count_label(report.files_scanned, "note", report.lang),
    )
    return f"{paint(report.verdict, report.verdict)}: {totals}"
