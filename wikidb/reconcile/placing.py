"""Place new items in a document's sections, in its style, with edits that only add lines."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from wikidb.dialects.anchors import heading_key
from wikidb.markdown.outline import Block, Outline, next_items
from wikidb.reconcile.groups import Group
from wikidb.reconcile.items import with_priority
from wikidb.reconcile.similarity.matcher import Matcher

# In order of preference.
_GENERAL_HEADINGS = {
    False: ("rules", "house rules", "conventions", "guidelines", "general", "규칙", "컨벤션"),
    True: ("tasks", "todo", "to do", "to-do", "open", "inbox", "backlog", "할 일", "할일"),
}
_DEEPEST_HEADING = 6
_BULLET = re.compile(r"^([ \t>]*)[-*+](?=\s)")
# A list before one of these is folded away, or belongs to a tool that will regenerate it.
_CLOSING = re.compile(r"</\w|<!--.*(?:\bend\b|stop\b)|<!--\s*/", re.IGNORECASE)


class LineEdit(NamedTuple):
    """Lines that take the place of those from `start` up to `end`, in one section."""

    start: int
    end: int
    lines: list[str]
    section: str | None


@dataclass
class _Section:
    """What goes under one heading, which may not be written yet."""

    name: str | None  # None for a document without sections
    level: int
    heading: Block | None
    bullets: list[str] = field(default_factory=list)
    blocks: list[str] = field(default_factory=list)
    new_subsections: dict[str, "_Section"] = field(default_factory=dict)


class _Chunk(NamedTuple):
    lines: list[str]
    section: str | None
    depth: int  # at one place, what belongs to a deeper section comes first
    joins_list: bool = False


class Placer:
    def __init__(self, outline: Outline, matcher: Matcher) -> None:
        self._outline, self._matcher = outline, matcher
        markers = Counter(bullet_markers(outline).values())
        self._marker = max(markers, key=markers.__getitem__, default="-")
        self._whole = _Section(None, _section_level(outline) - 1, None)
        self._written: dict[int, _Section] = {}  # by the heading's line
        self._defaults = {is_task: _default_section(outline, is_task) for is_task in (False, True)}

    def add(self, group: Group) -> str | None:
        """Add a group, and return the name of its section."""
        item, home = group.keeper.item, (group.home or group.keeper).item
        assert item is not None
        assert home is not None
        text, heading = _without_heading(item.text) if item.is_block else (item.text, None)
        name = home.section or (None if heading else self._section_for(home.category, item.is_task))
        section = self._whole
        for step in filter(None, (name, home.subsection, heading)):
            section = self._under(section, step)
        if not item.is_block:
            checkbox = "[ ] " if item.is_task else ""
            section.bullets.append(checkbox + with_priority(text, group.priority))
        elif text:
            section.blocks.append(text)
        return name or heading

    def edits(self) -> list[LineEdit]:
        chunks: dict[int, list[_Chunk]] = defaultdict(list)
        for section in (*self._written.values(), self._whole):
            for line, chunk in self._chunks(section):
                chunks[line].append(chunk)
        lines, edits = self._outline.lines, []
        for line in sorted(chunks):
            needs_gap = line > 0 and bool(lines[line - 1].strip())
            for chunk in sorted(chunks[line], key=lambda chunk: -chunk.depth):
                gap = [""] if needs_gap and not chunk.joins_list else []
                edits.append(LineEdit(line, line, gap + chunk.lines, chunk.section))
                needs_gap = True
            if line < len(lines) and lines[line].strip():
                edits[-1].lines.append("")
        return edits

    def _section_for(self, name: str | None, is_task: bool) -> str | None:
        if name and find_section(self._outline, name) and not self._matcher.is_ban(name):
            return name
        return self._defaults[is_task]

    def _under(self, parent: _Section, name: str) -> _Section:
        is_written = parent.heading is not None or parent is self._whole
        heading = find_section(self._outline, name, parent.heading) if is_written else None
        if heading:
            found = _Section(heading.text, heading.level, heading)
            return self._written.setdefault(heading.start, found)
        new = _Section(name, parent.level + 1, None)
        return parent.new_subsections.setdefault(_section_key(name), new)

    def _chunks(self, section: _Section) -> list[tuple[int, _Chunk]]:
        outline, heading, name = self._outline, section.heading, section.name
        depth = 2 * section.level  # doubled, to fit its bullets above and subsections below
        end = self._after_text(_own_end(outline, heading))
        found = []
        if section.bullets:
            line, joined = self._place_for_bullets(heading, end)
            lines = _bullet_lines(section.bullets, self._marker, outline, joined)
            found.append((line, _Chunk(lines, name, depth + 1, joined is not None)))
        for text in section.blocks:
            lines = _block_lines(text, self._marker, section.level + 1)
            found.append((end, _Chunk(lines, name, depth)))
        end = self._after_text(_section_end(outline, heading) if heading else len(outline.lines))
        for new in section.new_subsections.values():
            found.append((end, _Chunk(self._new_section(new), name or new.name, depth - 1)))
        return found

    def _place_for_bullets(self, heading: Block | None, end: int) -> tuple[int, Block | None]:
        outline = self._outline
        joined = _last_list(outline, heading)
        blocks = own_blocks(outline, heading)
        if joined:
            lead_in = next((p.lead_in for p in outline.passages if p.start == joined.start), "")
        else:
            lead_in = outline.lines[blocks[-1].start] if blocks else ""
        is_scoped = self._matcher.is_ban(lead_in) or (joined and self._matcher.narrows(lead_in))
        if is_scoped and all(lead_in != each.text for each in (heading, outline.title) if each):
            # In a list under "Never:" or "On Windows:", a rule would change its meaning.
            above = heading or outline.title
            return (above.end if above else outline.body_start), None
        if joined and not any(_CLOSING.match(line) for line in outline.lines[joined.end : end]):
            return joined.bullets[-1][1], joined
        is_ruled_off = set(lead_in.strip()) in ({"-"}, {"*"})
        return (self._after_text(blocks[-1].start) if is_ruled_off else end), None

    def _new_section(self, section: _Section) -> list[str]:
        parts = [[_heading_line(section.name or "", section.level)]]
        if section.bullets:
            parts.append(_bullet_lines(section.bullets, self._marker, self._outline, None))
        parts += [_block_lines(text, self._marker, section.level + 1) for text in section.blocks]
        parts += [self._new_section(new) for new in section.new_subsections.values()]
        return [line for part in parts for line in ("", *part)][1:]

    def _after_text(self, line: int) -> int:
        while line > self._outline.body_start and not self._outline.lines[line - 1].strip():
            line -= 1
        return line


def find_section(outline: Outline, name: str, within: Block | None = None) -> Block | None:
    """Return the first heading of that name; the title only if no section has it."""
    start, end = (within.end, _section_end(outline, within)) if within else (0, len(outline.lines))
    named = (h for h in outline.headings if _section_key(h.text) == _section_key(name))
    found = [heading for heading in named if start <= heading.start < end]
    return min(found, key=lambda heading: heading is outline.title, default=None)


def own_blocks(outline: Outline, heading: Block | None) -> list[Block]:
    start, end = heading.end if heading else 0, _own_end(outline, heading)
    return [b for b in outline.blocks if start <= b.start < end and b.kind != "heading"]


def bullet_markers(outline: Outline) -> dict[int, str]:
    """Return the marker of each top-level bullet that is not numbered, by line."""
    starts = (start for block in outline.blocks for start, _ in block.bullets)
    return {n: marker for n in starts if (marker := outline.lines[n].lstrip()[0]) in "-*+"}


@cache
def _section_key(name: str) -> str:
    """Return the form in which sections' names are compared."""
    return heading_key(name) or name


def _default_section(outline: Outline, is_task: bool) -> str | None:
    """Return the section for items that name none; None if the document has no sections."""
    if all(heading is outline.title for heading in outline.headings):
        return None
    for name in _GENERAL_HEADINGS[is_task]:
        heading = find_section(outline, name)
        # A title such as "TODO" will do if the items stand right under it.
        if heading and (heading is not outline.title or _last_list(outline, heading)):
            return heading.text
    title = outline.title
    if title and _last_list(outline, title):
        return title.text
    return "Tasks" if is_task else "Rules"


def _section_level(outline: Outline) -> int:
    return min((h.level for h in outline.headings if h is not outline.title), default=2)


def _section_end(outline: Outline, heading: Block) -> int:
    """Return the line where a section ends, subsections included."""
    later = (h for h in outline.headings if h.start > heading.start and h.level <= heading.level)
    return next((h.start for h in later), len(outline.lines))


def _own_end(outline: Outline, heading: Block | None) -> int:
    """Return the line of the next heading. None stands for the whole document."""
    later = (h.start for h in outline.headings if heading and h.start > heading.start)
    return next(later, len(outline.lines))


def _last_list(outline: Outline, heading: Block | None) -> Block | None:
    return next((b for b in reversed(own_blocks(outline, heading)) if b.bullets), None)


def _bullet_lines(
    texts: list[str], marker: str, outline: Outline, joined: Block | None
) -> list[str]:
    """Format bullets that continue the list `joined`, or start a list with `marker`."""
    last = outline.lines[joined.bullets[-1][0]] if joined else f"{marker} "
    is_loose = joined and len(joined.bullets) > 1 and joined.bullets[-2][1] < joined.bullets[-1][0]
    lines: list[str] = []
    for text, lead in zip(texts, next_items(last, [""] * len(texts)), strict=True):
        first, *rest = _block_lines(text, marker, None) if "\n" in text else [text]
        padding = " " * len(lead.expandtabs(4))
        lines += [""] if is_loose else []
        lines += [lead + first, *(padding + line if line else "" for line in rest)]
    return lines


def _block_lines(text: str, marker: str, top_level: int | None) -> list[str]:
    """Restyle Markdown with this bullet marker, and with headings from `top_level` down."""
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
        headings.append((heading, _heading_line(heading.text, level)))
        above.append(heading.level)
    for heading, line in reversed(headings):
        lines[heading.start : heading.end] = [line]
    return lines


def _heading_line(text: str, level: int) -> str:
    return f"{'#' * min(level, _DEEPEST_HEADING)} {text}".rstrip()


def _without_heading(text: str) -> tuple[str, str | None]:
    """Split a block that is one section into its body and its heading."""
    outline = Outline.of_fragment(text)
    if not outline.headings or outline.headings[0].start or not outline.headings[0].text:
        return text, None
    first, *others = outline.headings
    if any(heading.level <= first.level for heading in others):
        return text, None
    return "\n".join(outline.lines[first.end :]).strip("\n"), first.text
