"""From findings to a patch: which repairs are made, and in what order."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from wikidb.index.connection import Index
from wikidb.index.content import read_content
from wikidb.model import Finding
from wikidb.parse.anchors import Anchors
from wikidb.patch import file_patch, repository_prefix
from wikidb.repairs.cluster import list_children
from wikidb.repairs.draft import Draft, Unsafe
from wikidb.repairs.frontmatter import mend_invalid, mend_suspect
from wikidb.repairs.links import relink
from wikidb.repairs.tags import retag

# Mends all of some findings of one check, or raises Unsafe.
Repair = Callable[[Draft, Sequence[Finding]], Draft]

_MOST_FAILURES = 200  # in one file: each costs a parse of it

_LISTED_BY_OLD_NAME = """
    select candidate from link_faults join section_links using (source, line, col)
    where source = ? and role = 'cluster' and cause = 'renamed'
"""
_ANCHORS_IN_USE = "select distinct anchor, kind from links where resolved = ? and anchor not null"


class Patch(NamedTuple):
    files: list[bytes]  # the patch of each
    repaired: list[Finding]
    unsafe: list[Finding]  # sure in themselves, but not where they stand


def make_patch(index: Index, findings: Iterable[Finding]) -> Patch:
    # Frontmatter comes first: links and tags are found in its mended form.
    repairs: dict[str, Repair] = {
        "invalid-frontmatter": mend_invalid,
        "suspect-frontmatter": mend_suspect,
        "broken-link": relink,
        "tag-taxonomy": retag,
        "missing-cluster-entry": partial(list_children, index.settings.hierarchy),
    }
    by_path: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.check in repairs and finding.detail.get("sure"):
            by_path.setdefault(finding.path, []).append(finding)
    patch, prefix = Patch([], [], []), repository_prefix(index.root)
    with index.reading():
        for path, sure in by_path.items():
            try:
                job = _Job(index, path)
            except Unsafe:
                patch.unsafe.extend(sure)
                continue
            for check_id, repair in repairs.items():
                job.mend(repair, [finding for finding in sure if finding.check == check_id])
            patch.repaired.extend(job.repaired)
            patch.unsafe.extend(job.unsafe)
            if diff := file_patch(job.disk_name, job.original.data, job.draft.data, prefix):
                patch.files.append(diff)
    return patch


class _Job:
    """The repairs of one file."""

    def __init__(self, index: Index, path: str) -> None:
        file = index.disk_path(path)
        # git patches nothing through a symlink, and would refuse the whole patch.
        if file is None or os.path.realpath(file) != str(file):
            raise Unsafe
        db, content = index.db, read_content(str(file))
        sql = "select hash from content join file on id = file_id where path = ?"
        if content.hash[0] == "!" or db.execute(sql, (path,)).fetchone() != (content.hash,):
            raise Unsafe  # it is no longer what was checked
        self.disk_name = file.relative_to(index.root).as_posix()
        self.original = self.draft = Draft(path, content.data, index.settings.encoding)
        self.repaired: list[Finding] = []
        self.unsafe: list[Finding] = []
        self._db, self._failures = db, 0

    def mend(self, repair: Repair, findings: list[Finding]) -> None:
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
            self.draft = self._keeping_anchors(repair(self.draft, findings))
            self.repaired += findings
        except Unsafe:
            self._failures += 1
            if len(groups) == 1 or self._failures > _MOST_FAILURES:
                self.unsafe += findings
            else:
                self._attempt(repair, groups[: len(groups) // 2])
                self._attempt(repair, groups[len(groups) // 2 :])

    def _still_unlisted(self, findings: list[Finding]) -> list[Finding]:
        """A child that is listed under its old name needs that link mended, not a second line."""
        rows = self._db.execute(_LISTED_BY_OLD_NAME, (self.draft.path,))
        listed = {child for (child,) in rows}
        relinked = listed & {finding.related for finding in self.repaired}
        self.repaired += [finding for finding in findings if finding.related in relinked]
        return [finding for finding in findings if finding.related not in listed]

    def _keeping_anchors(self, mended: Draft) -> Draft:
        """A tag or a link in a heading is part of the name by which links reach that heading."""
        if _headings(mended) != _headings(self.draft):
            before, after = (Anchors(_headings(d), [], []) for d in (self.draft, mended))
            for anchor, kind in self._db.execute(_ANCHORS_IN_USE, (mended.path,)):
                if before.has(anchor, kind) and not after.has(anchor, kind):
                    raise Unsafe
        return mended


def _headings(draft: Draft) -> list[tuple[int, str]]:
    return [(heading.level, heading.text) for heading in draft.note.headings]
