"""Applying a change whole or not at all, and taking it back.

An apply writes its record as the journal, replaces the files, then renames the journal into the
history. An undo renames a record back to the journal and rolls it back. So wherever either is
killed, rolling back the journal is all that is left to do.
"""

import os
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from wikidb.disk import cause, read_inside
from wikidb.model import Warn, WikidbError
from wikidb.reconcile.lock import locked
from wikidb.reconcile.records import (
    JOURNAL,
    Change,
    Record,
    history_folder,
    read_record,
    record_file,
    record_ids,
    with_checked_paths,
)
from wikidb.reconcile.writing import (
    remove_drafts,
    remove_if_empty,
    replace_files,
    require_writable,
    sync_folder,
)

_AS_IT_WAS = "Every note is as it was. Run again once that is settled."
_UNFINISHED = "Mend that, then run `wikidb undo` to put every note back."


def history(root: Path) -> list[Record]:
    """The applies that can be undone, oldest first."""
    root = _existing(root)
    return [read_record(record_file(root, record_id)) for record_id in record_ids(root)]


def apply_changes(
    root: Path,
    changes: list[Change],
    as_read: Mapping[str, bytes | None],
    sources: list[str],
    fingerprint: str = "",
) -> Record:
    """Write the changes, unless any file in `as_read` has changed since. Hold the lock."""
    require_writable(root, (change.path for change in changes))
    above = {folder for change in changes for folder in Path(change.path).parents}
    record = Record(
        max(record_ids(root), default=0) + 1,
        datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        sources,
        changes,
        sorted(folder.as_posix() for folder in above if not (root / folder).exists()),
        fingerprint,
    )
    journal = history_folder(root) / JOURNAL
    try:
        # It holds copies of notes, which may be private.
        replace_files(root, {journal.relative_to(root).as_posix(): record.encode()}, mode=0o600)
        replace_files(root, {change.path: change.after for change in changes}, as_read)
        _rename(journal, record_file(root, record.id))
    except WikidbError as error:
        try:
            _roll_back(root, record)
        except WikidbError:
            raise WikidbError(f"{error} {_UNFINISHED}") from error
        raise WikidbError(f"{error} {_AS_IT_WAS}") from error
    except KeyboardInterrupt:
        recover(root)
        raise
    return record


def undo(root: Path, record_id: int | None, warn: Warn) -> Record:
    """Take back an apply: the last, unless one is named. An unfinished one comes first."""
    root = _existing(root)
    with locked(root, warn):
        if unfinished := recover(root):
            if record_id in (None, unfinished.id):
                return unfinished
            warn(rolled_back(unfinished))
        file = _chosen_record(root, record_id)
        record = with_checked_paths(root, read_record(file), file)
        if edited := _edited_since(root, record):
            raise WikidbError(
                f"{edited} has changed since apply {record.id}, and undoing it would lose that "
                "edit. Undo any later apply first (see `wikidb undo --list`), or edit the file."
            )
        require_writable(root, (change.path for change in record.changes))
        journal = file.with_name(JOURNAL)
        _rename(file, journal)
        try:
            _roll_back(root, record)
        except WikidbError as error:
            if any(read_inside(root, change.path) != change.after for change in record.changes):
                raise WikidbError(f"{error} {_UNFINISHED}") from error
            _rename(journal, file)
            raise WikidbError(f"{error} {_AS_IT_WAS}") from error
        return record


def recover(root: Path) -> Record | None:
    """Roll back an apply or an undo that was killed, if there is one. Hold the lock."""
    journal = history_folder(root) / JOURNAL
    if not os.path.lexists(journal):
        _tidy(journal.parent)
        return None
    record = with_checked_paths(root, read_record(journal), journal)
    if edited := _edited_since(root, record):
        raise WikidbError(
            f"An apply was cut short, and {edited} has been edited since, so it cannot be rolled "
            f"back. Put the file back as it was, or remove {journal} to keep things as they are."
        )
    try:
        _roll_back(root, record)
    except WikidbError as error:
        raise WikidbError(f"{error} {_UNFINISHED}") from error
    return record


def rolled_back(record: Record) -> str:
    return f"Rolled back an unfinished change to {', '.join(c.path for c in record.changes)}."


def _existing(root: Path) -> Path:
    if not os.path.isdir(root):
        raise WikidbError(f"The vault {root} is not a folder. Check the path.")
    return root.resolve()


def _chosen_record(root: Path, record_id: int | None) -> Path:
    known = record_ids(root)
    if not known:
        raise WikidbError(
            "There is nothing to undo. Only `wikidb reconcile --apply` can be undone."
        )
    if record_id is not None and record_id not in known:
        raise WikidbError(f"The history has no apply {record_id}. See `wikidb undo --list`.")
    return record_file(root, known[-1] if record_id is None else record_id)


def _edited_since(root: Path, record: Record) -> str | None:
    """A file that matches neither of its versions."""
    for path, before, after in record.changes:
        if read_inside(root, path) not in (before, after):
            return path
    return None


def _roll_back(root: Path, record: Record) -> None:
    written = [c for c in record.changes if read_inside(root, c.path) == c.after]
    replace_files(root, {c.path: c.before for c in written}, {c.path: c.after for c in written})
    remove_drafts((root / change.path).parent for change in record.changes)
    remove_if_empty(root / folder for folder in record.new_folders)
    journal = history_folder(root) / JOURNAL
    if os.path.lexists(journal):
        replace_files(root, {journal.relative_to(root).as_posix(): None})
    _tidy(journal.parent)


def _tidy(folder: Path) -> None:
    remove_drafts([folder])
    remove_if_empty([folder, folder.parent])


def _rename(source: Path, destination: Path) -> None:
    try:
        os.replace(source, destination)
    except OSError as error:
        raise WikidbError(f"Cannot write {destination}: {cause(error)}.") from error
    sync_folder(destination.parent)
