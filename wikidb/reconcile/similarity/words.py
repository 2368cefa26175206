"""Tokens as words: stemmed, joined into phrases and quantities, and sorted into kinds."""

from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

from wikidb.reconcile.similarity.lexicon import Lexicon
from wikidb.reconcile.similarity.tokens import Token

_PUNCTUATION = {",": "comma", "(": "comma", ")": "comma", "—": "comma", ";": "but", ".": "but"}

# The kinds that say what a sentence is about. The others are the keys of `[grammar]`.
CONTENT = ("content", "value", "name", "order")
_NO_ADVERBS = ("ply", "rely", "family", "assembly", "anomaly", "july", "무게", "가게")
BANS = ("ban", "disable", "exclude")


@dataclass(slots=True)
class Word:
    text: str  # as written
    form: str  # in lower case, without particles
    stem: str
    shape: str
    kind: str = "content"
    particles: tuple[str, ...] = ()
    ending: str = ""
    # The rest is filled in from the clause.
    role: str = ""  # its preposition or particle
    scope: str = "main"  # or condition, reason, without
    is_negative: bool = False
    is_ordered: bool = False  # what "before" or "after" refers to
    is_verb: bool = False
    head: str = ""  # the last word of its run of nouns, if that is another: "login" has "page"
    segment: int = 0  # counts the commas and conjunctions before it

    @property
    def is_product(self) -> bool:
        """Written like Redis, and not like JSON or an opening verb."""
        return self.text[0].isupper() and not self.text.isupper() and not self.is_verb


def is_adverb(word: Word) -> bool:
    return word.form.endswith(("ly", "히", "게")) and not word.form.endswith(_NO_ADVERBS)


def read_words(tokens: list[Token], lexicon: Lexicon) -> list[Word]:
    return _with_numbers(_with_phrases(_single_words(tokens, lexicon), lexicon), lexicon)


def _single_words(tokens: list[Token], lexicon: Lexicon) -> list[Word]:
    words: list[Word] = []
    for token in tokens:
        if token.shape == "hangul" and token.is_attached and words:
            is_unit = words[-1].shape == "number" and (token.text,) in lexicon.units
            if not is_unit and (suffix := lexicon.morphology.suffix(token.text)):
                words[-1].particles, words[-1].ending = suffix.particles, suffix.ending
                continue
            if words[-1].shape == "number" and (unit := _counter(token, lexicon)):
                words.append(unit)
                continue
        base, particles, ending = lexicon.parts(token)
        stem = lexicon.stem(base)
        words.append(Word(token.text, base, stem, token.shape, particles=particles, ending=ending))
    return words


def _counter(token: Token, lexicon: Lexicon) -> Word | None:
    """Split a unit from its particle, which is safe after a number: 30`초로`, 3`분기의`."""
    for cut in range(min(len(token.text), 3), 0, -1):
        unit, rest = token.text[:cut], token.text[cut:]
        if (unit,) in lexicon.units or unit in lexicon.numbering:
            suffix = lexicon.morphology.suffix(rest)
            if suffix or not rest:
                particles = suffix.particles if suffix else ()
                return Word(unit, unit, unit, "counter", particles=particles)
    return None


def _with_phrases(words: list[Word], lexicon: Lexicon) -> list[Word]:
    """Take the longest known phrase at each place, and give it its kind and concept."""
    found, start = [], 0
    while start < len(words):
        first = words[start]
        may_go_on = first.form in lexicon.phrase_starts or first.stem in lexicon.phrase_starts
        longest = min(lexicon.longest_phrase, len(words) - start) if may_go_on else 1
        for size in range(longest, 0, -1):
            span = words[start : start + size]
            kind = lexicon.grammar.get(tuple(word.form for word in span))
            concept = lexicon.concepts.get(tuple(word.stem for word in span))
            if kind or concept:
                break
        word = span[-1]
        word.text = " ".join(part.text for part in span)
        word.form = " ".join(part.form for part in span)
        word.stem = concept or " ".join(part.stem for part in span)
        if word.shape == "mark" and word.form in _PUNCTUATION:
            word.kind = _PUNCTUATION[word.form]
        elif kind and not _only_looks_like_grammar(word, kind, is_first=start == 0):
            word.kind = kind
        found.append(word)
        start += size
    return found


def _only_looks_like_grammar(word: Word, kind: str, is_first: bool) -> bool:
    if word.shape in ("code", "counter"):
        return True
    if word.form == "안":
        return bool(word.particles)  # 30분 안에
    if word.text in ("May", "GET"):
        return not is_first
    # Plan A, the IT team
    return kind in ("article", "filler") and word.text in ("A", "IT") and not is_first


def _with_numbers(words: list[Word], lexicon: Lexicon) -> list[Word]:
    """Separate names (ticket 7, Q3) from values, and join a value to its unit."""
    found: list[Word] = []
    for position, word in enumerate(words):
        last = found[-1] if found else None
        if last and last.kind == "value" and _take_unit(last, word, lexicon):
            continue
        if word.shape == "number" or word.form in lexicon.numbers:
            word.stem = lexicon.numbers.get(word.form, word.form.lstrip("v").replace(",", ""))
            following = words[position + 1].form if position + 1 < len(words) else ""
            is_label = last and last.stem in lexicon.numbered and not last.particles
            is_name = is_label and word.shape == "number" and (following,) not in lexicon.units
            word.kind = "name" if is_name or following in lexicon.numbering else "value"
        elif word.kind == "content" and _is_numbered_name(word):
            word.kind = "name"
        if last:
            _mark_by_neighbour(last, word, lexicon)
        found.append(word)
    return found


def _mark_by_neighbour(last: Word, word: Word, lexicon: Lexicon) -> None:
    if last.stem.endswith(" times") and last.text.endswith("번") and word.stem in lexicon.numbered:
        last.kind, last.stem = "name", last.stem.removesuffix(" times")  # 7번 이슈
    if word.kind == "value" and last.form in lexicon.bounds:
        last.kind, last.stem = "content", lexicon.concept("max")  # under 50
    elif word.form in lexicon.bounds and last.kind == "value" and word.shape == "hangul":
        word.kind, word.stem = "content", lexicon.concept("이하")  # 30분 안에


def _is_numbered_name(word: Word) -> bool:
    """Return whether a word is like #12, PAY-7 or Q3."""
    label = word.form.rstrip("0123456789")
    return label != word.form and (label in ("#", "q", "h") or label.endswith("-"))


def _take_unit(value: Word, word: Word, lexicon: Lexicon) -> bool:
    known = lexicon.units.get((word.form,))
    if known is None or value.particles or " " in value.stem:  # a space: it has its unit
        return False
    unit, size = known
    try:
        amount = f"{(Decimal(value.stem) * size).normalize():f}"
    except (InvalidOperation, OverflowError):  # a time or a range
        amount = value.stem if size == 1 else f"{value.stem}×{size}"
    value.stem = f"{amount} {unit}"
    value.text += word.text if not word.text.isascii() or word.text == "%" else f" {word.text}"
    value.particles, value.ending = word.particles, word.ending
    return True
