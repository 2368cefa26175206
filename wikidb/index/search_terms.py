"""Splitting text into search terms, in languages that FTS5's tokenizer does not split by itself."""

import re
from functools import cache
from unicodedata import normalize

from wikidb.text import as_indexed

_HANGUL = "가-힣"
_UNSPACED = "々ぁ-ゖァ-ヺー㐀-䶿一-鿿\U00020000-\U0003134f"  # Chinese and Japanese
_OTHER = rf"[^\W_{_HANGUL}{_UNSPACED}]"

_TOKEN = re.compile(r"[^\W_]+")
# Left for `re` to compile on first use: each class this wide takes it milliseconds.
_UNSPACED_RUN = f"([{_UNSPACED}]+)"
_BESIDE_UNSPACED = rf"(?<![^\W_])[^\W_]*?[{_UNSPACED}][^\W_]*"
_AFTER_HANGUL = f"[{_HANGUL}]({_OTHER}+)"
PARTICLE = (
    "(?:에서|에게|으로|부터|까지|처럼|보다|이나|이랑|한테|[은는이가을를의에와과도만로랑])"
    "[은는도만의]?"
)
_WITH_PARTICLE = rf"(.*?(?:[{_HANGUL}]{{2}}|{_OTHER})){PARTICLE}"

_SHORTEST_PREFIX = 3  # or `go` would find `good`; a Hangul syllable is enough
_SPACED_LETTER = r"(?-i:(?=[\0-\u1fff])[^\W_])"  # the scripts before Chinese, Japanese and Korean


def pieces(text: str) -> str:
    """Return extra terms to index: `DB` of `DB에`, and Chinese and Japanese character pairs."""
    if text.isascii():
        return ""
    # Backwards, since skipping to a syllable is far quicker than trying every word.
    found = [word[::-1] for word in re.findall(_AFTER_HANGUL, text[::-1])]
    if re.search(_UNSPACED_RUN, text):
        for token in re.findall(_BESIDE_UNSPACED, text):
            for number, run in enumerate(re.split(_UNSPACED_RUN, token)):
                found += [run[at : at + 2] for at in range(len(run))] if number % 2 else [run]
    return " ".join(found)


def split_words(text: str) -> list[str]:
    """Split a search into the words that a note must hold. Bare punctuation is dropped."""
    spaced = re.sub(_UNSPACED_RUN, r" \1 ", as_indexed(text).replace("\0", " "))
    return list(dict.fromkeys(word for word in spaced.split() if _TOKEN.search(word)))


def match_words(words: list[str]) -> str:
    """Build an FTS5 query for all of the words, quoted so that none is syntax."""
    return " AND ".join(f"({' OR '.join(_phrases(word))})" for word in words)


def match_name(name: str) -> str:
    """Build an FTS5 query that finds at least the bodies that hold a name."""
    if re.search(_UNSPACED_RUN, name):
        return match_words(split_words(name))
    tokens = _TOKEN.findall(name)
    in_body = f"body : {_quoted(name)}"
    if is_hangul(tokens[-1][-1]):
        return in_body + "*"
    # Before a particle, its last word is among the pieces.
    others = f" AND body : {_quoted(' '.join(tokens[:-1]))}" if tokens[1:] else ""
    return f"{in_body} OR (pieces : {_quoted(tokens[-1])}{others})"


def words_pattern(words: list[str]) -> re.Pattern[str]:
    """Build the regex that does as `match_words` in `unaccented` text. Each word is a group."""
    groups = []
    for word in words:
        forms = []
        for form in _forms(word):
            text = r"[\W_]+".join(_TOKEN.findall(unaccented(form)))
            forms.append(word_start(text) + text + ("" if _is_prefix(form) else word_end(text)))
        groups.append(f"({'|'.join(forms)})")
    return re.compile("|".join(groups), re.IGNORECASE)


def word_start(text: str) -> str:
    """Return a pattern that keeps `text` from matching the end of a longer word."""
    return f"(?<!{_SPACED_LETTER})" if re.match(_SPACED_LETTER, text[0]) else ""


def word_end(text: str) -> str:
    return f"(?!{_SPACED_LETTER})" if re.match(_SPACED_LETTER, text[-1]) else ""


def unaccented(text: str) -> str:
    """Turn `café` into `cafe`. Every character keeps its offset."""
    return text if text.isascii() else text.translate(_base_letters())


def is_hangul(character: str) -> bool:
    return "가" <= character <= "힣"


@cache
def _base_letters() -> dict[int, str]:
    latin = (*range(0xC0, 0x250), *range(0x1E00, 0x1F00))
    return {code: normalize("NFD", chr(code))[0] for code in latin}


def _phrases(word: str) -> list[str]:
    if re.match(_UNSPACED_RUN, word):
        pairs = " ".join(word[at : at + 2] for at in range(len(word) - 1))
        return [_quoted(pairs) if pairs else _quoted(word) + "*"]
    return [_quoted(form) + ("*" if _is_prefix(form) else "") for form in _forms(word)]


def _forms(word: str) -> list[str]:
    """Return a word, and its stem if it ends like a Korean particle."""
    stem = not word.isascii() and re.fullmatch(_WITH_PARTICLE, word.rstrip(".,?!"))
    return [word, stem[1]] if stem else [word]


def _is_prefix(word: str) -> bool:
    last = _TOKEN.findall(word)[-1]
    return is_hangul(last[-1]) or (len(last) >= _SHORTEST_PREFIX and not last.isdigit())


def _quoted(text: str) -> str:
    return '"' + text.replace('"', " ").replace("\0", " ") + '"'
