"""SARIF 2.1.0, for code scanning and for editors."""

import re
import sys
from hashlib import sha256
from typing import Any, TextIO
from urllib.parse import quote

from wikidb.checks.catalogue import Check
from wikidb.checks.known import numbered
from wikidb.checks.report import BLOCKED, Report
from wikidb.formats.json_text import to_json
from wikidb.formats.labels import label
from wikidb.formats.report import terminal
from wikidb.formats.repository import repository_paths
from wikidb.model import VERSION, Finding
from wikidb.vault import Vault

LISTS_INFO = False

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {"high": "error", "medium": "warning", "low": "warning", "info": "note"}


def write(report: Report, vault: Vault, out: TextIO) -> None:
    is_blocked = report.verdict == BLOCKED
    notifications = [{"level": "note", "message": _text(n.render())} for n in report.notices]
    if is_blocked:
        notifications.append({"level": "error", "message": _text(report.reason or BLOCKED)})
        terminal.write(report, vault, sys.stderr)  # stdout is rarely read by a person
    rules = [_rule(report.checks[check_id], report.lang) for check_id in report.ran]
    run = {
        "tool": {"driver": {"name": "wikidb", "semanticVersion": VERSION, "rules": rules}},
        "invocations": [
            {"executionSuccessful": not is_blocked, "toolExecutionNotifications": notifications}
        ],
        "columnKind": "unicodeCodePoints",
        # An empty list would say that all is well, and close every open alert.
        **({} if is_blocked else {"results": _results(report, vault)}),
    }
    out.write(to_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n")


def _rule(check: Check, lang: str) -> dict[str, Any]:
    summary = check.says("summary", lang) or check.id
    why = check.says("why", lang) or summary
    advice = [text for key in ("rule", "remedy") if (text := check.says(key, lang))]
    return {
        "id": check.id,
        "shortDescription": _text(summary),
        "fullDescription": _text(why),
        "help": _text(" ".join(advice) or why),
        "defaultConfiguration": {"level": _LEVELS[check.severity]},
    }


def _results(report: Report, vault: Vault) -> list[dict[str, Any]]:
    paths = repository_paths(report, vault)
    rule_numbers = {check_id: number for number, check_id in enumerate(report.ran)}
    results = []
    for finding, key, occurrence in numbered(report.findings):
        region = {"startLine": finding.line or 1}  # code scanning shows nothing without a line
        if finding.line and finding.column:
            region["startColumn"] = finding.column
        identity = sha256(to_json([*key, occurrence]).encode()).hexdigest()
        result = {
            "ruleId": finding.check,
            "ruleIndex": rule_numbers[finding.check],
            "level": _LEVELS[finding.severity],
            "message": _text(_message(finding, report.lang)),
            "locations": [_location(paths[finding.path], region)],
            "partialFingerprints": {"wikidbIdentity/v1": identity[:32]},
            "properties": {"severity": finding.severity},
        }
        if finding.related:
            result["relatedLocations"] = [_location(paths[finding.related], {"startLine": 1})]
        results.append(result)
    return results


def _message(finding: Finding, lang: str) -> str:
    if finding.suggestion:
        return f"{finding.message}\n{label('try', lang)}: {finding.suggestion}"
    return finding.message


def _location(path: str, region: dict[str, int]) -> dict[str, Any]:
    artifact = {"uri": quote(path.lstrip("/"), errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _text(text: str) -> dict[str, str]:
    """Even in plain text, SARIF reads `{0}` as a placeholder and `[a](b)` as a link."""
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return {"text": text.replace("{", "{{").replace("}", "}}")}
