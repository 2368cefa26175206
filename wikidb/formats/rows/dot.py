"""A Graphviz graph of the edges in the first two columns."""

from typing import TextIO

from wikidb.formats.edges import Node, graph_of
from wikidb.query.rows import Rows

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def write(rows: Rows, out: TextIO) -> None:
    parts = graph_of(rows)
    out.write("digraph {\n  rankdir=LR;\n  node [shape=box];\n")
    for part in parts:
        label = f' [label="{part.label.translate(_ESCAPES)}"]'
        if isinstance(part, Node):
            out.write(f"  {part.id}{label};\n")
        else:
            out.write(f"  {part.source} -> {part.target}{label if part.label else ''};\n")
    out.write("}\n")
