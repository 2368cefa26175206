"""An array of objects, one on each line."""

from typing import TextIO

from wikidb.formats.json_text import json_value, to_json
from wikidb.query.rows import Rows


def write(rows: Rows, out: TextIO) -> None:
    lead = "[\n  "
    for row in rows.values:
        out.write(lead + to_json(dict(zip(rows.columns, map(json_value, row), strict=True))))
        lead = ",\n  "
    out.write("[]\n" if lead[0] == "[" else "\n]\n")
