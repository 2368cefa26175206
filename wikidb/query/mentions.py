"""The places that name a note without linking to it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wikidb.index.connection import Index
from wikidb.parse.body_links import read_links
from wikidb.parse.facts import Note
from wikidb.parse.links import WIKILINK
from wikidb.parse.prose import Prose
from wikidb.parse.structure import Structure
from wikidb.query.excerpts import excerpt
from wikidb.query.words import PARTICLE, is_hangul, match_name, word_end, word_start, words_of
from wikidb.text import nfc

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
    candidates = index.db.execute(
        "select file_id, searched.path, body_line"
        " from search cross join searched on file_id = search.rowid"
        " where search match ? and searched.path != ? order by searched.path",
        (" OR ".join(f"({match_name(name)})" for name in names), path),
    ).fetchall()
    for file_id, source, body_line in candidates:
        (body,) = index.db.execute("select body from search where rowid = ?", (file_id,)).fetchone()
        if pattern.search(_WIKILINK.sub("\n", body)):  # spares parsing those that only link to it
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
    structure = Structure(body, body.encode())
    prose = Prose(structure, body_line)
    read_links(Note(), structure, prose)  # which blanks them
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
