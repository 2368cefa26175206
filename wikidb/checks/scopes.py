"""Which files a run reports on. Links always resolve against the whole vault."""

import json
import os
from collections.abc import Callable, Iterable
from typing import Any

from wikidb.index.connection import Index
from wikidb.model import WikidbError
from wikidb.resolve import name_key
from wikidb.text import did_you_mean, fold, nfc

ALL = "all"
_FORMS = "all, a top folder's name, project:SLUG, category:NAME, file:PATH or tag:NAME"


def scope_paths(index: Index, scope: str) -> set[str] | None:
    """The paths in a scope, audited or not; None for all. One that matches nothing is an error."""
    scope = nfc(scope).strip()
    if scope in (ALL, ".", "./"):
        return None
    if not scope:
        raise WikidbError(f"The scope is empty. Leave --scope out, or give {_FORMS}.")
    kind, colon, value = scope.partition(":")
    if not colon or find_path(index, scope, "folder"):
        return _folder(index, scope)
    if kind not in _KINDS:
        hint = did_you_mean(kind, _KINDS) or f" Give {_FORMS}."
        raise WikidbError(f"The scope '{scope}' is of no known kind.{hint}")
    if not value.strip():
        raise WikidbError(f"The scope '{scope}' names no {kind}. Put its name after the colon.")
    find, choices = _KINDS[kind]
    paths = find(index, value.strip())
    if not paths:
        known = _column(index, choices)
        if fold(value.strip()) in map(fold, known):
            raise WikidbError(f"The scope '{scope}' holds no note yet. Give another scope.")
        hint = did_you_mean(value, known, 3) or " Check its spelling."
        raise WikidbError(f"The scope '{scope}' matches no note.{hint}")
    return paths


def find_path(index: Index, path: str, kind: str | None = None) -> str | None:
    """An indexed path, in whatever case it was typed."""
    path = nfc(path).replace("\\", "/").removeprefix("./").strip("/")
    sql = "select path from file where name_key = ? and kind = coalesce(?, kind) order by path"
    found = _column(index, sql, name_key(path.rpartition("/")[2]), kind)
    return path if path in found else next((p for p in found if fold(p) == fold(path)), None)


def under(index: Index, folder: str) -> set[str]:
    sql = "select path from file where path > ? and path < ?"
    return {folder, *_column(index, sql, folder + "/", folder + "0")}  # `0` follows `/`


def _column(index: Index, sql: str, *parameters: Any) -> list[str]:
    return [value for (value,) in index.db.execute(sql, parameters)]


def _folder(index: Index, name: str) -> set[str]:
    if folder := find_path(index, name, "folder"):
        return under(index, folder)
    if note := find_path(index, name, "note"):
        raise WikidbError(f"The scope '{name}' is not known. Did you mean 'file:{note}'?")
    folders = _column(index, "select path from file where kind = 'folder' and folder = ''")
    hint = did_you_mean(name, [ALL, *folders]) or f" Give {_FORMS}."
    raise WikidbError(f"The scope '{name}' is not known.{hint}")


def _in_folders_named(index: Index, name: str) -> set[str]:
    sql = "select path from file where name_key = ? and kind = 'folder'"
    return set().union(*(under(index, folder) for folder in _column(index, sql, name_key(name))))


def _project(index: Index, slug: str) -> set[str]:
    hierarchy = index.settings.hierarchy
    rows = index.db.execute(
        """
        with recursive
        named as (select id from file where name_key = :key and kind = 'note'),
        members(id) as (
            select id from named
            union select id from file where path in (select value from json_each(:inside))
            union select file_id from link
            where resolved_id in named and field in (select value from json_each(:projects))
            union select file_id from link_fault join link using (file_id, seq)
            where name_key = :key and field in (select value from json_each(:projects))
            union select file_id from members join link on resolved_id = members.id
            where role = 'parent' or field in (select value from json_each(:relations))
        )
        select path from members cross join file using (id) where kind != 'folder'
        """,
        {
            "key": name_key(slug),
            "inside": _json(_in_folders_named(index, slug)),
            "projects": _json(hierarchy.project_fields),
            "relations": _json(hierarchy.relation_fields),
        },
    )
    return {path for (path,) in rows}


def _category(index: Index, name: str) -> set[str]:
    wanted = fold(name).strip("/")
    names = [
        category_name
        for category_name, category in index.settings.categories.items()
        if wanted == fold(category_name)
        or any(f"/{fold(folder)}".endswith(f"/{wanted}") for folder in category.folders)
    ]
    if not names:
        return _in_folders_named(index, name)
    sql = "select path from file where category in (select value from json_each(?))"
    return set(_column(index, sql, _json(names)))


def _file(index: Index, path: str) -> set[str]:
    if os.path.isabs(path):
        path = os.path.realpath(path).removeprefix(f"{index.root}{os.sep}")
    found = find_path(index, path, "note") or find_path(index, path + ".md", "note")
    if found:
        return {found}
    sql = "select path from file where name_key = ? and kind = 'note'"
    namesakes = _column(index, sql, name_key(path))
    if len(namesakes) > 1:
        some = ", ".join(sorted(namesakes)[:3])
        raise WikidbError(f"Several notes are named '{path}'. Give a path, such as {some}.")
    return set(namesakes)


def _tag(index: Index, name: str) -> set[str]:
    wanted = fold(name).removeprefix("#").rstrip("/") + "/"
    spellings = _column(index, "select distinct tag from tag")
    tags = [tag for tag in spellings if f"{fold(tag)}/".startswith(wanted)]
    sql = "select path from tags where tag in (select value from json_each(?))"
    return set(_column(index, sql, _json(tags)))


def _json(values: Iterable[str]) -> str:
    return json.dumps(list(values))


# Each kind's finder, and the SQL for the values that a misspelt one may have meant.
_KINDS: dict[str, tuple[Callable[[Index, str], set[str]], str]] = {
    "project": (
        _project,
        "select name from notes where category in (select name from category where is_root)"
        " union select name from file where kind = 'folder'",
    ),
    "category": (_category, "select name from category"),
    "file": (_file, "select path from notes"),
    "tag": (_tag, "select distinct tag from tags"),
}
