"""A file under repair. Edits are made to its text as parsed, and every other byte stays."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from wikidb.parse.decode import encoding_of
from wikidb.parse.facts import Note
from wikidb.parse.note import parse_file

_LINE_END = re.compile(r"\r\n|\r|\n")


class Unsafe(Exception):
    """A repair would change more than it should, or less."""


class Splice(NamedTuple):
    start: int
    end: int
    text: str


class Draft:
    def __init__(self, path: str, data: bytes, fallback: str | None) -> None:
        """Raises Unsafe unless the bytes can be had again from their text."""
        self.path, self.data, self._fallback = path, data, fallback
        self.kind = "canvas" if path.lower().endswith(".canvas") else "note"
        self._raw, self._encoding = _decode_exactly(data, fallback)
        self.text = _LINE_END.sub("\n", self._raw).removeprefix("\ufeff")
        self.lines = self.text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self.lines)]

    @cached_property
    def note(self) -> Note:
        return parse_file(self.data, self.kind, self._fallback)

    def offset(self, line: int, col: int = 1) -> int:
        return self._starts[line - 1] + col - 1

    def line_end(self, line: int) -> int:
        return self._starts[line] - 1

    def is_silenced(self, line: int, check_id: str) -> bool:
        return not self._suppressions.isdisjoint([(line, check_id), (line, "*")])

    def spliced(self, splices: Iterable[Splice]) -> "Draft":
        """A new line ends as the one that it is put after."""
        pieces, done = [], 0
        for splice in sorted(set(splices)):
            start, end = self._raw_offset(splice.start), self._raw_offset(splice.end)
            if start < done:
                raise Unsafe
            text = splice.text
            if "\n" in text:
                line_end = _LINE_END.search(self._raw, start) or _LINE_END.search(self._raw)
                text = text.replace("\n", line_end[0] if line_end else "\n")
            pieces += [self._raw[done:start], text]
            done = end
        try:
            data = "".join([*pieces, self._raw[done:]]).encode(self._encoding)
        except UnicodeError:
            raise Unsafe from None
        return Draft(self.path, data, self._fallback)

    def _raw_offset(self, offset: int) -> int:
        return offset + self._raw.startswith("\ufeff") + bisect_left(self._crlf_offsets, offset)

    @cached_property
    def _crlf_offsets(self) -> list[int]:
        """Where `text` has one character for the file's two."""
        pairs = re.finditer("\r\n", self._raw.removeprefix("\ufeff"))
        return [pair.start() - earlier for earlier, pair in enumerate(pairs)]

    @cached_property
    def _suppressions(self) -> set[tuple[int | None, str]]:
        return set(self.note.suppressions)


def _decode_exactly(data: bytes, fallback: str | None) -> tuple[str, str]:
    """The text with its BOM and its own line ends, and its encoding."""
    for encoding in filter(None, (encoding_of(data), fallback)):
        with suppress(UnicodeError):
            if (text := data.decode(encoding)).encode(encoding) == data:
                return text, encoding
    raise Unsafe
