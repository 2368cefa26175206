"""Finding a section of a document, and the one that an item without a section belongs in."""

from wikidb.parse.anchors import heading_key
from wikidb.reconcile.outline import Block, Outline

# In order of preference.
_GENERAL_HEADINGS = {
    False: ("rules", "house rules", "conventions", "guidelines", "general", "규칙", "컨벤션"),
    True: ("tasks", "todo", "to do", "to-do", "open", "inbox", "backlog", "할 일", "할일"),
}


def find_section(outline: Outline, name: str, within: Block | None = None) -> Block | None:
    """The first heading of that name; the title only if no section has it."""
    start, end = (within.end, section_end(outline, within)) if within else (0, len(outline.lines))
    named = outline.headings_by_key.get(heading_key(name) or name, ())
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
