from typing import Annotated

import typer

from wikidb.cli import common
from wikidb.cli.streams import results
from wikidb.formats.colour import painter
from wikidb.formats.json_text import to_json
from wikidb.formats.views import markdown_lines, terminal_lines
from wikidb.query.schema import describe_views
from wikidb.text import require_choice

_FORMATS = ("terminal", "markdown", "json")


def command(
    view: Annotated[str | None, typer.Argument(metavar="[VIEW]", help="Only this view.")] = None,
    output: Annotated[str, common.format_option(*_FORMATS)] = "terminal",
    vault: common.VaultOption = None,
    db: common.DbOption = None,
    no_sync: common.NoSyncOption = False,
) -> None:
    """Describe the views that queries and checks read. They are the same in every vault."""
    require_choice("--format", output, _FORMATS)
    views = describe_views(view)
    with results() as out:
        if output == "json":
            print(to_json([view.as_json() for view in views]), file=out)
            return
        paint = painter(out)
        blocks = (
            markdown_lines(view) if output == "markdown" else terminal_lines(view, paint)
            for view in views
        )
        print("\n\n".join(map("\n".join, blocks)), file=out)
