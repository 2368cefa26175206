"""The public names. `surface.txt` may gain lines; none may ever leave it."""

import inspect
import json
import shutil
from typing import get_args

import typer

import wikidb
from tests.wiki import EXAMPLE, REPOSITORY
from wikidb.cli import COMMANDS, build_app
from wikidb.config.settings import DERIVED_KEYS, Settings
from wikidb.formats import format_names
from wikidb.query.sql_file import bundled_files

PROPOSALS = sorted((REPOSITORY / "examples/proposals").iterdir())
ASKED_AS_JSON = [
    ["sync"], ["check"], ["status"], ["explain", "orphan"], ["search", "stamp"], ["schema", "tags"],
    ["show", "stamp-api"], ["duplicates"], ["query"], ["reconcile", *PROPOSALS],
]  # fmt: skip
KEYED_BY_DATA = {"check.summary", "explain.bad", "explain.good", "show.fields"}


def commands():
    for name, command in typer.main.get_command(build_app(list(COMMANDS))).commands.items():
        shown = [option for option in command.params if not option.hidden]
        flags = [flag for option in shown for flag in option.opts if flag[0] == "-"]
        yield f"command {name}", flags
    for family in ("report", "rows"):
        yield f"formats {family}", format_names(family)


def config(table=Settings, name="config"):
    keys = {key: kind for key, kind in table.__annotations__.items() if key not in DERIVED_KEYS}
    yield name, keys
    for key, kind in keys.items():
        for inner in (kind, *get_args(kind)):
            if hasattr(inner, "_fields"):
                yield from config(inner, f"{name}.{key}")


def python():
    yield "python", wikidb.__all__
    for name in ("Finding", "Hit", "Limits", "NoteDetails", "SyncResult"):
        yield f"python {name}", getattr(wikidb, name)._fields
    for name in ("__init__", "sync", "check", "query", "search", "show", "duplicates", "undo"):
        yield (
            f"python Vault.{name}",
            list(inspect.signature(getattr(wikidb.Vault, name)).parameters)[1:],
        )


def sql(wiki):
    yield "checks", bundled_files("checks")
    for view in wiki.vault.schema():
        yield (
            f"view {view.name}",
            [n for (n,) in wiki.rows(f"select name from pragma_table_info('{view.name}')")],
        )
    for name, file in bundled_files("reports").items():
        yield f"query {name}", ["-", *(key[6:] for key in file.header if key.startswith("param "))]


def json_keys(name, value):
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict) and name not in KEYED_BY_DATA:
            yield f"json {name}", item
            for key, inner in item.items():
                yield from json_keys(f"{name}.{key}", inner)


def surface(wiki):
    shutil.copytree(EXAMPLE, wiki.root, dirs_exist_ok=True)
    shutil.copy(wiki.root / "wiki/concepts/token-bucket.md", wiki.root / "wiki/concepts/copy.md")
    groups = [*commands(), *config(), *python(), *sql(wiki)]
    for arguments in ASKED_AS_JSON:
        groups += json_keys(
            arguments[0], json.loads(wiki.run(*arguments, "--format", "json").stdout)
        )
    return {(group, name) for group, names in groups for name in names}


def test_every_public_name_is_kept_and_pinned(wiki):
    lines = (REPOSITORY / "tests/surface.txt").read_text("utf-8").splitlines()
    groups = (line.partition(": ") for line in lines)
    pinned = {(group, name) for group, _, names in groups for name in names.split()}
    today = surface(wiki)
    assert pinned - today == set(), "a released name must keep working"
    assert today - pinned == set(), "add it to surface.txt, and it is a promise"
