"""A reconcile for a person: the diff, then what was merged, was dropped or is waiting."""

from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import TextIO

from wikidb.formats.preview import changed_lines
from wikidb.formats.screen import Paint, painter
from wikidb.reconcile import Audit, Result
from wikidb.reconcile.issues import Issue
from wikidb.reconcile.report import unwritten_details
from wikidb.text import counted, excerpt, printable

_WIDTH = 160  # characters of a rule


def write_result(result: Result, out: TextIO) -> None:
    paint, plan = painter(out), result.plan
    blocks = [
        [
            paint("bold", printable(d.after.path)),
            *changed_lines(d.before.text, d.after.text, [], paint),
        ]
        for d in plan.drafts
    ]
    waiting = plan.open_issues
    merges = [m.issue for m in plan.merges if not m.is_undone and m.issue.status == "settled"]
    decided = [m.issue for m in plan.merges if m.is_undone]
    decided += [issue for issue in plan.reviews if issue.is_decided]
    for title, issues in (
        ("Merged", merges),
        ("Conflicts settled", [issue for issue in plan.conflicts if issue.status == "settled"]),
        ("Decided", decided),
        ("To review", [issue for issue in waiting if issue.status == "open"]),
        ("Waiting for a decision", [issue for issue in waiting if issue.status == "blocking"]),
    ):
        blocks.append(_section(title, issues, paint))
    details = [
        f"  {printable(entry.label)}: {_shown(text)}"
        for entry in plan.proposed
        if plan.groups.of(entry).state == "stands"
        for text in unwritten_details(entry, plan)
    ]
    if details:
        blocks.append([paint("bold", "Details not added to rules that are written"), *details])
    blocks.append(list(_totals(result, paint)))
    _write(blocks, out)


def write_audit(audit: Audit, out: TextIO) -> None:
    paint = painter(out)
    found = (
        f"{counted(len(audit.repeats), 'repeat')} and {counted(len(audit.conflicts), 'conflict')}"
    )
    rules, files = counted(audit.rules, "rule"), counted(len(audit.files), "file")
    total = f"Found {found} among {rules} in {files}."
    sections = [
        _section("Repeats", audit.repeats, paint),
        _section("Conflicts", audit.conflicts, paint),
    ]
    _write([*sections, [total]], out)


def issue_lines(issue: Issue, paint: Paint) -> Iterator[str]:
    """Show an issue's reason, then each side with its place."""
    yield f"  {paint('low', issue.id)}  {printable(issue.reasoning)}"
    for number, side in enumerate(issue.sides, 1):
        context = f", under {side.context}" if side.context else ""
        mark = paint("removed", "dropped: ") if number - 1 in issue.losers else ""
        place = paint("dim", f"({_shown(side.place + context)})")
        text = _shown(side.content, issue.sides[number - 2].content)
        yield f"    {number}. {mark}{text}  {place}"


def _section(title: str, issues: list[Issue], paint: Paint) -> list[str]:
    lines = [line for issue in issues for line in issue_lines(issue, paint)]
    return [paint("bold", title), *lines] if lines else []


def _totals(result: Result, paint: Paint) -> Iterator[str]:
    items = result.as_json()["deduplication_result"]["items"]
    outcomes = Counter(item["outcome"].replace("_", " ") for item in items)
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.most_common())
    yield f"{counted(len(items), 'proposal')}: {counts}."
    for check in result.plan.verification if result.plan.drafts else ():
        if not check.passed:
            yield paint("high", printable(f"Failed ({check.name}): {check.detail}"))
        elif check.name == "no_conflicts":
            yield printable(check.detail)


def _shown(text: str, other: str = "") -> str:
    """Return text on one line. A long one is cut down to where it is most like the other."""
    at = 0
    if len(text) > _WIDTH:
        at = (
            SequenceMatcher(None, text[:5000], other[:_WIDTH], autojunk=False)
            .find_longest_match()
            .a
        )
    return printable(excerpt(text, at, _WIDTH))


def _write(blocks: Iterable[list[str]], out: TextIO) -> None:
    out.write("\n\n".join("\n".join(block) for block in blocks if block) + "\n")
