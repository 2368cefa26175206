"""Ranked full-text search."""

import json
import re
from collections.abc import Collection
from itertools import islice
from typing import Any, NamedTuple

from wikidb.index.connection import Index
from wikidb.model import WikidbError
from wikidb.query.excerpts import excerpt
from wikidb.query.rows import Refresh
from wikidb.query.words import find_words, match_words, unaccented, words_of
from wikidb.text import nfc

_MOST_WORDS = 64
_LINES_TO_WEIGH = 50
_URL = re.compile(r"://\S+")
# The plus keeps SQLite from running the search again for each note of the scope.
_IN_SCOPE = "+rowid in (select id from file where path in (select value from json_each(:paths)))"


class Hit(NamedTuple):
    """A note that holds every word."""

    path: str
    title: str
    line: int | None  # of the snippet; None if only the note's name holds a word
    snippet: str
    score: float  # higher is better, within one search

    def as_json(self) -> dict[str, Any]:
        return self._asdict()


def search(
    index: Index, text: str, paths: Collection[str] | None, limit: int, refresh: Refresh
) -> list[Hit]:
    """The best notes, of all or of `paths`."""
    words = words_of(text)
    if not words:
        raise WikidbError(f"There is no word to look for in '{text}'. Give a letter or a digit.")
    if len(words) > _MOST_WORDS:
        raise WikidbError(f"A search takes at most {_MOST_WORDS} words. Keep the rarest ones.")
    require_limit(limit)
    refresh({"search"})
    ranked = f"""
        select rowid as file_id, rank + 0 as score from search
        where search match :match and {"true" if paths is None else _IN_SCOPE}
        order by score, file_id limit :limit
    """
    arguments = {"match": match_words(words), "paths": json.dumps([*(paths or ())]), "limit": limit}
    pattern = find_words(words)
    with index.reading():
        best = index.db.execute(ranked, arguments).fetchall()
        hits = [_hit(index, file_id, -score, pattern) for file_id, score in best]
    return sorted(hits, key=lambda hit: (-hit.score, hit.path))


def require_limit(limit: int) -> None:
    if not 0 < limit < 2**62:
        raise WikidbError(f"The limit cannot be {limit}. Give a number of results, from 1 up.")


def _hit(index: Index, file_id: int, score: float, pattern: re.Pattern[str]) -> Hit:
    path, title, body, body_line = index.db.execute(
        "select search.path, title, body, body_line"
        " from searched cross join search on search.rowid = file_id where file_id = ?",
        (file_id,),
    ).fetchone()
    fields = index.db.execute(
        "select line, key || ': ', text from field where file_id = ? and text is not null",
        (file_id,),
    )
    lines = [(number, "", text) for number, text in enumerate(body.split("\n"), body_line)]
    lines += [(number, nfc(key), nfc(text)) for number, key, text in fields]
    line, snippet = _best_line(lines, pattern, title)
    return Hit(path, title, line, snippet, float(f"{score:.4g}"))


def _best_line(
    lines: list[tuple[int, str, str]], pattern: re.Pattern[str], title: str
) -> tuple[int | None, str]:
    """The first with the most of the words. A URL, or the title again, says little."""
    matching = (line for line in lines if pattern.search(unaccented(line[2])))
    weighed = []
    for number, lead, text in islice(matching, _LINES_TO_WEIGH):
        plain = unaccented(text)
        matches = list(pattern.finditer(_URL.sub(lambda url: " " * len(url[0]), plain)))
        words = len({match.lastindex for match in matches})
        at = (matches or list(pattern.finditer(plain)))[0].start()
        weight = words > 0, text.lstrip("# ") != title, words
        weighed.append((weight, number, lead + excerpt(text, at)))
    if not weighed:
        return None, next((excerpt(lead + text) for _, lead, text in lines if text.strip()), "")
    return max(weighed, key=lambda line: line[0])[1:]
