"""Text as words to look for, in languages that FTS5's tokenizer does not split by itself."""

import re
from functools import cache
from unicodedata import normalize

from wikidb.text import nfc

_HANGUL = "가-힣"
_UNSPACED = "々ぁ-ゖァ-ヺー㐀-䶿一-鿿\U00020000-\U0003134f"  # Chinese and Japanese
_OTHER = rf"[^\W_{_HANGUL}{_UNSPACED}]"

_TOKEN = re.compile(r"[^\W_]+")
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_UNSPACED_RUN = re.compile(f"([{_UNSPACED}]+)")
_BESIDE_UNSPACED = re.compile(rf"(?<![^\W_])[^\W_]*?[{_UNSPACED}][^\W_]*")
_BEFORE_HANGUL = re.compile(rf"(?<![^\W_]){_OTHER}+(?=[{_HANGUL}])")
PARTICLE = (
    "(?:에서|에게|으로|부터|까지|처럼|보다|이나|이랑|한테|[은는이가을를의에와과도만로랑])"
    "[은는도만의]?"
)
_WITH_PARTICLE = re.compile(rf"(.*?(?:[{_HANGUL}]{{2}}|{_OTHER})){PARTICLE}")

_SHORTEST_PREFIX = 3  # or `go` would find `good`; a Hangul syllable is enough
STARTS_WORD = rf"(?:(?<!{_OTHER})|(?!{_OTHER}))"
ENDS_WORD = rf"(?:(?!{_OTHER})|(?<!{_OTHER}))"


def as_indexed(typed: str) -> str:
    """In NFC, and with any bytes that were not text spelt out, as SQLite holds only Unicode."""
    return nfc(typed.encode(errors="backslashreplace").decode())


def pieces(text: str) -> str:
    """What else to index: `DB` of `DB에`, and Chinese and Japanese as pairs of characters."""
    if text.isascii():
        return ""
    found: list[str] = _BEFORE_HANGUL.findall(text)
    if _HAS_UNSPACED.search(text):
        for token in _BESIDE_UNSPACED.findall(text):
            for number, run in enumerate(_UNSPACED_RUN.split(token)):
                found += [run[at : at + 2] for at in range(len(run))] if number % 2 else [run]
    return " ".join(found)


def words_of(text: str) -> list[str]:
    """What a person typed, as the words that a note must hold. Punctuation alone is no word."""
    spaced = _UNSPACED_RUN.sub(r" \1 ", as_indexed(text).replace("\0", " "))
    return list(dict.fromkeys(word for word in spaced.split() if _TOKEN.search(word)))


def match_words(words: list[str]) -> str:
    """An FTS5 query for all of the words, in which none of them is syntax."""
    return " AND ".join(f"({' OR '.join(_phrases(word))})" for word in words)


def match_name(name: str) -> str:
    """An FTS5 query that finds at least the bodies that hold a name."""
    if _HAS_UNSPACED.search(name):
        return match_words(words_of(name))
    tokens = _TOKEN.findall(name)
    in_body = f"body : {_quoted(name)}"
    if _is_hangul(tokens[-1][-1]):
        return in_body + "*"
    # Before a particle, its last word is among the pieces.
    others = f" AND body : {_quoted(' '.join(tokens[:-1]))}" if tokens[1:] else ""
    return f"{in_body} OR (pieces : {_quoted(tokens[-1])}{others})"


def find_words(words: list[str]) -> re.Pattern[str]:
    """Finds in `unaccented` text what `match_words` finds in the index. Each word is a group."""
    groups = []
    for word in words:
        forms = (
            r"[\W_]+".join(_TOKEN.findall(unaccented(form))) + ENDS_WORD * (not _is_prefix(form))
            for form in _forms(word)
        )
        groups.append(f"({'|'.join(forms)})")
    return re.compile(f"{STARTS_WORD}(?:{'|'.join(groups)})", re.IGNORECASE)


def unaccented(text: str) -> str:
    """`café` as `cafe`. Every character keeps its place."""
    return text if text.isascii() else text.translate(_base_letters())


@cache
def _base_letters() -> dict[int, str]:
    latin = (*range(0xC0, 0x250), *range(0x1E00, 0x1F00))
    return {code: normalize("NFD", chr(code))[0] for code in latin}


def _phrases(word: str) -> list[str]:
    if _HAS_UNSPACED.match(word):
        pairs = " ".join(word[at : at + 2] for at in range(len(word) - 1))
        return [_quoted(pairs) if pairs else _quoted(word) + "*"]
    return [_quoted(form) + "*" * _is_prefix(form) for form in _forms(word)]


def _forms(word: str) -> list[str]:
    """A word, and its stem if it ends like a Korean particle."""
    stem = _WITH_PARTICLE.fullmatch(word.rstrip(".,?!"))
    return [word, stem[1]] if stem else [word]


def _is_prefix(word: str) -> bool:
    last = _TOKEN.findall(word)[-1]
    return _is_hangul(last[-1]) or (len(last) >= _SHORTEST_PREFIX and not last.isdigit())


def _is_hangul(character: str) -> bool:
    return "가" <= character <= "힣"


def _quoted(text: str) -> str:
    return '"' + text.replace('"', " ").replace("\0", " ") + '"'
