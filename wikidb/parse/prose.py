"""A body with everything that is not prose blanked out, and the way from offsets to lines."""

import re
from bisect import bisect_right

from wikidb.parse.structure import Span, Structure

# Neither a space nor a letter, so a blanked span starts no tag and joins no word.
BLANK = b"\x01"

_MATH_FENCE = re.compile(rb"\$\$")
_COMMENT_FENCE = re.compile(rb"%%")
_BLOCK_LEAD = re.compile(rb"[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?")
_LONGEST_LEAD = 200


class Prose:
    """`data` is the body; `visible` is the same length, without code, math and HTML."""

    def __init__(self, structure: Structure, first_line: int) -> None:
        self.data = structure.data
        self.visible = bytearray(self.data)
        self._first_line = first_line
        self._offset, self._line, self._col = 0, first_line, 1
        for start, end in structure.opaque + structure.html:
            self.blank(start, end)
        self._math_edges = self._blank_math_blocks() if b"$$" in self.visible else []
        self._comment_edges = self._find_comments() if b"%%" in self.visible else []

    def blank(self, start: int, end: int) -> None:
        # A block's last line break stays, as whitespace before whatever follows.
        end -= self.data[end - 1] == 10
        self.visible[start:end] = BLANK * (end - start)

    def is_commented(self, offset: int) -> int:
        return bisect_right(self._comment_edges, offset) & 1

    def is_math_block(self, offset: int) -> int:
        return bisect_right(self._math_edges, offset) & 1

    def is_escaped(self, offset: int) -> bool:
        start = offset
        while start and self.data[start - 1] == 92:
            start -= 1
        return (offset - start) % 2 == 1

    def lead(self, offset: int) -> bytes | None:
        """What stands before `offset` on its line, or None if that is too long to be markers."""
        earliest = max(0, offset - _LONGEST_LEAD)
        start = self.data.rfind(b"\n", earliest, offset) + 1
        return self.data[start:offset] if start or not earliest else None

    def opens_line(self, offset: int) -> bool:
        """Whether only indentation, quote marks and a list marker stand before `offset`."""
        lead = self.lead(offset)
        return lead is not None and _BLOCK_LEAD.fullmatch(lead) is not None

    def line_end(self, offset: int) -> int:
        end = self.data.find(b"\n", offset)
        return len(self.data) if end < 0 else end

    def locate(self, offset: int) -> tuple[int, int]:
        """The line and column. Each call goes on from the last, so ask in rising order."""
        data, last = self.data, self._offset
        if offset < last:
            last, self._line, self._col = 0, self._first_line, 1
        if breaks := data.count(b"\n", last, offset):
            self._line += breaks
            last, self._col = data.rfind(b"\n", last, offset) + 1, 1
        if last != offset:
            self._col += len(data[last:offset].decode())
        self._offset = offset
        return self._line, self._col

    def _blank_math_blocks(self) -> list[int]:
        """pyromark ends `$$` math at a blank line or a list marker; Obsidian does not."""
        edges: list[int] = []
        for offset in [match.start() for match in _MATH_FENCE.finditer(self.visible)]:
            if len(edges) % 2:
                edges.append(offset + 2)
                self.blank(edges[-2], edges[-1])
            elif self.opens_line(offset) and self.data[offset + 2 : offset + 3] in b"\n \\":
                edges.append(offset)
        return edges[: len(edges) // 2 * 2]

    def _find_comments(self) -> list[int]:
        """The offsets at which `%%` comments open and close, in turn."""
        fences = [match.start() for match in _COMMENT_FENCE.finditer(self.visible)]
        edges: list[int] = []
        for number, offset in enumerate(fences):
            later = len(fences) - number - 1
            if len(edges) % 2:
                edges.append(offset + 2)
            elif not self.is_escaped(offset) and (
                # A stray `100%%` is no comment: it has no partner and does not open its line.
                later % 2
                or self.opens_line(offset)
                or (later and self.data.find(b"\n\n", offset, fences[number + 1]) < 0)
            ):
                edges.append(offset)
        return edges


def covers(spans: list[Span], offset: int) -> bool:
    """Whether one of some sorted, disjoint spans holds the offset."""
    index = bisect_right(spans, offset, key=lambda span: span[0])
    return index > 0 and offset < spans[index - 1][1]
