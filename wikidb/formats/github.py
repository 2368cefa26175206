"""Workflow commands, which GitHub Actions shows as annotations on the lines of a change."""

from typing import TextIO

from wikidb.checks.context import Context
from wikidb.checks.report import BLOCKED, Report
from wikidb.formats.terminal import describe
from wikidb.messages import count_label
from wikidb.text import printable

LISTS_INFO = False
NEEDS = ("repository_paths",)

_LEVELS = {"high": "error", "medium": "warning", "low": "warning", "info": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def write(report: Report, context: Context, out: TextIO) -> None:
    # Users' text goes only inside commands: the runner obeys `##[…]` anywhere in a plain line.
    if report.verdict == BLOCKED:
        out.write(_command("error", f"{BLOCKED}: {printable(report.reason or '')}", title="wikidb"))
        return
    paths = context.repository_paths
    for finding in report.findings:
        path = paths[finding.path]
        # The log shows only the message, so that gives the place too.
        message = describe(finding._replace(path=path), lambda style, text: text, report.lang)
        # GitHub takes columns only for a range on one line.
        is_on_one_line = finding.column and finding.end_line == finding.line
        out.write(
            _command(
                _LEVELS[finding.severity], message, title=f"wikidb ({finding.check})",
                file=path, line=finding.line or 1, col=finding.line and finding.column,
                endLine=finding.end_line, endColumn=finding.end_column if is_on_one_line else None,
            )
        )  # fmt: skip
    for notice in report.notices:
        out.write(_command("notice", printable(notice.render()), title="wikidb"))
    total = count_label(len(report.findings), "finding", report.lang)
    out.write(f"{report.verdict}: {total}\n")


def _command(level: str, message: str, **properties: str | int | None) -> str:
    pairs = ",".join(
        f"{key}={printable(str(value).translate(_IN_PROPERTY))}"
        for key, value in properties.items()
        if value
    )
    return f"::{level} {pairs}::{message.translate(_IN_MESSAGE)}\n"
