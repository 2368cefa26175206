import re
from typing import Annotated, Any

import typer

from wikidb.cli import common
from wikidb.cli.streams import results
from wikidb.formats import format_names, load_format
from wikidb.model import WikidbError
from wikidb.query.guard import MOST_ROWS, MOST_SECONDS, Limits
from wikidb.text import nfc

# Not `007` or `1.10`: as numbers they would lose what was typed.
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(\.[0-9]+)?")


def command(
    sql: Annotated[str, typer.Argument(metavar="SQL", help="One select statement.")],
    parameters: Annotated[
        list[str] | None,
        typer.Option("--param", "-p", metavar="KEY=VALUE", help="A value for :KEY in the SQL."),
    ] = None,
    output: Annotated[str, common.format_option(*format_names("rows"))] = "table",
    timeout: common.TimeoutOption = MOST_SECONDS,
    max_rows: Annotated[int, typer.Option(min=1, help="Stop at more rows.")] = MOST_ROWS,
    vault: common.VaultOption = None,
    db: common.DbOption = None,
    preset: common.PresetOption = None,
    no_sync: common.NoSyncOption = False,
    follow_symlinks: common.FollowSymlinksOption = False,
) -> None:
    """Ask a question in SQL, read-only."""
    formatter = load_format("rows", output)
    values = dict(map(_parameter, parameters or ()))
    with (
        common.open_vault(vault, db, preset, no_sync, follow_symlinks) as opened,
        opened.stream(nfc(sql), values, Limits(timeout, max_rows)) as rows,
        results() as out,
    ):
        formatter.write(rows, out)


def _parameter(pair: str) -> tuple[str, Any]:
    key, equals, value = nfc(pair).partition("=")
    if not equals or not key:
        raise WikidbError(f"The parameter '{pair}' has no value. Write it as -p KEY=VALUE.")
    number = _NUMBER.fullmatch(value)
    return key.lstrip(":"), value if not number else float(value) if number[1] else int(value)
