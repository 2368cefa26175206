"""What differs between the disk and the index. Nothing is written here."""

import json
import os
from collections.abc import Iterable
from typing import NamedTuple

from wikidb.config.patterns import Globs
from wikidb.disk import cause
from wikidb.index.connection import Index
from wikidb.index.content import read_content
from wikidb.index.scan import Entry, Scan, Selection, select_paths
from wikidb.model import WikidbError
from wikidb.resolve import ROOT, name_key
from wikidb.text import fold


class Row(NamedTuple):
    """A file as the index has it."""

    id: int
    path: str
    kind: str
    size: int
    mtime_ns: int
    stamp: int | None
    hash: str | None


class Survey(NamedTuple):
    added: list[Entry]
    removed: list[Row]
    changed: list[tuple[Row, Entry]]  # to be parsed again
    touched: list[tuple[Row, Entry]]  # nothing to parse, but `size` or `modified` differs
    restamped: list[tuple[Row, Entry]]  # nothing that a view shows differs

    @property
    def has_changes(self) -> bool:
        return bool(self.added or self.removed or self.changed or self.touched)


_ROWS = (
    "select id, path, kind, size, mtime_ns, stamp, hash from file left join content on file_id = id"
)


def survey(
    index: Index, hints: Iterable[str] | None, follow_symlinks: bool, rehash: bool, reparse: bool
) -> Survey:
    """Look at the whole vault, or only at and under the paths in `hints`."""
    selection = None
    if hints is not None and not (rehash or reparse):
        # A symlink's content changes with no event under its own name.
        symlinks = [path for (path,) in index.db.execute("select path from file where is_symlink")]
        selection = select_paths([*hints, *symlinks])
    exclude = Globs(index.settings.exclude, "exclude")
    if selection is not None:
        rows = _selected_rows(index, selection)
        known = {row.stamp for row in rows if row.stamp is not None}
    elif rehash or reparse:
        rows, known = [Row(*row) for row in index.db.execute(_ROWS)], set()
    else:
        stamps = "select json_group_array(stamp) from file where stamp is not null"
        known = set(json.loads(index.db.execute(stamps).fetchone()[0]))
    try:
        entries = Scan(index.root, known, exclude, follow_symlinks).run(selection)
    except OSError as error:
        raise WikidbError(
            f"Cannot read the vault {index.root}: {cause(error)}. Check its permissions."
        ) from error
    if index.path.is_relative_to(index.root):  # else each sync would find its own last write
        own = index.path.relative_to(index.root).as_posix()
        own_files = {own + ending for ending in ("", "-wal", "-shm", "-wikidb")}
        entries = [entry for entry in entries if entry.disk_path not in own_files]
    if selection is not None:
        rows = [row for row in rows if row.stamp is None or row.stamp in known]
    elif not (rehash or reparse):
        unseen = f"{_ROWS} where stamp is null or stamp in (select value from json_each(?))"
        rows = [Row(*row) for row in index.db.execute(unseen, (json.dumps(list(known)),))]
    return _compare(index, entries, {row.path: row for row in rows}, reparse)


def _selected_rows(index: Index, selection: Selection) -> list[Row]:
    rows = [Row(*row) for row in index.db.execute(f"{_ROWS} where path = ?", (ROOT,))]
    pending = [("", selection)]
    while pending:
        prefix, names = pending.pop()
        for name, inside in names.items():
            namesakes = index.db.execute(f"{_ROWS} where name_key = ?", (name_key(name),))
            for row in map(Row._make, namesakes.fetchall()):
                if fold(row.path) != prefix + name:
                    continue
                rows.append(row)
                if row.kind == "folder" and inside is None:
                    bounds = (row.path + "/", row.path + "0")  # `0` follows `/`
                    below = index.db.execute(f"{_ROWS} where path > ? and path < ?", bounds)
                    rows += map(Row._make, below)
            if inside is not None:
                pending.append((f"{prefix}{name}/", inside))
    return rows


def _compare(index: Index, entries: list[Entry], rows: dict[str, Row], reparse: bool) -> Survey:
    found = Survey([], [], [], [], [])
    for entry in sorted(entries):
        row = rows.get(entry.path)
        if row is None or row.kind != entry.kind:
            found.added.append(entry)
            continue
        del rows[entry.path]
        if entry.kind == "folder":
            is_changed = row.stamp != entry.stamp
        elif entry.kind == "attachment":
            is_changed = False
        elif reparse or row.size != entry.size:
            is_changed = True
        else:
            digest = read_content(os.path.join(index.root, entry.disk_path), entry.problem).hash
            is_changed = digest != row.hash
            if digest.startswith("!"):
                entry = entry._replace(stamp=None)
        if is_changed:
            found.changed.append((row, entry))
        elif (row.size, row.mtime_ns) != (entry.size, entry.mtime_ns):
            found.touched.append((row, entry))
        elif row.stamp != entry.stamp or row.stamp is None:
            found.restamped.append((row, entry))
    found.removed.extend(rows.values())
    return found
