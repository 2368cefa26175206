"""What a watcher tells. Each event is a line of `--format jsonl`."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from wikidb.model import Finding


class Totals(NamedTuple):
    notes: int
    by_check: Mapping[str, tuple[str, int]]  # the severity and count of each that has findings

    @property
    def findings(self) -> int:
        return sum(count for _, count in self.by_check.values())

    def by_severity(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for severity, count in self.by_check.values():
            counts[severity] += count
        return counts

    def as_json(self) -> dict[str, Any]:
        return {"notes": self.notes, "findings": self.findings}


@dataclass
class Change:
    """The paths of the notes that differ, and the findings that do."""

    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    new: list[Finding] = field(default_factory=list)
    fixed: list[Finding] = field(default_factory=list)
    is_sync: bool = False  # else the index is as it was, and only checks have run

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.removed or self.new or self.fixed)


class Ready(NamedTuple):
    totals: Totals

    def as_json(self) -> dict[str, Any]:
        return {"event": "ready", **self.totals.as_json()}


class Changed(NamedTuple):
    change: Change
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
