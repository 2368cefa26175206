from pathlib import Path
from typing import Annotated

import typer

from wikidb.cli import common
from wikidb.cli.streams import results
from wikidb.model import WikidbError
from wikidb.starter import create_config, require_no_config
from wikidb.text import printable


def command(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="The vault, as with --vault.")
    ] = None,
    only_print: Annotated[
        bool, typer.Option("--print", help="Print the proposal, and write nothing.")
    ] = False,
    vault: common.VaultOption = None,
    db: common.DbOption = None,
    preset: common.PresetOption = None,
    follow_symlinks: common.FollowSymlinksOption = False,
) -> None:
    """Write a wikidb.toml that fits the vault. One that exists is never overwritten."""
    if folder and vault:
        raise WikidbError("The vault is named twice. Give DIR or --vault, not both.")
    with common.open_vault(folder or vault, db, preset, False, follow_symlinks) as opened:
        if not only_print:
            require_no_config(opened.root)
        proposal = opened.propose_config()
    with results() as out:
        if only_print:
            out.write(proposal.text)
            return
        path = create_config(opened.root, proposal.text)
        found = ", ".join(proposal.found) or "only defaults, as the notes show no rule yet"
        print(printable(f"Wrote {path}: {found}."), file=out)
        print("Read it over, then run `wikidb check`.", file=out)
