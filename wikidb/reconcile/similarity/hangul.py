"""Korean words without their particles and endings. Rules and word lists; no dictionary."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple
from unicodedata import normalize

_NIEUN, _RIEUL, _MIEUM, _BIEUP = "\u11ab", "\u11af", "\u11b7", "\u11b8"
# A vowel and what it becomes before -어: 남기 → 남겨, 바꾸 → 바꿔, 쓰 → 써.
_CONTRACTED = {"\u1175": "\u1167", "\u116e": "\u116f", "\u1169": "\u116a", "\u1173": "\u1165"}
_AFTER_CONSONANT = {"을", "은", "이", "과", "으로", "이나", "이랑"}
_AFTER_VOWEL = {"를", "는", "가", "와"}
# These also end many nouns: 경로, 결과, 속도, 추가, 회의, 길이, 미만.
_ALSO_END_NOUNS = {"로", "과", "와", "도", "가", "의", "이", "만", "들", "께"}
_HELPER_VERBS = ("하다", "되다", "시키다")
_IRREGULAR = {
    "하다": ("해", "하여", "했", "하였"),
    "되다": ("돼", "되어", "됐", "되었"),
    "따르다": ("따라",),
    "모으다": ("모아",),
    "짓다": ("지어",),
}
_IMPERATIVES_OF_MALDA = ("말", "마", "마라", "말라", "말자", "맙시다")


class Parts(NamedTuple):
    base: str
    particles: tuple[str, ...] = ()  # their roles, from the inside out
    ending: str = ""  # a verb's: final, clause, condition, concession or modifier


class Morphology:
    def __init__(
        self, particles: Mapping[str, str], endings: Mapping[str, str], known: Iterable[str]
    ) -> None:
        """Build the tables. `known` words are never split, and those ending in 다 are verbs."""
        self._particles = sorted(particles.items(), key=lambda pair: -len(pair[0]))
        self._particle_roles = particles
        self._copulas = [ending for ending, kind in endings.items() if kind == "copula"]
        self._endings = {ending: kind for ending, kind in endings.items() if kind != "copula"}
        self._known = set(known)
        self._verbs: dict[str, Parts] = {}
        for verb in sorted(word for word in self._known if _is_verb(word)):
            for form, ending in self._conjugate(verb):
                # One syllable is more often a noun: 줄, 열, 달.
                if len(form) > 1 or verb in ("하다", "되다", "쓰다"):
                    self._verbs.setdefault(form, Parts(verb, (), ending))
        self._verbs |= dict.fromkeys(_IMPERATIVES_OF_MALDA, Parts("말다", (), "final"))
        self._helpers = dict(pair for verb in _HELPER_VERBS for pair in self._conjugate(verb))

    def suffix(self, text: str) -> Parts | None:
        """Parse what is attached to a foreign word or a number: API`를`, commit`한다`."""
        if text in self._helpers:
            return Parts("", (), self._helpers[text])
        if text == "다" or text in self._copulas:
            return Parts("", (), "final")
        for cut in range(len(text), 0, -1):
            roles = [
                self._particle_roles.get(part, "") for part in (text[:cut], text[cut:]) if part
            ]
            if all(roles):
                return Parts("", tuple(roles))
        return None

    def split(self, word: str) -> Parts:
        if word in self._known and not _is_verb(word):
            return Parts(word)
        return self._as_verb(word) or self._as_noun(word)

    def _as_verb(self, word: str) -> Parts | None:
        if word in self._verbs:
            return self._verbs[word]
        for cut in range(max(2, len(word) - 6), len(word)):
            # 역할을 and 접근권한을 are nouns, so a helper verb takes no particle here.
            if word[cut:] in self._helpers:
                return Parts(word[:cut], (), self._helpers[word[cut:]])
        for copula in self._copulas:
            if word.endswith(copula) and word != copula:
                return Parts(word.removesuffix(copula), (), "final")
        if word.endswith("다") and len(word) > 1 and not word.endswith(("보다", "마다")):
            return Parts(self._dictionary_form(word), (), "final")
        return None

    def _dictionary_form(self, word: str) -> str:
        letters = normalize("NFD", word)
        for ending in ("는다", "습니다", _BIEUP + "니다", _NIEUN + "다"):
            if letters.endswith(tail := normalize("NFD", ending)):
                return normalize("NFC", letters.removesuffix(tail)) + "다"
        return word[:-1]  # a noun and the copula: 필수다

    def _as_noun(self, word: str) -> Parts:
        for particle, role in self._particles:
            base = word.removesuffix(particle)
            if base != word and base and self._takes(base, particle):
                inner = self.split(base)
                return Parts(inner.base, (*inner.particles, role))
        return Parts(word)

    def _takes(self, base: str, particle: str) -> bool:
        if particle in _ALSO_END_NOUNS and len(base) == 1 and base not in self._known:
            return False
        final = _final_consonant(base)
        if particle == "로":
            return final in ("", _RIEUL)
        return particle not in (_AFTER_VOWEL if final else _AFTER_CONSONANT)

    def _conjugate(self, verb: str) -> Iterator[tuple[str, str]]:
        stem = verb[:-1]
        final = _final_consonant(stem)
        if final and final != _RIEUL:
            open_stem = stem + "으"
            yield from ((stem + ending, "final") for ending in ("는다", "습니다"))
        else:
            open_stem = normalize("NFC", normalize("NFD", stem).removesuffix(_RIEUL))
            yield _closed(open_stem, _NIEUN) + "다", "final"
            yield _closed(open_stem, _BIEUP) + "니다", "final"
        yield _closed(open_stem, _BIEUP) + "시다", "final"
        yield _closed(open_stem, _MIEUM), "final"
        yield _closed(open_stem, _RIEUL), "final"
        yield _closed(open_stem, _RIEUL) + "것", "final"
        yield _closed(open_stem, _NIEUN), "modifier"
        for base in (stem, open_stem, *_IRREGULAR.get(verb, _infinitives(stem))):
            if base not in (stem, open_stem):
                yield base, "final"
            for ending, kind in self._endings.items():
                yield base + ending, kind


def _is_verb(word: str) -> bool:
    return len(word) > 1 and word.endswith("다") and not word.endswith("마다")


def _final_consonant(word: str) -> str:
    letters = normalize("NFD", word[-1])
    return letters[2] if len(letters) == 3 else ""


def _closed(stem: str, consonant: str) -> str:
    return normalize("NFC", stem + consonant)


def _infinitives(stem: str) -> tuple[str, ...]:
    if _final_consonant(stem):
        return stem + "어", stem + "아"
    if stem.endswith("하"):
        return (stem[:-1] + "해",)
    letters = normalize("NFD", stem)
    return (normalize("NFC", letters[:-1] + _CONTRACTED.get(letters[-1], letters[-1])),)
