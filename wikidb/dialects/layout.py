"""The dialects, and which folder of a vault has which."""

import json
from collections.abc import Iterable, Mapping
from functools import lru_cache
from importlib import import_module
from types import MappingProxyType
from typing import NamedTuple

from wikidb.dialects.obsidian import DEFAULT, Dialect, Site

# Each dialect's class, in the module of its name, and the names of its markers.
# Among the markers of one folder, the earlier wins.
DIALECTS: dict[str, tuple[str, tuple[str, ...]]] = {
    "obsidian": ("Dialect", (".obsidian",)),
    "github-wiki": ("GitHubWiki", (".git", "_Sidebar.md", "_Footer.md")),
    "foam": ("Foam", (".foam", ".vscode")),
    "dendron": ("Dendron", ("dendron.yml",)),
    "logseq": ("Logseq", ("logseq",)),
    "quartz": ("Quartz", ("quartz.config.ts", "quartz.config.yaml")),
    "mkdocs": ("MkDocs", ("mkdocs.yml", "mkdocs.yaml")),
    "mdbook": ("MdBook", ("book.toml",)),
    "vitepress": ("VitePress", (".vitepress",)),
    "docusaurus": (
        "Docusaurus",
        tuple(f"docusaurus.config.{ending}" for ending in ("js", "ts", "mjs", "mts", "cjs", "cts")),
    ),
    "hugo": ("Hugo", ("hugo.toml", "hugo.yaml", "hugo.yml", "config.toml", "config.yaml")),
    "jekyll": ("Jekyll", ("_config.yml", "_config.yaml")),
    "repository": ("Repository", (".git",)),
}
GITIGNORE, VIRTUAL_ENVIRONMENT = ".gitignore", "pyvenv.cfg"
MARKERS = frozenset(
    {GITIGNORE, VIRTUAL_ENVIRONMENT, *(name for _, names in DIALECTS.values() for name in names)}
)


def marker_name(name: str) -> str | None:
    """Return the one of `MARKERS` that a file's name stands for, if any."""
    name = ".obsidian" if name.startswith(".obsidian") else name
    return name if name in MARKERS else None


def dialect_class(name: str) -> type[Dialect]:
    module = import_module(f"wikidb.dialects.{name.replace('-', '_')}")
    found: type[Dialect] = getattr(module, DIALECTS[name][0])
    return found


class LayoutData(NamedTuple):
    sites: Iterable[Site] = ()
    ignored: Mapping[str, list[str]] = MappingProxyType({})  # each .gitignore's lines, by folder
    skipped: Iterable[str] = ()  # folders that are not indexed
    linked: Mapping[str, str] = MappingProxyType({})  # symlinks, each with its indexed target

    def as_text(self) -> str:
        return json.dumps([self.sites, dict(self.ignored), self.skipped, dict(self.linked)])


class Layout:
    """A vault's dialects. The index stores it as text, and a change to that parses all again."""

    def __init__(self, text: str) -> None:
        self.text = text
        sites, self.ignored, skipped, self.linked = json.loads(text)
        self.skipped = frozenset(skipped)
        self.sites = [Site(*site) for site in sites] or [Site("obsidian", "")]
        self._by_folder = {site.folder: dialect_class(site.dialect)(site) for site in self.sites}
        self._by_folder.setdefault("", DEFAULT)
        self.has_label_first = any(each.is_label_first for each in self._by_folder.values())

    def of_folder(self, folder: str) -> Dialect:
        above = folder
        while above not in self._by_folder:
            above = above.rpartition("/")[0]
        return self._by_folder.setdefault(folder, self._by_folder[above])

    def of(self, path: str) -> Dialect:
        return self.of_folder(path.rpartition("/")[0])

    def file_kind(self, path: str) -> str:
        return self.of(path).file_kind(path)


@lru_cache(maxsize=4)
def load_layout(text: str | None) -> Layout:
    return Layout(text or LayoutData().as_text())
