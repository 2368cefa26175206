"""Small operations on names and on text bound for a terminal."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from unicodedata import normalize

from wikidb.model import WikidbError

# Control codes, and the marks that reorder a line on screen.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def nfc(text: str) -> str:
    return normalize("NFC", text)


def fold(text: str) -> str:
    """The form in which names are compared."""
    return normalize("NFC", text).lower()


@lru_cache(maxsize=8192)
def kebab(tag: str) -> str:
    """`rateLimiting` and `Rate_Limiting` as `rate-limiting`. Caseless scripts pass through."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", "-", tag)
    parts = (re.sub(r"[\s_-]+", "-", part).strip("-") for part in spaced.lower().split("/"))
    return "/".join(parts)


def nearest(word: str, choices: Iterable[str], limit: int = 1, cutoff: float = 0.55) -> list[str]:
    from difflib import get_close_matches

    spelling = {fold(choice): choice for choice in choices}
    return [spelling[key] for key in get_close_matches(fold(word), spelling, limit, cutoff)]


def did_you_mean(word: str, choices: Iterable[str], limit: int = 1, cutoff: float = 0.55) -> str:
    """A sentence to append to an error, or nothing if no choice is near."""
    found = " or ".join(f"'{choice}'" for choice in nearest(word, choices, limit, cutoff))
    return f" Did you mean {found}?" if found else ""


def require_choice(option: str, value: str, choices: Collection[str]) -> str:
    if value not in choices:
        hint = did_you_mean(value, choices)
        raise WikidbError(f"{option} must be one of {', '.join(choices)}, not '{value}'.{hint}")
    return value


def printable(text: str) -> str:
    """One line of users' text, with everything that could steer a terminal spelt out."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")
