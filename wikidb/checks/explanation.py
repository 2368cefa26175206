"""A check's description, in Markdown: for `explain` and for the reference page."""

import posixpath
from collections.abc import Iterable, Iterator
from typing import Any

from wikidb.checks.catalogue import Check

_NEEDS = {
    "hierarchy": "a `[hierarchy]`",
    "must_link_up": "`hierarchy.must_link_up`",
    "taxonomy": "a `[taxonomy]`",
    "reference_fields": "`reference_fields`",
    "required": "a category with `required`, `fixed` or `template`",
    "fields": "a category with `fields`",
    "file_name": "a category with `file_name`",
    "listed_in": "a category with `listed_in`",
}


def example_files(check: Check, key: str) -> dict[str, str]:
    """Return the header's `bad` vault, or the files that `good` changes in it."""
    parts = ("\n" + check.file.header.get(key, "")).split("\n== ")[1:]
    return {name: text + "\n" for name, _, text in (part.partition("\n") for part in parts)}


def as_json(check: Check, lang: str) -> dict[str, Any]:
    return {
        "id": check.id,
        "severity": check.severity,
        "on": check.is_on,
        "needs": check.option("needs") or None,
        "summary": check.text("summary", lang),
        "why": check.text("why", lang),
        "bad": example_files(check, "bad"),
        "good": example_files(check, "good"),
        "file": check.file.origin,
    }


def explanation(check: Check, lang: str = "en") -> str:
    return "\n\n".join(filter(None, _blocks(check, lang))) + "\n"


def reference_page(checks: Iterable[Check]) -> str:
    lines = [
        "# The bundled checks",
        "",
        "`make docs` writes this page from the headers in `queries/checks/`, which is also where",
        "`wikidb explain` reads. [Checks](checks.md) tells how to run them and write your own.",
        "",
        "| Check | Severity | Finds |",
        "|---|---|---|",
        *(f"| [{c.id}](#{c.id}) | {c.severity} | {c.text('summary')} |" for c in checks),
        "",
        *map(explanation, checks),
    ]
    return "\n".join(lines)


def _blocks(check: Check, lang: str) -> Iterator[str]:
    yield f"## {check.id}"
    facts = [check.text("summary", lang), f"Severity: {check.severity}"]
    if need := _NEEDS.get(check.option("needs")):
        facts.append(f"Runs where config has {need}")
    if not check.is_on:
        facts.append("Off unless it is selected, or config gives it a severity")
    yield " ".join(f"{fact.rstrip('.')}." for fact in facts if fact)
    yield check.text("why", lang)
    yield check.text("remedy", lang)
    for key, lead in (("bad", "Reported:"), ("good", "Fixed:")):
        for number, (name, text) in enumerate(example_files(check, key).items()):
            yield f"{lead if number == 0 else ''} `{name}`".lstrip()
            yield f"```{posixpath.splitext(name)[1][1:]}\n{text}```"
