"""Runs of nouns, such as "login page tests": the last word says what the run is about."""

import re
from collections.abc import Iterator
from itertools import pairwise

from wikidb.similarity.lexicon import Lexicon
from wikidb.similarity.words import Word, is_adverb

_YEAR_OR_MONTH = re.compile(r"(?:19|20)\d\d년?|\d{1,2}월")


def mark_noun_runs(words: list[Word], lexicon: Lexicon) -> None:
    for before, word in pairwise(words):
        if before.form == "the" and word.stem in lexicon.periods:
            word.kind = "name"  # the weekly report
    for run in _runs(words, lexicon):
        # "The `any` type" is `any`.
        if (
            len(run) > 1
            and run[-1].stem in lexicon.classifiers
            and run[-2].shape in ("code", "literal")
        ):
            run.pop().kind = "filler"
        if len(run) > 1 and _is_label(run[-2], run[-1], lexicon):
            run[-1].kind = "name"
        for word in run[:-1]:
            word.head = run[-1].stem
            # "The March invoice" names one invoice; "pay in March" sets a time.
            if word.stem in lexicon.calendar or _YEAR_OR_MONTH.fullmatch(word.text):
                word.kind = "name"


def _is_label(noun: Word, number: Word, lexicon: Lexicon) -> bool:
    """ "Freezer 3" names a thing; "port 80" and "Java 21" choose one."""
    is_common = noun.kind == "content" and noun.text.islower() and noun.stem not in lexicon.choices
    is_bare = number.shape == "number" and number.text.isdecimal()
    return is_bare and is_common and noun.stem not in lexicon.measures


def _runs(words: list[Word], lexicon: Lexicon) -> Iterator[list[Word]]:
    run: list[Word] = []
    for word in words:
        is_manner = word.stem in lexicon.adverbs or is_adverb(word)
        is_noun = word.kind in ("content", "value", "name") and not word.is_verb and not is_manner
        if is_noun:
            run.append(word)
        if run and (not is_noun or word.ending or set(word.particles) - {"of"}):
            yield run
            run = []
    if run:
        yield run
