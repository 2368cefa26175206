"""The word lists in `data/`, with a vault's own, ready for look-up."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from wikidb.reconcile.similarity.hangul import Morphology, Parts
from wikidb.reconcile.similarity.tokens import Token, plain, tokens

Phrase = tuple[str, ...]
Groups = Sequence[Sequence[str]]

_LONGEST_WORD = 40
_BRITISH_ISE = re.compile(r"(?<=...[lmnrt])is(?=(?:e[drs]?|ing|ations?)$)")
_NEGATIVE_PREFIXES = ("un", "non", "dis", "de", "in", "im", "비", "미", "불", "무")


class Lexicon:
    def __init__(self, synonyms: Groups = (), exclusive: Groups = ()) -> None:
        self._stems = {word: word.removesuffix("s") for word in _listed("unstemmed")}
        self._stems["news"] = "news"
        grammar = _table("grammar")
        own_words = [word for group in (*synonyms, *exclusive) for word in group]
        self.morphology = Morphology(
            _table("particles"), _table("endings"), _korean_words([*grammar, *own_words])
        )
        self._split = cache(self.morphology.split)
        self.roles = _table("roles")
        # Keyed by the words as written.
        self.grammar = {
            tuple(phrase.split()): kind
            for phrase, kind in (dict.fromkeys(self.roles, "preposition") | grammar).items()
        }
        self.persons = _table("persons")
        self.numbers = _table("numbers")
        self.units = {
            tuple(spelling.split()): (unit, Decimal(size))
            for source in _sources()
            for unit, sizes in source.get("units", {}).items()
            for size, spellings in sizes.items()
            for spelling in _items(spellings)
        }
        # Keyed by stems. Every other table holds the concepts that this one gives.
        self.concepts: dict[Phrase, str] = {}
        for group in (*_groups("synonyms"), *synonyms):
            self._add_synonyms(group)
        self.light = self._memberships(_groups("light"))
        self.own_choices = self._memberships(exclusive)
        self.choices = self._memberships(_groups("choices"))
        self.additive = self._concepts(_listed("additive"))
        self.turning = self._concepts(_listed("turning"))
        self.numbered = self._concepts(_listed("numbered"))
        self.numbering = set(_listed("numbering"))
        self._opposites: set[tuple[str, str]] = set()
        for line in _lines("opposites"):
            left, right = (self._concepts(_items(side)) for side in line.split("|"))
            self._opposites |= {pair for a in left for b in right for pair in ((a, b), (b, a))}
        self.rivals = cache(self._find_rivals)
        self._rivals: dict[str, set[str]] = defaultdict(set)
        for a, b in self._opposites:
            self._rivals[a].add(b)
        for members in map(self._concepts, (*exclusive, *_groups("choices"))):
            for member in members:
                self._rivals[member] |= members - {member}
        self.bounds = set(_listed("bounds"))
        self.alike_verbs = self._memberships(_groups("alike_verbs"))
        self.classifiers = self._concepts(_listed("classifiers"))
        self.adverbs = self._concepts(_listed("adverbs"))
        self.places = self._concepts(_listed("places"))
        self.measures = self._concepts(_listed("measures"))
        self.calendar = self._concepts(_listed("calendar"))
        self.periods = {self.concept(word): amount for word, amount in _table("periods").items()}
        self.slots = {self.concept(verb): roles.split() for verb, roles in _table("slots").items()}
        self.afterthoughts = set(_listed("afterthoughts"))
        self.longest_phrase = max(map(len, [*self.grammar, *self.concepts]))
        self.phrase_starts = {key[0] for key in [*self.grammar, *self.concepts] if len(key) > 1}

    def stem(self, form: str) -> str:
        if form not in self._stems:
            is_english = form.isascii() and form.isalpha() and len(form) < _LONGEST_WORD
            self._stems[form] = _english_stem(form) if is_english else form
        return self._stems[form]

    def parts(self, token: Token) -> Parts:
        if token.shape != "hangul" or len(token.text) > _LONGEST_WORD:
            is_flag = token.text.startswith("-")
            return Parts(token.text if is_flag else token.text.casefold().rstrip("/") or "/")
        return self._split(token.text)

    def concept(self, phrase: str) -> str:
        """Return the one name for a word or phrase and all its synonyms."""
        stems = self._phrase(phrase)
        return self.concepts.setdefault(stems, " ".join(stems))

    def are_opposites(self, a: str, b: str) -> bool:
        if (a, b) in self._opposites:
            return True
        short, long = sorted((a, b), key=len)
        is_a_word = len(short) >= (4 if short.isascii() else 2)
        return is_a_word and long.endswith(short) and long[: -len(short)] in _NEGATIVE_PREFIXES

    def _find_rivals(self, stem: str) -> set[str]:
        """Return every stem that could be an opposite of this one, or another choice."""
        prefixed = {prefix + stem for prefix in _NEGATIVE_PREFIXES}
        bare = {stem.removeprefix(prefix) for prefix in _NEGATIVE_PREFIXES} - {stem}
        return self._rivals.get(stem, set()) | prefixed | bare

    def _phrase(self, phrase: str) -> Phrase:
        return tuple(self.stem(self.parts(token).base) for token in tokens(plain(phrase)))

    def _add_synonyms(self, group: Sequence[str]) -> None:
        phrases = [stems for phrase in group if (stems := self._phrase(phrase))]
        if not phrases:
            return
        earlier = {self.concepts[stems] for stems in phrases if stems in self.concepts}
        name = self.concepts.get(phrases[0], " ".join(phrases[0]))
        if earlier - {name}:
            phrases += [stems for stems, concept in self.concepts.items() if concept in earlier]
        self.concepts |= dict.fromkeys(phrases, name)

    def _concepts(self, phrases: Iterable[str]) -> set[str]:
        return set(map(self.concept, phrases))

    def _memberships(self, groups: Groups) -> dict[str, set[int]]:
        found: dict[str, set[int]] = {}
        for number, group in enumerate(groups):
            for concept in self._concepts(group):
                found.setdefault(concept, set()).add(number)
        return found


@lru_cache(maxsize=4)
def lexicon_with(synonyms: tuple[Phrase, ...], exclusive: tuple[Phrase, ...]) -> Lexicon:
    """Return a cached lexicon, since a server reconciles many times with the same lists."""
    return Lexicon(synonyms, exclusive)


def _english_stem(word: str) -> str:
    import snowballstemmer

    if word.startswith("un") and len(word) > 5:  # or "unmute" loses an e that "mute" keeps
        return "un" + _english_stem(word[2:])
    # A stemmer holds state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(_BRITISH_ISE.sub("iz", word)))


@cache
def _sources() -> list[dict[str, Any]]:
    folder = files(__package__) / "data"
    names = ("english.toml", "korean.toml", "tools.toml")
    return [tomllib.loads((folder / name).read_text(encoding="utf-8")) for name in names]


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _table(name: str) -> dict[str, str]:
    """Return each word of a table, with the key that it is listed under."""
    tables = [source.get(name, {}) for source in _sources()]
    return {word: key for table in tables for key, text in table.items() for word in _items(text)}


def _lines(name: str) -> Iterator[str]:
    for source in _sources():
        yield from source["words"].get(name, "").splitlines()


def _groups(name: str) -> list[list[str]]:
    return [_items(line) for line in _lines(name)]


def _listed(name: str) -> list[str]:
    return [word for group in _groups(name) for word in group]


def _korean_words(phrases: list[str]) -> set[str]:
    listed = [text for source in _sources() for text in source["words"].values()]
    text = " ".join([*phrases, *listed]).replace(",", " ")
    return {word for word in text.split() if "가" <= word[0] <= "힣"}
