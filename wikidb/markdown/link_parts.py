"""The ranges inside a link: its target, its anchor and its label. Only edits need these."""

import json
import re
from functools import cached_property
from typing import NamedTuple

from wikidb.markdown.document import Document, Link, Span
from wikidb.markdown.syntax import LINE_PREFIX, WIKILINK

_WIKILINK = re.compile(WIKILINK)
# In angle brackets, or bare with balanced parentheses.
_DESTINATION = (
    r"\s*+(?:<((?:[^<>\n\\]|\\.)*+)>|((?:[^\s()\\]|\\.|\((?:[^\s()]|\([^\s()]*\))*+\))*+))"
)
_INLINE = re.compile(_DESTINATION)
_DEFINITION = re.compile(
    rf"^{LINE_PREFIX}\[((?:[^\[\]\\]|\\.)++)\]:(?:[ \t]*\n[ \t>]*)?{_DESTINATION}", re.MULTILINE
)
_PATH_AND_ANCHOR = re.compile(r"([^#?]*)[^#]*(?:#(.*))?", re.DOTALL)


class LinkParts(NamedTuple):
    """Spans in the document's text. Those of `[label][name]` lead to its definition."""

    target: Span
    anchor: Span | None = None
    label: Span | None = None
    quote: str = ""  # of the YAML or JSON string that the link stands in
    is_in_angle_brackets: bool = False

    def escape(self, text: str) -> str:
        """Escape text for the string that the link stands in."""
        if self.quote == "'":
            return text.replace("'", "''")
        return json.dumps(text, ensure_ascii=False)[1:-1] if self.quote else text


class LinkLocator:
    """Finds the parts of one document's links."""

    def __init__(self, document: Document) -> None:
        self._document, self._text = document, document.text

    def parts(self, link: Link) -> LinkParts | None:
        """Return a link's parts, or None if escapes or line breaks hide them."""
        start, end = self._document.span(link)
        before = self._text[start - 1 : start]
        quote = before if (link.field or link.kind == "canvas") and before in ("'", '"') else ""
        if link.kind == "wikilink":
            found = self._wikilink(start, end)
        elif link.kind == "markdown":
            found = self._markdown(link, start, end)
        else:
            found = LinkParts((start, end))
        return found and found._replace(quote=quote)

    def _wikilink(self, start: int, end: int) -> LinkParts | None:
        match = _WIKILINK.search(self._text, start, end)
        if match is None:
            return None
        start, end = match.span(1)
        label = anchor = None
        if (pipe := self._text.find("|", start + 1, end)) >= 0:
            label = self._trimmed(pipe + 1, end)
            end = start + len(self._text[start:pipe].rstrip("\\"))
        if (mark := self._text.find("#", start, end)) >= 0:
            anchor, end = self._trimmed(mark + 1, end), mark
        return LinkParts(self._trimmed(start, end), anchor, label)

    def _markdown(self, link: Link, start: int, end: int) -> LinkParts | None:
        text, label_start = self._text, self._text.find("[", start, end) + 1
        if link.field:
            label_end = text.find("](", start, end)
        else:
            label_end = label_start + len(link.display or "")
        if text.startswith("](", label_end):
            match = _INLINE.match(text, label_end + 2, end)
        else:
            name = text[label_end + 2 : end - 1] or text[label_start:label_end]
            match = self._definitions.get(_reference_key(name))
        if match is None or match.lastindex is None:
            return None
        parts = _PATH_AND_ANCHOR.match(text, *match.span(match.lastindex))
        assert parts  # every part is optional
        anchor = None if parts[2] is None else parts.span(2)
        is_bracketed = text.endswith("<", 0, parts.start())
        return LinkParts(parts.span(1), anchor, (label_start, label_end), "", is_bracketed)

    def _trimmed(self, start: int, end: int) -> Span:
        text = self._text[start:end]
        start += len(text) - len(text.lstrip())
        return start, start + len(text.strip())

    @cached_property
    def _definitions(self) -> dict[str, re.Match[str]]:
        """The first `[name]: destination` of each name, outside code and HTML."""
        document, body = self._document, self._document.structure
        found: dict[str, re.Match[str]] = {}
        if body is None:
            return found
        hidden = {
            line
            for start, end in body.opaque + body.html
            if b"\n" in body.data[start:end]
            for line in range(body.line(start), body.line(end - 1) + 1)
        }
        for match in _DEFINITION.finditer(self._text, document.offset(body.first_line)):
            if document.position(match.start(1))[0] not in hidden:
                found.setdefault(_reference_key(match[1]), match)
        return found


def _reference_key(name: str) -> str:
    return " ".join(name.casefold().split())
