"""An object on each line."""

from typing import TextIO

from wikidb.formats.json_text import json_value, to_json
from wikidb.query.rows import Rows


def write(rows: Rows, out: TextIO) -> None:
    for row in rows.values:
        out.write(to_json(dict(zip(rows.columns, map(json_value, row), strict=True))) + "\n")
