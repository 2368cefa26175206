"""Ranked full-text search."""

import re
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

from wikidb.index.connection import Index
from wikidb.index.search import SearchRow, best_matches
from wikidb.index.search_terms import match_words, split_words, unaccented, words_pattern
from wikidb.model import WikidbError
from wikidb.text import excerpt, nfc

_MOST_WORDS = 64
_LINES_TO_WEIGH = 50
_URL = re.compile(r"://\S+")


class Hit(NamedTuple):
    """A note that holds every word."""

    path: str
    title: str
    line: int | None  # of the snippet; None if only the note's name holds a word
    snippet: str
    score: float  # higher is better, within one search

    def as_json(self) -> dict[str, Any]:
        return self._asdict()


def search(index: Index, text: str, paths: set[str] | None, limit: int) -> list[Hit]:
    """Return the best notes, of all or of `paths`."""
    words = split_words(text)
    if not words:
        raise WikidbError(f"There is no word to look for in '{text}'. Give a letter or a digit.")
    if len(words) > _MOST_WORDS:
        raise WikidbError(f"A search takes at most {_MOST_WORDS} words. Keep the rarest ones.")
    require_limit(limit)
    index.refresh({"search"})
    pattern = words_pattern(words)
    with index.reading():
        best = best_matches(index, match_words(words), paths, limit)
        hits = [_hit(index, note, score, pattern) for note, score in best]
    return sorted(hits, key=lambda hit: (-hit.score, hit.path))


def require_limit(limit: int) -> None:
    if not 0 < limit < 2**62:
        raise WikidbError(f"The limit cannot be {limit}. Give a number of results, from 1 up.")


def _hit(index: Index, note: SearchRow, score: float, pattern: re.Pattern[str]) -> Hit:
    path, title, body, body_line = note
    sql = "select line, key || ': ', text from fields where path = ? and text is not null"
    fields = index.execute(sql, path)
    lines = [(number, "", text) for number, text in enumerate(body.split("\n"), body_line)]
    lines += [(number, nfc(key), nfc(text)) for number, key, text in fields]
    line, snippet = _best_line(lines, pattern, title)
    return Hit(path, title, line, snippet, float(f"{score:.4g}"))


def _best_line(
    lines: list[tuple[int, str, str]], pattern: re.Pattern[str], title: str
) -> tuple[int | None, str]:
    """Return the first line with the most words. URLs and a repeated title count for less."""
    matching = ((n, lead, text) for n, lead, text in lines if pattern.search(unaccented(text)))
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
    _, number, snippet = max(weighed, key=itemgetter(0))
    return number, snippet
