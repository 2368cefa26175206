"""A target's sections, and writing an item's text the way the target writes."""

import re
from collections import Counter
from functools import cache

from wikidb.dialects.anchors import heading_key
from wikidb.markdown.outline import Block, Outline, next_items

# In order of preference.
_GENERAL_HEADINGS = {
    False: ("rules", "house rules", "conventions", "guidelines", "general", "규칙", "컨벤션"),
    True: ("tasks", "todo", "to do", "to-do", "open", "inbox", "backlog", "할 일", "할일"),
}


@cache
def section_key(name: str) -> str:
    """Return the form in which sections' names are compared."""
    return heading_key(name) or name


def find_section(outline: Outline, name: str, within: Block | None = None) -> Block | None:
    """The first heading of that name; the title only if no section has it."""
    start, end = (within.end, section_end(outline, within)) if within else (0, len(outline.lines))
    named = (h for h in outline.headings if section_key(h.text) == section_key(name))
    found = [heading for heading in named if start <= heading.start < end]
    return min(found, key=lambda heading: heading is outline.title, default=None)


def general_section(outline: Outline, is_task: bool) -> str | None:
    """The section for items that name none; None if the document has no sections."""
    if all(heading is outline.title for heading in outline.headings):
        return None
    for name in _GENERAL_HEADINGS[is_task]:
        heading = find_section(outline, name)
        # A title such as "TODO" will do if the items stand right under it.
        if heading and (heading is not outline.title or last_list(outline, heading)):
            return heading.text
    title = outline.title
    if title and last_list(outline, title):
        return title.text
    return "Tasks" if is_task else "Rules"


def section_level(outline: Outline) -> int:
    return min((h.level for h in outline.headings if h is not outline.title), default=2)


def section_end(outline: Outline, heading: Block) -> int:
    """Where the section ends, with its subsections."""
    later = (h for h in outline.headings if h.start > heading.start and h.level <= heading.level)
    return next((h.start for h in later), len(outline.lines))


def own_end(outline: Outline, heading: Block | None) -> int:
    """Where its text ends and its first subsection begins. None stands for the whole document."""
    later = (h.start for h in outline.headings if heading and h.start > heading.start)
    return next(later, len(outline.lines))


def own_blocks(outline: Outline, heading: Block | None) -> list[Block]:
    start, end = heading.end if heading else 0, own_end(outline, heading)
    return [b for b in outline.blocks if start <= b.start < end and b.kind != "heading"]


def last_list(outline: Outline, heading: Block | None) -> Block | None:
    return next((b for b in reversed(own_blocks(outline, heading)) if b.bullets), None)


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
    last = outline.lines[joined.bullets[-1][0]] if joined else f"{marker} "
    is_loose = joined and len(joined.bullets) > 1 and joined.bullets[-2][1] < joined.bullets[-1][0]
    lines: list[str] = []
    for text, lead in zip(texts, next_items(last, [""] * len(texts)), strict=True):
        first, *rest = block_lines(text, marker, None) if "\n" in text else [text]
        padding = " " * len(lead.expandtabs(4))
        lines += [""] if is_loose else []
        lines += [lead + first, *(padding + line if line else "" for line in rest)]
    return lines


def block_lines(text: str, marker: str, top_level: int | None) -> list[str]:
    """Markdown with this bullet marker, and with its headings from `top_level` down."""
    outline = Outline.of_fragment(text)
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
