from typing import Annotated

import typer

from wikidb.cli import common
from wikidb.cli.streams import results
from wikidb.formats.json_text import to_json
from wikidb.text import require_choice

_FORMATS = ("terminal", "json")


def command(
    full: Annotated[bool, typer.Option("--full", help="Hash every file again.")] = False,
    output: Annotated[str, common.format_option(*_FORMATS)] = "terminal",
    vault: common.VaultOption = None,
    db: common.DbOption = None,
    preset: common.PresetOption = None,
    follow_symlinks: common.FollowSymlinksOption = False,
) -> None:
    """Bring the index up to date. Other commands do this by themselves."""
    require_choice("--format", output, _FORMATS)
    with common.open_vault(vault, db, preset, follow_symlinks=follow_symlinks) as opened:
        counts = opened.sync(full)._asdict()
    words = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    with results() as out:
        print(to_json(counts) if output == "json" else f"Notes: {words}", file=out)
