"""Comma-separated values, none of which a spreadsheet runs as a formula."""

import csv
import io
import re
from itertools import chain
from typing import Any, TextIO

from wikidb.formats.cells import cell_text
from wikidb.query.rows import Rows
from wikidb.text import printable

_FORMULA = re.compile(r"[\t\r]|\s*[-=+@－＝＋＠]")


def write(rows: Rows, out: TextIO) -> None:
    line = io.StringIO(newline="")
    writer = csv.writer(line)  # with its own line end, CRLF, it quotes both characters
    shown = printable if out.isatty() else str
    for row in chain([rows.columns], rows.values):
        writer.writerow([shown(_inert(value)) for value in row])
        out.write(line.getvalue().removesuffix("\r\n") + "\n")
        line.seek(0)
        line.truncate()


def _inert(value: Any) -> str:
    return "'" + value if type(value) is str and _FORMULA.match(value) else cell_text(value)
