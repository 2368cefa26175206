"""The one door, for the command line, the watcher, MCP and Python callers."""

import os
import sqlite3
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from wikidb.config import Settings, load_settings
from wikidb.disk import state_folder
from wikidb.index.connection import Index
from wikidb.index.location import default_index_path
from wikidb.index.recovery import as_error, is_corruption, set_aside
from wikidb.index.sync import SyncResult, VaultUnavailable, sync
from wikidb.model import Warn

if TYPE_CHECKING:
    from sqlite_utils import Database

    from wikidb.checks.report import Report, Request
    from wikidb.checks.runner import Prepare
    from wikidb.duplicates.group import Group
    from wikidb.query.guard import Limits
    from wikidb.query.rows import Rows
    from wikidb.query.schema import View
    from wikidb.query.search import Hit
    from wikidb.query.show import NoteDetails
    from wikidb.query.stored import Query
    from wikidb.reconcile import Options, Record, Result, Source
    from wikidb.starter.proposal import Proposal

Answer = TypeVar("Answer")
Values = Mapping[str, Any]  # of the `:names` in a statement


class Vault:
    """A folder of notes and its index. Every answer follows a sync, unless `auto_sync` is off.

    What cannot be done raises WikidbError. One Vault is for one thread.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] = ".",
        *,
        db: str | os.PathLike[str] | None = None,
        preset: str | None = None,
        auto_sync: bool = True,
        follow_symlinks: bool = False,
        warn: Warn | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self.root = Path(os.path.realpath(os.path.expanduser(path)))
        named = db or os.environ.get("WIKIDB_DB")
        self.index_path = (
            Path(os.path.abspath(os.path.expanduser(named)))
            if named
            else default_index_path(self.root)
        )
        self.preset, self.auto_sync, self.follow_symlinks = preset, auto_sync, follow_symlinks
        self.warn = warn or _warn_on_stderr
        self._progress = progress
        self._index: Index | None = None
        self._database: Database | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None
        if self._index:
            self._index.close()
            self._index = None

    def sync(self, full: bool = False, hints: Collection[str] | None = None) -> SyncResult:
        """`full` hashes every file again. `hints` limits the look to some paths in the vault."""
        return self._recovering(lambda index: self._sync(index, full, hints))

    def check(
        self,
        paths: Sequence[str | Path] = (),
        *,
        scope: str | None = None,
        select: Collection[str] | None = None,
        ignore: Collection[str] = (),
        fail_on: str = "low",
        lang: str | None = None,
        since: str | None = None,
        baseline: bool = True,
        write_baseline: bool = False,
    ) -> "Report":
        """Run the checks. What blocks the command raises WikidbError here."""
        from wikidb.checks.report import Request

        request = Request(paths, scope, select, ignore, fail_on, lang)
        return self.audit(
            request._replace(since=since, baseline=baseline, write_baseline=write_baseline)
        )

    def audit(self, request: "Request") -> "Report":
        from wikidb.checks.audit import audit

        return self.use(lambda index: audit(index, request, self._refresh, self._visit))

    def query(
        self, sql: "str | Query", parameters: Values | None = None, limits: "Limits | None" = None
    ) -> list[dict[str, Any]]:
        """The rows of a read-only statement, or of the stored query with this name."""
        with self.stream(sql, parameters, limits) as rows:
            return list(rows.as_dicts())

    @contextmanager
    def stream(
        self, sql: "str | Query", parameters: Values | None = None, limits: "Limits | None" = None
    ) -> Iterator["Rows"]:
        """As `query`, without holding the rows in memory."""
        from wikidb.query.guard import Statement
        from wikidb.query.rows import open_rows
        from wikidb.query.stored import find_query

        query = find_query(self.root, sql) if isinstance(sql, str) else sql

        def prepare(index: Index) -> dict[str, Any]:
            values = query.bind(index, parameters or {})
            self._refresh(Statement(index.db, query.sql, values).tables())
            return values

        values = self.use(prepare)
        try:
            with open_rows(self.index_path, query.sql, values, limits) as rows:
                yield rows
        except sqlite3.Error as error:
            # Some rows may be out already, so this run cannot start again; the next one is sound.
            if is_corruption(error):
                self._discard_index(error)
            raise as_error(error, self.index_path) from error

    def queries(self) -> list["Query"]:
        """The stored queries: the bundled ones and the vault's own."""
        from wikidb.query.stored import stored_queries

        return stored_queries(self.root)

    def search(self, text: str, *, scope: str | None = None, limit: int = 20) -> list["Hit"]:
        """The notes that hold every word of `text`, the best first. `scope` is as in `check`."""
        from wikidb.checks.scopes import scope_paths
        from wikidb.query.search import search

        def ask(index: Index) -> list["Hit"]:
            paths = None if scope is None else scope_paths(index, scope)
            return search(index, text, paths, limit, self._refresh)

        return self.use(ask)

    def show(self, note: str, *, limit: int = 50) -> "NoteDetails":
        """One note, by path, name, alias or title. `limit` bounds each list of what is near it."""
        from wikidb.query.show import show

        return self.use(lambda index: show(index, note, limit, self._refresh))

    def schema(self, view: str | None = None) -> list["View"]:
        """The public views, or one of them, with what each column means."""
        from wikidb.query.schema import describe_views

        return describe_views(view)

    @property
    def db(self) -> "Database":
        """The index as a read-only sqlite-utils database. Getting it syncs; keeping it does not."""
        from wikidb.query.database import open_database

        self.use(lambda index: None)
        if self._database is None:
            self._database = open_database(self.index_path, self._open, self._refresh)
        return self._database

    def reconcile(
        self, sources: "Sequence[Source | str | Path]", options: "Options | None" = None
    ) -> "Result":
        """Merge proposals, from files or as text. Nothing is written without `options.apply`."""
        from wikidb.reconcile import read_sources, reconcile

        texts = read_sources(sources, self.settings().encoding)  # stdin can be read only once
        return self.use(lambda index: reconcile(index, texts, options))

    def undo(self, record_id: int | None = None) -> "Record":
        """Take back an apply: the last, unless one is named."""
        from wikidb.reconcile import undo

        return undo(self.root, record_id, self.warn)

    def history(self) -> "list[Record]":
        """The applies that can be undone, oldest first."""
        from wikidb.reconcile import history

        return history(self.root)

    def duplicates(
        self, threshold: float = 0.8, *, passages: bool = False, scope: str | None = None
    ) -> list["Group"]:
        """Groups of identical and near-identical notes, and perhaps of shared paragraphs."""
        from wikidb.checks.scopes import scope_paths
        from wikidb.duplicates.find import find_groups, require_threshold

        def find(index: Index) -> list["Group"]:
            paths = None if scope is None else scope_paths(index, scope)
            self._refresh({"repeated_note"})
            return find_groups(index, threshold, passages, paths)

        require_threshold(threshold)
        return self.use(find)

    def propose_config(self) -> "Proposal":
        """The text of a wikidb.toml that fits the vault. Nothing is written."""
        from wikidb.starter.proposal import propose

        return self.use(propose)

    def settings(self) -> Settings:
        """The config as it is on disk now."""
        if not self.root.is_dir():
            problem = "is not a folder" if self.root.exists() else "does not exist"
            raise VaultUnavailable(f"The vault {self.root} {problem}. Check the path.")
        return load_settings(self.root, self.preset)

    def use(self, work: Callable[[Index], Answer]) -> Answer:
        """Do something with an up-to-date index. It is done again if the index proves corrupt."""

        def synced(index: Index) -> Answer:
            # An index that is new, or another vault's, has no answer to give without a sync.
            if self.auto_sync or not index.holds_vault:
                self._sync(index)
            return work(index)

        return self._recovering(synced)

    def use_checks(self, work: Callable[[Index, "Prepare"], Answer]) -> Answer:
        """As `use`, for work that runs checks by itself."""
        return self.use(lambda index: work(index, self._refresh))

    def _sync(
        self, index: Index, full: bool = False, hints: Collection[str] | None = None
    ) -> SyncResult:
        return sync(index, full, hints, self.follow_symlinks, self._progress)

    def _refresh(self, tables: Collection[str]) -> None:
        """Bring up to date the stored results among some tables: `sync` does not pay for them."""
        assert self._index
        if "search" in tables:
            from wikidb.query.search_table import refresh_search

            refresh_search(self._index, self._progress)
        if "repeated_note" in tables:
            from wikidb.duplicates.refresh import refresh_duplicates

            refresh_duplicates(self._index, self._progress)
        if "finding" in tables:
            from wikidb.checks.audit import refresh_findings

            refresh_findings(self._index, self._refresh)

    def _visit(self, root: Path, db: Path, work: Callable[[Index, "Prepare"], Answer]) -> Answer:
        """Do something in a copy of the vault, such as that of a git revision."""
        with Vault(
            root, db=db, preset=self.preset, follow_symlinks=self.follow_symlinks, warn=self.warn,
            progress=self._progress,
        ) as copy:  # fmt: skip
            return copy.use(lambda index: work(index, copy._refresh))

    def _recovering(self, work: Callable[[Index], Answer]) -> Answer:
        try:
            try:
                return work(self._open())
            except sqlite3.Error as error:
                if not is_corruption(error):
                    raise
                self._discard_index(error)
            return work(self._open())
        except sqlite3.Error as error:
            raise as_error(error, self.index_path) from error

    def _open(self) -> Index:
        settings = self.settings()
        if self._index and not self._index.is_still_on_disk:
            self.close()
        if self._index is None:
            if (state_folder(self.root) / "history" / "journal.json").exists():
                self.warn("A reconcile was cut short. `wikidb undo` rolls it back.")
            self._index = Index(self.root, self.index_path, settings, self.warn)
        self._index.settings = settings
        return self._index

    def _discard_index(self, error: sqlite3.Error) -> None:
        self.close()
        kept = set_aside(self.index_path)
        self.warn(f"The index was corrupt ({error}), so it is rebuilt. The old one is {kept}.")


def _warn_on_stderr(message: str) -> None:
    print(f"wikidb: {message}", file=sys.stderr)
