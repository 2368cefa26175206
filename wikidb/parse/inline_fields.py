"""Dataview's `key:: value`, on a line of its own or in brackets."""

import re

from wikidb.parse.facts import Field, Note, Value
from wikidb.parse.links import whole_link
from wikidb.parse.mend import link_list
from wikidb.parse.prose import Prose
from wikidb.parse.scalars import typed

_KEY = rb"[*_~]{0,3}([\w\x80-\xff][\w\x80-\xff /-]{0,120}?)[*_~]{0,3}"
# `std::vector` is no field. Links are blank by now, so their brackets end nothing.
_SEPARATOR = rb"::(?![A-Za-z_:~])[*_~]{0,3}"
_BRACKETED = re.compile(
    rb"[\[(]" + _KEY + _SEPARATOR + rb"((?:[^\[\]()\n]|\([^\[\]()\n]*\))*)[\])]"
)
_WHOLE_LINE = re.compile(
    rb"^[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+(?:\[.\] )?)?" + _KEY + _SEPARATOR + rb"(.*)",
    re.MULTILINE,
)


def read_inline_fields(note: Note, prose: Prose) -> None:
    matches = [*_WHOLE_LINE.finditer(prose.visible), *_BRACKETED.finditer(prose.visible)]
    links = {(link.line, link.target): number for number, link in enumerate(note.links)}
    for match in sorted(matches, key=lambda match: match.start(1)):
        if prose.is_commented(match.start(1)):
            continue
        line = prose.locate(match.start(1))[0]
        key = match[1].decode().strip()
        written = prose.data[match.start(2) : match.end(2)].decode().strip()
        items = link_list(written) or [written]
        for index, text in enumerate(items):
            value: Value
            value, kind = typed(text)
            parts = whole_link(text)
            link = links.get((line, parts[2])) if parts else None
            if parts and link is not None:
                kind, text = "link", parts[2]
            position = index if len(items) > 1 else None
            field = Field(key, value, text or None, kind, position, line, link)
            note.inline_fields.append(field)
