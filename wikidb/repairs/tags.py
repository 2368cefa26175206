"""Tags that the taxonomy spells otherwise. One finding stands for every use in its note."""

import re
from collections.abc import Sequence
from unicodedata import normalize

from wikidb.model import Finding
from wikidb.parse.facts import Tag
from wikidb.repairs.draft import Draft, Splice, Unsafe
from wikidb.repairs.proof import proven

_BLOCK_ITEM = re.compile(r"\s*- +")
_COMMA_BEFORE = re.compile(r", *$")
_COMMA_AFTER = re.compile(r" *, *")
_WIDEST_GAP = 80


def retag(draft: Draft, findings: Sequence[Finding]) -> Draft:
    canonical = {finding.subject: finding.suggestion for finding in findings}
    listed = {tag.tag for tag in draft.note.tags if tag.origin == "frontmatter"}
    tags, splices = [], []
    reached: dict[tuple[int, int, str], int] = {}  # one value can hold a tag twice
    for tag in draft.note.tags:
        new = canonical.get(tag.tag)
        if not new or tag.commented or draft.is_silenced(tag.line, "tag-taxonomy"):
            tags.append(tag)
            continue
        place = tag.line, tag.col, tag.tag
        start, end = _find(draft, tag, reached.get(place, draft.offset(tag.line, tag.col)))
        reached[place] = end
        if tag.origin == "frontmatter":
            if new in listed and (removal := _removal(draft, tag.line, start, end)):
                splices.append(removal)
                continue
            listed.add(new)
        splices.append(Splice(start, end, new))
        tags.append(tag._replace(tag=new))
    if not splices:
        raise Unsafe
    return proven(draft, draft.spliced(splices), tags=tags)


def _find(draft: Draft, tag: Tag, start: int) -> tuple[int, int]:
    spellings = "|".join(re.escape(normalize(form, tag.tag)) for form in ("NFC", "NFD"))
    # In the body the position is exact, and the tag may end at the `_` of emphasis.
    end = "" if tag.origin == "body" else r"(?![\w/-])"
    pattern = re.compile(rf"(?<![\w/-])(?:{spellings}){end}")
    if match := pattern.search(draft.text, start, draft.line_end(tag.line)):
        return match.span()
    raise Unsafe


def _removal(draft: Draft, line: int, start: int, end: int) -> Splice | None:
    """Take an item out of a list that has the canonical tag already, if it comes out cleanly."""
    text, first, last = draft.text, draft.offset(line), draft.line_end(line)
    start -= text[start - 1] == "#"
    if text[start - 1] == text[end] and text[end] in "\"'":
        start, end = start - 1, end + 1
    if _BLOCK_ITEM.fullmatch(text, first, start) and not text[end:last].strip():
        return Splice(first, last + 1, "")
    if comma := _COMMA_BEFORE.search(text, max(first, start - _WIDEST_GAP), start):
        return Splice(comma.start(), end, "")
    if comma := _COMMA_AFTER.match(text, end, last):
        return Splice(start, comma.end(), "")
    return None
