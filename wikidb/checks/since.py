"""The findings that a vault had at a git commit."""

import os
import shutil
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from wikidb.checks.audit import check_unaudited
from wikidb.checks.catalogue import Check, choose_checks, load_checks
from wikidb.checks.known import Key, count_keys
from wikidb.checks.report import Request
from wikidb.checks.runner import Prepare
from wikidb.checks.snapshot import write_snapshot
from wikidb.checks.store import Store
from wikidb.config import CONFIG_FILE, obsidian
from wikidb.disk import STATE_FOLDER, cause, is_inside, read_inside
from wikidb.index.connection import Index
from wikidb.model import WikidbError


class Past(NamedTuple):
    keys: Counter[Key]
    caveat: str | None = None  # the key of a remark


# Does some work in the vault at one path, with its index at another.
Visit = Callable[[Path, Path, Callable[[Index, Prepare], Past]], Past]


def findings_at(
    commit: str,
    today: Index,
    checks: list[Check],
    unaudited: Collection[str],
    request: Request,
    visit: Visit,
) -> Past:
    """In the whole vault, whatever the scope: a note may have been outside it then."""

    def gather(index: Index, prepare: Prepare) -> Past:
        if not index.note_count:
            return Past(Counter(), "since-empty")
        catalogue = load_checks(index.root, index.settings)
        chosen: list[Check] = []
        for check in checks:
            with suppress(WikidbError):  # such as one whose taxonomy was yet to be written
                chosen += choose_checks(index, catalogue, [check.id])
        store = Store(index, catalogue, prepare, request.limits)
        with store.current(chosen):
            named = check_unaudited(index, chosen, unaudited, prepare, request.limits)
            return Past(count_keys(store.load(chosen)) | count_keys(named))

    try:
        with TemporaryDirectory(prefix="wikidb-", ignore_cleanup_errors=True) as scratch:
            copy = Path(os.path.realpath(scratch), "vault")
            copy.mkdir()
            db = copy.with_name("index.db")
            # Starting from today's index, only the notes that differ are parsed.
            with closing(sqlite3.connect(db)) as seed:
                today.db.backup(seed)
            write_snapshot(today.root, commit, copy)
            _lend_settings(today, copy)
            try:
                return visit(copy, db, gather)
            except WikidbError:
                # The change that mends a broken config must be able to pass.
                _drop_settings(copy)
                _lend_settings(today, copy)
                past = visit(copy, db, gather)
                return past._replace(caveat=past.caveat or "since-config")
    except OSError as error:
        raise WikidbError(
            f"Cannot copy the revision to a temporary folder: {cause(error)}. "
            "Make room there, or set TMPDIR."
        ) from error


def _lend_settings(today: Index, copy: Path) -> None:
    """Supply those that the commit lacks, as they may be untracked or new."""
    checks = load_checks(today.root, today.settings).values()
    own_checks = [check.file.origin for check in checks if not check.file.is_bundled]
    for name in (CONFIG_FILE, *obsidian.FILES, *own_checks):
        path = copy / name
        if is_inside(copy, path) and not os.path.lexists(path):
            with suppress(WikidbError, FileExistsError, NotADirectoryError):
                if (data := read_inside(today.root, name)) is not None:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(data)


def _drop_settings(copy: Path) -> None:
    for path in (copy / CONFIG_FILE, copy / STATE_FOLDER):
        if path.is_symlink() or not path.is_dir():
            path.unlink(missing_ok=True)
        else:
            shutil.rmtree(path)
