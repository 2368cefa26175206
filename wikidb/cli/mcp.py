import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from wikidb.cli import common
from wikidb.cli.streams import say
from wikidb.index.location import find_vault
from wikidb.model import Warn, WikidbError
from wikidb.vault import Vault


def command(
    allow_write: Annotated[
        bool, typer.Option("--allow-write", help="Let the tool reconcile apply its change.")
    ] = False,
    semantic: Annotated[
        bool, typer.Option("--semantic", help="Have reconcile merge paraphrases, with a model.")
    ] = False,
    vault: common.VaultOption = None,
    db: common.DbOption = None,
    preset: common.PresetOption = None,
    follow_symlinks: common.FollowSymlinksOption = False,
) -> None:
    """Serve the vault to agents, over MCP on stdin and stdout."""
    root = _root(vault)
    try:
        from wikidb.mcp.server import build_server
    except ImportError as error:
        raise WikidbError(
            f"`wikidb mcp` needs the extra `mcp` ({error}). "
            "In wikidb's checkout, run: pip install '.[mcp]'"
        ) from None

    def open_vault(warn: Warn) -> Vault:
        return Vault(root, db=db, preset=preset, follow_symlinks=follow_symlinks, warn=warn)

    if sys.stdin.isatty():
        say(f"Serving {root} to an MCP client on stdin. Ctrl-D ends it.")
    with suppress(KeyboardInterrupt):
        build_server(open_vault, allow_write, semantic).run()


def _root(named: Path | None) -> Path:
    """A fault in the config is left for each call to report: the agent may be about to mend it."""
    root = Vault(named or find_vault(Path())).root
    if not root.is_dir():
        raise WikidbError(f"The vault {root} is not a folder. Check the path.")
    # Clients often start their servers in one of these.
    if not named and root in (root.parent, Path(os.path.realpath(os.path.expanduser("~")))):
        raise WikidbError(f"The working folder {root} is no vault. Name one with --vault.")
    return root
