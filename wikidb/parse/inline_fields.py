"""Dataview's `key:: value`, on a line of its own or in brackets."""

import re

from wikidb.parse.facts import Field, Note, Value
from wikidb.parse.links import whole_link
from wikidb.parse.mend import link_list
from wikidb.parse.prose import Prose
from wikidb.parse.scalars import typed
from wikidb.text import nfc

_KEY = rb"([*_~]{0,3})([\w\x80-\xff][\w\x80-\xff /-]{0,120}?)"
_SEPARATOR = rb"(?:\1[ \t]*::|::\1|::)(?!:)"  # the key's emphasis may close on either side
# Links are blank by now, so their brackets end nothing.
_BRACKETED = re.compile(
    rb"[\[(]" + _KEY + _SEPARATOR + rb"((?:[^\[\]()\n]|\([^\[\]()\n]*\))*)[\])]"
)
_WHOLE_LINE = re.compile(
    rb"^[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+(?:\[.\] )?)?" + _KEY + _SEPARATOR + rb"(.*)",
    re.MULTILINE,
)
_TRAILER = re.compile(r"%%(?:(?!%%).)*%%|<!--(?:(?!<!--).)*?-->|\s\^[A-Za-z0-9-]+$")
_ITEM = r'"[^"]*"|-?[0-9]+(?:\.[0-9]+)?'
_LIST = re.compile(rf"(?:{_ITEM})(?:,\s+(?:{_ITEM}))*")


def read_inline_fields(note: Note, prose: Prose) -> None:
    matches = [*_WHOLE_LINE.finditer(prose.visible), *_BRACKETED.finditer(prose.visible)]
    links = {(link.line, link.target): number for number, link in enumerate(note.links)}
    for match in sorted(matches, key=lambda match: match.start(2)):
        if prose.is_commented(match.start(2)) or _is_code(match):
            continue
        line = prose.line(match.start(2))
        key = nfc(match[2].decode().strip())
        items = _items(prose.data[match.start(3) : match.end(3)].decode())
        for index, item in enumerate(items):
            value, text, kind = _read(item)
            parts = whole_link(text)
            link = links.get((line, parts[2])) if parts else None
            if parts and link is not None:
                kind, text = "link", parts[2]
            position = index if len(items) > 1 else None
            written = None if kind == "null" else text
            note.inline_fields.append(Field(key, value, written, kind, position, line, link))


def _is_code(match: re.Match[bytes]) -> bool:
    """`status::done` is a field, but `Use std::vector` and `(std::vector)` are not."""
    if not re.match(rb"[A-Za-z_~]", match[3]) or match[0].endswith(b"]"):
        return False
    return match.re is _BRACKETED or b" " in match[2] or b"::" in match[3]


def _items(written: str) -> list[str]:
    """Links, numbers and quoted strings make a list when commas part them. Words do not."""
    written = _TRAILER.sub("", written.rstrip()).strip()
    if _LIST.fullmatch(written):
        return re.findall(_ITEM, written)
    return link_list(written) or [written]


def _read(item: str) -> tuple[Value, str, str]:
    """The value, its text and its type."""
    if item.startswith('"') and re.fullmatch(_ITEM, item):
        return item[1:-1], item[1:-1], "text"
    value, kind = typed(item)
    return value, item, kind
