import os
from pathlib import Path
from typing import Annotated

import typer

from wikidb.cli import common
from wikidb.cli.streams import results
from wikidb.formats.json_text import to_json
from wikidb.formats.note_details import write_details
from wikidb.index.scan import storable
from wikidb.text import require_choice

_FORMATS = ("terminal", "json")


def command(
    note: Annotated[str, typer.Argument(metavar="NOTE", help="A path, name, alias or title.")],
    limit: Annotated[
        int, typer.Option("--limit", "-n", min=1, metavar="N", help="The longest that a list gets.")
    ] = 50,
    output: Annotated[str, common.format_option(*_FORMATS)] = "terminal",
    vault: common.VaultOption = None,
    db: common.DbOption = None,
    preset: common.PresetOption = None,
    no_sync: common.NoSyncOption = False,
    follow_symlinks: common.FollowSymlinksOption = False,
) -> None:
    """Show one note's fields, links, backlinks, findings and unlinked mentions."""
    require_choice("--format", output, _FORMATS)
    file = Path(note) if os.path.isfile(note) else None
    with common.open_vault(vault, db, preset, no_sync, follow_symlinks, file) as opened:
        if file and (place := file.parent.resolve() / file.name).is_relative_to(opened.root):
            note = storable(place.relative_to(opened.root).as_posix())
        details = opened.show(note, limit=limit)
    with results() as out:
        if output == "json":
            print(to_json(details.as_json()), file=out)
        else:
            write_details(details, out)
