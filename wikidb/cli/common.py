"""The options that commands share, and the vault that they name."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from wikidb.cli.streams import ProgressBar, say
from wikidb.index.location import find_vault
from wikidb.vault import Vault

VaultOption = Annotated[
    Path | None,
    typer.Option("--vault", metavar="DIR", help="The vault. By default, the nearest one above."),
]
DbOption = Annotated[
    Path | None,
    typer.Option("--db", metavar="FILE", help="The index. By default WIKIDB_DB, else the cache."),
]
PresetOption = Annotated[
    str | None, typer.Option("--preset", metavar="NAME", help="Apply a preset, such as llm-wiki.")
]
NoSyncOption = Annotated[
    bool, typer.Option("--no-sync", help="Answer from the index as it is, which may be stale.")
]
FollowSymlinksOption = Annotated[
    bool, typer.Option("--follow-symlinks", help="Also follow symlinks that leave the vault.")
]
LangOption = Annotated[
    str | None, typer.Option("--lang", metavar="en|ko", help="The language of the report.")
]
TimeoutOption = Annotated[
    float, typer.Option("--timeout", metavar="SECONDS", min=0, help="Stop SQL that runs longer.")
]
SelectOption = Annotated[
    list[str] | None,
    typer.Option("--select", metavar="IDS", help="Only these checks, comma-separated."),
]
IgnoreOption = Annotated[
    list[str] | None, typer.Option("--ignore", metavar="IDS", help="Not these checks.")
]


def check_ids(lists: list[str]) -> list[str]:
    return [name.strip() for names in lists for name in names.split(",") if name.strip()]


def format_option(*names: str) -> Any:
    return typer.Option(
        "--format", "-f", metavar="NAME", help=", ".join(names) + ".", autocompletion=lambda: names
    )


@contextmanager
def open_vault(
    vault: Path | None,
    db: Path | None = None,
    preset: str | None = None,
    no_sync: bool = False,
    follow_symlinks: bool = False,
    near: Path | None = None,
) -> Iterator[Vault]:
    """Without `vault`, the one at or above `near`, else the working folder."""
    is_missing = near is not None and not os.path.lexists(near) and near.suffix.lower() != ".md"
    with (
        closing(ProgressBar()) as progress,
        Vault(
            vault or (near if near and is_missing else find_vault(near or Path())),
            db=db,
            preset=preset,
            auto_sync=not no_sync,
            follow_symlinks=follow_symlinks,
            warn=say,
            progress=progress,
        ) as opened,
    ):
        yield opened
