"""A link and the files that bear its name, to the one it means. Pure."""

import posixpath
from collections.abc import Iterable
from typing import NamedTuple

from wikidb.text import fold

ROOT = "."  # the path of the vault's own folder


class Resolution(NamedTuple):
    path: str | None
    is_ambiguous: bool = False


BROKEN = Resolution(None)


def name_key(name: str) -> str:
    """What a file's name shares with every target that could mean it."""
    key = fold(name)
    while key.endswith(".md"):
        key = key[:-3]
    return key


def target_key(target: str, source_folder: str) -> str:
    """The `name_key` of a target's candidates."""
    name = target.rstrip("/").rpartition("/")[2]
    if name in ("", ".", ".."):
        name = posixpath.basename(path_from(source_folder, target))
    return name_key(name)


def path_from(folder: str, target: str) -> str:
    """Where a target leads when it is read as a path from a folder."""
    if target.startswith("/"):
        return posixpath.normpath(target.lstrip("/"))
    return posixpath.normpath(posixpath.join(folder, target))


def is_out_of_sight(target: str, source_folder: str) -> bool:
    """Whether a path leaves the vault or enters a hidden folder."""
    path = path_from(source_folder, target)
    return path != ROOT and (path.startswith(".") or "/." in path)


class Namesakes:
    """The files and folders that share one `name_key`."""

    def __init__(self, files: Iterable[str], folders: Iterable[str] = ()) -> None:
        self._folders = {fold(path): path for path in folders}
        self._by_name: dict[str, list[tuple[str, str]]] = {}
        self._by_path: dict[str, list[str]] = {}
        # In the order of preference: the shortest path, then the alphabet.
        for _, folded, path in sorted((len(path), fold(path), path) for path in files):
            self._by_name.setdefault(posixpath.basename(folded), []).append((folded, path))
            self._by_path.setdefault(folded, []).append(path)
        self._by_tail: dict[str, dict[str, list[str]]] = {}

    def resolve(self, target: str, source_folder: str, kind: str = "wikilink") -> Resolution:
        found = self._file(target, source_folder, kind)
        if found.path or kind in ("wikilink", "canvas"):
            return found
        if kind == "relation":  # a branch called `feat/login` has the note `login`
            return self._file(target.rpartition("/")[2], source_folder, kind)
        wanted = fold(target)
        nearby = self._folders.get(path_from(fold(source_folder), wanted))
        from_root = None if wanted.startswith(".") else self._folders.get(path_from("", wanted))
        return Resolution(nearby or from_root)

    def _file(self, target: str, source_folder: str, kind: str) -> Resolution:
        name = fold(target).rpartition("/")[2]
        suffixes = ["", ".md"] if "." in name else [".md"]
        is_path_like = kind in ("markdown", "reference")
        if is_path_like and "." not in name:
            suffixes.append("")  # as GitHub finds LICENSE
        for suffix in suffixes:
            if name + suffix in self._by_name:
                found = self._choose(target + suffix, source_folder, is_path_like)
                if found.path or not is_path_like:
                    return found
        return BROKEN

    def _choose(self, target: str, source_folder: str, is_path_like: bool) -> Resolution:
        is_relative = target.startswith(("./", "../"))
        if is_relative or is_path_like:
            nearby = self._exact(path_from(source_folder, target))
            if nearby or is_relative:
                return Resolution(nearby)
        from_root = self._exact(path_from("", target))
        if from_root or target.startswith("/"):
            return Resolution(from_root)
        folder = fold(source_folder)
        under = self._ending_with(fold(posixpath.normpath(target)))
        if not under:
            return BROKEN
        winner = (under.get(folder) or under[""])[0]
        is_beside_source = posixpath.dirname(winner) == source_folder
        return Resolution(winner, len(under[""]) > 1 and not is_beside_source)

    def _exact(self, path: str) -> str | None:
        # Paths that differ only in case can coexist on Linux; the one as written is meant.
        paths = self._by_path.get(fold(path))
        return (path if path in paths else paths[0]) if paths else None

    def _ending_with(self, tail: str) -> dict[str, list[str]]:
        """The paths that end with `tail`, under each folder above them: cheap for the next link."""
        if not self._by_tail:
            for candidates in self._by_name.values():
                for folded, path in candidates:
                    parts = folded.split("/")
                    for cut in range(1, len(parts)):
                        self._by_tail.setdefault("/".join(parts[cut:]), {"": []})[""].append(path)
        under = self._by_tail.get(tail, {})
        if len(under) == 1 and len(under[""]) > 1:
            for path in under[""]:
                folder = fold(path)
                while folder := posixpath.dirname(folder):
                    under.setdefault(folder, []).append(path)
        return under


def spell_target(path: str, namesakes: Namesakes, source_folder: str, kind: str) -> str:
    """The plainest target by which a link of this kind, in this folder, reaches `path`."""
    if kind == "canvas":
        return path
    if kind == "markdown":
        relative = posixpath.relpath("/" + path, "/" + source_folder)
        return "".join(f"%{ord(c):02X}" if c in " %#?()<>:" else c for c in relative)
    bare = path[:-3] if path.lower().endswith(".md") and kind != "reference" else path
    name = posixpath.basename(bare)
    is_enough = namesakes.resolve(name, source_folder, kind) == Resolution(path)
    return name if is_enough else bare
