"""The sure repairs, as a patch for `git apply`. All else goes to stderr."""

import sys
from typing import TextIO

from wikidb.checks.remarks import remark
from wikidb.checks.report import BLOCKED, Report
from wikidb.formats.report import terminal
from wikidb.repairs.plan import make_patch
from wikidb.text import printable
from wikidb.vault import Vault

LISTS_INFO = False


def write(report: Report, vault: Vault, out: TextIO) -> None:
    if report.verdict == BLOCKED:
        terminal.write(report, vault, sys.stderr)
        return
    patch = vault.use(lambda index: make_patch(index, report.findings))
    data = b"".join(patch.files)
    if out.isatty():
        lines = data.decode(errors="backslashreplace").replace("\r\n", "\n").split("\n")
        out.write("\n".join("\t".join(map(printable, line.split("\t"))) for line in lines))
    else:
        out.flush()
        out.buffer.write(data)  # as bytes: each note keeps its encoding and its line ends
    out.flush()
    notices = list(report.notices)
    if patch.unsafe:
        notices.append(
            remark("unrepaired", report.lang, names=sorted({f.path for f in patch.unsafe}))
        )
    counts = {
        "count": len(patch.repaired),
        "total": len(report.findings),
        "files": len(patch.files),
    }
    for notice in (*notices, remark("repaired", report.lang, **counts)):
        vault.warn(notice.render())
