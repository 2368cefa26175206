import sqlite3
from typing import Annotated, Any

from wikidb.cli import common
from wikidb.cli.streams import results
from wikidb.config import CONFIG_FILE
from wikidb.formats.json_text import to_json
from wikidb.index.connection import Index
from wikidb.model import VERSION
from wikidb.text import printable, require_choice

_FORMATS = ("terminal", "json")
_COUNTS = {
    "notes": "select count(*) from notes",
    "audited": "select count(*) from audited",
    "attachments": "select count(*) from files where ext != 'md'",
    "links": "select count(*) from links",
    "tags": "select count(distinct tag) from tags",
}


def command(
    output: Annotated[str, common.format_option(*_FORMATS)] = "terminal",
    vault: common.VaultOption = None,
    db: common.DbOption = None,
    preset: common.PresetOption = None,
    no_sync: common.NoSyncOption = False,
    follow_symlinks: common.FollowSymlinksOption = False,
) -> None:
    """Say where the vault, its config and its index are, and what they hold."""
    require_choice("--format", output, _FORMATS)
    with common.open_vault(vault, db, preset, no_sync, follow_symlinks) as opened:
        facts = opened.use(_facts)
    with results() as out:
        if output == "json":
            print(to_json(facts), file=out)
            return
        for key, value in facts.items():
            text = f"{value:,}" if type(value) is int else printable(str(value or "none"))
            print(f"{key.replace('_', ' '):<12} {text}", file=out)


def _facts(index: Index) -> dict[str, Any]:
    settings, db = index.settings, index.db
    with index.reading():
        counts = {name: db.execute(sql).fetchone()[0] for name, sql in _COUNTS.items()}
    size = db.execute("select page_count * page_size from pragma_page_count, pragma_page_size")
    return {
        "vault": str(index.root),
        "config": str(index.root / CONFIG_FILE) if settings.has_config_file else None,
        "preset": settings.preset,
        "index": str(index.path),
        "index_bytes": size.fetchone()[0],
        **counts,
        "version": VERSION,
        "sqlite": sqlite3.sqlite_version,
    }
