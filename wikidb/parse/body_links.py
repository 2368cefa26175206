"""The links and URLs in a body."""

import re

from wikidb.parse.facts import Link, Note
from wikidb.parse.links import WIKILINK, is_url, split_destination, split_wikilink
from wikidb.parse.prose import Prose, covers
from wikidb.parse.structure import Span, Structure

_WIKILINK = re.compile(WIKILINK.encode())
_CITATION = re.compile(rb"\[\[\d+\]\]\((?:https?:|#)")  # `[[1]](https://…)`, as on GitHub
_BARE_URL = re.compile(rb"https?://[^\s<>\x01\"`|]+")


def read_links(note: Note, structure: Structure, prose: Prose) -> None:
    """Add the links in order, and blank them out: what they hold is no tag."""
    first = len(note.links)
    wikilinks = _read_wikilinks(note, prose)
    urls: list[tuple[int, str]] = []
    spans = list(wikilinks)
    for start, end, embed, destination in structure.links:
        if prose.is_math_block(start) or (wikilinks and covers(wikilinks, start + embed)):
            continue
        spans.append((start, end))
        if is_url(destination):
            urls.append((start, destination))
        elif "[[" not in destination and "{{" not in destination:  # a site generator fills that in
            target, anchor = split_destination(destination)
            if target or anchor:
                line, col = prose.locate(start)
                label = _label(prose.data[start + embed : end])
                commented = prose.is_commented(start)
                link = Link(line, col, "markdown", embed, target, anchor, label, None, commented)
                note.links.append(link)
    if wikilinks and len(spans) > len(wikilinks):
        note.links[first:] = sorted(note.links[first:], key=lambda link: link[:2])
    for start, end in spans:
        prose.blank(start, end)
    if b":" in prose.visible:
        bare = _BARE_URL.finditer(prose.visible)
        urls = sorted(urls + [(match.start(), _trim_url(match[0].decode())) for match in bare])
    note.urls += [(prose.line(at), url) for at, url in urls if not prose.is_commented(at)]


def _read_wikilinks(note: Note, prose: Prose) -> list[Span]:
    data, spans = prose.data, []
    for match in _WIKILINK.finditer(data):
        start, end = match.span()
        inside = match[1].decode()
        if inside[:1] == "[" and "]" not in inside:  # `[[[a]]]` is a link in brackets
            start, inside = start + 1, inside[1:]
        before = data[start - 1] if start else 0
        if prose.visible[start] != 91 or (before == 92 and prose.is_escaped(start)):
            continue
        target, anchor, label = split_wikilink(inside)
        if not (target or anchor) or (target.isdigit() and _CITATION.match(data, start)):
            continue
        embed = 1 if before == 33 else 0
        start -= embed
        line, col = prose.locate(start)
        commented = prose.is_commented(start)
        note.links.append(
            Link(line, col, "wikilink", embed, target, anchor, label, None, commented)
        )
        spans.append((start, end))
    return spans


def _label(source: bytes) -> str:
    end = source.rfind(b"](") if source.endswith(b")") else source.rfind(b"][")
    return source[1:end].decode()


def _trim_url(url: str) -> str:
    """Leave out the punctuation of the sentence around a bare URL."""
    url = url.rstrip(".,;:!?*_~']")
    if url.count(")") > url.count("("):
        url = url[: url.rindex(")")].rstrip(".,;:!?")
    return url
