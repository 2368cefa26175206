"""The source line of a finding, cut to a length that can be read, with the fault picked out."""

import re
from functools import lru_cache

from wikidb.index.connection import Index
from wikidb.model import Finding

_MOST_BEFORE, _MOST_MARKED, _MOST_IN_ALL = 70, 300, 220  # characters
_LINK = re.compile(r"!?\[\[.*?\]\]|!?\[.*?\]\((?:[^()]|\([^()]*\))*\)")


class Excerpts:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._lines = lru_cache(maxsize=1)(self._read)  # findings come in the order of their paths

    def of(self, finding: Finding) -> tuple[str, str, str] | None:
        """The text before the fault, the fault if it can be told, and the text after."""
        if not finding.line or finding.line > len(lines := self._lines(finding.path)):
            return None
        line = lines[finding.line - 1]
        start, end = _span(line, finding)
        first = max(0, start - _MOST_BEFORE)
        last = max(first + _MOST_IN_ALL, end)
        before = "…" * (first > 0) + line[first:start]
        after = line[end:last] + "…" * (last < len(line))
        return (before.lstrip(), line[start:end], after) if line and not line.isspace() else None

    def _read(self, path: str) -> list[str]:
        # A vault's own check may name any file, and only notes belong in the page.
        sql = "select 1 from file_roles where path = ? and kind = 'note' and is_readable"
        is_note = self._index.db.execute(sql, (path,)).fetchone()
        return (self._index.read_text(path) or "").split("\n") if is_note else []


def _span(line: str, finding: Finding) -> tuple[int, int]:
    start = min((finding.column or 1) - 1, len(line))
    if finding.column and (link := _LINK.match(line, start, start + _MOST_MARKED)):
        return link.span()
    subject = (finding.subject or "")[:_MOST_MARKED]
    found = line.find(subject, start) if subject else -1
    return (start, start) if found < 0 else (found, found + len(subject))
