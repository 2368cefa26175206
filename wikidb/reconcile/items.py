"""A proposed addition, in the one shape that every kind of proposal takes."""

import re
from dataclasses import dataclass
from unicodedata import normalize

from wikidb.reconcile.authority import Claim

PRIORITIES = ("low", "medium", "high")

_SPELLINGS = {
    "high": ("high", "p0", "p1", "critical", "urgent", "highest", "높음", "긴급"),
    "medium": ("medium", "p2", "normal", "보통", "중간"),
    "low": ("low", "p3", "p4", "lowest", "낮음"),
}
_PRIORITY_OF = {word: priority for priority, words in _SPELLINGS.items() for word in words}
_SUFFIX = re.compile(r"\s*\((high|medium|low|p[0-4])\)$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Item:
    origin: str  # the file that proposed it
    agent: str
    id: str
    type: str
    text: str
    is_task: bool = False
    is_block: bool = False  # Markdown that is written as it is, not as a bullet
    file: str | None = None
    section: str | None = None
    subsection: str | None = None
    action: str = "append"
    category: str | None = None
    priority: str | None = None
    claim: Claim = Claim()  # noqa: RUF009  # immutable
    proposal: int = 0  # the items of one list share it


def read_priority(value: str) -> str | None:
    return _PRIORITY_OF.get(normalize("NFKC", value).strip(" .").lower())


def split_priority(text: str) -> tuple[str, str | None]:
    """`Add tests (high)` as its text and its priority."""
    first, newline, rest = text.partition("\n")
    suffix = _SUFFIX.search(first[-40:])
    if not suffix or len(suffix[0]) == len(first):
        return text, None
    return first[: -len(suffix[0])] + newline + rest, read_priority(suffix[1])


def with_priority(text: str, priority: str | None) -> str:
    first, newline, rest = text.partition("\n")
    return f"{first} ({priority}){newline}{rest}" if priority else text
