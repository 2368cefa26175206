"""The style in which a link spells its target, so that a move can keep it."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from posixpath import basename, dirname
from typing import NamedTuple
from urllib.parse import unquote

from wikidb.dialects.links import URL_KINDS
from wikidb.dialects.names import NOTE_EXTENSIONS, is_note, relative_path, without_extension
from wikidb.dialects.obsidian import Dialect, Target
from wikidb.index.resolver import Resolver
from wikidb.text import fold, nfc

PATH_KINDS = (*URL_KINDS, "reference", "canvas", "include", "template")  # read as paths first

_ENDING = re.compile(rf"(?i)(?:{'|'.join(map(re.escape, NOTE_EXTENSIONS))}|\.html)$")


class _Start(Enum):
    """Where a target starts."""

    NAME = auto()  # `plan`
    FOLDER = auto()  # `../x/plan` or `x/plan`, from the note's folder
    DOT = auto()  # the same, but `./x/plan`
    PAGE = auto()  # from the note's URL, which a site serves as a folder
    ROOT = auto()  # `x/plan`, from the root
    SLASH = auto()  # `/x/plan`


class _Style(NamedTuple):
    dialect: Dialect
    start: _Start
    ending: str  # such as `.md`
    is_url: bool = False  # so an index page is spelt as its folder
    top: str = ""  # the start of the path that is left out, such as a site's own folder

    def spell(self, path: str, source: str) -> str:
        stem, start = self.stem(path), self.start
        ending = self.ending
        if is_note(ending) and not path.lower().endswith(ending.lower()):
            ending = path[len(without_extension(path)) :]
        if start is _Start.NAME:
            return basename(stem) + ending
        if start in (_Start.ROOT, _Start.SLASH):
            rest = f"{stem}/".removeprefix(self.top).rstrip("/")
            return ("/" if start is _Start.SLASH else "") + rest + (ending if rest else "")
        here = self.dialect.page_url(source) if start is _Start.PAGE else dirname(source)
        relative = relative_path(stem, here)
        has_dot = start is _Start.DOT and relative.partition("/")[0] not in (".", "..")
        return ("./" if has_dot else "") + relative + ending

    def stem(self, path: str) -> str:
        return self.dialect.page_url(path) if self.is_url else without_extension(path)


def respell(
    resolver: Resolver, old: Target, old_path: str, source: str, path: str, still_works: bool
) -> str | None:
    """Return a target that keeps a link's style, for when it leads from `source` to `path`."""
    text, mark, query = old.text.partition("?")
    if text and mark and old.kind in URL_KINDS and "?" not in old_path:
        new = respell(resolver, old._replace(text=text), old_path, source, path, still_works)
        return new and new + mark + query
    dialect, folder, kind = resolver.layout.of(source), dirname(source), old.kind
    ending = found[0] if (found := _ENDING.search(old.text)) and is_note(old_path) else ""
    plain = _Style(dialect, _Start.NAME, ending or ("/" if old.text.endswith("/") else ""))
    styles = (s for s in _styles(plain, old, old_path) if _spells(s, old, old_path))
    style = next(styles, None)

    def is_portable(text: str) -> bool:
        return dialect.is_portable(Target(text, folder, kind, source), path, resolver)

    if still_works:
        is_exact = style and style.start is not _Start.NAME and kind in PATH_KINDS
        if style and style.spell(old_path, old.source) == style.spell(path, source):
            return old.text
        if not is_exact and (style or is_portable(old.text)):
            return old.text
    lead = old.text.rpartition("/")[0]  # if no style fits, it may be a prefix, as a vault's name is
    choices = [style.spell(path, source)] if style else []
    if not style and "/" in old.text and fold(old.text).endswith(fold(plain.spell(old_path, ""))):
        choices += [f"{lead}/{plain.spell(path, source)}"] if dialect.is_indirect else []
    base = style or plain
    starts = [_Start.ROOT, _Start.SLASH, _Start.DOT] if style or lead else []
    top = base.top or f"{dialect.root}/"
    choices += [base._replace(start=start, top=top).spell(path, source) for start in starts]
    plainest = resolver.spell(path, folder, kind)
    choices.append(unquote(plainest) if kind in URL_KINDS else plainest)
    good = [c for c in choices if resolver.resolve(c, folder, kind, source) == (path, False)]
    return next(filter(is_portable, good), old.text if still_works else next(iter(good), None))


def _styles(plain: _Style, link: Target, path: str) -> Iterator[_Style]:
    """Yield the styles that a link may have. Of two that spell it alike, the first is meant."""
    starts = [_Start.NAME, _Start.ROOT, _Start.DOT]
    if link.kind == "canvas":
        starts = [_Start.ROOT]
    elif link.kind in PATH_KINDS:
        starts = [_Start.FOLDER, _Start.DOT, _Start.ROOT, _Start.NAME, _Start.PAGE]
        if link.kind == "reference" and not link.folder:  # at the top, the root is as likely
            starts.insert(0, _Start.ROOT)
    for style in (plain, plain._replace(is_url=True)):
        yield from (style._replace(start=start, top=f"{style.dialect.root}/") for start in starts)
        written = nfc(link.text).removesuffix(style.ending).strip("/")
        stem = style.stem(path)
        top = stem[: len(stem) - len(written)] if written else f"{stem}/"
        if top.endswith("/") or not top:
            yield style._replace(start=_Start.SLASH, top=top)


def _spells(style: _Style, link: Target, path: str) -> bool:
    return fold(style.spell(path, link.source)) == fold(link.text)
