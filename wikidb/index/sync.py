"""Bringing the index up to date: look without the lock, then change it in one transaction."""

import json
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import NamedTuple

from wikidb.index.connection import Busy, Index
from wikidb.index.settings_tables import SettingsTables, reading_rules
from wikidb.index.survey import Survey, survey
from wikidb.model import WikidbError


class SyncResult(NamedTuple):
    """Counts of notes."""

    added: int = 0
    changed: int = 0
    removed: int = 0
    renamed: int = 0
    unchanged: int = 0


class VaultUnavailable(WikidbError):
    """The vault's folder is gone or looks unmounted. The index was left as it was."""


class _Plan(NamedTuple):
    found: Survey
    state: dict[str, str]  # the entries of `meta` that differ
    data_version: int


def sync(
    index: Index,
    full: bool = False,
    hints: Collection[str] | None = None,
    follow_symlinks: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> SyncResult:
    """`hints` limits the look to some paths in the vault, and all that is under them."""
    result, vanished = _sync_once(index, full, hints, follow_symlinks, progress)
    if vanished:  # between the look and the reading
        again, _ = _sync_once(index, False, vanished, follow_symlinks, None)
        return result._replace(added=max(0, result.added - again.removed))
    return result


def _sync_once(
    index: Index,
    full: bool,
    hints: Collection[str] | None,
    follow_symlinks: bool,
    progress: Callable[[int, int], None] | None,
) -> tuple[SyncResult, list[str]]:
    tables = SettingsTables(index.root, index.settings)

    def look() -> _Plan:
        return _look(index, tables, full, hints, follow_symlinks)

    with index.reading():
        plan, unchanged = look(), SyncResult(unchanged=index.note_count)
    if not plan.found.has_changes and not plan.state:
        _restamp_if_free(index, plan)
        return unchanged, []

    from wikidb.index.update import Update

    with index.writing():
        if _data_version(index) != plan.data_version:
            plan = look()
        found, state = plan.found, plan.state
        if not found.has_changes and not state:
            return SyncResult(unchanged=index.note_count), []
        if "settings" in state:
            index.set_meta("faults", json.dumps(tables.write(index.db)))
        update = Update(index, found, reclassify="settings" in state, forget="root" in state)
        update.run(progress)
        for key, value in state.items():
            index.set_meta(key, value)
        added = sum(entry.kind == "note" for entry in found.added)
        gone = [row.path for row in found.removed if row.kind == "note"]
        renamed = sum(path in update.moves for path in gone)
        kept = index.note_count - added - update.changed_notes
        result = SyncResult(
            added - renamed, update.changed_notes, len(gone) - renamed, renamed, kept
        )
    return result, update.vanished


def _look(
    index: Index,
    tables: SettingsTables,
    full: bool,
    hints: Collection[str] | None,
    follow_symlinks: bool,
) -> _Plan:
    wanted = {
        "root": ascii(str(index.root)),
        "mount": _mount(index),
        "reading": ascii(reading_rules(index.settings)),
        "settings": tables.fingerprint,
    }
    state = {key: value for key, value in wanted.items() if index.meta(key) != value}
    is_same_vault = "root" not in state
    if "mount" in state and is_same_vault and not full and index.note_count and _is_bare(index):
        raise VaultUnavailable(
            f"The vault {index.root} is empty and looks unmounted, so the index was left as it "
            "was. Mount it, or run `wikidb sync --full` if its notes are really gone."
        )
    found = survey(index, None if state else hints, follow_symlinks, full, "reading" in state)
    return _Plan(found, state, _data_version(index))


def _mount(index: Index) -> str:
    try:
        status = os.stat(index.root)
    except OSError:
        raise VaultUnavailable(
            f"The vault {index.root} is not there. Check the path, or mount its drive."
        ) from None
    return f"{status.st_dev}:{status.st_ino}"


def _is_bare(index: Index) -> bool:
    with suppress(OSError):
        return all(name.startswith(".") for name in os.listdir(index.root))
    return True


def _restamp_if_free(index: Index, plan: _Plan) -> None:
    """Saves hashing these files next time, which is not worth waiting for."""
    worthwhile = [(row, entry) for row, entry in plan.found.restamped if entry.stamp is not None]
    if worthwhile:
        from wikidb.index.files import FileTable

        with suppress(Busy), index.writing(wait=False):
            if _data_version(index) == plan.data_version:
                FileTable(index).restamp(worthwhile)


def _data_version(index: Index) -> int:
    """Differs once another connection has committed."""
    return int(index.db.execute("pragma data_version").fetchone()[0])
