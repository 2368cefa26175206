"""TOML with comments, in which any name stays a name."""

import re
from collections.abc import Sequence
from textwrap import wrap

from wikidb.text import printable

_WIDTH = 100
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_WILDCARD = re.compile(r"[\\*?\[\]]")


def comment(text: str) -> str:
    return "\n".join(f"# {line}" for line in wrap(printable(text), _WIDTH - 2))


def table(*names: str) -> str:
    return "[" + ".".join(n if _BARE_KEY.fullmatch(n) else _string(n) for n in names) + "]"


def setting(key: str, value: str | Sequence[str]) -> str:
    if isinstance(value, str):
        return f"{key} = {_string(value)}"
    items = [_string(item) for item in value]
    line = f"{key} = [{', '.join(items)}]"
    if len(line) <= _WIDTH:
        return line
    return f"{key} = [\n" + "".join(f"    {item},\n" for item in items) + "]"


def file_pattern(path: str) -> str:
    """The pattern that matches this file alone."""
    escaped = _WILDCARD.sub(r"\\\g<0>", path)
    return escaped if "/" in path and path[0].isalnum() else "/" + escaped


def folder_pattern(folder: str) -> str:
    return file_pattern(folder + "/") + "**"


def _string(text: str) -> str:
    def spelt(character: str) -> str:
        if character in '"\\':
            return "\\" + character
        return character if printable(character) == character else f"\\u{ord(character):04X}"

    return '"' + "".join(map(spelt, text)) + '"'
