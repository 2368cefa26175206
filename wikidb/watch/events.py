"""What a watcher reports: each event as a line of `--format jsonl`, and as text for a person."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from wikidb.checks.tracker import Delta, Totals
from wikidb.formats.screen import painter
from wikidb.formats.terminal import describe
from wikidb.model import SEVERITIES, Finding
from wikidb.text import counted, printable

DATE_AND_TIME = "%Y-%m-%d %H:%M:%S"
_MOST_FINDINGS = 50  # new ones in an event, and fixed ones
_MOST_PATHS = 3


class Ready(NamedTuple):
    totals: Totals

    def as_json(self) -> dict[str, Any]:
        return {"event": "ready", **self.totals.as_json()}


class Changed(NamedTuple):
    delta: Delta
    totals: Totals
    lang: str

    def as_json(self) -> dict[str, Any]:
        delta = self.delta
        return {
            "event": "synced" if delta.is_sync else "checked",
            **{kind: len(paths) for kind, paths in delta.notes.items() if delta.is_sync},
            "new": [finding.as_json() for finding in delta.new],
            "fixed": [finding.as_json() for finding in delta.fixed],
            **self.totals.as_json(),
        }


class Failed(NamedTuple):
    check: str | None  # None when nothing at all can be done
    message: str

    def as_json(self) -> dict[str, Any]:
        return {"event": "error", **self._asdict()}


class Recovered(NamedTuple):
    check: str | None

    def as_json(self) -> dict[str, Any]:
        return {"event": "recovered", **self._asdict()}


Event = Ready | Changed | Failed | Recovered


class Display:
    def __init__(self, out: TextIO, root: Path, lists_info: bool) -> None:
        # As in `check`, `info` findings are only counted, unless they were selected.
        self._out, self._root, self._paint = out, root, painter(out)
        self._listed = SEVERITIES if lists_info else SEVERITIES[:-1]
        self._clock = "%H:%M:%S" if out.isatty() else DATE_AND_TIME

    def show(self, event: Event) -> None:
        lines: list[str] = []  # none for an error, which goes to stderr
        if isinstance(event, Ready):
            lines = list(self._ready(event.totals))
        elif isinstance(event, Changed):
            lines = list(self._changed(event))
        elif isinstance(event, Recovered):
            what = f"The check {event.check} runs again" if event.check else "Watching again"
            lines = [self._heading(what)]
        if lines:
            print("\n".join(lines), file=self._out, flush=True)

    def _ready(self, totals: Totals) -> Iterator[str]:
        yield self._heading(f"Watching {self._root}", totals)
        width = max(map(len, totals.by_check), default=0)
        for name, (severity, count) in totals.by_check.items():
            yield f"{count:>9,}  {printable(name):<{width}}  {self._paint(severity, severity)}"

    def _changed(self, event: Changed) -> Iterator[str]:
        delta = event.delta
        new, fixed = (
            [finding for finding in findings if finding.severity in self._listed]
            for findings in (delta.new, delta.fixed)
        )
        if (notes := _notes(delta)) or new or fixed:
            yield self._heading(notes or "Checked", event.totals)
        fixed = [finding._replace(suggestion=None) for finding in fixed]
        yield from self._findings("fixed", "good", fixed, event.lang)
        yield from self._findings("new", "high", new, event.lang)

    def _findings(self, word: str, style: str, found: list[Finding], lang: str) -> Iterator[str]:
        lead = "  " + self._paint(style, f"{word:<5}") + "  "
        for finding in found[:_MOST_FINDINGS]:
            yield lead + describe(finding, self._paint, lang).replace("\n", "\n" + " " * 7)
        if len(found) > _MOST_FINDINGS:
            yield f"{lead}and {len(found) - _MOST_FINDINGS:,} more"

    def _heading(self, text: str, totals: Totals | None = None) -> str:
        heading = f"{self._paint('dim', time.strftime(self._clock))} {printable(text)}"
        if totals is None:
            return heading
        findings = counted(totals.count_findings(self._listed), "finding")
        return heading + self._paint("dim", f" ({findings} in {counted(totals.notes, 'note')})")


def _notes(delta: Delta) -> str:
    is_few = sum(map(len, delta.notes.values())) <= _MOST_PATHS
    text = "; ".join(
        f"{verb} {', '.join(paths) if is_few else counted(len(paths), 'note')}"
        for verb, paths in delta.notes.items()
        if paths
    )
    return text[:1].upper() + text[1:]
