"""Texts of any number of sentences, judged by the verdicts on their sentences."""

from collections.abc import Mapping
from dataclasses import dataclass

from wikidb.similarity.pair import specificity
from wikidb.similarity.statement import Statement
from wikidb.similarity.verdict import DUPLICATES, Verdict

# The verdicts on sentences that are not distinct, by their places in the first and the second.
Verdicts = Mapping[tuple[int, int], Verdict]


@dataclass(frozen=True, slots=True, eq=False)
class Wording:
    statements: tuple[Statement, ...]
    verbatim: frozenset[str] = frozenset()  # code and tables, which are equal or not

    @property
    def size(self) -> int:
        return sum(len(statement.terms) for statement in self.statements)

    @property
    def specificity(self) -> tuple[object, ...]:
        sentences = [specificity(statement) for statement in self.statements]
        return self.size, len(self.verbatim), len(sentences), sentences, sorted(self.verbatim)


def combine(a: Wording, b: Wording, verdicts: Verdicts) -> Verdict:
    """The verdict on two wordings that have something in common."""
    if len(a.statements) == len(b.statements) == 1 and a.verbatim == b.verbatim and verdicts:
        return verdicts[0, 0]
    repeated = [places for places, verdict in verdicts.items() if verdict.relation == "exact"]
    for (i, j), verdict in verdicts.items():
        # What both say is no quarrel between them.
        is_agreed = any(i == x for x, _ in repeated) and any(j == y for _, y in repeated)
        if verdict.relation == "conflict" and not is_agreed:
            return verdict
    flipped = {(j, i): verdict.flipped() for (i, j), verdict in verdicts.items()}
    a_covers, b_covers = _covers(a, b, verdicts), _covers(b, a, flipped)
    closest = max(verdicts.values(), key=lambda verdict: verdict.similarity, default=None)
    score = closest.similarity if closest else 1.0
    if a_covers and b_covers and len(repeated) >= len(a.statements):
        return Verdict("exact", 1.0, "the same text", True, True)
    if a_covers or b_covers:
        return Verdict("similar", score, "one says all that the other does", a_covers, b_covers)
    if closest and closest.relation not in DUPLICATES:
        return Verdict("unsure", score, closest.reason)
    return Verdict("unsure", score, "they share only a part")


def _covers(whole: Wording, part: Wording, verdicts: Verdicts) -> bool:
    """Whether each sentence of `part` is in `whole`, in order, and the rest takes nothing back."""
    if not part.verbatim <= whole.verbatim:
        return False
    used: list[int] = []
    is_exact = True
    for j in range(len(part.statements)):
        for i in range(used[-1] + 1 if used else 0, len(whole.statements)):
            if (verdict := verdicts.get((i, j))) and verdict.first_covers:
                used.append(i)
                is_exact &= verdict.relation == "exact"
                break
        else:
            return False
    rest = [statement for i, statement in enumerate(whole.statements) if i not in used]
    if any(_may_take_back(statement) for statement in rest):
        return False
    return is_exact or part.size * 2 >= whole.size


def _may_take_back(statement: Statement) -> bool:
    """ "Only in tests.", "That is wrong.", or a "For Python:" that opens a list."""
    is_label = statement.text.endswith((":", "?"))
    return is_label or bool(statement.limits) or statement.is_afterthought
