"""An item's text, written the way its target writes."""

import re
from collections import Counter

from wikidb.reconcile.outline import MARKER, Block, Outline

_DEEPEST_HEADING = 6
_BULLET = re.compile(r"^([ \t>]*)[-*+](?=\s)")


def usual_marker(outline: Outline) -> str:
    """The bullet marker of most of a document's top-level bullets."""
    starts = (start for block in outline.blocks for start, _ in block.bullets)
    markers = Counter(outline.lines[start].lstrip()[0] for start in starts)
    return next((marker for marker, _ in markers.most_common() if marker in "-*+"), "-")


def bullet_lines(
    texts: list[str], marker: str, outline: Outline, joined: Block | None
) -> list[str]:
    """Bullets that go on with the list `joined`, or start a list with `marker`."""
    indent, own, gap, is_loose = "", marker, " ", False
    if joined and (last := MARKER.match(outline.lines[joined.bullets[-1][0]])):
        indent, own, gap = last[1], last[2], last[3] if 0 < len(last[3]) < 5 else " "
        is_loose = len(joined.bullets) > 1 and joined.bullets[-2][1] < joined.bullets[-1][0]
    lines: list[str] = []
    for text in texts:
        if own[0].isdigit():
            own = f"{int(own[:-1]) + 1}{own[-1]}"
        lead = indent + own + gap
        first, *rest = block_lines(text, marker, None) if "\n" in text else [text]
        padding = " " * len(lead.expandtabs(4))
        lines += [""] * is_loose + [
            lead + first,
            *(padding + line if line else "" for line in rest),
        ]
    return lines


def block_lines(text: str, marker: str, top_level: int | None) -> list[str]:
    """Markdown with this bullet marker, and with its headings from `top_level` down."""
    outline = Outline(text, has_frontmatter=False)
    lines = list(outline.lines)
    for passage in outline.passages:
        if passage.kind == "bullet":
            lines[passage.start] = _BULLET.sub(rf"\1{marker}", lines[passage.start])
    above: list[int] = []
    headings = []
    for heading in outline.headings if top_level else ():
        above = [level for level in above if level < heading.level]
        level = min((top_level or 0) + len(above), _DEEPEST_HEADING)
        headings.append((heading, heading_line(heading.text, level)))
        above.append(heading.level)
    for heading, line in reversed(headings):
        lines[heading.start : heading.end] = [line]
    return lines


def heading_line(text: str, level: int) -> str:
    return f"{'#' * min(level, _DEEPEST_HEADING)} {text}".rstrip()
