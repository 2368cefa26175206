"""Many writers' proposals as one clean change, and its undoing.

`run` is the way in: `sources` → `collect` → `plan` (`entries`, `groups`, `conflicts`, `merges`,
`reviews`, `drafts`, `verify`) → `report`. Only `journal` writes.
"""

from wikidb.reconcile.journal import history, undo
from wikidb.reconcile.records import Record
from wikidb.reconcile.run import Options, Result, reconcile
from wikidb.reconcile.sources import Source, read_sources

__all__ = ["Options", "Record", "Result", "Source", "history", "read_sources", "reconcile", "undo"]
