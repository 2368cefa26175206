"""A Markdown table, in which every cell stays text."""

from typing import TextIO

from wikidb.formats.cells import cell_text
from wikidb.formats.markdown_text import escape, table
from wikidb.query.rows import Rows


def write(rows: Rows, out: TextIO) -> None:
    cells = ([escape(cell_text(value)) for value in row] for row in rows.values)
    out.writelines(line + "\n" for line in table(list(map(escape, rows.columns)), cells))
