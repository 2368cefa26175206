"""Resolving links against the files in the index, and finding their missing anchors."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from wikidb.dialects.anchors import Anchors
from wikidb.dialects.links import LinkCandidates, Resolution, spell_target
from wikidb.dialects.names import path_key, target_key
from wikidb.index.connection import Index

_LINK_COLUMNS = (
    "file_id, seq, line, col, end_line, end_col, kind, embed, target, anchor, display, field,"
    " commented, section, role, resolved_id"
)
_INSERT_FAULT = "insert into link_fault (file_id, seq, fault, name_key) values (?, ?, ?, ?)"


class Resolver:
    """Resolves and spells links. It caches, so make a new one once files have come or gone."""

    def __init__(self, index: Index, new_files: Iterable[str] = (), preload: bool = False) -> None:
        """`new_files` count as if they were indexed. `preload` pays off for very many links."""
        self._index = index
        self._new_files: dict[str, list[str]] = defaultdict(list)
        for path in new_files:
            self._new_files[path_key(path)].append(path)
        self._shared_names: dict[str, tuple[LinkCandidates, dict[str, int]]] = {}
        self._sole_files: dict[str, tuple[int, str]] = {}
        if preload:
            rows = index.execute(
                "select name_key, id, path from file group by name_key"
                " having count(*) = 1 and kind != 'folder'"
            )
            self._sole_files = {key: (file_id, path) for key, file_id, path in rows}

    def resolve(self, target: str, folder: str, kind: str) -> Resolution:
        """Return where a link of this kind, in this folder, leads."""
        candidates, _ = self.candidates(target_key(target, folder))
        return candidates.resolve(target, folder, kind)

    def spell(self, path: str, folder: str, kind: str) -> str:
        """Return the plainest target by which such a link reaches `path`."""
        return spell_target(path, self.candidates(path_key(path))[0], folder, kind)

    def candidates(self, key: str) -> tuple[LinkCandidates, dict[str, int]]:
        """Return the files and folders with a name key, and their ids by path."""
        # Not cached: one file is cheap to wrap again, and there may be a million.
        if sole := self._sole_files.get(key):
            file_id, path = sole
            return LinkCandidates([path]), {path: file_id}
        if key not in self._shared_names:
            sql = "select id, path, kind from file where name_key = ?"
            found = self._index.execute(sql, key).fetchall()
            files = {path for _, path, kind in found if kind != "folder"}
            folders = [path for _, path, kind in found if kind == "folder"]
            candidates = LinkCandidates(files.union(self._new_files.get(key, ())), folders)
            self._shared_names[key] = candidates, {path: file_id for file_id, path, _ in found}
        return self._shared_names[key]


class LinkTable:
    """The tables `link` and `link_fault`, during one sync, once its files have come and gone."""

    def __init__(self, index: Index, resolver: Resolver) -> None:
        self._index, self._db, self._resolver = index, index.db, resolver

    def _resolve(self, key: str, target: str, folder: str, kind: str) -> tuple[int | None, bool]:
        """Return the id of the file that a link means, and whether the choice was ambiguous."""
        candidates, ids = self._resolver.candidates(key)
        path, is_ambiguous = candidates.resolve(target, folder, kind)
        return (None if path is None else ids[path]), is_ambiguous

    def insert(self, rows: list[tuple[Any, ...]], folders: dict[int, str]) -> None:
        """Resolve and store new links, as `RowMaker` gives them. `folders` are by source id."""
        links, faults = [], []
        for *columns, key in rows:
            file_id, seq, _, _, _, _, kind, _, target = columns[:9]
            resolved = file_id  # a link with no target leads to its own note
            if key is not None:
                resolved, is_ambiguous = self._resolve(key, target, folders[file_id], kind)
                if resolved is None or is_ambiguous:
                    faults.append((file_id, seq, *_fault(key, resolved)))
            columns.append(resolved)
            links.append(columns)
        self._index.insert("link", links, _LINK_COLUMNS)
        self._db.executemany(_INSERT_FAULT, faults)

    def resolve_again(self, key: str, old_ids: Iterable[int]) -> dict[int, set[int]]:
        """Resolve the links to a name again. Returns each changed source, with old targets."""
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
            new, is_ambiguous = self._resolve(key, target, folder, kind)
            if (new, is_ambiguous) == (old, was_ambiguous):
                continue
            changed.setdefault(file_id, set()).update([old] if old else [])
            link = (file_id, seq)
            db.execute(
                "update link set resolved_id = ? where file_id = ? and seq = ?", (new, *link)
            )
            db.execute("delete from link_fault where file_id = ? and seq = ?", link)
            if new is None or is_ambiguous:
                db.execute(_INSERT_FAULT, (*link, *_fault(key, new)))
        return changed


def _fault(key: str, resolved: int | None) -> tuple[str, str | None]:
    return ("broken", key) if resolved is None else ("ambiguous", None)


_ANCHORS_TO_CHECK = """
    select resolved_id, link.file_id, seq, anchor, link.kind
    from link cross join file on id = resolved_id
    where anchor is not null and not commented and file.kind = 'note' and {narrowed}
      and (instr(anchor, '#') or not exists (
          -- A shortcut for the usual case. The limit keeps it from being quadratic.
          select 1 from (select text from heading where heading.file_id = resolved_id limit 50)
          where text = anchor
      ))
      and not exists (
          select 1 from problem where problem.file_id = resolved_id and kind = 'unreadable'
      )
    order by +resolved_id
"""
_NARROWED = (
    "(link.file_id in (select value from json_each(:ids))"
    " or resolved_id in (select value from json_each(:ids)))"
)


def check_anchors(db: sqlite3.Connection, file_ids: set[int] | None) -> None:
    """Record the missing anchors of the links from and to these files, or of all links."""
    parameters = {"ids": json.dumps(list(file_ids or ()))}
    if file_ids is None:
        db.execute("delete from link_fault where fault = 'anchor'")
    else:
        db.execute(
            "delete from link_fault where fault = 'anchor' and (file_id, seq) in"
            f" (select file_id, seq from link where {_NARROWED})",
            parameters,
        )
    sql = _ANCHORS_TO_CHECK.format(narrowed="true" if file_ids is None else _NARROWED)
    faults = []
    for target_id, links in groupby(db.execute(sql, parameters), itemgetter(0)):
        anchors = _anchors_of(db, target_id)
        has, closest = cache(anchors.has), cache(anchors.closest)
        for _, file_id, seq, anchor, kind in links:
            if not has(anchor, kind):
                cause = "block" if anchor.rpartition("#")[2].startswith("^") else "heading"
                faults.append((file_id, seq, cause, closest(anchor, kind)))
    db.executemany(
        "insert into link_fault (file_id, seq, fault, cause, replacement)"
        " values (?, ?, 'anchor', ?, ?)",
        faults,
    )


def _anchors_of(db: sqlite3.Connection, file_id: int) -> Anchors:
    key = (file_id,)
    return Anchors(
        db.execute(
            "select level, text from heading where file_id = ? order by line", key
        ).fetchall(),
        [name for (name,) in db.execute("select id from block where file_id = ?", key)],
        [name for (name,) in db.execute("select id from html_id where file_id = ?", key)],
    )
