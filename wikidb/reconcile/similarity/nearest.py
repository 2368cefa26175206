"""The texts that look most like a given one, by character n-grams, in any language."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from heapq import nlargest, nsmallest
from itertools import chain, islice
from math import log

_RAREST = 24  # of a text's n-grams, those that find the candidates
_CANDIDATES_PER_RESULT = 5
_LONGEST_TEXT = 2000


class Nearest:
    def __init__(self, texts: Sequence[str]) -> None:
        self._grams = [_grams(text) for text in texts]
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, grams in enumerate(self._grams):
            for gram in grams:
                self._holders[gram].append(number)
        self._weights = {g: log(1 + len(texts) / len(own)) for g, own in self._holders.items()}

    def to(self, number: int, count: int, is_wanted: Callable[[int], bool]) -> list[int]:
        """Return the `count` nearest wanted texts. If few share anything, others fill the list."""
        own, holders = self._grams[number], self._holders
        shared = (gram for gram in own if len(holders[gram]) > 1)
        rarest = nsmallest(_RAREST, shared, key=lambda gram: (len(holders[gram]), gram))
        hits = Counter(chain.from_iterable(holders[gram] for gram in rarest))
        ranked = sorted(hits, key=hits.__getitem__, reverse=True)
        rest = (other for other in range(len(self._grams)) if other not in hits)
        wanted = (other for other in chain(ranked, rest) if other != number and is_wanted(other))

        def score(other: int) -> float:
            # A long paragraph may hold the rule, so length counts against it only a little.
            grams = self._grams[other]
            weight = sum(map(self._weights.__getitem__, own & grams))
            return round(float(weight / (1 + len(grams)) ** 0.25), 6)

        return nlargest(count, islice(wanted, count * _CANDIDATES_PER_RESULT), key=score)


def _grams(text: str) -> frozenset[str]:
    """Return the runs of three letters in each word, or of two in a script with larger signs."""
    found: set[str] = set()
    for word in re.findall(r"[a-z0-9]+|[^\Wa-z0-9_]+", text[:_LONGEST_TEXT].casefold()):
        size, padded = 3 if word[0] < "\u1100" else 2, f" {word} "
        found.update(padded[at : at + size] for at in range(len(padded) - size + 1))
    return frozenset(found)
