"""What had to be decided, and the decisions that a person or an agent hands in."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from wikidb.model import Warn, WikidbError
from wikidb.reconcile.entries import Entry
from wikidb.reconcile.sources import Source, load_data
from wikidb.text import did_you_mean

_PLACES = ("first", "second", "third")
_CHOICES = "first, second, both or neither"


@dataclass
class Issue:
    """A merge, a conflict, or a pair for review."""

    id: str
    sides: list[tuple[str, str]]  # agent and content
    reasoning: str
    similarity: float = 1.0
    # `open` is listed for review; `blocking` also withholds something, and makes the exit status 1.
    status: Literal["settled", "open", "blocking"] = "settled"
    resolution: str = ""
    is_decided: bool = False  # by --decisions


def sides_of(entries: Iterable[Entry]) -> list[tuple[str, str]]:
    return [(entry.agent, entry.content) for entry in entries]


def choice_for(place: int) -> str:
    return _PLACES[place] if place < len(_PLACES) else str(place + 1)


def review_id(*texts: str) -> str:
    """Hash the texts into an id. A counter would shift when an apply shortens the list."""
    return "review-" + hashlib.sha256("\0".join(sorted(texts)).encode()).hexdigest()[:8]


class Decisions:
    def __init__(self, choices: Mapping[str, Any]) -> None:
        self._choices = {str(key): str(value).strip().lower() for key, value in choices.items()}
        self._offered: set[str] = set()
        for issue_id, choice in self._choices.items():
            is_number = choice.isdecimal() and len(choice) < 6
            if choice not in (*_PLACES, "both", "neither") and not is_number:
                raise WikidbError(f"The decision on {issue_id} is '{choice}'. Use {_CHOICES}.")

    def kept(self, issue: Issue) -> list[int] | None:
        """Return the places of the sides to keep, or None if there is no decision on the issue."""
        self._offered.add(issue.id)
        choice = self._choices.get(issue.id)
        if choice is None:
            return None
        issue.status, issue.reasoning, issue.is_decided = "settled", f"Decided: {choice}.", True
        if choice in ("both", "neither"):
            return list(range(len(issue.sides))) if choice == "both" else []
        place = _PLACES.index(choice) if choice in _PLACES else int(choice) - 1
        if not 0 <= place < len(issue.sides):
            raise WikidbError(
                f"The decision on {issue.id} is '{choice}', but it has {len(issue.sides)} items. "
                f"Use {_CHOICES}."
            )
        return [place]

    def unknown_id_message(self) -> str | None:
        """Return an error message if a decision names an id that no issue has."""
        for issue_id in self._choices.keys() - self._offered:
            hint = did_you_mean(issue_id, sorted(self._offered)) or " Take the ids from a preview."
            return f"The decisions name '{issue_id}', which this input does not give.{hint}"
        return None


def read_decisions(source: Source, warn: Warn) -> dict[str, Any]:
    is_json = source.text.lstrip().startswith("{")
    choices: dict[str, Any] = {}
    for document in load_data(source.text, source.name, warn, is_json):
        if not isinstance(document, dict | None):
            raise WikidbError(
                f"{source.name} is not a map of decisions. Write lines such as "
                f"`conflict-001: first`, with {_CHOICES}."
            )
        inner = (document or {}).get("decisions")
        choices |= inner if isinstance(inner, dict) else document or {}
    return choices
