"""The report to send: one page that needs no other file, and asks nothing of the network.

Python gathers the data, in both languages. The scripts in `assets/` draw it a part at a time.
"""

from base64 import b64encode
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template
from typing import TextIO

from wikidb.checks.report import Report
from wikidb.formats.json_text import to_json
from wikidb.formats.report.html.data import page_data
from wikidb.text import printable
from wikidb.vault import Vault

_STYLES = ("page.css", "findings.css", "tree.css")
_SCRIPTS = ("dom.js", "state.js", "summary.js", "findings.js", "tree.js", "page.js")


def write(report: Report, vault: Vault, out: TextIO) -> None:
    data = page_data(report, vault)
    style, script = _assets(*_STYLES), _assets(*_SCRIPTS)
    page = Template(_assets("page.html")).substitute(
        lang=_text(report.lang),
        title=_text(f"{data['name']}: {report.verdict}"),
        style=style,
        style_hash=_digest(style),
        script=script,
        script_hash=_digest(script),
        summary=_plain_summary(report),
        needs_script=_text(data["words"]["needs-script"][report.lang == "ko"]),
        # Without a `<`, nothing in a note can end the element that holds the data.
        data=to_json(data).replace("<", "\\u003c"),
    )
    out.write(page)


def _plain_summary(report: Report) -> str:
    """For previews, such as a mail program's, that run no script."""
    lines = [f"{check}: {count:,}" for check, count in report.summary.items()]
    lines += [report.reason] if report.reason else []
    return "".join(f"<li>{_text(line)}</li>" for line in lines)


def _assets(*names: str) -> str:
    folder = Path(__file__).parent / "assets"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def _digest(text: str) -> str:
    return b64encode(sha256(text.encode()).digest()).decode()


def _text(text: str) -> str:
    return escape(printable(text))
