"""Whose word counts for more."""

from enum import IntEnum
from typing import Any, NamedTuple


class Rank(IntEnum):
    FREQUENCY = 1
    USER = 2
    LINT = 3
    OFFICIAL = 4
    HOUSE_RULE = 5


AUTHORITIES = {"official": Rank.OFFICIAL, "lint": Rank.LINT, "user": Rank.USER}
_EVIDENCE = {"lint_error": Rank.LINT, "user_feedback": Rank.USER, "user_instruction": Rank.USER}
_UNCHECKED = "only the item's own claim"
_NAMES = {
    Rank.OFFICIAL: "official documentation",
    Rank.LINT: "a lint rule",
    Rank.USER: "the user's own word",
}


class Claim(NamedTuple):
    """What an item says in its own favour."""

    rank: Rank = Rank.FREQUENCY
    occurrences: int = 1


class Strength(NamedTuple):
    """What one side of a conflict has in its favour."""

    rank: Rank
    frequency: int
    place: str | None = None  # where the vault itself says so

    @property
    def order(self) -> tuple[Rank, bool, int]:
        return self.rank, self.place is not None, self.frequency

    def __str__(self) -> str:
        if self.rank == Rank.HOUSE_RULE:
            return f"a rule already written in {self.place}"
        if self.rank == Rank.FREQUENCY:
            return f"a frequency of {self.frequency}"
        return f"{_NAMES[self.rank]} ({self.place or _UNCHECKED})"

    def against(self, other: "Strength") -> str:
        """The two, with their frequencies if those are all that could tell them apart."""
        verb = "ties with" if self.order == other.order else "outranks"
        if self.order[:2] == other.order[:2] and self.rank != Rank.FREQUENCY:
            return (
                f"both rest on {self}, and a frequency of {self.frequency} {verb} "
                f"a frequency of {other.frequency}"
            )
        return f"{self} {verb} {other}"


def read_claim(authority: str | None, evidence: Any, frequency: Any) -> Claim:
    """`evidence` is a string, a map of `type` and `count`, or a list of either."""
    ranks = [AUTHORITIES.get(authority or "", Rank.FREQUENCY)]
    occurrences = 0
    for piece in evidence if isinstance(evidence, list) else [evidence]:
        kind = piece.get("type") if isinstance(piece, dict) else piece
        if isinstance(kind, str):
            label = kind.partition(":")[0].strip().lower()
            ranks.append(_EVIDENCE.get(label, Rank.FREQUENCY))
        if isinstance(piece, dict):
            occurrences += _count(piece.get("count"))
    return Claim(max(ranks), max(occurrences, _count(frequency)))


def _count(value: Any) -> int:
    digits = value.strip().removesuffix(".0") if isinstance(value, str) else ""
    return int(digits) if digits.isdecimal() and len(digits) < 10 else 1
