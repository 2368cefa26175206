"""Reading the config beside a marker. It is only ever data: nothing in it is run."""

import re
from collections.abc import Callable
from posixpath import basename, dirname
from typing import Any

from wikidb.dialects.names import inside, is_outside_index
from wikidb.dialects.obsidian import Site
from wikidb.files.encoding import Unreadable
from wikidb.text import nfc

SCRIPT_ENDINGS = (".ts", ".mts", ".js", ".mjs")
_IMPORT = re.compile(r"""\bfrom ["'](\.[\w./-]*?)(?:\.m?[jt]s)?["']""")
_MOST_SCRIPTS = 30


class Project:
    """The folder that holds a marker. Paths start there."""

    def __init__(
        self,
        dialect: str,
        marker: str,
        read: Callable[[str], str | None],
        is_folder: Callable[[str], bool],
    ) -> None:
        self.folder, self.marker = dirname(marker), basename(marker)
        self.caveat: str | None = None
        self._dialect, self._read, self._is_folder = dialect, read, is_folder

    def path(self, path: str) -> str:
        """Return a path as seen from the vault's root."""
        return inside(self.folder, nfc(path))

    def read(self, path: str) -> str | None:
        """Return a file's text, or None if it cannot be had."""
        return self._read(self.path(path))

    def is_folder(self, path: str) -> bool:
        return self._is_folder(self.path(path))

    def site(self, content: str, marker: str | None = None, /, **options: Any) -> Site:
        shown = self.path(marker or self.marker)
        return Site(self._dialect, self.path(content), shown, options, self.caveat)

    def config(self, path: str | None = None) -> dict[str, Any]:
        """Return a TOML or YAML file's data, by default the marker's; none if it cannot be read."""
        path = path or self.marker
        text = self.read(path)
        data = None if text is None else (_toml if path.endswith(".toml") else _yaml)(text)
        if not isinstance(data, dict):
            self.caveat = "unread"
        return data if isinstance(data, dict) else {}

    def code(self, *paths: str) -> str:
        """Return the text of scripts and of those that they import, to look for plain values in."""
        self.caveat = "code"
        texts: dict[str, str] = {}
        pending = list(paths)
        while pending and len(texts) < _MOST_SCRIPTS:
            path = pending.pop(0)
            if path not in texts and (text := self.read(path)) is not None:
                texts[path] = re.sub(r"(?m)^[ \t]*+(?://|\*).*", "", text)
                for name in _IMPORT.findall(texts[path])[:_MOST_SCRIPTS]:
                    pending += [inside(dirname(path), name + ending) for ending in SCRIPT_ENDINGS]
        return "\n".join(texts.values())

    def content_folder(self, value: object, default: str) -> str:
        """Return the folder that config names, or the default if that is of no use."""
        is_inside = isinstance(value, str) and not is_outside_index(self.path(value), "")
        if is_inside and self.is_folder(str(value)):
            return str(value)
        if value not in (None, default):
            self.caveat = "unread"
        return default


def dig(data: object, *keys: str) -> Any:
    """Return a nested value, or None if config has another shape."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def items(data: object) -> list[Any]:
    return data if isinstance(data, list) else []


def literals(code: str, key: str) -> list[str]:
    """Return the plain strings that JavaScript gives to a key."""
    return re.findall(rf"""\b{key}["']?\s*:\s*["'`]([^"'`$\n]*)["'`]""", code)


def _toml(text: str) -> object:
    import tomllib

    if any(line.partition("=")[0].count(".") > 500 for line in text.splitlines()):
        return None  # tomllib takes quadratic time over such a key
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return None


def _yaml(text: str) -> object:
    """Every scalar is a string, and a tag such as `!!python/name` means nothing."""
    import yaml

    from wikidb.markdown.yaml_reader import load_nodes

    try:
        root = load_nodes(text)
        return {} if root is None else yaml.BaseLoader("").construct_document(root)
    except (yaml.YAMLError, Unreadable, RecursionError):
        return None
