"""From findings to a change set: which repairs are made, and in what order."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from wikidb.dialects.anchors import Anchors
from wikidb.edits.changes import Change
from wikidb.edits.text import TextFile, UnsafeEdit
from wikidb.index.connection import Index
from wikidb.model import Finding
from wikidb.refactor.lists import list_children
from wikidb.refactor.repairs import fix_invalid, fix_suspect, relink, retag

# Fixes all of some findings of one check, or raises UnsafeEdit.
Repair = Callable[[TextFile, Sequence[Finding]], TextFile]

_MOST_FAILURES = 200  # in one file: each costs a parse of it

_LISTED_BY_OLD_NAME = """
    select candidate from link_faults join section_links using (source, line, col)
    where source = ? and role = 'cluster' and cause = 'renamed'
"""
_ANCHORS_IN_USE = "select distinct anchor, kind from links where resolved = ? and anchor not null"


class Fixes(NamedTuple):
    changes: list[Change]
    repaired: list[Finding]
    unsafe: list[Finding]  # sure in themselves, but not where they stand


def plan_fixes(index: Index, findings: Iterable[Finding]) -> Fixes:
    """Plan the sure repairs of some findings."""
    # Frontmatter comes first: links and tags are found in its fixed form.
    repairs: dict[str, Repair] = {
        "invalid-frontmatter": fix_invalid,
        "suspect-frontmatter": fix_suspect,
        "broken-link": relink,
        "tag-taxonomy": retag,
        "missing-cluster-entry": partial(list_children, index.settings.hierarchy),
    }
    by_path: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.check in repairs and finding.detail.get("sure"):
            by_path.setdefault(finding.path, []).append(finding)
    fixes = Fixes([], [], [])
    with index.reading():
        for path, sure in by_path.items():
            try:
                repairs_of_file = _FileRepairs(index, path)
            except UnsafeEdit:
                fixes.unsafe.extend(sure)
                continue
            for check_id, repair in repairs.items():
                repairs_of_file.repair_all(
                    repair, [finding for finding in sure if finding.check == check_id]
                )
            fixes.repaired.extend(repairs_of_file.repaired)
            fixes.unsafe.extend(repairs_of_file.unsafe)
            if repairs_of_file.change.after != repairs_of_file.change.before:
                fixes.changes.append(repairs_of_file.change)
    return fixes


class _FileRepairs:
    """The repairs of one file."""

    def __init__(self, index: Index, path: str) -> None:
        read = index.read_file(path)
        # git patches nothing through a symlink, and would refuse the whole patch.
        if read is None or not read.is_current or not index.files.is_real(read.disk_path):
            raise UnsafeEdit
        self._read, self.file = read, TextFile(path, read.data, index.settings.encoding)
        self.repaired: list[Finding] = []
        self.unsafe: list[Finding] = []
        self._db, self._failures = index.db, 0

    @property
    def change(self) -> Change:
        return Change(self._read.disk_path, self._read.data, self.file.data)

    def repair_all(self, repair: Repair, findings: list[Finding]) -> None:
        if findings and findings[0].check == "missing-cluster-entry":
            findings = self._still_unlisted(findings)
        # Findings that share a subject share a repair.
        groups: dict[object, list[Finding]] = {}
        for finding in findings:
            groups.setdefault((finding.subject, finding.detail.get("kind")), []).append(finding)
        if groups:
            self._attempt(repair, list(groups.values()))

    def _attempt(self, repair: Repair, groups: list[list[Finding]]) -> None:
        """All at once; failing that by halves, so that one bad repair costs no good one."""
        findings = [finding for group in groups for finding in group]
        try:
            self.file = self._keeping_anchors(repair(self.file, findings))
            self.repaired += findings
        except UnsafeEdit:
            self._failures += 1
            if len(groups) == 1 or self._failures > _MOST_FAILURES:
                self.unsafe += findings
            else:
                self._attempt(repair, groups[: len(groups) // 2])
                self._attempt(repair, groups[len(groups) // 2 :])

    def _still_unlisted(self, findings: list[Finding]) -> list[Finding]:
        """A child that is listed under its old name needs that link fixed, not a second line."""
        rows = self._db.execute(_LISTED_BY_OLD_NAME, (self.file.path,))
        listed = {child for (child,) in rows}
        relinked = listed & {finding.related for finding in self.repaired}
        self.repaired += [finding for finding in findings if finding.related in relinked]
        return [finding for finding in findings if finding.related not in listed]

    def _keeping_anchors(self, fixed: TextFile) -> TextFile:
        """A tag or a link in a heading is part of the name by which links reach that heading."""
        if fixed.document.headings != self.file.document.headings:
            before, after = (Anchors.of(file.document) for file in (self.file, fixed))
            for anchor, kind in self._db.execute(_ANCHORS_IN_USE, (fixed.path,)):
                if before.has(anchor, kind) and not after.has(anchor, kind):
                    raise UnsafeEdit
        return fixed
