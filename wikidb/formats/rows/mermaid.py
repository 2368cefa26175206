"""A Mermaid flowchart of the edges in the first two columns."""

import re
from typing import TextIO

from wikidb.formats.edges import Node, graph_of
from wikidb.query.rows import Rows

# Mermaid reads HTML, Markdown, icons and math even between quotes.
_SPECIAL = re.compile(r"[^\w ./,'()\x80-\U0010ffff-]|(?<![^\W_])_|_(?![^\W_])")


def write(rows: Rows, out: TextIO) -> None:
    parts = graph_of(rows)
    out.write("flowchart LR\n")
    for part in parts:
        if isinstance(part, Node):
            out.write(f"  {part.id}[{_quoted(part.label)}]\n")
        else:
            label = f"|{_quoted(part.label)}|" if part.label else ""
            out.write(f"  {part.source} -->{label} {part.target}\n")


def _quoted(text: str) -> str:
    return '"' + (_SPECIAL.sub(lambda match: f"#{ord(match[0])};", text) or " ") + '"'
