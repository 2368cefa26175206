"""Resolving links against the files in the index, and finding their missing anchors."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from wikidb.dialects.anchors import Anchors
from wikidb.dialects.links import LinkCandidates, Resolution, names_exactly, spell_target
from wikidb.dialects.names import path_key, target_key
from wikidb.index.connection import LIST, Index
from wikidb.text import grouped

_LINK_COLUMNS = (
    "file_id, seq, resolved_id, line, col, end_line, end_col, kind, embed, target, anchor,"
    " display, field, commented, section, role"
)
_INSERT_FAULT = "insert into link_fault (file_id, seq, fault, name_key) values (?, ?, ?, ?)"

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
_FROM_OR_TO = f"(link.file_id in {LIST} or resolved_id in {LIST})"


class IndexedLink(NamedTuple):
    """A link of any kind, those in comments and plain values that name a file included."""

    source: str
    line: int
    col: int
    kind: str
    target: str
    anchor: str | None
    resolved: str | None
    is_ambiguous: bool


class Resolver:
    """Resolves and spells links. It caches, so make a new one once files have come or gone."""

    def __init__(self, index: Index, new_files: Iterable[str] = (), preload: bool = False) -> None:
        """`new_files` count as if they were indexed. `preload` pays off for very many links."""
        self._index = index
        self._new_files = grouped((path_key(path), path) for path in new_files)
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

    def resolve_id(self, key: str, target: str, folder: str, kind: str) -> tuple[int | None, bool]:
        """Return the id of the file that a link means, and whether the choice was ambiguous."""
        file_id, sole_path = self._sole_files.get(key, (None, ""))
        if file_id and names_exactly(target, sole_path):  # most links of a first sync
            return file_id, False
        candidates, ids = self.candidates(key)
        path, is_ambiguous = candidates.resolve(target, folder, kind)
        return (None if path is None else ids[path]), is_ambiguous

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


def insert_links(index: Index, resolver: Resolver, rows: list[Any], paths: dict[int, str]) -> None:
    """Resolve and store new links, as `RowMaker` gives them. `paths` are by source id."""
    folders = {file_id: path.rpartition("/")[0] for file_id, path in paths.items()}
    links, faults = [], []
    for file_id, seq, kind, target, key, other_columns in rows:
        resolved = file_id  # a link with no target leads to its own note
        if key is not None:
            resolved, is_ambiguous = resolver.resolve_id(key, target, folders[file_id], kind)
            if resolved is None or is_ambiguous:
                faults.append((file_id, seq, *_fault(key, resolved)))
        links.append((file_id, seq, resolved, *other_columns))
    index.insert("link", links, _LINK_COLUMNS)
    index.db.executemany(_INSERT_FAULT, faults)


def resolve_again(
    index: Index, resolver: Resolver, key: str, old_ids: list[int]
) -> Iterator[tuple[int, int | None]]:
    """Resolve the links to a name again. Yield the source and old target of each that changed."""
    columns = "link.file_id, link.seq, target, folder, link.kind, resolved_id"
    links = index.execute(
        f"select {columns}, 0 from link_fault join link using (file_id, seq)"
        " join file on id = link.file_id where link_fault.name_key = ?"
        f" union all select {columns}, fault is not null"
        " from link cross join file on id = link.file_id"
        " left join link_fault on link_fault.file_id = link.file_id"
        "  and link_fault.seq = link.seq and fault = 'ambiguous'"
        f" where resolved_id in {LIST} and target != ''",
        key,
        old_ids,
    )
    for file_id, seq, target, folder, kind, old, was_ambiguous in links.fetchall():
        new, is_ambiguous = resolver.resolve_id(key, target, folder, kind)
        if (new, is_ambiguous) != (old, was_ambiguous):
            this_link = "where file_id = ? and seq = ?"
            index.execute(f"update link set resolved_id = ? {this_link}", new, file_id, seq)
            index.execute(f"delete from link_fault {this_link}", file_id, seq)
            if new is None or is_ambiguous:
                index.execute(_INSERT_FAULT, file_id, seq, *_fault(key, new))
            yield file_id, old


def check_anchors(index: Index, file_ids: set[int] | None) -> None:
    """Record the missing anchors of the links from and to these files, or of all links."""
    narrowed, parameters = "true", []
    delete = "delete from link_fault where fault = 'anchor'"
    if file_ids is not None:
        narrowed, parameters = _FROM_OR_TO, [file_ids, file_ids]
        delete += f" and (file_id, seq) in (select file_id, seq from link where {narrowed})"
    index.execute(delete, *parameters)
    rows = index.execute(_ANCHORS_TO_CHECK.format(narrowed=narrowed), *parameters)
    faults = []
    for target_id, links in groupby(rows, itemgetter(0)):
        anchors = _anchors_of(index, target_id)
        has, closest = cache(anchors.has), cache(anchors.closest)
        for _, file_id, seq, anchor, kind in links:
            if not has(anchor, kind):
                cause = "block" if anchor.rpartition("#")[2].startswith("^") else "heading"
                faults.append((file_id, seq, cause, closest(anchor, kind)))
    index.db.executemany(
        "insert into link_fault (file_id, seq, fault, cause, replacement)"
        " values (?, ?, 'anchor', ?, ?)",
        faults,
    )


def links_from(index: Index, sources: Iterable[str]) -> list[IndexedLink]:
    """Return the links in some files, in order."""
    return _read_links(index, "file_id", sources)


def links_to(index: Index, paths: Iterable[str]) -> list[IndexedLink]:
    return _read_links(index, "resolved_id", paths)


def namesakes(index: Index, paths: Iterable[str]) -> list[str]:
    """Return the files and folders that a link to any of these paths could also mean."""
    return index.column(
        f"select path from file where name_key in {LIST}", set(map(path_key, paths))
    )


def _read_links(index: Index, end: str, paths: Iterable[str]) -> list[IndexedLink]:
    rows = index.execute(
        "select source.path, line, col, link.kind, target, anchor, target_file.path, exists ("
        "  select 1 from link_fault f"
        "  where f.file_id = link.file_id and f.seq = link.seq and fault = 'ambiguous'"
        ") from link cross join file source on source.id = link.file_id"
        " left join file target_file on target_file.id = resolved_id"
        f" where link.{end} in (select id from file where path in {LIST})"
        " order by source.path, seq",
        set(paths),
    )
    return list(map(IndexedLink._make, rows))


def _fault(key: str, resolved: int | None) -> tuple[str, str | None]:
    return ("broken", key) if resolved is None else ("ambiguous", None)


def _anchors_of(index: Index, file_id: int) -> Anchors:
    sql = "select level, text from heading where file_id = ? order by line"
    blocks = index.column("select id from block where file_id = ?", file_id)
    html_ids = index.column("select id from html_id where file_id = ?", file_id)
    return Anchors(index.execute(sql, file_id).fetchall(), blocks, html_ids)
