"""The five things that must hold before a write, judged on the edited text itself."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from wikidb.index.connection import Index
from wikidb.reconcile.documents import Documents
from wikidb.reconcile.drafts import Draft
from wikidb.reconcile.entries import Entry, bears_on, written_entries
from wikidb.reconcile.links import new_broken_links
from wikidb.reconcile.outline import Outline
from wikidb.similarity.matcher import Matcher
from wikidb.similarity.verdict import DUPLICATES

_FENCE = re.compile(r"[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)*(`{3,}|~{3,})")
_LINE_END = re.compile(rb"\r\n|\r|\n")
_MOST_FAULTS_SHOWN = 10


class Verification(NamedTuple):
    name: str
    passed: bool
    detail: str


def verify(
    drafts: list[Draft],
    index: Index,
    documents: Documents,
    matcher: Matcher,
    kept: set[frozenset[object]],
) -> list[Verification]:
    """`kept` holds the pairs of sentences that were knowingly kept side by side."""
    duplicates, conflicts = _clashes(drafts, documents, matcher, kept)
    style = (fault for draft in drafts for fault in _style_faults(draft))
    markdown = (fault for draft in drafts for fault in _markdown_faults(draft))
    return [
        _outcome("no_duplicates", duplicates, "The change adds no duplicate."),
        _outcome("no_conflicts", conflicts, "The change adds no conflict."),
        _outcome("style", style, "Bullets, headings and line ends follow each file."),
        _outcome("links", new_broken_links(index, drafts), "The change adds no broken link."),
        _outcome("markdown", markdown, "Every fence and comment that it opens is closed."),
    ]


def _outcome(name: str, faults: Iterable[str], if_none: str) -> Verification:
    found = list(dict.fromkeys(faults))
    if len(found) > _MOST_FAULTS_SHOWN:
        found[_MOST_FAULTS_SHOWN:] = [f"and {len(found) - _MOST_FAULTS_SHOWN} more"]
    return Verification(name, not found, "; ".join(found) + "." if found else if_none)


def _clashes(
    drafts: list[Draft], documents: Documents, matcher: Matcher, kept: set[frozenset[object]]
) -> tuple[list[str], list[str]]:
    by_path = {draft.after.path: draft for draft in drafts}
    added: list[Entry] = []
    old: list[Entry] = []
    for path, document in documents.read.items() if drafts else ():
        draft = by_path.get(path)
        for entry in written_entries(draft.after if draft else document, matcher, False):
            passage = entry.passage
            is_added = draft and passage and draft.is_added[passage.start]
            if is_added and passage and passage.kind == "heading":
                continue  # it may be only the name of a section
            entry.sight = {path, *documents.house_rules}
            (added if is_added else old).append(entry)
    entries = added + old
    duplicates, conflicts = [], []
    pairs = matcher.relate([entry.wording for entry in entries], len(added), sure_only=True)
    for (i, j), verdict in pairs.items():
        a, b = entries[i], entries[j]
        if not bears_on(a, b, verdict) or kept.issuperset(sentence_pairs(a, b)):
            continue
        if verdict.relation in DUPLICATES:
            duplicates.append(f"'{a.text}' would repeat '{b.text}' in {b.path}")
        elif verdict.relation == "conflict":
            conflicts.append(f"'{a.text}' would contradict '{b.text}' in {b.path}")
    return duplicates, conflicts


def sentence_pairs(a: Entry, b: Entry) -> Iterator[frozenset[object]]:
    return (frozenset((x, y)) for x in a.wording.statements for y in b.wording.statements)


def _style_faults(draft: Draft) -> Iterator[str]:
    outline, path, is_added = draft.after.outline, draft.after.path, draft.is_added
    bullets = [start for block in outline.blocks for start, _ in block.bullets]
    markers = {n: m for n in bullets if (m := outline.lines[n].lstrip()[0]) in "-*+"}
    usual = {marker for line, marker in markers.items() if not is_added[line]}
    for line, marker in markers.items():
        if usual and is_added[line] and marker not in usual:
            yield f"{path} does not use the bullet '{marker}'"
    for above, heading in pairwise(outline.headings):
        if is_added[heading.start] and heading.level > above.level + 1:
            yield f"the heading '{heading.text}' would skip a level in {path}"
    before, after = (set(_LINE_END.findall(d.data or b"")) for d in (draft.before, draft.after))
    if before and not after <= before:
        yield f"{path} would have mixed line ends"


def _markdown_faults(draft: Draft) -> Iterator[str]:
    outline, path, is_added = draft.after.outline, draft.after.path, draft.is_added
    for start, end in outline.code:
        if is_added[start] and not _is_closed(outline.lines[start:end]):
            yield f"the code fence '{outline.lines[start].strip()}' for {path} is never closed"
            return
        if not is_added[start] and any(is_added[start:end]):
            yield f"the new text would fall inside the code block at {path}, line {start + 1}"
            return
    stays = Counter(p.text for p in draft.before.outline.passages if p.start not in draft.removed)
    if lost := stays - Counter(passage.text for passage in outline.passages):
        yield f"the new text would swallow '{next(iter(lost))}' in {path}"
    elif _ends_open(draft.after.text) and (is_added[-1] or not _ends_open(draft.before.text)):
        yield f"a comment or a fence in {path} would be left open at its end"


def _is_closed(lines: list[str]) -> bool:
    opening = _FENCE.match(lines[0])
    if opening is None:  # indented code
        return True
    last = lines[-1].strip(" \t>")
    return len(lines) > 1 and last.startswith(opening[1]) and not last.strip(opening[1][0])


def _ends_open(text: str) -> bool:
    """Whether whatever came next would be hidden."""
    passages = Outline(f"{text}\n\nnext\n").passages
    return not passages or passages[-1].start <= text.count("\n")
