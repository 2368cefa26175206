"""All that the page shows, as JSON. Each wording is a pair: English, then Korean."""

import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from wikidb.checks.catalogue import Check
from wikidb.checks.remarks import SENTENCES
from wikidb.checks.report import BLOCKED, Report
from wikidb.checks.wording import Quoting, Sentence
from wikidb.formats.focus import focus_facts
from wikidb.formats.report.html.excerpts import Excerpts
from wikidb.formats.report.html.hierarchy import hierarchy
from wikidb.formats.report.html.words import WORDS
from wikidb.index.connection import Index
from wikidb.model import LANGUAGES, VERSION, Finding
from wikidb.text import nfc, printable
from wikidb.vault import Vault

Prose = list[str]  # plain text and code, by turns

_TRANSLATIONS = {template: pair for pair in SENTENCES.values() for template in pair}


def page_data(report: Report, vault: Vault) -> dict[str, Any]:
    def from_index(index: Index) -> dict[str, Any]:
        with index.reading():
            excerpts = Excerpts(index)
            findings = [_finding(report, finding, excerpts) for finding in report.findings]
            return {"findings": findings, "tree": hierarchy(index, report)}

    return {
        "name": nfc(vault.root.name),
        "obsidian": _obsidian_vault(vault.root),
        "verdict": report.verdict,
        "reason": report.reason,
        "scope": report.scope,
        "lang": report.lang,
        "scanned": report.files_scanned,
        "written": datetime.now(UTC).isoformat(timespec="seconds"),
        "version": VERSION,
        "checks": [_check(report.checks[check_id]) for check_id in report.ran],
        "notices": [_note(sentence) for sentence in report.notices],
        "remarks": [_note(sentence) for sentence in report.remarks],
        "focus": focus_facts(report, vault),
        "words": WORDS,
        **({"findings": [], "tree": None} if report.verdict == BLOCKED else vault.use(from_index)),
    }


def _obsidian_vault(root: Path) -> dict[str, str]:
    """By name: the folder's path would be wrong on a colleague's machine, and is not theirs."""
    marked = (folder for folder in (root, *root.parents) if os.path.isdir(folder / ".obsidian"))
    top = next(marked, root)
    return {"vault": top.name, "folder": "".join(f"{p}/" for p in root.relative_to(top).parts)}


def _check(check: Check) -> dict[str, Any]:
    return {
        "id": check.id,
        "severity": check.severity,
        "summary": [check.says("summary", lang).replace("`", "") or check.id for lang in LANGUAGES],
        **{
            key: [_split(check.says(key, lang)) for lang in LANGUAGES]
            for key in ("why", "rule", "remedy")
            if check.says(key)
        },
    }


def _finding(report: Report, finding: Finding, excerpts: Excerpts) -> dict[str, Any]:
    check = report.checks[finding.check]
    members = {
        "check": finding.check,
        "severity": finding.severity,
        "path": finding.path,
        "line": finding.line,
        "related": finding.related,
        "message": [_prose(check.sentence(finding, lang)) for lang in LANGUAGES],
        "suggestion": finding.suggestion,
        "source": excerpts.of(finding),
    }
    return {key: value for key, value in members.items() if value is not None}


def _note(sentence: Sentence) -> list[Prose]:
    templates = _TRANSLATIONS.get(sentence.template, [sentence.template] * len(LANGUAGES))
    return [_prose(sentence._replace(template=template)) for template in templates]


def _prose(sentence: Sentence) -> Prose:
    """Only the template's backticks mark code, so those in users' text sit out as NUL."""

    def hide(text: str) -> str:
        return printable(text).replace("`", "\0")

    rendered = sentence.render(Quoting(lambda text: f"`{hide(text)}`", hide))
    return [piece.replace("\0", "`") for piece in _split(rendered)]


def _split(text: str) -> Prose:
    return [text] if text.count("`") % 2 else text.split("`")
