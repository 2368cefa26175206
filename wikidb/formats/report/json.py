"""The report for programs: one object, with a finding on each line."""

import json
from typing import TextIO

from wikidb.checks.report import Report
from wikidb.formats.json_text import to_json
from wikidb.vault import Vault


def write(report: Report, vault: Vault, out: TextIO) -> None:
    members = []
    for key, value in report.as_json().items():
        if isinstance(value, list) and value:
            text = "[\n    " + ",\n    ".join(map(to_json, value)) + "\n  ]"
        else:
            text = to_json(value)
        members.append(f"  {json.dumps(key)}: {text}")
    out.write("{\n" + ",\n".join(members) + "\n}\n")
