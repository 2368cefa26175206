"""A Docusaurus site: MDX, with links to files and links to URLs."""

import re
from collections.abc import Iterator
from posixpath import dirname
from typing import TYPE_CHECKING

from wikidb.dialects.anchors import ANY_ID, Slugs
from wikidb.dialects.links import URL_KINDS
from wikidb.dialects.names import NOTE_EXTENSIONS, inside, is_note, without_extension
from wikidb.dialects.obsidian import Files, Site, Target
from wikidb.dialects.project import Project, literals
from wikidb.dialects.site import SiteDialect, find_in_prose, names_file, without_base
from wikidb.markdown.syntax import Syntax
from wikidb.text import nfc

if TYPE_CHECKING:
    from wikidb.markdown.document import Document

_NUMBER_PREFIX = re.compile(r"^(?!\d+[-_.]\d)\d+\s*[-_.]+\s*(?=[^-_.\s])")
_COMPONENT = re.compile(rb"(?m)^<(?!Tab|Admonition|Details|CodeBlock|Link)[A-Z]")


class Docusaurus(SiteDialect):
    extensions = NOTE_EXTENSIONS
    syntax = Syntax(has_jsx=True)
    slugs = Slugs(reads_attributes=True)
    index_names = ("index", "README", "readme")
    declared_keys = ("slug", "id")
    include = re.compile(rb"""(?m)^import +\w+[^'"\n]* from +['"]([^'"\n]+\.mdx?)['"]""")

    @classmethod
    def find_sites(cls, project: Project) -> Iterator[Site]:
        code = project.code(project.marker)
        static = [project.path("static"), project.path("public")]
        bases = [base.strip("/") for base in literals(code, "routeBasePath")] or ["docs"]
        is_plain = len(bases) == 1 and "redirects" not in code and "plugin-content-docs" not in code
        options = {"static": static, "home": project.folder}
        docs = "docs" if project.is_folder("docs") or not project.folder else "../docs"
        yield project.site(docs, base=bases[0] if is_plain else "", **options)
        versions = re.findall(r'"([^"/]+)"', project.read("versions.json") or "")
        for folder in ("versioned_docs", *(f"versioned_docs/version-{v}" for v in versions)):
            yield project.site(folder, **options)
        for folder in ("blog", "src/pages", "i18n"):
            yield project.site(folder, has_unknown_urls=True, **options)

    def amend(self, note: "Document") -> None:
        super().amend(note)
        imported = any(link.kind == "include" for link in note.links)
        if not imported and find_in_prose(note, _COMPONENT):
            note.html_ids.append(ANY_ID)

    def page_names(self, path: str, declared: dict[str, list[str]]) -> Iterator[str]:
        if is_note(path):
            yield self._url(path, declared)

    def find(self, link: Target, files: Files) -> str | None:
        if link.kind not in (*URL_KINDS, "include"):
            return None
        text, home = nfc(link.text), self.options.get("home", self.root)
        paths = [
            self.exact_path(link),
            *self.static_paths(link),
            inside(home, text.removeprefix("@site/")),
        ]
        if not text.startswith("."):
            paths.append(inside(self.root, text))
        if path := self.first_file(files, paths):
            return path
        if text.startswith("/"):
            urls = list(without_base(text))
            static = (
                inside(folder, url) for folder in self.options.get("static", ()) for url in urls
            )
            if names_file(text):
                return self.first_file(files, static)
            if urls[0].partition("/")[0] not in ("docs", self.options.get("base")):
                urls = urls[:1]
            urls = urls[:2]
        else:
            page = self._url(link.source or f"{link.folder}/_", files.declared(link.source))
            # Config decides whether a page's URL ends with a slash.
            urls = [inside(dirname(page), text), inside(page, text)]
            urls += [url for each in urls if each.startswith("../") for url in without_base(each)]
        pages = files.pages(self)
        return next(filter(None, (pages.get(url.removesuffix(".html")) for url in urls)), None)

    def is_judged(self, link: Target, files: Files) -> bool:
        if link.kind not in URL_KINDS:
            return super().is_judged(link, files)
        if self.options.get("has_unknown_urls"):
            return False
        if names_file(link.text):
            return link.kind == "markdown" or link.text.startswith("/")
        if "category/" in link.text or "tags" in link.text.split("/"):
            return False  # generated pages
        if link.text.startswith("/"):
            base = self.options.get("base", "")
            return (
                bool(base)
                and re.match(rf"/{re.escape(base)}/(?!next/|v?\d)\w", link.text) is not None
            )
        return self.stays_inside(link)

    def _url(self, path: str, declared: dict[str, list[str]]) -> str:
        written = without_extension(self.from_root(path)).split("/")
        *folders, name = (_NUMBER_PREFIX.sub("", part) for part in written)
        folder = "/".join(folders)
        if slugs := declared.get("slug"):
            return inside("" if slugs[0].startswith("/") else folder, slugs[0])
        is_index = written[-1].lower() in ("index", "readme", *map(str.lower, written[-2:-1]))
        return folder if is_index else inside(folder, declared.get("id", [name])[0])
