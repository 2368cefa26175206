"""Bringing an index file's schema up to date."""

import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any

from wikidb.disk import bundled_sql


def migration_files() -> list[Path]:
    return sorted(bundled_sql("migrations").glob("*.sql"))


def migrate(db: sqlite3.Connection) -> None:
    """Apply what is pending. The caller holds the write lock, or two processes would collide."""
    from sqlite_utils import Database, Migrations

    migrations = Migrations("wikidb")
    files = migration_files()
    for file in files:
        migrations(name=file.stem)(_step(file))
    migrations.apply(Database(db, execute_plugins=False))
    # So that an ordinary run can tell that all is well without importing sqlite-utils.
    db.execute(f"pragma user_version = {len(files)}")


def _step(file: Path) -> Callable[[Any], None]:
    def run(database: Any) -> None:
        database.executescript(file.read_text(encoding="utf-8"))

    return run
