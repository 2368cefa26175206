"""Resolving links against the files in the index."""

import sqlite3
from collections.abc import Iterable
from sys import intern
from typing import Any

from wikidb.index.inserting import insert
from wikidb.resolve import Namesakes


class Linker:
    """Good for one sync, once its files have been added and removed."""

    def __init__(self, db: sqlite3.Connection, preload: bool = False) -> None:
        self._db = db
        self._namesakes: dict[str, tuple[Namesakes, dict[str, int]]] = {}
        # Most links name a note that has the name alone: its id and folder settle those.
        self._sole_notes: dict[str, tuple[int, str]] = {}
        if preload:
            self._preload()

    def _preload(self) -> None:
        rows = self._db.execute(
            "select name_key, id, '/' || folder from file group by name_key"
            " having count(*) = 1 and kind = 'note' and name not like '%.md.md'"
        )
        self._sole_notes = {key: (file_id, intern(folder)) for key, file_id, folder in rows}

    def namesakes(self, key: str) -> tuple[Namesakes, dict[str, int]]:
        """The files with this key, and their ids by path."""
        if key not in self._namesakes:
            rows = self._db.execute("select id, path, kind from file where name_key = ?", (key,))
            found = rows.fetchall()
            files = [path for _, path, kind in found if kind != "folder"]
            folders = sorted(path for _, path, kind in found if kind == "folder")
            entry = Namesakes(files, folders), {path: file_id for file_id, path, _ in found}
            if len(found) == 1:  # cheap to build again, and there may be a million
                return entry
            self._namesakes[key] = entry
        return self._namesakes[key]

    def resolve(self, key: str, target: str, folder: str, kind: str) -> tuple[int | None, bool]:
        """The id of the file that a link means, and whether the choice was ambiguous."""
        namesakes, ids = self.namesakes(key)
        path, is_ambiguous = namesakes.resolve(target, folder, kind)
        return (None if path is None else ids[path]), is_ambiguous

    def insert(self, rows: list[tuple[Any, ...]], paths: dict[int, str]) -> None:
        """Store new links, as `RowMaker` gives them. `paths` holds each source's path."""
        sole_notes = self._sole_notes
        links, faults = [], []
        for row in rows:
            key, target = row[-1], row[6]
            resolved, home = (row[0], "") if key is None else sole_notes.get(key, (None, ""))
            is_settled = resolved and ".md.md" not in target.lower()
            if is_settled and "/" in target:
                written, _, name = target.rpartition("/")
                is_settled = name not in ("", ".", "..") and home.endswith(f"/{written or '/'}")
            if not is_settled:
                folder = paths[row[0]].rpartition("/")[0]
                resolved, is_ambiguous = self.resolve(key, target, folder, row[4])
                if fault := _fault(key, resolved, is_ambiguous):
                    faults.append((row[0], row[1], *fault))
            links.append((*row[:-1], resolved))
        insert(self._db, "link", links)
        self._db.executemany(_INSERT_FAULT, faults)

    def resolve_again(self, key: str, old_ids: Iterable[int]) -> dict[int, set[int]]:
        """Revisit the links that bear a name. Returns each changed source, with its old targets."""
        db = self._db
        columns = "link.file_id, link.seq, target, folder, link.kind, resolved_id"
        links = db.execute(
            f"select {columns}, 0 from link_fault join link using (file_id, seq)"
            " join file on id = link.file_id where link_fault.name_key = ?",
            (key,),
        ).fetchall()
        for file_id in old_ids:
            links += db.execute(
                f"select {columns}, fault is not null from link join file on id = link.file_id"
                " left join link_fault on link_fault.file_id = link.file_id"
                "  and link_fault.seq = link.seq and fault = 'ambiguous'"
                " where resolved_id = ? and target != ''",
                (file_id,),
            )
        changed: dict[int, set[int]] = {}
        for file_id, seq, target, folder, kind, old, was_ambiguous in links:
            new, is_ambiguous = self.resolve(key, target, folder, kind)
            if (new, is_ambiguous) == (old, was_ambiguous):
                continue
            changed.setdefault(file_id, set()).update([old] if old else [])
            link = (file_id, seq)
            db.execute(
                "update link set resolved_id = ? where file_id = ? and seq = ?", (new, *link)
            )
            db.execute("delete from link_fault where file_id = ? and seq = ?", link)
            if fault := _fault(key, new, is_ambiguous):
                db.execute(_INSERT_FAULT, (*link, *fault))
        return changed


_INSERT_FAULT = "insert into link_fault (file_id, seq, fault, name_key) values (?, ?, ?, ?)"


def _fault(key: str, resolved: int | None, is_ambiguous: bool) -> tuple[str, str | None] | None:
    if resolved is None:
        return "broken", key
    return ("ambiguous", None) if is_ambiguous else None
