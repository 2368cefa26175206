"""A path on each line."""

from typing import TextIO

from wikidb.formats.path_list import paths_of
from wikidb.model import WikidbError
from wikidb.query.rows import Rows
from wikidb.text import printable


def write(rows: Rows, out: TextIO) -> None:
    shown = printable if out.isatty() else str
    for path in map(shown, paths_of(rows)):
        if "\n" in path or "\r" in path:  # its second line would name another file
            raise WikidbError(f"'{path}' holds a line break. Use --format paths0 and `xargs -0`.")
        out.write(path + "\n")
