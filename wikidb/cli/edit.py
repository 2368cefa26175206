"""The commands that change notes."""

from typing import Annotated

import typer

from wikidb.cli import common
from wikidb.cli.streams import print_lines, print_result
from wikidb.edits.history import Record
from wikidb.formats.json import to_json
from wikidb.model import WikidbError


@common.vault_options("preset", "no_sync", "follow_symlinks")
def undo(
    options: common.VaultOptions,
    record_id: Annotated[
        int | None, typer.Argument(metavar="[ID]", help="The apply. By default, the last.")
    ] = None,
    list_history: Annotated[
        bool, typer.Option("--list", help="Show the applies that can be undone.")
    ] = False,
    output: Annotated[str, common.format_option("terminal", "json")] = "terminal",
) -> None:
    """Undo an --apply, to the exact bytes. A later edit is never lost."""
    if list_history and record_id is not None:
        raise WikidbError("--list takes no ID. Leave out one of the two.")
    with options.open() as vault:
        if list_history:
            records = vault.history()
            lines = [_listed(record) for record in records] or ["There is nothing to undo."]
            data: object = [record.as_json() for record in records]
        else:
            record = vault.undo(record_id)
            lines, data = _undone(record), record.as_json()
    if output == "json":
        print_result(to_json(data))
    else:
        print_lines(*lines)


def _listed(record: Record) -> str:
    files = ", ".join(change.path for change in record.changes)
    return f"{record.id:>3}  {record.time}  {files}  (from {', '.join(record.sources)})"


def _undone(record: Record) -> list[str]:
    files = [f"  {'removed' if c.before is None else 'restored'} {c.path}" for c in record.changes]
    return [f"Undid apply {record.id} of {record.time}:", *files]
