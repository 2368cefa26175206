"""The places that name a note without linking to it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wikidb.index.connection import Index
from wikidb.index.search import all_matches
from wikidb.index.search_terms import (
    PARTICLE,
    is_hangul,
    match_name,
    word_end,
    word_start,
    words_of,
)
from wikidb.markdown.body import read_body
from wikidb.markdown.document import Document
from wikidb.markdown.structure import Structure
from wikidb.markdown.syntax import WIKILINK
from wikidb.text import excerpt, nfc

_WIKILINK = re.compile(WIKILINK)
_URL_OR_TAG = re.compile(r"://\S+|(?<!\S)#[\w/-]+")
_SYLLABLE = "(?-i:[가-힣])"
_LENGTHS = range(2, 200)  # of a name that is worth looking for
_MOST_NAMES = 100


class Mention(NamedTuple):
    source: str
    line: int
    text: str  # the name, as it is written there
    context: str


def find_mentions(index: Index, path: str, names: list[str]) -> Iterator[Mention]:
    """One for each line, in the order of their paths. The table `search` is up to date."""
    distinct = dict.fromkeys(map(nfc, names[:_MOST_NAMES]))
    names = [name for name in distinct if len(name) in _LENGTHS and words_of(name)]
    if not names:
        return
    pattern = re.compile("|".join(map(_whole, sorted(names, key=len, reverse=True))), re.IGNORECASE)
    match = " OR ".join(f"({match_name(name)})" for name in names)
    for source, _, body, body_line in all_matches(index, match):
        if source != path and pattern.search(
            _WIKILINK.sub("\n", body)
        ):  # spares parsing those that only link to it
            yield from _in_prose(source, body, body_line, pattern)


def _whole(name: str) -> str:
    """A name that is no part of a longer word, though a Korean particle may follow it."""
    start = f"(?<!{_SYLLABLE})" if is_hangul(name[0]) else word_start(name)
    end = f"(?=(?:{PARTICLE}|이?다|입니다)?(?!{_SYLLABLE}))" if is_hangul(name[-1]) else ""
    return start + re.escape(name) + (end or word_end(name))


def _in_prose(
    source: str, body: str, body_line: int, pattern: re.Pattern[str]
) -> Iterator[Mention]:
    """Code, math, comments, links, URLs and tags mention nothing."""
    prose = Structure(body, body_line)
    read_body(Document(), prose)  # which blanks the links
    visible = _URL_OR_TAG.sub(
        lambda match: " " * len(match[0].encode()), prose.visible.decode(errors="replace")
    )
    lines = body.split("\n")
    position = offset = last_line = 0
    for match in pattern.finditer(visible):
        offset += len(visible[position : match.start()].encode())
        position = match.start()
        line, col = prose.locate(offset)
        if line != last_line and not prose.is_commented(offset):
            last_line = line
            yield Mention(source, line, match[0], excerpt(lines[line - body_line], col - 1))
