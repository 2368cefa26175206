"""A body with everything that is not prose blanked out, and the way from offsets to lines."""

import re
import sys
from bisect import bisect_right
from itertools import accumulate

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
        self._line_starts = [0, *accumulate(map(len, self.data.splitlines(True)))]
        if not self.data.endswith(b"\n"):
            self._line_starts.pop()
        self._lines_before = first_line - 1
        self._offset, self._col = 0, 1  # the last place that was located
        for start, end in structure.opaque + structure.html:
            self.blank(start, end)
        # Looking for one byte is many times quicker than looking for two.
        self._math_edges = self._blank_math_blocks() if b"$" in self.visible else []
        self._comment_edges = self._find_comments() if b"%" in self.visible else []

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

    def line(self, offset: int) -> int:
        return self._lines_before + bisect_right(self._line_starts, offset)

    def locate(self, offset: int) -> tuple[int, int]:
        """The line and column. Ask in rising order, so that a long line is decoded only once."""
        number = bisect_right(self._line_starts, offset)
        start, col = self._line_starts[number - 1], 1
        if start <= self._offset <= offset:
            start, col = self._offset, self._col
        self._offset, self._col = offset, col + len(self.data[start:offset].decode())
        return self._lines_before + number, self._col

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
    index = bisect_right(spans, (offset, sys.maxsize))
    return index > 0 and offset < spans[index - 1][1]
