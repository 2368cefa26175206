"""The file or folder that a person means."""

import posixpath

from wikidb.index.connection import Index
from wikidb.model import WikidbError
from wikidb.parse.links import whole_link
from wikidb.query.words import as_indexed
from wikidb.resolve import ROOT, name_key
from wikidb.text import did_you_mean, fold

_MOST_LISTED = 5
_SHORTLIST = 50  # names, since comparing every one with care takes seconds in a large vault


def find_file(index: Index, typed: str) -> str:
    """The path of a note or attachment, from its path, its name, an alias, its title or a link."""
    typed = as_indexed(typed).strip()
    link = whole_link(typed)
    found = (
        _by_path(index, typed, is_folder=False)
        or (link and _by_path(index, link[2], is_folder=False))
        or _by_label(index, link[2] if link else typed)
    )
    if found:
        return _only(found, typed, "file")
    names = _column(
        index,
        "select iif(kind = 'note', substr(name, 1, length(name) - 3), name) from file"
        " where kind != 'folder' union all select alias from alias",
    )
    hint = _hint(posixpath.basename(typed).removesuffix(".md"), names)
    raise WikidbError(f"There is no note '{typed}'.{hint or ' `wikidb search` finds one.'}")


def find_folder(index: Index, typed: str) -> str:
    """A folder's path, from that or its name. The vault's own is `.`, and '' stays ''."""
    typed = as_indexed(typed).strip()
    if typed in ("", ".", "./", "/"):
        return typed and ROOT
    if found := _by_path(index, typed, is_folder=True):
        return _only(found, typed, "folder")
    folders = _column(index, "select path from file where kind = 'folder' and path != '.'")
    tops = ", ".join(sorted(path for path in folders if "/" not in path)[: _MOST_LISTED * 2])
    hint = _hint(typed, folders) or f" The vault has {tops or 'none'}."
    raise WikidbError(f"There is no folder '{typed}'.{hint}")


def _by_path(index: Index, typed: str, is_folder: bool) -> list[str]:
    """The closest kind of match decides: as spelt, in any case, then as the end of a path."""
    path = typed.replace("\\", "/").removeprefix("./").strip("/")
    sql = "select path from file where name_key = ? and (kind = 'folder') = ? order by path"
    namesakes = _column(index, sql, name_key(posixpath.basename(path)), is_folder)
    spellings = path + ".md", path
    for spelling in spellings:
        if spelling in namesakes:
            return [spelling]
    folded = [fold(spelling) for spelling in spellings]
    endings = tuple(f"/{spelling}" for spelling in folded)
    return [path for path in namesakes if fold(path) in folded] or [
        path for path in namesakes if fold(path).endswith(endings)
    ]


def _by_label(index: Index, label: str) -> list[str]:
    sql = "select distinct path from {} join file on id = file_id where {} = ? order by path"
    key = name_key(label)
    aliased = _column(index, sql.format("alias", "key"), key)
    return aliased or _column(index, sql.format("content", "title_key"), key)


def _only(paths: list[str], typed: str, noun: str) -> str:
    if len(paths) == 1:
        return paths[0]
    listed = ", ".join(paths[:_MOST_LISTED]) + ", …" * (len(paths) > _MOST_LISTED)
    raise WikidbError(f"'{typed}' can mean {len(paths)} {noun}s: {listed}. Give its path.")


def _hint(typed: str, names: list[str]) -> str:
    from rapidfuzz import fuzz, process

    near = process.extract(typed, names, scorer=fuzz.ratio, processor=fold, limit=_SHORTLIST)
    return did_you_mean(typed, [name for name, *_ in near], 3, cutoff=0.65)


def _column(index: Index, sql: str, *parameters: object) -> list[str]:
    return [value for (value,) in index.db.execute(sql, parameters)]
