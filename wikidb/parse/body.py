"""A note's body: headings, block ids, tasks and HTML, then its links, tags and fields."""

import re

from wikidb.parse.body_links import read_links
from wikidb.parse.body_tags import read_tags
from wikidb.parse.facts import Heading, Note
from wikidb.parse.inline_fields import read_inline_fields
from wikidb.parse.prose import Prose
from wikidb.parse.structure import Structure

_BLOCK_ID = re.compile(rb"\^([A-Za-z0-9-]+)[ \t]*(?:\n|\Z)")
_CHECKBOX = re.compile(rb"\[([^\n\[\]\x80-\xff]|[\xc0-\xff][\x80-\xbf]+)\](?:[ \t]|$)", re.M)
_ITEM_LEAD = re.compile(rb"[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)+")
_HTML_ID = re.compile(rb"""\s(?:id|name)=(?:"([^"<>]*)"|'([^'<>]*)'|([^\s"'<>]+))""", re.I)
_SUPPRESSION = re.compile(rb"<!--\s*wikidb:\s*ignore\b([^<>\n]*?)-->")


def read_body(note: Note, text: str, first_line: int) -> None:
    data = text.encode()
    note.words = len(data.split())
    if not note.words:
        return
    structure = Structure(text, data)
    prose = Prose(structure, first_line)
    _read_headings(note, structure, prose)
    if structure.html:
        _read_html(note, structure, prose)
    if b"^" in data:
        _read_block_ids(note, structure, prose)
    _read_tasks(note, prose)
    read_links(note, structure, prose)
    read_tags(note, structure, prose)
    if b":" in prose.visible and b"::" in prose.visible:
        read_inline_fields(note, prose)


def _read_headings(note: Note, structure: Structure, prose: Prose) -> None:
    data = prose.data
    found = [
        (start, prose.line(start), level, _heading_text(data[start:end].decode()))
        for start, end, level in structure.headings
        if not prose.is_commented(start) and not prose.is_math_block(start)
    ]
    # Backwards, so that the end of each level's section is known on reaching its heading.
    ends = [prose.line(len(data) - 1)] * 7
    for _, line, level, text in reversed(found):
        note.headings.append(Heading(line, ends[level], level, text))
        ends[level:] = [line - 1] * (7 - level)
    note.headings.reverse()
    if found and not data[: found[0][0]].strip():
        note.opening_heading = note.headings[0]


def _heading_text(source: str) -> str:
    source = source.strip(" \t\n")
    if "\n" in source:  # underlined
        return " ".join(line.strip() for line in source.split("\n")[:-1])
    text = source.lstrip("#")
    if text.endswith("#") and (unclosed := text.rstrip("#"))[-1:] in " \t":
        text = unclosed
    return text.strip()


def _read_html(note: Note, structure: Structure, prose: Prose) -> None:
    data = prose.data
    has_suppression = b"wikidb:" in data
    for start, end in structure.html:
        if not data.startswith(b"<!--", start):
            for match in _HTML_ID.finditer(data, start, end):
                note.html_ids.append(b"".join(match.groups(b"")).decode())
        if has_suppression:
            for match in _SUPPRESSION.finditer(data, start, end):
                line = prose.line(match.start())
                checks = match[1].decode().replace(",", " ").split() or ["*"]
                note.suppressions += [(line, check) for check in checks]


def _read_block_ids(note: Note, structure: Structure, prose: Prose) -> None:
    for match in _BLOCK_ID.finditer(prose.visible):
        start = match.start()
        is_power = prose.data[start - 1 : start].isalnum()
        # A list item's id stands on its first line, whatever follows in the item.
        line_start = prose.data.rfind(b"\n", 0, start) + 1
        is_last = match.end() not in structure.breaks or _ITEM_LEAD.match(prose.data, line_start)
        if is_last and not is_power:
            note.blocks.append((prose.line(start), match[1].decode()))


def _read_tasks(note: Note, prose: Prose) -> None:
    for match in _CHECKBOX.finditer(prose.visible):
        start = match.start()
        if _ITEM_LEAD.fullmatch(prose.lead(start) or b"") and not prose.is_commented(start):
            text = prose.data[match.end() : prose.line_end(start)].decode().strip()
            note.tasks.append((prose.line(start), match[1].decode(), text))
