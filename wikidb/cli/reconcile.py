import sys
from pathlib import Path
from typing import Annotated, Any, TextIO

import typer
import yaml

from wikidb.cli import common
from wikidb.cli.streams import results, say
from wikidb.formats.json_text import to_json
from wikidb.reconcile import Options, Result
from wikidb.similarity.verdict import DEFAULT_THRESHOLD
from wikidb.text import counted, printable, require_choice

_FORMATS = ("yaml", "json", "diff")
_TAG = "tag:yaml.org,2002:"


def command(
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
    output: Annotated[str, common.format_option(*_FORMATS)] = "yaml",
    vault: common.VaultOption = None,
    db: common.DbOption = None,
    preset: common.PresetOption = None,
    no_sync: common.NoSyncOption = False,
    follow_symlinks: common.FollowSymlinksOption = False,
) -> None:
    """Merge proposed rules and tasks into one change, with a reason for each.

    Without --apply nothing is written. Exit status 1: an item waits for a decision, or a
    verification failed.
    """
    require_choice("--format", output, _FORMATS)
    options = Options(apply, allow_delete, threshold, decisions, semantic, model)
    with common.open_vault(vault, db, preset, no_sync, follow_symlinks) as opened:
        result = opened.reconcile(files, options)
    with results() as out:
        if output == "diff":
            _write_patch(result.patch, out)
        else:
            data = result.as_json()
            out.write(to_json(data) + "\n" if output == "json" else _to_yaml(data))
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
        lines.append("Nothing was written. Mend the proposals and run again.")
    else:
        lines.append(f"This is a preview. --apply would change {files}.")
    if result.undecided:
        ids = ", ".join(result.undecided[:5]) + (", …" if result.undecided[5:] else "")
        lines.append(
            f"{counted(len(result.undecided), 'decision')} needed ({ids}): see --decisions."
        )
    return lines


def _write_patch(patch: bytes, out: TextIO) -> None:
    if out.isatty():
        lines = patch.decode(errors="replace").replace("\r\n", "\n").expandtabs(4).split("\n")
        out.write("\n".join(map(printable, lines)))
    else:
        sys.stdout.buffer.write(patch)


def _to_yaml(data: dict[str, Any]) -> str:
    # The emitter in C is several times faster, but it escapes emoji, and not every build has it.
    is_fit = yaml.__with_libyaml__ and max(to_json(data)) <= "\uffff"
    dumper: Any = yaml.CSafeDumper if is_fit else yaml.SafeDumper
    text: str = yaml.serialize(_node(data), Dumper=dumper, allow_unicode=True, width=1 << 30)
    # YAML leaves the marks that reorder a line as they are. By now they are inside quotes.
    return "\n".join(map(printable, text.split("\n")))


def _node(value: Any) -> yaml.Node:
    if isinstance(value, dict):
        pairs = [(_node(key), _node(inner)) for key, inner in value.items()]
        return yaml.MappingNode(_TAG + "map", pairs)
    if isinstance(value, list):
        return yaml.SequenceNode(_TAG + "seq", [_node(inner) for inner in value])
    if not isinstance(value, str):
        return yaml.representer.SafeRepresenter().represent_data(value)
    # Lines as a block; anything that could steer a terminal, escaped.
    is_safe = printable(flat := value.replace("\n", " ")) == flat
    style = '"' if not is_safe else "|" if "\n" in value else None
    return yaml.ScalarNode(_TAG + "str", value.encode(errors="replace").decode(), style=style)
