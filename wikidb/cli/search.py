from typing import Annotated

import typer

from wikidb.cli import common
from wikidb.cli.streams import results, say
from wikidb.formats import format_names, load_format
from wikidb.formats.hits import write_hits
from wikidb.query.rows import Rows, disk_speller
from wikidb.query.search import Hit
from wikidb.text import require_choice

_FORMATS = ("terminal", *(name for name in format_names("rows") if name not in ("dot", "mermaid")))
_SCOPES = "Only a folder, project:SLUG, category:NAME, file:PATH or tag:NAME."


def command(
    words: Annotated[
        list[str], typer.Argument(metavar="TEXT...", help="The words that a note must hold.")
    ],
    scope: Annotated[str | None, typer.Option(metavar="S", help=_SCOPES)] = None,
    limit: Annotated[
        int, typer.Option("--limit", "-n", min=1, metavar="N", help="How many notes to list.")
    ] = 20,
    output: Annotated[str, common.format_option(*_FORMATS)] = "terminal",
    vault: common.VaultOption = None,
    db: common.DbOption = None,
    preset: common.PresetOption = None,
    no_sync: common.NoSyncOption = False,
    follow_symlinks: common.FollowSymlinksOption = False,
) -> None:
    """Find notes by their words, the best first."""
    require_choice("--format", output, _FORMATS)
    text = " ".join(words)
    with common.open_vault(vault, db, preset, no_sync, follow_symlinks) as opened:
        hits = opened.search(text, scope=scope, limit=limit + 1)
        opened.auto_sync = False
        speller = opened.use(lambda index: disk_speller(index.db))
        with results() as out:
            if output == "terminal":
                write_hits(hits[:limit], text, out)
            else:
                rows = Rows(list(Hit._fields), hits[:limit], speller)
                load_format("rows", output).write(rows, out)
    if len(hits) > limit:
        say(f"These are the best {limit:,}. --limit lists more.")
    elif not hits and output == "terminal":
        say(f"No note holds every word of '{text}'.")
