"""The lines that a hub's cluster section lacks."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from wikidb.config.settings import Hierarchy
from wikidb.model import Finding
from wikidb.parse.facts import Heading, Link
from wikidb.parse.sections import find_sections, section_name
from wikidb.repairs.draft import Draft, Splice, Unsafe
from wikidb.repairs.proof import proven

_ITEM = re.compile(r"(?![-* ]+$)(?:([-*+])|(\d{1,8})([.)]))[ \t]+\S")
_ENDS_ITEM = re.compile(r"---|\*\*\*|___|```|~~~|%%|<|>|\^")


def list_children(hierarchy: Hierarchy, draft: Draft, findings: Sequence[Finding]) -> Draft:
    targets = [(f.suggestion or "").removeprefix("- [[").removesuffix("]]") for f in findings]
    added = [Link(0, 0, "wikilink", 0, target, None, None) for target in targets]
    for splice in _ways_to_add(draft, hierarchy, [f"[[{target}]]" for target in targets]):
        with suppress(Unsafe):
            return proven(draft, draft.spliced([splice]), links=[*draft.note.links, *added])
    raise Unsafe


def _ways_to_add(draft: Draft, hierarchy: Hierarchy, links: list[str]) -> Iterator[Splice]:
    """The best first. What looks like a list may prove to be code or a comment."""
    bullets = "".join(f"\n- {link}" for link in links)
    section = _cluster_section(draft, hierarchy)
    if section is None:
        end = draft.line_end(_last_filled(draft, 1, len(draft.lines)))
        gap = "\n\n" if end else ""
        yield Splice(end, end, f"{gap}## {hierarchy.cluster_headings[0]}\n{bullets}")
        return
    # Subsections sort the children by some rule of their own, so stay above the first.
    following = [heading.line - 1 for heading in draft.note.headings if heading.line > section.line]
    last = _last_filled(draft, section.line, min([section.end_line, *following]))
    for line in range(last, section.line, -1):
        if item := _ITEM.match(draft.lines[line - 1]):
            end = draft.line_end(_item_end(draft, line, last))
            marks = (item[1] or f"{int(item[2]) + n}{item[3]}" for n in range(1, len(links) + 1))
            yield Splice(end, end, "".join(map("\n{} {}".format, marks, links)))
            break
    end = draft.line_end(last)
    yield Splice(end, end, bullets if last == section.line else "\n" + bullets)


def _cluster_section(draft: Draft, hierarchy: Hierarchy) -> Heading | None:
    roles = {section_name(name): "cluster" for name in hierarchy.cluster_headings}
    roles |= {section_name(name): "parent" for name in hierarchy.parent_headings}
    sections = find_sections(draft.note, draft.path.rpartition("/")[2][:-3], roles)
    return next((heading for role, heading in sections if role == "cluster"), None)


def _last_filled(draft: Draft, first: int, last: int) -> int:
    return next((n for n in range(last, first, -1) if draft.lines[n - 1].strip()), first)


def _item_end(draft: Draft, line: int, last: int) -> int:
    """The last line of a list item, with all that wraps or nests under it."""
    for number in range(line + 1, last + 1):
        text = draft.lines[number - 1]
        if text.strip():
            is_wrapped = number == line + 1 and not _ENDS_ITEM.match(text)
            if not is_wrapped and text[0] not in " \t":
                break
            line = number
    return line
