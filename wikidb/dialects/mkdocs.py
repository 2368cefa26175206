"""An MkDocs site, with Python-Markdown's syntax and slugs."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from posixpath import basename
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from wikidb.dialects.anchors import ANY_ID, Anchors, Slugs, rendered
from wikidb.dialects.links import URL_KINDS
from wikidb.dialects.names import (
    NOTE_EXTENSION,
    inside,
    is_note,
    name_key,
    note_name,
    path_key,
    without_extension,
)
from wikidb.dialects.obsidian import Files, Site, Target
from wikidb.dialects.project import Project, dig, items
from wikidb.dialects.site import SiteDialect, find_in_prose, footnote_ids, names_file
from wikidb.markdown.syntax import Syntax
from wikidb.text import fold, nfc

if TYPE_CHECKING:
    from wikidb.markdown.document import Document

_SNIPPET = re.compile(rb"""(?m)(?:-8<-+ +|\{%-?\s*include(?:-markdown)?\s+)["']([^"'\n:]+)""")
_TAB = re.compile(rb'(?m)^[ \t]*===[+!]* +"(.*)"')
_GENERATED = re.compile(rb"(?m)^[ \t]*(?:::: |-+8<-+[ \t]*$)|\{!|\{% *(?!include)|^\{\{")
_DIRECTIVE = re.compile(rb"<!--\s*+[\w-]+:")  # a comment that a hook may replace
_TAB_ID = re.compile(r"__(?:tabbed|codelineno|span|code)[-_][\d_-]+|only-(?:light|dark)")
_BY_NAME = {"roamlinks", "autolinks", "ezlinks", "obsidian-bridge", "wikilinks", "pub-obsidian"}
_ADD_PAGES = {"gen-files", "monorepo", "multirepo", "api-autonav", "autoapi", "simple", "gallery"}
_ADD_LABELS = {"autorefs", "mkdocstrings", "macros"}
_CHANGE_NO_URL = {"search", "minify", "social", "glightbox", "git-revision-date-localized"}


def _slug(text: str) -> str:
    return _unicode_slug(normalize("NFKD", text).encode("ascii", "ignore").decode())


def _unicode_slug(text: str) -> str:
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", nfc(text)).strip().lower())


def _pymdownx_slug(text: str) -> str:
    return re.sub(r"[^\w -]", "", fold(text).strip()).replace(" ", "-")


_SLUGS = {"ascii": _slug, "unicode": _unicode_slug, "pymdownx": _pymdownx_slug}
_EMOJI = re.compile(r"(?<![\w:]):[a-z][\w+-]*:(?![\w:])")


class MkDocs(SiteDialect):
    syntax = Syntax(has_admonitions=True, has_markdown_attribute=True, last_definition_wins=True)
    index_names = ("index", "README")
    include = _SNIPPET

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        slug = _SLUGS[self.options.get("slugs", "ascii")]
        self._plugins = set(self.options.get("plugins", ()))
        has_emoji = "pymdownx.emoji" in self._plugins
        self.slugs = Slugs(
            lambda text: slug(_EMOJI.sub("", text) if has_emoji else text), "_", True, True
        )

    @classmethod
    def find_sites(cls, project: Project) -> Iterator[Site]:
        config = project.config()
        if isinstance(parent := config.get("INHERIT"), str):
            config = project.config(parent) | config
        plugins, extensions = (
            _by_name(config.get("plugins")),
            _by_name(config.get("markdown_extensions")),
        )
        # The function is named by a YAML tag, which leaves no value.
        slugs, text = "ascii", project.read(project.marker) or ""
        if dig(extensions, "toc", "slugify") is not None:
            slugs = "unicode" if "slugify_unicode" in text else "pymdownx"
        has_code = bool(config.get("hooks") or plugins.keys() - _CHANGE_NO_URL - _BY_NAME)
        content = project.content_folder(config.get("docs_dir"), "docs")
        if has_code:
            project.caveat = project.caveat or "code"
        theme, bases = (
            dig(config, "theme", "custom_dir"),
            dig(extensions, "pymdownx.snippets", "base_path"),
        )
        yield project.site(
            content,
            slugs=slugs,
            plugins=sorted({*plugins, *extensions}),
            has_code=has_code,
            has_hooks=bool(config.get("hooks")),
            appends=bool(dig(extensions, "pymdownx.snippets", "auto_append")),
            static=[project.path(theme)] if isinstance(theme, str) else [],
            snippets=[project.path(p) for p in ("", bases, *items(bases)) if isinstance(p, str)],
        )

    def amend(self, note: "Document") -> None:
        super().amend(note)
        note.html_ids += footnote_ids(note)
        headings = {line: text for line, _, _, text in note.headings}
        lines = sorted(headings)
        for match in find_in_prose(note, _TAB) if note.structure else ():
            slug = _pymdownx_slug(rendered(_EMOJI.sub("", match[1].decode())))
            above = bisect_left(lines, note.structure.line(match.start()) if note.structure else 0)
            heading = self.slugs.slug(rendered(headings[lines[above - 1]])) if above else ""
            note.html_ids += [slug, f"{heading}-{slug}"]
        is_hooked = self.options.get("has_hooks") and find_in_prose(note, _DIRECTIVE)
        if is_hooked or find_in_prose(note, _GENERATED):
            note.html_ids.append(ANY_ID)
        if self.options.get("appends") or self._plugins & _ADD_LABELS:
            note.undefined_labels.clear()

    def page_names(self, path: str, declared: dict[str, list[str]]) -> Iterator[str]:
        yield _roam_key(basename(path))

    def find(self, link: Target, files: Files) -> str | None:
        if link.kind == "include":
            folders = [*self.options.get("snippets", ()), link.folder, self.root]
            return self.first_file(files, (inside(folder, link.text) for folder in folders))
        if link.kind not in URL_KINDS:
            is_roam = "roamlinks" in self._plugins and not files.named(path_key(link.text)).files
            return files.pages(self).get(_roam_key(link.text)) if is_roam else None
        paths = [self.exact_path(link)]
        if link.source and not link.text.startswith("/"):
            # MkDocs rewrites only a Markdown link to a file. The rest start at the page's own URL.
            from_page = inside(self.page_url(link.source), nfc(link.text))
            paths.insert(int(link.kind == "markdown" and names_file(link.text)), from_page)
        themed = [
            inside(theme, self.from_root(p))
            for theme in self.options.get("static", ())
            for p in paths
        ]
        found = self.first_file(
            files, [*(p for path in paths for p in (path, *self.page_paths(path))), *themed]
        )
        if found or "i18n" not in self._plugins:
            return found
        # A translation may link to a page that only the default language has, or that has a suffix.
        stem = without_extension(paths[0])
        return self.first_file(
            files, [f"{stem}.{note_name(link.source).rpartition('.')[2]}{NOTE_EXTENSION}"]
        )

    def is_judged(self, link: Target, files: Files) -> bool:
        if link.kind not in URL_KINDS:
            return super().is_judged(link, files)
        is_url_only = link.kind == "html" or not names_file(link.text)
        return not (
            (link.text.startswith("/") and not is_note(link.text))
            or (is_url_only and (self.options.get("has_code") or not self.stays_inside(link)))
            or self._plugins & {"i18n", *_ADD_PAGES}
        )

    def is_portable(self, link: Target, path: str, files: Files) -> bool:
        return bool(self._plugins & _BY_NAME) or super().is_portable(link, path, files)

    def has_anchor(self, anchors: Anchors, anchor: str, kind: str) -> bool:
        return anchors.has(anchor, kind) or _TAB_ID.fullmatch(anchor) is not None


def _by_name(entries: object) -> dict[str, Any]:
    """Return plugins or extensions with their settings, from a list or a mapping."""
    found: dict[str, Any] = {}
    for entry in entries if isinstance(entries, list) else [entries]:
        found |= entry if isinstance(entry, dict) else {entry: {}} if isinstance(entry, str) else {}
    return {
        name.removeprefix("markdown.extensions.").removeprefix("material/"): value
        for name, value in found.items()
    }


def _roam_key(name: str) -> str:
    return re.sub(r"[ _-]", "", name_key(name))
