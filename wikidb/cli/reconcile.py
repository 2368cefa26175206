"""`reconcile`: merging proposals."""

from pathlib import Path
from typing import Annotated

import typer

from wikidb.cli import common
from wikidb.cli.streams import results, say
from wikidb.formats.json import to_json
from wikidb.formats.screen import write_patch
from wikidb.formats.yaml import to_yaml
from wikidb.reconcile import Options, Result
from wikidb.reconcile.similarity.verdict import DEFAULT_THRESHOLD
from wikidb.text import counted

_MOST_IDS = 5


@common.vault_options()
def reconcile(
    options: common.VaultOptions,
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="Proposals as YAML, JSON or Markdown; - for stdin."),
    ],
    apply: Annotated[bool, typer.Option("--apply", help="Write the change.")] = False,
    allow_delete: Annotated[
        bool, typer.Option("--allow-delete", help="Let updates and decisions remove written text.")
    ] = False,
    decisions: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A map of ids to first, second, both or neither."),
    ] = None,
    threshold: Annotated[
        float, typer.Option(metavar="0..1", help="The least similarity of two items that merge.")
    ] = DEFAULT_THRESHOLD,
    semantic: Annotated[
        bool, typer.Option("--semantic", help="Also merge English paraphrases, with a model.")
    ] = False,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Another entailment model, or its folder.")
    ] = None,
    output: Annotated[str, common.format_option("yaml", "json", "diff")] = "yaml",
) -> None:
    """Merge proposed rules and tasks into one change, with a reason for each.

    Without --apply nothing is written. Exit status 1: an item waits for a decision, or a
    verification failed.
    """
    settings = Options(apply, allow_delete, threshold, decisions, semantic, model)
    with options.open() as vault:
        result = vault.reconcile(files, settings)
    with results() as out:
        if output == "diff":
            write_patch(result.patch, out)
        else:
            data = result.as_json()
            out.write(to_json(data) + "\n" if output == "json" else to_yaml(data))
    for line in _summary(result, apply):
        say(line)
    raise typer.Exit(result.exit_status)


def _summary(result: Result, is_apply: bool) -> list[str]:
    lines = [f"Verification failed: {failure}" for failure in result.failures]
    files = ", ".join(change.path for change in result.changes)
    if result.record:
        lines.append(f"Changed {files}. `wikidb undo {result.record.id}` takes it back.")
    elif not files:
        lines.append("There is nothing to change.")
    elif is_apply or result.failures:
        lines.append("Nothing was written. Correct the proposals and run again.")
    else:
        lines.append(f"This is a preview. --apply would change {files}.")
    if result.undecided:
        ids = ", ".join(result.undecided[:_MOST_IDS])
        more = ", …" if len(result.undecided) > _MOST_IDS else ""
        needed = counted(len(result.undecided), "decision")
        lines.append(f"{needed} needed ({ids}{more}): see --decisions.")
    return lines
