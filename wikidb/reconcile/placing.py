"""Where in a document each new item goes, as edits that only add lines."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from wikidb.markdown.outline import Block, Outline
from wikidb.reconcile.groups import Group
from wikidb.reconcile.items import with_priority
from wikidb.reconcile.similarity.matcher import Matcher
from wikidb.reconcile.style import (
    block_lines,
    bullet_lines,
    find_section,
    general_section,
    heading_line,
    last_list,
    own_blocks,
    own_end,
    section_end,
    section_key,
    section_level,
    usual_marker,
)

# A list before one of these is folded away, or belongs to a tool that will write it anew.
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
        self._marker = usual_marker(outline)
        self._whole = _Section(None, section_level(outline) - 1, None)
        self._written: dict[int, _Section] = {}  # by the heading's line
        self._general = {is_task: general_section(outline, is_task) for is_task in (False, True)}

    def add(self, group: Group) -> str | None:
        """Returns the name of the section that the group goes to."""
        item, home = group.keeper.item, (group.home or group.keeper).item
        assert item is not None
        assert home is not None
        text, heading = item.text, None
        if item.is_block:
            text, heading = _without_heading(text)
        name = home.section or (None if heading else self._fitting(home.category, item.is_task))
        section = self._whole
        for step in filter(None, (name, home.subsection, heading)):
            section = self._under(section, step)
        if not item.is_block:
            section.bullets.append("[ ] " * item.is_task + with_priority(text, group.priority))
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
                gap = [""] * (needs_gap and not chunk.joins_list)
                edits.append(LineEdit(line, line, gap + chunk.lines, chunk.section))
                needs_gap = True
            if line < len(lines) and lines[line].strip():
                edits[-1].lines.append("")
        return edits

    def _fitting(self, category: str | None, is_task: bool) -> str | None:
        if (
            category
            and find_section(self._outline, category)
            and not self._matcher.is_ban(category)
        ):
            return category
        return self._general[is_task]

    def _under(self, parent: _Section, name: str) -> _Section:
        is_written = parent.heading is not None or parent is self._whole
        heading = find_section(self._outline, name, parent.heading) if is_written else None
        if heading:
            found = _Section(heading.text, heading.level, heading)
            return self._written.setdefault(heading.start, found)
        new = _Section(name, parent.level + 1, None)
        return parent.new_subsections.setdefault(section_key(name), new)

    def _chunks(self, section: _Section) -> list[tuple[int, _Chunk]]:
        outline, heading, name = self._outline, section.heading, section.name
        depth = 2 * section.level
        end = self._after_text(own_end(outline, heading))
        found = []
        if section.bullets:
            line, joined = self._place_for_bullets(heading, end)
            lines = bullet_lines(section.bullets, self._marker, outline, joined)
            found.append((line, _Chunk(lines, name, depth + 1, joined is not None)))
        for text in section.blocks:
            lines = block_lines(text, self._marker, section.level + 1)
            found.append((end, _Chunk(lines, name, depth)))
        end = self._after_text(section_end(outline, heading) if heading else len(outline.lines))
        for new in section.new_subsections.values():
            found.append((end, _Chunk(self._new_section(new), name or new.name, depth - 1)))
        return found

    def _place_for_bullets(self, heading: Block | None, end: int) -> tuple[int, Block | None]:
        outline = self._outline
        joined = last_list(outline, heading)
        blocks = own_blocks(outline, heading)
        if joined:
            lead_in = next((p.lead_in for p in outline.passages if p.start == joined.start), "")
        else:
            lead_in = outline.lines[blocks[-1].start] if blocks else ""
        is_bound = self._matcher.is_ban(lead_in) or (joined and self._matcher.narrows(lead_in))
        if is_bound and all(lead_in != each.text for each in (heading, outline.title) if each):
            # In a list under "Never:" or "On Windows:", a rule would change its meaning.
            above = heading or outline.title
            return (above.end if above else outline.body_start), None
        if joined and not any(_CLOSING.match(line) for line in outline.lines[joined.end : end]):
            return joined.bullets[-1][1], joined
        is_ruled_off = set(lead_in.strip()) in ({"-"}, {"*"})
        return (self._after_text(blocks[-1].start) if is_ruled_off else end), None

    def _new_section(self, section: _Section) -> list[str]:
        parts = [[heading_line(section.name or "", section.level)]]
        if section.bullets:
            parts.append(bullet_lines(section.bullets, self._marker, self._outline, None))
        parts += [block_lines(text, self._marker, section.level + 1) for text in section.blocks]
        parts += [self._new_section(new) for new in section.new_subsections.values()]
        return [line for part in parts for line in ("", *part)][1:]

    def _after_text(self, line: int) -> int:
        while line > self._outline.body_start and not self._outline.lines[line - 1].strip():
            line -= 1
        return line


def _without_heading(text: str) -> tuple[str, str | None]:
    """A block that is one section, as its body and its heading."""
    outline = Outline.of_fragment(text)
    if not outline.headings or outline.headings[0].start or not outline.headings[0].text:
        return text, None
    first, *others = outline.headings
    if any(heading.level <= first.level for heading in others):
        return text, None
    return "\n".join(outline.lines[first.end :]).strip("\n"), first.text
