"""A result as the files that it names, for another program."""

from collections.abc import Iterator

from wikidb.formats.cells import cell_text
from wikidb.query.rows import Rows


def paths_of(rows: Rows) -> Iterator[str]:
    """The column `path`, else the first, with each file once."""
    at = rows.columns.index("path") if "path" in rows.columns else 0
    seen = {""}
    for row in rows.values:
        if (path := cell_text(row[at])) not in seen:
            seen.add(path)
            path = rows.disk_spelling(path)
            yield "./" + path if path.startswith("-") else path  # or it would be read as an option
