"""The inside of a link: target, anchor and label."""

import re
from urllib.parse import unquote

# No `[[` or `]]` inside, so a failed match stops at the next pair and scanning stays linear.
WIKILINK = r"\[\[([^\[\]\n]*(?:(?:\[(?!\[)|\](?!\]))[^\[\]\n]*)*)\]\]"

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_WHOLE_WIKILINK = re.compile("(!?)" + WIKILINK)
_WHOLE_MARKDOWN = re.compile(
    r"""(!?)\[([^\[\]]*)\]\((?:<([^<>]*)>|((?:[^\s()]|\([^\s()]*\))+))(?: +["'].*["'])?\)"""
)

# kind, embed, target, anchor, display
LinkParts = tuple[str, int, str, str | None, str | None]


def is_url(destination: str) -> bool:
    return _URL.match(destination) is not None


def split_wikilink(inside: str) -> tuple[str, str | None, str | None]:
    """The target, anchor and label of what stands between `[[` and `]]`."""
    if "|" not in inside and "#" not in inside:
        return inside.strip(), None, None
    # To Obsidian, a pipe with nothing before it is part of the target.
    reference, pipe, label = (inside, "", "") if inside[0] == "|" else inside.partition("|")
    if pipe:
        reference = reference.removesuffix("\\")
    target, _, anchor = reference.partition("#")
    return target.strip(), anchor.strip() or None, label.strip() if pipe else None


def split_destination(destination: str) -> tuple[str, str | None]:
    """The target and anchor of a Markdown link's destination."""
    target, _, anchor = destination.partition("#")
    return unquote(target.partition("?")[0]).strip(), unquote(anchor) or None


def whole_link(value: str) -> LinkParts | None:
    """The link that a field's value consists of, if any. A URL is the target of kind `url`."""
    value = value.strip()
    if match := _WHOLE_WIKILINK.fullmatch(value):
        target, anchor, label = split_wikilink(match[2])
        return ("wikilink", len(match[1]), target, anchor, label) if target or anchor else None
    if match := _WHOLE_MARKDOWN.fullmatch(value):
        destination = match[3] or match[4] or ""
        if is_url(destination):
            return "url", len(match[1]), destination, None, match[2]
        target, anchor = split_destination(destination)
        return ("markdown", len(match[1]), target, anchor, match[2]) if target or anchor else None
    return None
