"""Merging many writers' proposals into one change.

`run` is the way in: `sources` → `collect` → `plan` (`entries`, `groups`, `conflicts`, `merges`,
`reviews`, `drafts`, `verify`) → `report`. `similarity` compares two rules. `edits` writes.
"""

from pathlib import Path

from wikidb.edits.history import Record, read_history
from wikidb.edits.journal import undo_apply
from wikidb.files.source import FileSource
from wikidb.model import Warn
from wikidb.reconcile.run import Options, Result, reconcile
from wikidb.reconcile.sources import Source, read_sources

__all__ = ["Options", "Record", "Result", "Source", "history", "read_sources", "reconcile", "undo"]


def history(root: Path) -> list[Record]:
    """Do as `Vault.history`."""
    return read_history(FileSource(root.resolve()))


def undo(root: Path, record_id: int | None, warn: Warn) -> Record:
    """Do as `Vault.undo`."""
    return undo_apply(FileSource(root.resolve()), record_id, warn)
