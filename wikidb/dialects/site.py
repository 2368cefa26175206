"""What the wikis and site builders share: a link is first read by the program's own rules."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from wikidb.dialects.links import BROKEN, URL_KINDS, Resolution
from wikidb.dialects.names import inside, is_under, path_key, without_extension
from wikidb.dialects.obsidian import Files, Target, file_at
from wikidb.dialects.repository import Repository
from wikidb.markdown.syntax import split_label_first

if TYPE_CHECKING:
    from wikidb.markdown.document import Document, Link

_YAML_MISTAKES = ("unquoted-link", "hash-tag")  # the other suspects matter only to Obsidian
_DASHES = re.compile(r"(`[^`]*`)|-{2,3}")
_FOOTNOTE = re.compile(rb"\[\^([^\[\]\n]+)\]:")
_FILE_NAME = re.compile(r"\.(?!html?$)[A-Za-z]\w{1,7}$")


class SiteDialect(Repository):
    """Subclasses set the data below, and override `find` or `is_judged` for the rest."""

    is_indirect = True
    shows_symlinks = True
    index_names: tuple[str, ...] = ("index",)  # of the page that stands for its folder
    static_folders: tuple[str, ...] = ()  # copied to the site's root; the option `static` adds more
    declared_keys: tuple[str, ...] = ()  # of frontmatter that `page_names` needs
    include: re.Pattern[bytes] | None = None  # finds a file whose headings a note takes in
    has_smart_dashes = False  # `--` may become a dash, which leaves nothing in a slug
    has_wikilinks = True  # else `[[x]]` is a link only if it resolves

    def amend(self, note: "Document") -> None:
        super().amend(note)
        note.problems = [
            p for p in note.problems if p.kind != "suspect" or p.cause in _YAML_MISTAKES
        ]
        if self.is_label_first:  # frontmatter is read before the dialect is known
            note.links = [
                _label_first(k) if k.field and k.kind == "wikilink" else k for k in note.links
            ]
        if self.has_smart_dashes:
            texts = (_DASHES.sub(r"\1", h.text) for h in note.headings if "--" in h.text)
            note.html_ids += [slug for slug, _ in self.slugs.of(texts)]
        fields = (field for field in note.fields if field.key in self.declared_keys)
        note.declared += [(field.key, field.text) for field in fields if field.text]
        if self.include and add_links(note, self.include, "include"):
            note.undefined_labels.clear()  # the other file may define them

    def resolve(self, link: Target, files: Files) -> Resolution:
        if path := self.find(link, files):
            return Resolution(path)
        may_search = link.kind not in ("include", "template", "block") and (
            link.kind not in URL_KINDS or self.is_judged(link, files)
        )
        return super().resolve(link, files) if may_search else BROKEN

    def find(self, link: Target, files: Files) -> str | None:
        """Return the file that the site's own program leads a link to."""
        if link.kind not in (*URL_KINDS, "include"):
            return None
        path = self.exact_path(link)
        return self.first_file(files, [path, *self.page_paths(path), *self.static_paths(link)])

    def is_judged(self, link: Target, files: Files) -> bool:
        return link.kind != "include" and (self.has_wikilinks or link.kind != "wikilink")

    def is_portable(self, link: Target, path: str, files: Files) -> bool:
        if link.kind not in URL_KINDS:
            return True
        return self.find(link, files) == path or super().is_portable(link, path, files)

    def may_write(self, link: Target, path: str, files: Files) -> bool:
        return self.is_portable(link, path, files)

    def page_paths(self, url: str) -> Iterator[str]:
        """Yield the notes that could be built to a path, which may end in `.html`."""
        stem = url.removesuffix(".html")
        folder = stem.removesuffix("index").rstrip("/") if f"/{stem}".endswith("/index") else stem
        for ending in self.extensions:
            yield stem + ending
            yield from (inside(folder, name + ending) for name in self.index_names)

    def static_paths(self, link: Target) -> Iterator[str]:
        if link.text.startswith("/"):
            own = (inside(self.root, folder) for folder in self.static_folders)
            yield from (
                inside(folder, link.text) for folder in (*own, *self.options.get("static", ()))
            )

    def page_url(self, path: str) -> str:
        folder, _, name = without_extension(path).rpartition("/")
        return folder if name in self.index_names else inside(folder, name)

    def from_root(self, path: str) -> str:
        return path[len(self.root) :].lstrip("/")

    def stays_inside(self, link: Target) -> bool:
        return is_under(self.exact_path(link), self.root)

    @staticmethod
    def first_file(files: Files, paths: Iterable[str]) -> str | None:
        """Return the first of these that is a file, in exactly this case."""
        return next((path for path in paths if path in files.named(path_key(path)).files), None)

    @staticmethod
    def first_in_any_case(files: Files, paths: Iterable[str]) -> str | None:
        return next(filter(None, (file_at(files, path) for path in paths)), None)


def _label_first(link: "Link") -> "Link":
    if link.display is None:
        return link
    target, anchor, _ = split_label_first(link.display)
    return link._replace(target=target, anchor=anchor, display=link.target)


def names_file(target: str) -> bool:
    """Tell whether a target has an extension, and so is no page's URL."""
    return _FILE_NAME.search(target) is not None


def without_base(url: str) -> Iterator[str]:
    """Yield an absolute URL, then what is left without each folder that a base may have added."""
    parts = url.strip("/").split("/")
    for start in range(min(len(parts), 4)):
        yield "/".join(parts[start:])


def find_in_prose(note: "Document", pattern: re.Pattern[bytes]) -> list[re.Match[bytes]]:
    """Return a pattern's matches in a note's body, outside code."""
    body = note.structure
    return [m for m in pattern.finditer(body.data) if not body.is_code(m.end() - 1)] if body else []


def footnote_ids(note: "Document") -> list[str]:
    """Return the ids that Python-Markdown and kramdown give to footnotes and to their marks."""
    labels = (match[1].decode() for match in find_in_prose(note, _FOOTNOTE))
    return [f"{prefix}:{label}" for label in labels for prefix in ("fn", "fnref")]


def add_links(note: "Document", pattern: re.Pattern[bytes], kind: str) -> bool:
    """Add a link for each match, whose last group is the destination. Tell whether any matched."""
    from wikidb.markdown.document import Link

    body, matches = note.structure, find_in_prose(note, pattern)
    if not (body and matches):
        return False
    for match in matches:
        start, end = match.span(match.lastindex or 0)
        target, _, anchor = body.data[start:end].decode().partition("#")
        place, embed = (*body.locate(start), *body.locate(end)), int(kind == "include")
        note.links.append(
            Link(*place, kind, embed, target, None if embed else anchor or None, None)
        )
    return True
