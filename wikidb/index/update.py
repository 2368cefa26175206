"""Applying a survey to the index, inside the sync's one transaction."""

import json
from collections.abc import Callable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

from wikidb.index import neighbours
from wikidb.index.anchors import judge_anchors
from wikidb.index.connection import Index
from wikidb.index.content import VANISHED
from wikidb.index.departures import record_departures
from wikidb.index.diagnose import diagnose
from wikidb.index.files import IN_IDS, FileTable
from wikidb.index.inserting import insert
from wikidb.index.linking import Linker
from wikidb.index.settings_tables import reading_rules
from wikidb.index.survey import Survey
from wikidb.index.workers import Job, working
from wikidb.resolve import name_key

if TYPE_CHECKING:
    from wikidb.index.rows import Rows

Progress = Callable[[int, int], None]  # files done, files in all

_MANY = 2000  # files, past which it is quicker to redo everything than to trace what they affect


class Update:
    def __init__(self, index: Index, found: Survey, reclassify: bool, forget: bool) -> None:
        """`forget` is for an index that held another vault, whose files did not leave this one."""
        self.moves: dict[str, str] = {}
        self.changed_notes = 0
        self.vanished: list[str] = []
        self._index, self._db, self._found = index, index.db, found
        self._reclassify, self._forget = reclassify, forget
        self._files = FileTable(index)
        self._first_id = self._files.next_id()
        self._added = list(range(self._first_id, self._first_id + len(found.added)))
        self._changed = [row.id for row, _ in found.changed]
        self._removed = [row.id for row in found.removed]
        self._bearers = self._find_bearers()
        self._relinked: dict[int, set[int]] = {}  # sources, each with its old targets
        self._departed_keys: set[str] = set()

    def run(self, progress: Progress | None) -> None:
        index, found = self._index, self._found
        index.set_meta("revision", index.revision + 1)
        size = len(found.added) + len(found.removed) + len(found.changed) + len(found.touched)
        if self._reclassify or self._forget or size > _MANY:
            linker = self._store(progress)
            judge_anchors(self._db, None)
            diagnose(self._db, linker, None)
            neighbours.touch_everything(index)
        else:
            self._store_and_trace(progress)

    def _store_and_trace(self, progress: Progress | None) -> None:
        """Look at the neighbourhood before and after, to redo only what the change can affect."""
        index, added, changed = self._index, self._added, self._changed
        touched = (row.id for row, _ in self._found.touched)
        seeds = {*changed, *touched, *chain(*self._bearers.values())}
        neighbours.touch(index, seeds, with_neighbours=True)
        labels = self._labels(changed + self._removed)
        topics = neighbours.topic_rows(index, changed)

        linker = self._store(progress)

        relinked = self._relinked
        judge_anchors(self._db, {*changed, *added, *relinked})
        labels ^= self._labels(changed + added)
        keys = {*self._bearers, *self._departed_keys, *(key for *_, key in labels)}
        rediagnosed = diagnose(self._db, linker, keys)
        neighbours.touch(index, {*seeds, *added, *relinked}, with_neighbours=True)
        neighbours.touch(index, rediagnosed.union(*relinked.values()), with_neighbours=False)
        self._touch_topics(topics)

    def _store(self, progress: Progress | None) -> Linker:
        index, found, files = self._index, self._found, self._files
        entries = zip(
            self._added + self._changed,
            chain(found.added, (entry for _, entry in found.changed)),
            strict=True,
        )
        jobs = [
            ((file_id, e.path, e.disk_path, e.kind, e.problem), e.size)
            for file_id, e in entries
            if e.kind in ("note", "canvas") or e.problem
        ]
        setup = str(index.root), tuple(reading_rules(index.settings))
        with working("wikidb.index.rows", setup, jobs) as batches:
            files.forget_facts(self._changed + self._removed)
            files.remove(self._removed)
            files.restamp(found.changed + found.touched + found.restamped)
            files.add(found.added, self._first_id)
            linker = Linker(self._db, preload=len(jobs) > index.note_count // 10)
            for key, old_ids in self._bearers.items():
                for source, old_targets in linker.resolve_again(key, old_ids).items():
                    self._relinked.setdefault(source, set()).update(old_targets)
            for done in self._insert_facts(batches, linker):
                if progress:
                    progress(done, len(jobs))
        if self._reclassify:
            files.classify_older(self._first_id)
        files.classify_declared(self._changed, self._first_id)
        if self._forget:
            self._db.execute("delete from departure")
        elif self._added or self._removed:
            self.moves, self._departed_keys = record_departures(
                self._db, found.removed, self._added
            )
        return linker

    def _insert_facts(
        self, batches: Iterator[tuple[list[Job], "Rows"]], linker: Linker
    ) -> Iterator[int]:
        """Yields the number of files done so far."""
        old_hashes = {row.id: row.hash for row, _ in self._found.changed if row.kind == "note"}
        done = 0
        for jobs, rows in batches:
            paths = {job[0]: job[1] for job in jobs}
            linker.insert(rows.pop("link", []), paths)
            for table, values in rows.items():
                insert(self._db, table, values)
            for file_id, digest, *_ in rows["content"]:
                self.changed_notes += old_hashes.get(file_id, digest) != digest
                if digest[0] == "!":  # the trouble may pass without a trace in the file's stat
                    sql = "update file set stamp = null where id = ? and kind != 'folder'"
                    self._db.execute(sql, (file_id,))
                if digest == VANISHED:
                    self.vanished.append(paths[file_id])
            done += len(jobs)
            yield done

    def _find_bearers(self) -> dict[str, list[int]]:
        """The names that come or go, each with the files that bore it before."""
        if self._first_id == 1:
            return {}
        keys = {name_key(path.rpartition("/")[2]) for path in self._came_or_went()}
        sql = "select id from file where name_key = ?"
        return {key: [file_id for (file_id,) in self._db.execute(sql, (key,))] for key in keys}

    def _came_or_went(self) -> set[str]:
        return {entry.path for entry in self._found.added} | {r.path for r in self._found.removed}

    def _labels(self, file_ids: list[int]) -> set[tuple[int, str, str]]:
        """The aliases and titles of some files: a broken link's diagnosis may rest on one."""
        return set(
            self._db.execute(
                f"select file_id, 'alias', key from alias where file_id {IN_IDS} union all"
                " select file_id, 'title', title_key from content"
                f" where file_id {IN_IDS} and title_key is not null",
                (json.dumps(file_ids),) * 2,
            )
        )

    def _touch_topics(self, before: dict[str, list[Any]]) -> None:
        came_or_went = self._came_or_went()
        listings = {page for (page,) in self._db.execute("select listed_in from category")}
        if listings & (came_or_went | {row.path for row, _ in self._found.changed}):
            neighbours.touch_everything(self._index)  # it bears on notes that it never linked to
        after = neighbours.topic_rows(self._index, self._changed)
        differing = [topic for topic in after if came_or_went or after[topic] != before[topic]]
        neighbours.touch_topics(self._index, differing)
