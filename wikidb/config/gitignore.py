"""Which paths git ignores, by the `.gitignore` files in the vault."""

import re
from collections.abc import Mapping
from contextlib import suppress
from fnmatch import translate
from functools import cache, cached_property

from wikidb.config.patterns import Globs
from wikidb.model import WikidbError


class GitIgnore:
    def __init__(self, lines: Mapping[str, list[str]]) -> None:
        """`lines` are the patterns of each file, by its folder."""
        self._files = {folder: _IgnoreFile(patterns) for folder, patterns in lines.items()}
        self._ignores_folder = cache(lambda folder: self.ignores(folder, is_folder=True))

    def ignores(self, path: str, is_folder: bool = False) -> bool:
        if not (self._files and path):
            return False
        folder = path.rpartition("/")[0]
        if path.count("/") < 200 and self._ignores_folder(folder):
            return True
        while True:  # the nearest file that speaks of it decides
            if file := self._files.get(folder):
                verdict = file.verdict(path[len(folder) :].lstrip("/"), is_folder)
                if verdict is not None:
                    return verdict
            if not folder:
                return False
            folder = folder.rpartition("/")[0]


class _IgnoreFile:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines

    @cached_property
    def _last_parts(self) -> list[re.Pattern[str]]:
        parts = (line.lstrip("!").rstrip("/").rpartition("/")[2] for line in self._lines)
        return [
            re.compile(translate("*" if "\\" in part else part.replace("[^", "[!")))
            for part in parts
        ]

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Only the patterns whose last part fits the name are tried, which is seldom any."""
        name = path.rpartition("/")[2]
        for line, last_part in zip(self._lines[::-1], self._last_parts[::-1], strict=True):
            if last_part.match(name) and (is_folder or not line.endswith("/")):
                with suppress(WikidbError):  # git too skips a pattern that is not valid
                    found = _globs(line).verdict(f"{path}/" if is_folder else path)
                    if found is not None:
                        return found
        return None


@cache
def _globs(line: str) -> Globs:
    return Globs([line], ".gitignore")
