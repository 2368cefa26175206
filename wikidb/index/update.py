"""Applying a survey to the index, inside the sync's one transaction."""

import json
import os
from collections.abc import Callable
from functools import cached_property
from typing import Any

from wikidb.index import neighbours
from wikidb.index.anchors import judge_anchors
from wikidb.index.connection import Index
from wikidb.index.content import VANISHED
from wikidb.index.departures import record_departures
from wikidb.index.diagnose import diagnose
from wikidb.index.linking import Linker
from wikidb.index.roles import Classifier, Role
from wikidb.index.scan import Entry
from wikidb.index.settings_tables import reading_rules
from wikidb.index.survey import Row, Survey
from wikidb.index.workers import make_rows
from wikidb.resolve import name_key

Progress = Callable[[int, int], None]  # files done, files in all

_FACT_TABLES = (
    "content", "field", "inline_field", "link", "link_fault", "tag", "heading", "section", "alias",
    "url", "block", "html_id", "task", "suppression", "problem",
)  # fmt: skip
_IDS = "(select value from json_each(?))"
_MANY = 2000  # files, past which it is quicker to redo everything than to trace what they affect


class Update:
    def __init__(self, index: Index, found: Survey, reclassify: bool, forget: bool) -> None:
        """`forget` is for an index that held another vault, whose files did not leave this one."""
        self.forget = forget
        self.index, self.db, self.found, self.reclassify = index, index.db, found, reclassify
        self.moves: dict[str, str] = {}
        self.changed_notes = 0
        self.vanished: list[str] = []
        size = len(found.added) + len(found.removed) + len(found.changed) + len(found.touched)
        self.is_sweeping = reclassify or forget or size > _MANY

    @cached_property
    def classifier(self) -> Classifier:
        return Classifier(self.index.settings)

    def run(self, progress: Progress | None) -> None:
        index, found = self.index, self.found
        index.set_meta("revision", index.revision + 1)
        changed = [row.id for row, _ in found.changed]
        removed = [row.id for row in found.removed]
        # The names that came or went, each with the files that bore it before.
        bearers = self._bearers([*found.added, *found.removed])
        seeds = {*changed, *(row.id for row, _ in found.touched)}
        seeds.update(file_id for ids in bearers.values() for file_id in ids)
        labels, topics = set(), {}
        if not self.is_sweeping:
            neighbours.touch(index, seeds, with_neighbours=True)
            labels, topics = self._labels(changed + removed), neighbours.topic_rows(index, changed)

        added = self._replace_files(changed, removed)
        linker = Linker(self.db, preload=len(added) + len(changed) > index.note_count // 10)
        relinked: dict[int, set[int]] = {}
        for key, old_ids in bearers.items():
            for source, old_targets in linker.resolve_again(key, old_ids).items():
                relinked.setdefault(source, set()).update(old_targets)
        parsed = [*added, *((row.id, entry) for row, entry in found.changed)]
        self._parse(parsed, linker, progress)
        self._classify(None if self.reclassify else [file_id for file_id, _ in parsed])
        added_ids = [file_id for file_id, _ in added]
        departed_keys: set[str] = set()
        if self.forget:
            self.db.execute("delete from departure")
        elif added or removed:
            self.moves, departed_keys = record_departures(self.db, found.removed, added_ids)
        self._count_notes()

        if self.is_sweeping:
            judge_anchors(self.db, None)
            diagnose(self.db, linker, None)
            neighbours.touch_everything(index)
            return
        judge_anchors(self.db, {*changed, *added_ids, *relinked})
        labels ^= self._labels(changed + added_ids)
        rediagnosed = diagnose(
            self.db, linker, {*bearers, *departed_keys, *(k for *_, k in labels)}
        )
        neighbours.touch(index, {*seeds, *added_ids, *relinked}, with_neighbours=True)
        neighbours.touch(index, rediagnosed.union(*relinked.values()), with_neighbours=False)
        self._touch_topics(topics, changed)

    def _bearers(self, files: list[Entry | Row]) -> dict[str, list[int]]:
        if self.db.execute("select 1 from file limit 1").fetchone() is None:
            return {}
        keys = {name_key(file.path.rpartition("/")[2]) for file in files}
        sql = "select id from file where name_key = ?"
        return {key: [file_id for (file_id,) in self.db.execute(sql, (key,))] for key in keys}

    def _labels(self, file_ids: list[int]) -> set[tuple[int, str, str]]:
        """The aliases and titles of some files: a broken link's diagnosis may rest on one."""
        ids = json.dumps(file_ids)
        return set(
            self.db.execute(
                f"select file_id, 'alias', key from alias where file_id in {_IDS} union all"
                " select file_id, 'title', title_key from content"
                f" where file_id in {_IDS} and title_key is not null",
                (ids, ids),
            )
        )

    def _replace_files(self, changed: list[int], removed: list[int]) -> list[tuple[int, Entry]]:
        """Bring the table `file` up to date. Returns the added entries, with their ids."""
        db, found = self.db, self.found
        # Above the removed ids too: links still point at those until they are resolved again.
        first_id = db.execute("select coalesce(max(id), 0) + 1 from file").fetchone()[0]
        stale = (json.dumps(changed + removed),)
        for table in _FACT_TABLES:
            db.execute(f"delete from {table} where file_id in {_IDS}", stale)
        db.execute(f"delete from file where id in {_IDS}", (json.dumps(removed),))
        restamp(self.index, found.changed + found.touched + found.restamped)
        added = list(enumerate(found.added, first_id))
        rows = (self._file_row(file_id, entry) for file_id, entry in added)
        db.executemany(f"insert into file values ({', '.join('?' * 19)})", rows)
        return added

    def _file_row(self, file_id: int, entry: Entry) -> tuple[Any, ...]:
        folder, _, name = entry.path.rpartition("/")
        ext = name.rpartition(".")[2].lower() if "." in name else ""
        key = name_key(name)
        return (
            file_id, entry.path, entry.kind, name, folder, ext, key, key[::-1],
            *_disk_columns(entry), *self.classifier.role(entry.path, entry.kind),
        )  # fmt: skip

    def _parse(
        self, files: list[tuple[int, Entry]], linker: Linker, progress: Progress | None
    ) -> None:
        readable = [(n, e) for n, e in files if e.kind in ("note", "canvas") or e.problem]
        jobs = [((n, e.path, e.disk_path, e.kind, e.problem), e.size) for n, e in readable]
        paths = {n: e.path for n, e in readable}
        old_hashes = {row.id: row.hash for row, _ in self.found.changed if row.kind == "note"}
        done = 0
        for count, rows in make_rows(
            str(self.index.root), reading_rules(self.index.settings), jobs
        ):
            linker.insert(rows.pop("link"), paths)
            for table, values in rows.items():
                if values:
                    marks = ", ".join("?" * len(values[0]))
                    self.db.executemany(f"insert into {table} values ({marks})", values)
            for file_id, digest, *_ in rows["content"]:
                self.changed_notes += old_hashes.get(file_id, digest) != digest
                if digest[0] == "!":  # the trouble may pass without a trace in the file's stat
                    if digest == VANISHED:
                        self.vanished.append(paths[file_id])
                    sql = "update file set stamp = null where id = ? and kind != 'folder'"
                    self.db.execute(sql, (file_id,))
            done += count
            if progress:
                progress(done, len(jobs))

    def _classify(self, file_ids: list[int] | None) -> None:
        """Settle the roles of these files, which may rest on a field, or of all files."""
        field = self.index.settings.category_field
        if file_ids is not None and field is None:
            return
        sql = (
            "select id, path, kind, (select text from field where file_id = id and key = ?),"
            f" {', '.join(Role._fields)} from file"
        )
        if file_ids is None and len(self.found.added) < self._count("true"):
            rows = self.db.execute(sql, (field,))
        else:
            # A new file has its role already, unless its folder gave it no category.
            changed = json.dumps([row.id for row, _ in self.found.changed])
            narrowed = "" if file_ids is None else f" and id in {_IDS}"
            rows = self.db.execute(
                f"{sql} where (category is null or id in {_IDS}) and kind = 'note'{narrowed}",
                (field, changed, *([] if file_ids is None else [json.dumps(file_ids)])),
            )
        updates = [
            (*role, file_id)
            for file_id, path, kind, declared, *old in rows
            if list(role := self.classifier.role(path, kind, declared)) != old
        ]
        columns = ", ".join(f"{column} = ?" for column in Role._fields)
        self.db.executemany(f"update file set {columns} where id = ?", updates)

    def _count(self, condition: str) -> int:
        return int(self.db.execute(f"select count(*) from file where {condition}").fetchone()[0])

    def _count_notes(self) -> None:
        if self.reclassify or self.found.added or self.found.removed:
            self.index.set_meta("notes", self._count("kind = 'note'"))
            self.index.set_meta("audited", self._count("kind = 'note' and is_audited"))

    def _touch_topics(self, before: dict[str, list[Any]], changed: list[int]) -> None:
        came_or_went = {e.path for e in self.found.added} | {r.path for r in self.found.removed}
        listings = self.db.execute("select listed_in from category")
        edited = {row.path for row, _ in self.found.changed}
        if (came_or_went | edited) & {page for (page,) in listings}:
            neighbours.touch_everything(self.index)  # it bears on notes that it never linked to
        after = neighbours.topic_rows(self.index, changed)
        differing = [topic for topic in after if came_or_went or after[topic] != before[topic]]
        neighbours.touch_topics(self.index, differing)


def restamp(index: Index, files: list[tuple[Row, Entry]]) -> None:
    index.db.executemany(
        "update file set disk_path = ?, is_symlink = ?, size = ?, mtime_ns = ?, stamp = ?"
        " where id = ?",
        [(*_disk_columns(entry), row.id) for row, entry in files],
    )


def _disk_columns(entry: Entry) -> tuple[Any, ...]:
    spelling = None if entry.disk_path == entry.path else os.fsencode(entry.disk_path)
    return spelling, int(entry.is_symlink), entry.size, entry.mtime_ns, entry.stamp
