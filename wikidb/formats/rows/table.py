"""Aligned columns for a terminal."""

from typing import TextIO

from tabulate import tabulate

from wikidb.formats.json_text import json_value
from wikidb.query.rows import Rows
from wikidb.text import printable


def write(rows: Rows, out: TextIO) -> None:
    cells = [
        ["" if value is None else printable(str(json_value(value))) for value in row]
        for row in rows.values
    ]
    headings = [printable(column) for column in rows.columns]
    out.write(tabulate(cells, headings, disable_numparse=True) + "\n")
