"""The small pieces of syntax that several readers share: links, list markers and block ids."""

import re
from typing import NamedTuple
from urllib.parse import unquote

# No `[[` or `]]` inside, so a failed match stops at the next pair and scanning stays linear.
WIKILINK = r"\[\[([^\[\]\n]*(?:(?:\[(?!\[)|\](?!\]))[^\[\]\n]*)*)\]\]"

LIST_MARKER = r"(?:[-*+]|\d{1,9}[.)])"
# What may stand on a line before a block's text: indentation, quote marks and list markers.
LINE_PREFIX = rf"[ \t>]*(?:{LIST_MARKER}(?:[ \t]+|$))*"
ITEM_PREFIX = rf"{LIST_MARKER}[ \t]+(?:\[.\] )?"  # with its checkbox
BLOCK_ID = r"\^[A-Za-z0-9-]+"

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_WHOLE_WIKILINK = re.compile("(!?)" + WIKILINK)
_WHOLE_MARKDOWN = re.compile(
    r"""(!?)\[([^\[\]]*)\]\((?:<([^<>]*)>|((?:[^\s()]|\([^\s()]*\))+))(?: +["'].*["'])?\)"""
)


class WholeLink(NamedTuple):
    kind: str  # wikilink, markdown or url
    embed: int
    target: str
    anchor: str | None
    display: str | None


def is_url(destination: str) -> bool:
    return _URL.match(destination) is not None


def split_wikilink(inside: str) -> tuple[str, str | None, str | None]:
    """Return the target, anchor and label of what stands between `[[` and `]]`."""
    if "|" not in inside and "#" not in inside:
        return inside.strip(), None, None
    # To Obsidian, a pipe with nothing before it is part of the target.
    reference, pipe, label = (inside, "", "") if inside[0] == "|" else inside.partition("|")
    if pipe:
        reference = reference.removesuffix("\\")
    target, _, anchor = reference.partition("#")
    return target.strip(), anchor.strip() or None, label.strip() if pipe else None


def split_destination(destination: str) -> tuple[str, str | None]:
    """Return the target and anchor of a Markdown link's destination."""
    target, _, anchor = destination.partition("#")
    return unquote(target.partition("?")[0]).strip(), unquote(anchor) or None


def whole_link(value: str) -> WholeLink | None:
    """Read a value that is one link and nothing else."""
    value = value.strip()
    if match := _WHOLE_WIKILINK.fullmatch(value):
        target, anchor, label = split_wikilink(match[2])
        if target or anchor:
            return WholeLink("wikilink", len(match[1]), target, anchor, label)
    elif match := _WHOLE_MARKDOWN.fullmatch(value):
        destination = match[3] or match[4] or ""
        if is_url(destination):
            return WholeLink("url", len(match[1]), destination, None, match[2])
        target, anchor = split_destination(destination)
        if target or anchor:
            return WholeLink("markdown", len(match[1]), target, anchor, match[2])
    return None


def link_list(value: str) -> list[str] | None:
    """Return the links of `[[a]], [[b]]` or `[[[a]], [[b]]]`, if the value holds nothing else."""
    if value.startswith("[[[") and value.endswith("]]]"):
        value = value[1:-1]
    links = [match[0] for match in _WHOLE_WIKILINK.finditer(value)]
    return links if links and not _WHOLE_WIKILINK.sub("", value).strip(", \t") else None
