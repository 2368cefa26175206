"""File names and paths: which files are notes, and which names a link's target can mean."""

import posixpath

from wikidb.text import fold

ROOT = "."  # the path of the vault's own folder
NOTE_EXTENSION = ".md"  # of a new note, and of a target that has none

_KINDS = {"md": "note", "canvas": "canvas"}


def extension(path: str) -> str:
    """Return a file's extension in lower case, without the dot."""
    _, dot, ending = path.rpartition(".")
    return ending.lower() if dot and "/" not in ending else ""


def file_kind(path: str) -> str:
    """Return `note`, `canvas` or `attachment`."""
    return _KINDS.get(extension(path), "attachment")


def is_note(path: str) -> bool:
    return file_kind(path) == "note"


def is_markdown(path: str) -> bool:
    """Tell whether a file holds Markdown, whether or not it is indexed as a note."""
    return is_note(path) or extension(path) == "markdown"


def without_extension(path: str) -> str:
    """Drop a note's extension. Any other file keeps its own."""
    return path.rpartition(".")[0] if is_note(path) else path


def note_name(path: str) -> str:
    return without_extension(path.rpartition("/")[2])


def name_key(name: str) -> str:
    """Return the key that a file's name shares with every target that could mean it."""
    key = fold(name)
    while key.endswith(NOTE_EXTENSION):
        key = key.removesuffix(NOTE_EXTENSION)
    return key


def path_key(path: str) -> str:
    return name_key(path.rpartition("/")[2])


def target_key(target: str, source_folder: str) -> str:
    """Return the `name_key` of a target's candidates."""
    name = target.rstrip("/").rpartition("/")[2]
    if name in ("", ".", ".."):
        name = posixpath.basename(path_from(source_folder, target))
    return name_key(name)


def path_from(folder: str, target: str) -> str:
    """Read a target as a path from a folder."""
    if target.startswith("/"):
        return posixpath.normpath(target.lstrip("/"))
    return posixpath.normpath(posixpath.join(folder, target))


def is_outside_index(target: str, source_folder: str) -> bool:
    """Tell whether a path leaves the vault or enters a hidden folder."""
    path = path_from(source_folder, target)
    return path != ROOT and (path.startswith(".") or "/." in path)
