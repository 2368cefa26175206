"""Dataview's `key:: value`, on a line of its own or in brackets."""

import re

from wikidb.markdown.document import Document, Field, Value
from wikidb.markdown.structure import Structure
from wikidb.markdown.syntax import BLOCK_ID, ITEM_PREFIX, link_list, whole_link
from wikidb.markdown.yaml_reader import typed
from wikidb.text import nfc

_KEY = rb"([*_~]{0,3})([\w\x80-\xff][\w\x80-\xff /-]{0,120}?)"
_SEPARATOR = rb"(?:\1[ \t]*::|::\1|::)(?!:)"  # the key's emphasis may close on either side
# Links are blank by now, so their brackets end nothing.
_BRACKETED = re.compile(
    rb"[\[(]" + _KEY + _SEPARATOR + rb"((?:[^\[\]()\n]|\([^\[\]()\n]*\))*)[\])]"
)
_WHOLE_LINE = re.compile(
    rf"^[ \t>]*(?:{ITEM_PREFIX})?".encode() + _KEY + _SEPARATOR + rb"(.*)",
    re.MULTILINE,
)
_TRAILER = re.compile(rf"%%(?:(?!%%).)*%%|<!--(?:(?!<!--).)*?-->|\s{BLOCK_ID}$")
_ITEM = r'"[^"]*"|-?[0-9]+(?:\.[0-9]+)?'
_LIST = re.compile(rf"(?:{_ITEM})(?:,\s+(?:{_ITEM}))*")


def read_inline_fields(note: Document, body: Structure) -> None:
    matches = [*_WHOLE_LINE.finditer(body.visible), *_BRACKETED.finditer(body.visible)]
    links = {(link.line, link.target): number for number, link in enumerate(note.links)}
    for match in sorted(matches, key=lambda match: match.start(2)):
        if body.is_commented(match.start(2)) or _is_code(match):
            continue
        line, col = body.locate(match.start(3))
        key = nfc(match[2].decode().strip())
        source = body.data[match.start(3) : match.end(3)].decode()
        items, end = _items(source), 0
        for index, item in enumerate(items):
            start = max(source.find(item, end), end)
            end = start + len(item)
            value, text, kind = _read(item)
            parts = whole_link(text)
            link = links.get((line, parts.target)) if parts else None
            if parts and link is not None:
                kind, text = "link", parts.target
            position = index if len(items) > 1 else None
            written = None if kind == "null" else text
            place = line, col + start, line, col + end
            note.inline_fields.append(Field(*place, key, value, written, kind, position, link))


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
