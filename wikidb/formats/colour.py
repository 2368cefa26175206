"""Colour, on a terminal that wants it."""

import os
from collections.abc import Callable
from typing import TextIO

_CODES = {
    "bold": "1", "dim": "2", "good": "32", "high": "1;31", "medium": "33", "low": "36", "info": "2",
    "PASS": "1;32", "NEEDS_FIX": "1;31", "BLOCKED": "1;31",
}  # fmt: skip


def painter(out: TextIO) -> Callable[[str, str], str]:
    """A function of a style's name and a text."""
    if not out.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return lambda style, text: text
    if os.name == "nt":
        os.system("")  # has the console interpret escape codes
    return lambda style, text: f"\x1b[{_CODES[style]}m{text}\x1b[0m"
