"""The few pairs, among very many, that are worth comparing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import chain

from wikidb.similarity.lexicon import Lexicon
from wikidb.similarity.pair import similarity
from wikidb.similarity.statement import Statement


class _Profile:
    """A statement as sets of stems, from which a pair can be ruled out at a glance."""

    __slots__ = ("core", "reach", "rivals", "size", "stems", "verbs")

    def __init__(self, statement: Statement, lexicon: Lexicon) -> None:
        words = statement.terms.values()
        self.stems = frozenset(statement.terms)
        self.size = len(self.stems)
        self.reach = self.stems.union(statement.compounds)
        self.verbs = frozenset(verb.stem for verb in statement.light_verbs)
        self.rivals = frozenset().union(*map(lexicon.rivals, self.stems | self.verbs))
        # What a conflict cannot do without: the other must have each of these, or a rival of it.
        self.core = frozenset(
            word.stem
            for word in words
            if not word.is_verb and word.kind not in ("value", "order") and word.shape != "literal"
        )


class Neighbours:
    def __init__(self, statements: Sequence[Statement], lexicon: Lexicon) -> None:
        self._statements = statements
        self._profiles = [_Profile(statement, lexicon) for statement in statements]
        self._holders: dict[str, list[int]] = defaultdict(list)
        self._by_key: dict[str, list[int]] = defaultdict(list)
        for number, profile in enumerate(self._profiles):
            self._by_key[statements[number].key].append(number)
            for stem in profile.reach:
                self._holders[stem].append(number)

    def of(self, number: int, nearest: int) -> set[int]:
        """Every statement that could repeat or contradict this one, and the nearest others."""
        own = self._profiles[number]
        shared = Counter(chain.from_iterable(self._holders[stem] for stem in own.reach))
        del shared[number]
        found = set(self._by_key[self._statements[number].key])
        found.update(self._within_reach(number, shared))
        for rival in own.rivals if own.size == 1 else ():  # "Use pnpm" and "Use yarn"
            found.update(n for n in self._holders.get(rival, ()) if self._profiles[n].size == 1)
        most_shared = [other for other, _ in shared.most_common(nearest * 4)]
        found.update(
            nlargest(
                nearest,
                most_shared,
                key=lambda n: similarity(shared[n], own.size, self._profiles[n].size),
            )
        )
        return found - {number}

    def _within_reach(self, number: int, shared: Counter[int]) -> Iterator[int]:
        own, profiles = self._profiles[number], self._profiles
        for candidate, count in shared.items():
            other = profiles[candidate]
            # A conflict leaves at most two opposed words and a verb unshared.
            if count + 3 < own.size and count + 3 < other.size:
                continue
            if self._may_match(number, candidate) or self._may_match(candidate, number):
                yield candidate

    def _may_match(self, number: int, other_number: int) -> bool:
        own, other = self._profiles[number], self._profiles[other_number]
        missing = own.stems - other.reach
        if not missing:
            return True
        if not other.stems.isdisjoint(compounds := self._statements[number].compounds):
            missing = missing.difference(
                *(compounds[c] for c in other.stems.intersection(compounds))
            )
            if not missing:
                return True
        if not own.core & missing <= other.rivals:
            return False
        terms = self._statements[number].terms
        return not other.rivals.isdisjoint(missing | own.verbs) or any(
            terms[stem].kind == "value" or terms[stem].shape == "literal" for stem in missing
        )
