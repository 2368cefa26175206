"""Frontmatter whose mended form is evident. The parser knows the lines."""

from collections.abc import Sequence

from wikidb.model import Finding
from wikidb.repairs.draft import Draft, Splice, Unsafe


def mend_invalid(draft: Draft, findings: Sequence[Finding]) -> Draft:
    mended = draft.spliced(_splices(draft, "invalid", {None}))
    if mended.note.frontmatter_status != "valid":
        raise Unsafe
    return mended


def mend_suspect(draft: Draft, findings: Sequence[Finding]) -> Draft:
    keys = {finding.subject for finding in findings}
    mended = draft.spliced(_splices(draft, "suspect", keys))
    note = mended.note
    is_still_suspect = any(p.kind == "suspect" and p.subject in keys for p in note.problems)
    if is_still_suspect or note.frontmatter_status != draft.note.frontmatter_status:
        raise Unsafe
    return mended


def _splices(draft: Draft, kind: str, keys: set[str | None]) -> list[Splice]:
    return [
        Splice(draft.offset(line), draft.line_end(line), text)
        for problem in draft.note.problems
        if problem.kind == kind and problem.subject in keys
        for line, text in problem.edits
    ]
