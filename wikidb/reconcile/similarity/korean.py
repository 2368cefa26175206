"""Korean clauses: each word's role, scope and polarity, and the verbs.

Korean marks a phrase at its end, so everything here spreads backwards.
"""

import itertools
from collections.abc import Iterator

from wikidb.reconcile.similarity.words import BANS, Word

_ROLES = ("object", "subject", "to", "from", "with", "of", "than", "topic")


def mark_korean(words: list[Word]) -> None:
    for scope, clause in _clauses(words):
        _mark_roles(clause, scope)
        _mark_verbs(clause)
        _mark_polarity(clause)


def _clauses(words: list[Word]) -> Iterator[tuple[str, list[Word]]]:
    clause: list[Word] = []
    for position, word in enumerate(words):
        ahead = [later.form for later in words[position + 1 : position + 3]]
        if word.form == "말고" and clause and clause[-1].text.endswith("지"):
            word.kind, word.ending = "not", "clause"  # 쓰지 말고, unlike npm 말고
        elif word.form == "말" and clause and clause[-1].text.endswith("지"):
            word.kind = "not"  # 쓰지 말 것, unlike the noun
        elif word.form == "선택" and word.text.startswith(("선택이", "선택입")) and word.ending:
            word.kind = "permit"  # 선택이다, unlike 선택한다
        elif word.text == "않고" and any(w.kind in ("not", "ban") for w in words[position + 1 :]):
            word.kind, word.ending = "without", ""  # 받지 않고 병합하지 않는다
        if word.ending == "concession" and ahead[:1] in (["되다"], ["좋다"]):
            words[position + 1].kind = "permit"  # 해도 된다
        clause.append(word)
        is_prohibition = ahead == ["안", "되다"] or ahead[:1] == ["안되다"]  # 하면 안 된다
        if word.kind == "reason":
            yield "reason", clause
        elif word.kind == "condition" or (word.ending == "condition" and not is_prohibition):
            yield "condition", clause
        elif (
            word.kind == "but"
            or (word.ending == "clause" and not word.text.endswith("거나"))
            or (word.kind == "comma" and len(clause) > 1 and clause[-2].kind in ("not", *BANS))
        ):
            yield "main", clause
        else:
            continue
        clause = []
    yield "main", clause


def _mark_roles(clause: list[Word], scope: str) -> None:
    role, own_scope, is_ordered = "", scope, False
    for word in reversed(clause):
        if word.particles or word.kind in ("comma", "order", "without"):
            if not {"and", "or", "of"}.intersection(word.particles):
                role = ""
                if _closes_own_phrase(word, clause):
                    own_scope, is_ordered = scope, False
            role = next((role for role in _ROLES if role in word.particles), role)
        word.role, word.scope, word.is_ordered = role, own_scope, is_ordered
        if word.kind == "without":
            own_scope = "without"
        elif word.kind == "order":
            role, is_ordered = "", True


def _closes_own_phrase(word: Word, clause: list[Word]) -> bool:
    """Return whether a word closes its own phrase, and is not the object of the next verb."""
    following = next((b for a, b in itertools.pairwise(clause) if a is word), None)
    return not (following and following.ending and "object" in word.particles)


def _mark_verbs(clause: list[Word]) -> None:
    """Mark the verb, which is the last content word. A ban elsewhere is no verb."""
    is_in_predicate = True
    for word in reversed(clause):
        if word.kind in BANS and not is_in_predicate:
            word.kind = "turning"
        elif word.kind == "not" and not is_in_predicate and word.form not in ("안", "못"):
            word.kind = "turning"  # 사용하지 않는 코드를 지운다 is no prohibition
        elif is_in_predicate and word.kind in ("content", "value", "name", *BANS):
            word.is_verb = word.kind in BANS or (word.kind == "content" and not word.role)
            word.is_verb |= word.form == "사용"  # 사용을 피한다
            is_in_predicate = word.kind == "ban"


def _mark_polarity(clause: list[Word]) -> None:
    is_negated = sum(word.kind in ("not", *BANS) for word in clause) % 2 == 1
    has_without = any(word.kind == "without" for word in clause)
    is_contrast = False
    for word in reversed(clause):
        if word.particles or word.kind == "comma":
            is_contrast = "than" in word.particles or (is_contrast and "subject" in word.particles)
        if has_without:  # Y 없이 X하지 않는다 asks for Y and allows X
            word.is_negative = word.scope == "without" and not is_negated
        else:
            word.is_negative = is_negated != is_contrast
        is_contrast |= word.kind == "contrast"
