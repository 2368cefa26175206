"""What a note says that no template put there: the only text that can prove a rename."""

import re
from collections import Counter
from functools import cache

from wikidb.index.connection import Index
from wikidb.text import nfc

ENOUGH_WORDS = 6  # `This page is a stub` has fewer

_WORD = re.compile(r"[぀-鿿]{1,2}|[^\W_]+")
_HEADING = re.compile(r"#{1,6}(?:\s|$)")
_MOST_SAMPLES = 12


def count_words(lines: set[str]) -> int:
    return sum(len(_WORD.findall(line)) for line in lines)


class OwnText:
    """Tells a note's own lines from those that it shares with templates and its neighbours."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._lines_of = cache(lambda path: _prose_lines(index.read_text(path)))
        self._sample = cache(self._load_sample)

    def of(self, path: str) -> set[str]:
        """Return the own lines of an indexed file."""
        return self._lines_of(path) - self._boilerplate(path)

    def within(self, text: str, path: str) -> set[str]:
        """Return the own lines of a text that is, or became, the note at `path`."""
        return _prose_lines(text) - self._boilerplate(path)

    def _boilerplate(self, path: str) -> set[str]:
        neighbours = self._sample("folder", path.rpartition("/")[0])
        templates = self._sample("is_template", True)
        # One neighbour with the same line may be a copy. Two are a pattern, as is one template.
        others = [other for other in (*neighbours, *templates, *templates) if other != path]
        counts = Counter(line for other in others for line in self._lines_of(other))
        return {line for line, count in counts.items() if count > 1}

    def _load_sample(self, column: str, value: str | bool) -> list[str]:
        """Return some notes' paths: the smallest, which are the nearest to a bare template."""
        sql = f"select path from file where kind = 'note' and {column} = ? order by size, path"
        return self._index.column(f"{sql} limit ?", value, _MOST_SAMPLES)


def _prose_lines(text: str) -> set[str]:
    """Return a note's lines, less its frontmatter and headings."""
    from wikidb.markdown.parse import split_note

    _, body, _ = split_note(nfc(text))
    lines = (line.strip() for line in body.split("\n"))
    return {line for line in lines if line and not _HEADING.match(line)}
