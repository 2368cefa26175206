import sqlite3
from collections.abc import Iterator
from typing import Annotated, Any

from wikidb.cli import common
from wikidb.cli.streams import results
from wikidb.config import CONFIG_FILE
from wikidb.formats.json_text import to_json
from wikidb.index.connection import Index
from wikidb.model import VERSION, WikidbError
from wikidb.text import printable, require_choice
from wikidb.watch.presence import CRASHED, RUNNING, STOPPED, Files, Presence, find_watcher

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
    """Say where the vault, its config and its index are, and whether a watcher runs."""
    require_choice("--format", output, _FORMATS)
    with common.open_vault(vault, db, preset, no_sync, follow_symlinks) as opened:
        files = Files.beside(opened.index_path)
        try:
            facts = opened.use(_facts)
        except WikidbError:
            # A watcher outlasts a broken config or a missing vault, and that is when one asks.
            if (watcher := find_watcher(files)).state != STOPPED:
                _write(
                    {"vault": str(opened.root), "index": str(opened.index_path)}, watcher, output
                )
            raise
    _write(facts, find_watcher(files), output)


def _write(facts: dict[str, Any], watcher: Presence, output: str) -> None:
    with results() as out:
        if output == "json":
            print(to_json({**facts, "watcher": watcher._asdict()}), file=out)
            return
        for key, value in (*facts.items(), *_watcher_lines(watcher, facts["vault"])):
            text = f"{value:,}" if type(value) is int else printable(str(value or "none"))
            print(f"{key.replace('_', ' '):<12} {text}", file=out)


def _watcher_lines(watcher: Presence, vault: str) -> Iterator[tuple[str, str]]:
    if watcher.state == RUNNING:
        how = watcher.mode or "starting"
        where = "" if watcher.vault in (None, vault) else f", on {watcher.vault}"
        yield "watcher", f"running (pid {watcher.pid}, {how}) since {watcher.started}{where}"
        yield from (("watch error", error) for error in watcher.errors)
    elif watcher.state == CRASHED:
        yield "watcher", f"not running: the one started {watcher.started} crashed or was killed"
    else:
        yield "watcher", "not running"
    if watcher.log:
        yield "watch log", watcher.log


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
