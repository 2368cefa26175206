"""A VitePress site."""

import re
from collections.abc import Iterator
from posixpath import dirname
from typing import TYPE_CHECKING
from unicodedata import normalize

from wikidb.dialects.anchors import ANY_ID, Slugs
from wikidb.dialects.links import URL_KINDS
from wikidb.dialects.names import is_note
from wikidb.dialects.obsidian import Files, Site, Target
from wikidb.dialects.project import SCRIPT_ENDINGS, Project, literals
from wikidb.dialects.site import SiteDialect, find_in_prose, names_file
from wikidb.text import fold

if TYPE_CHECKING:
    from wikidb.markdown.document import Document

_SEPARATORS = re.compile(r"""[\s~`!@#$%^&*()\-_+=\[\]{}|\\;:"'“”‘’<>,.?/]+""")
_CONFIGS = [f".vitepress/config{name}{end}" for name in ("", "/index") for end in SCRIPT_ENDINGS]
_COMPONENT = re.compile(rb"(?m)^<(?!Badge|ClientOnly)[A-Z]")


def _slug(text: str) -> str:
    plain = re.sub("[\u0300-\u036f]", "", normalize("NFKD", text))
    slug = _SEPARATORS.sub("-", plain).strip("-").lower()
    return f"_{slug}" if re.match("[0-9]", slug) else slug


class VitePress(SiteDialect):
    slugs = Slugs(_slug, reads_attributes=True)
    static_folders = ("public",)
    include = re.compile(rb"<!--\s*@include:\s*([^\s{}#>]+?)(?=[\s{#]|-->)")

    @classmethod
    def find_sites(cls, project: Project) -> Iterator[Site]:
        code = project.code(*_CONFIGS)
        content = project.content_folder(next(iter(literals(code, "srcDir")), None), "")
        yield project.site(
            content,
            has_rewrites="rewrites" in code,
            has_own_slugs="slugify" in code,
            static=[project.path("public"), *map(project.path, literals(code, "publicDir"))],
        )

    def amend(self, note: "Document") -> None:
        super().amend(note)
        if self.options.get("has_own_slugs") or find_in_prose(note, _COMPONENT):
            note.html_ids.append(ANY_ID)

    def page_names(self, path: str, declared: dict[str, list[str]]) -> Iterator[str]:
        if "[" in path:  # code makes the pages of `[name].md`
            yield dirname(path.partition("[")[0])

    def find(self, link: Target, files: Files) -> str | None:
        if link.kind == "include" and link.text.startswith("@"):
            link = link._replace(text="/" + link.text[1:])
        found = super().find(link, files)
        if found or not (self.options.get("has_rewrites") and link.text.startswith("/")):
            return found
        # The usual rewrite drops a top folder, such as that of the default language.
        top = self.from_root(link.folder).partition("/")[0]
        return super().find(link._replace(text=f"/{top}{link.text}"), files)

    def is_judged(self, link: Target, files: Files) -> bool:
        if link.kind not in URL_KINDS:
            return fold(link.text) != "toc" and super().is_judged(link, files)
        is_page = is_note(link.text) or not names_file(link.text)
        is_rewritten = self.options.get("has_rewrites") and link.text.startswith("/") and is_page
        is_alias = link.text.startswith(("@", "~"))
        return not (is_rewritten or is_alias or dirname(self.exact_path(link)) in files.pages(self))
