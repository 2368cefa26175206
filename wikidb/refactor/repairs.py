"""The repairs of links, tags and frontmatter. Each fixes some findings, or raises UnsafeEdit."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from wikidb.edits.text import TextEdit, TextFile, UnsafeEdit
from wikidb.markdown.document import Tag
from wikidb.markdown.link_parts import LinkLocator
from wikidb.model import Finding
from wikidb.refactor.proof import proven

_BLOCK_ITEM = re.compile(r"\s*- +")
_COMMA_BEFORE = re.compile(r", *$")
_COMMA_AFTER = re.compile(r" *, *")
_WIDEST_GAP = 80


def fix_invalid(file: TextFile, findings: Sequence[Finding]) -> TextFile:
    fixed = file.edited(_line_edits(file, "invalid", {None}))
    if fixed.document.frontmatter_status != "valid":
        raise UnsafeEdit
    return fixed


def fix_suspect(file: TextFile, findings: Sequence[Finding]) -> TextFile:
    keys = {finding.subject for finding in findings}
    fixed = file.edited(_line_edits(file, "suspect", keys))
    note = fixed.document
    is_still_suspect = any(p.kind == "suspect" and p.subject in keys for p in note.problems)
    if is_still_suspect or note.frontmatter_status != file.document.frontmatter_status:
        raise UnsafeEdit
    return fixed


def _line_edits(file: TextFile, kind: str, keys: set[str | None]) -> list[TextEdit]:
    return [
        TextEdit(*file.document.line_span(line), text)
        for problem in file.document.problems
        if problem.kind == kind and problem.subject in keys
        for line, text in problem.edits
    ]


def relink(file: TextFile, findings: Sequence[Finding]) -> TextFile:
    """Point links at a renamed note. Only the target changes: the anchor and the label stay."""
    replacements = {
        (finding.detail.get("kind"), finding.subject): str(finding.detail["replacement"])
        for finding in findings
        if "replacement" in finding.detail
    }
    locator, silenced = LinkLocator(file.document), _silenced_lines(file, "broken-link")
    links, edits = [], set()
    for link in file.document.links:
        new = replacements.get((link.kind, link.target))
        if new and not link.commented and link.line not in silenced:
            if parts := locator.parts(link):
                edits.add(TextEdit(*parts.target, parts.escape(new)))
            link = link._replace(target=unquote(new) if link.kind == "markdown" else new)
        links.append(link)
    if not edits:
        raise UnsafeEdit
    return proven(file, file.edited(edits), links=links)


def retag(file: TextFile, findings: Sequence[Finding]) -> TextFile:
    """Respell tags as the taxonomy does. One finding stands for every use in its note."""
    canonical = {finding.subject: finding.suggestion for finding in findings}
    listed = {tag.tag for tag in file.document.tags if tag.origin == "frontmatter"}
    silenced = _silenced_lines(file, "tag-taxonomy")
    tags, edits = [], set()
    for tag in file.document.tags:
        new = canonical.get(tag.tag)
        if not new or tag.commented or tag.line in silenced:
            tags.append(tag)
            continue
        start, end = file.document.span(tag)
        if tag.origin == "frontmatter":
            if new in listed and (removal := _removal(file, tag)):
                edits.add(removal)
                continue
            listed.add(new)
        edits.add(TextEdit(start + file.text.startswith("#", start), end, new))
        tags.append(tag._replace(tag=new))
    if not edits:
        raise UnsafeEdit
    return proven(file, file.edited(edits), tags=tags)


def _silenced_lines(file: TextFile, check_id: str) -> set[int | None]:
    return {line for line, check in file.document.suppressions if check in (check_id, "*")}


def _removal(file: TextFile, tag: Tag) -> TextEdit | None:
    """Take an item out of a list that has the canonical tag already, if it comes out cleanly."""
    text, (start, end) = file.text, file.document.span(tag)
    first, last = file.document.line_span(tag.line)
    if text[start - 1] == text[end] and text[end] in "\"'":
        start, end = start - 1, end + 1
    if _BLOCK_ITEM.fullmatch(text, first, start) and not text[end:last].strip():
        return TextEdit(first, last + 1, "")
    if comma := _COMMA_BEFORE.search(text, max(first, start - _WIDEST_GAP), start):
        return TextEdit(comma.start(), end, "")
    if comma := _COMMA_AFTER.match(text, end, last):
        return TextEdit(start, comma.end(), "")
    return None
