"""The results of a search, for a person."""

import re
from typing import TextIO

from wikidb.formats.colour import painter
from wikidb.formats.report.terminal import Paint
from wikidb.query.search import Hit
from wikidb.query.words import find_words, unaccented, words_of
from wikidb.text import printable


def write_hits(hits: list[Hit], text: str, out: TextIO) -> None:
    paint, pattern = painter(out), find_words(words_of(text))
    for hit in hits:
        place = printable(hit.path) + (f":{hit.line}" if hit.line else "")
        is_name = f"/{hit.path}".endswith(f"/{hit.title}.md")
        out.write(paint("bold", place) + ("" if is_name else f"  {printable(hit.title)}") + "\n")
        if hit.snippet:
            out.write(f"    {_marked(printable(hit.snippet), pattern, paint)}\n")


def _marked(text: str, pattern: re.Pattern[str], paint: Paint) -> str:
    marked, position = "", 0
    for match in pattern.finditer(unaccented(text)):
        marked += text[position : match.start()] + paint("good", text[match.start() : match.end()])
        position = match.end()
    return marked + text[position:]
