"""A note's text as the words that are compared. Pure: it knows nothing of other notes."""

import re
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from wikidb.parse.prose import Prose
from wikidb.parse.structure import Span, Structure
from wikidb.text import fold, nfc

SHORTEST_PASSAGE = 20  # words

# Thai, Lao, Burmese, Khmer, kana and Han have no spaces, so each character stands for a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff"
# An address or an embed is one word: two that differ have nothing in common.
_WORD = re.compile(rf"https?://[^\s<>)\]]+|[^\W_{_UNSPACED}]+|!\[\[[^\[\]\n]+\]\]|[{_UNSPACED}]")
_PARAGRAPH = re.compile(r"^[ \t>]*+[^\n].*(?:\n[ \t>]*+[^\n].*)*", re.MULTILINE)
_ITEM_OR_ROW = re.compile(r"\n[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]+(?:\[.\] )?|\|)")
_HTML_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)
_ALL_BUT_BREAKS = bytes(byte if byte == 10 else 32 for byte in range(256))


class Paragraph(NamedTuple):
    line: int
    text: str
    runs: list[list[bytes]]  # the words of each list item or table row, or of the whole

    @property
    def end_line(self) -> int:
        return self.line + self.text.count("\n")

    @property
    def passage_hash(self) -> int | None:
        """The same wherever these words stand. None if they are too few to be a passage."""
        if sum(map(len, self.runs)) < SHORTEST_PASSAGE:
            return None
        words = b" ".join(map(b" ".join, self.runs))
        return int.from_bytes(blake2b(words, digest_size=8).digest(), signed=True)


def tidied(body: str) -> str:
    """Without what editors vary unseen: Unicode form, and spaces at the ends of lines."""
    return "\n".join(map(str.rstrip, nfc(body).split("\n")))


def paragraphs(body: str, first_line: int = 1) -> list[Paragraph]:
    """Without headings and comments, which are a note's scaffolding more than what it says."""
    text = _without_scaffolding(body)
    found, line, offset = [], first_line, 0
    for match in _PARAGRAPH.finditer(text):
        line += text.count("\n", offset, match.start())
        offset = match.start()
        items = map(_WORD.findall, _ITEM_OR_ROW.split("\n" + fold(match[0])))
        if runs := ["\n".join(words).encode().split(b"\n") for words in items if words]:
            found.append(Paragraph(line, match[0], runs))
    return found


def shingles(of: Iterable[Paragraph]) -> set[int]:
    """A hash of each word with its two neighbours.

    None spans two runs, so a template's line gives the same ones whatever is written around it.
    """
    found: set[int] = set()
    for paragraph in of:
        for words in paragraph.runs:
            triples = zip([b"", *words], words, [*words[1:], b""], strict=False)
            found.update(map(crc32, map(b" ".join, triples)))
    return found


def _without_scaffolding(body: str) -> str:
    structure = Structure(body, body.encode())
    data = bytearray(structure.data)
    for start, end in _scaffolding(structure):
        data[start:end] = data[start:end].translate(_ALL_BUT_BREAKS)
    return data.decode()


def _scaffolding(structure: Structure) -> Iterator[Span]:
    data = structure.data
    yield from ((start, end) for start, end, _ in structure.headings)
    for start, end in structure.html:
        yield from (comment.span() for comment in _HTML_COMMENT.finditer(data, start, end))
    if b"%%" in data:
        prose = Prose(structure, 1)
        edges = [edge for fence in re.finditer(b"%%", data) for edge in fence.span()]
        yield from (span for span in pairwise([*edges, len(data)]) if prose.is_commented(span[0]))
