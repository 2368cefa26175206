"""Paths that each end with NUL, for `xargs -0`."""

from typing import TextIO

from wikidb.formats.path_list import paths_of
from wikidb.query.rows import Rows
from wikidb.text import printable


def write(rows: Rows, out: TextIO) -> None:
    shown = printable if out.isatty() else str
    out.writelines(shown(path) + "\0" for path in paths_of(rows))
