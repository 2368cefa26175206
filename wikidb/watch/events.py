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
    change: Delta
    totals: Totals
    lang: str

    def as_json(self) -> dict[str, Any]:
        change = self.change
        notes = {"added": change.added, "changed": change.changed, "removed": change.removed}
        return {
            "event": "synced" if change.is_sync else "checked",
            **({name: len(paths) for name, paths in notes.items()} if change.is_sync else {}),
            "new": [finding.as_json() for finding in change.new],
            "fixed": [finding.as_json() for finding in change.fixed],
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
        """As in `check`, findings at the level info are only counted, unless they were selected."""
        self._out, self._root, self._paint = out, root, painter(out)
        self._listed = SEVERITIES if lists_info else SEVERITIES[:-1]
        self._clock = "%H:%M:%S" if out.isatty() else DATE_AND_TIME

    def show(self, event: Event) -> None:
        if isinstance(event, Ready):
            lines = list(self._ready(event.totals))
        elif isinstance(event, Changed):
            lines = list(self._changed(event))
        elif isinstance(event, Recovered):
            what = f"The check {event.check} runs again" if event.check else "Watching again"
            lines = [self._heading(what)]
        else:
            return  # errors go to stderr
        if lines:
            print("\n".join(lines), file=self._out, flush=True)

    def _ready(self, totals: Totals) -> Iterator[str]:
        yield self._heading(f"Watching {self._root}", totals)
        width = max(map(len, totals.by_check), default=0)
        for name, (severity, count) in totals.by_check.items():
            yield f"{count:>9,}  {printable(name):<{width}}  {self._paint(severity, severity)}"

    def _changed(self, event: Changed) -> Iterator[str]:
        change = event.change
        new, fixed = (
            [finding for finding in findings if finding.severity in self._listed]
            for findings in (change.new, change.fixed)
        )
        if (notes := _notes(change)) or new or fixed:
            yield self._heading(notes or "Checked", event.totals)
        yield from self._findings(
            "fixed", "good", [f._replace(suggestion=None) for f in fixed], event
        )
        yield from self._findings("new", "high", new, event)

    def _findings(
        self, word: str, style: str, found: list[Finding], event: Changed
    ) -> Iterator[str]:
        lead = "  " + self._paint(style, f"{word:<5}") + "  "
        for finding in found[:_MOST_FINDINGS]:
            yield lead + describe(finding, self._paint, event.lang).replace("\n", "\n" + " " * 7)
        if len(found) > _MOST_FINDINGS:
            yield f"{lead}and {len(found) - _MOST_FINDINGS:,} more"

    def _heading(self, text: str, totals: Totals | None = None) -> str:
        heading = f"{self._paint('dim', time.strftime(self._clock))} {printable(text)}"
        if totals is None:
            return heading
        counts = totals.by_severity()
        findings = counted(sum(counts[level] for level in self._listed), "finding")
        return heading + self._paint("dim", f" ({findings} in {counted(totals.notes, 'note')})")


def _notes(change: Delta) -> str:
    kinds = {"added": change.added, "changed": change.changed, "removed": change.removed}
    is_few = sum(map(len, kinds.values())) <= _MOST_PATHS
    text = "; ".join(
        f"{verb} {', '.join(paths) if is_few else counted(len(paths), 'note')}"
        for verb, paths in kinds.items()
        if paths
    )
    return text[:1].upper() + text[1:]
