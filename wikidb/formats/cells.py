"""SQL values as text, and text to a width."""

import shutil
from typing import Any, TextIO

from wikidb.formats.json_text import json_value


def cell_text(value: Any) -> str:
    return "" if value is None else str(json_value(value) if type(value) is bytes else value)


def terminal_width(out: TextIO) -> int | None:
    """None for a pipe or a file, which gets every character."""
    return shutil.get_terminal_size().columns if out.isatty() else None


def width_of(text: str) -> int:
    """In a terminal's cells, of which a Hangul syllable takes two."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return int(max(0, wcswidth(text)))


def cut(text: str, width: int, keeps_end: bool = False) -> str:
    if width_of(text[: 4 * width]) <= width >= len(text) // 4:
        return text
    kept = text[-width:] if keeps_end else text[:width]
    while kept and width_of(kept) >= width:
        kept = kept[1:] if keeps_end else kept[:-1]
    return "…" + kept if keeps_end else kept + "…"
