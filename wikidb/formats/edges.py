"""A result as a graph: each row is an edge from its first column to its second."""

from collections.abc import Iterator
from typing import NamedTuple

from wikidb.formats.cells import cell_text
from wikidb.model import WikidbError
from wikidb.query.rows import Rows
from wikidb.text import printable


class Node(NamedTuple):
    id: str
    label: str


class Edge(NamedTuple):
    source: str  # a node's id
    target: str
    label: str


def graph_of(rows: Rows) -> Iterator[Node | Edge]:
    """Each node before its first edge, and nothing twice. A null end leaves a node alone."""
    if len(rows.columns) < 2:
        raise WikidbError(
            "A graph needs two columns. Select the ends of each edge, as in `source, resolved`."
        )
    return _parts(rows)


def _parts(rows: Rows) -> Iterator[Node | Edge]:
    ids: dict[str, str] = {}
    edges: set[Edge] = set()
    label_at = rows.columns.index("label") if "label" in rows.columns[2:] else None
    for row in rows.values:
        ends = [cell_text(value) for value in row[:2] if value is not None]
        for name in ends:
            if name not in ids:
                ids[name] = f"n{len(ids) + 1}"
                yield Node(ids[name], printable(name))
        if len(ends) == 2:
            label = "" if label_at is None else printable(cell_text(row[label_at]))
            if (edge := Edge(ids[ends[0]], ids[ends[1]], label)) not in edges:
                edges.add(edge)
                yield edge
