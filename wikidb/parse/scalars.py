"""What an unquoted value means under YAML 1.2's core schema."""

import math
import re

from wikidb.parse.facts import Value

_WORDS: dict[str, tuple[Value, str]] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL"), (None, "null")),
    **dict.fromkeys(("true", "True", "TRUE"), (1, "boolean")),
    **dict.fromkeys(("false", "False", "FALSE"), (0, "boolean")),
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]+)|(?P<based>0o[0-7]+|0x[0-9a-fA-F]+)"
    r"|[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?"
)


def typed(text: str) -> tuple[Value, str]:
    """The value and the name of its type. A number that SQLite or JSON cannot hold stays text."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] > "9" or len(text) > 64 or not (match := _NUMBER.fullmatch(text)):
        return text, "text"
    if match.lastgroup is None:
        return (float(text), "number") if math.isfinite(float(text)) else (text, "text")
    number = int(text, 10 if match.lastgroup == "decimal" else 0)
    return (number, "number") if abs(number) < 2**63 else (text, "text")
