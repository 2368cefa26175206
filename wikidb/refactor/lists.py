"""Adding the entries that a hub's cluster section lacks."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from wikidb.config.settings import Hierarchy
from wikidb.dialects.names import note_name
from wikidb.edits.text import TextEdit, TextFile, UnsafeEdit
from wikidb.markdown.document import Heading, Link
from wikidb.markdown.outline import next_items
from wikidb.markdown.sections import find_sections, section_roles
from wikidb.model import Finding
from wikidb.refactor.proof import proven


def list_children(hierarchy: Hierarchy, file: TextFile, findings: Sequence[Finding]) -> TextFile:
    targets = [(f.suggestion or "").removeprefix("- [[").removesuffix("]]") for f in findings]
    added = [Link(0, 0, 0, 0, "wikilink", 0, target, None, None) for target in targets]
    for edit in _ways_to_add(file, hierarchy, [f"[[{target}]]" for target in targets]):
        with suppress(UnsafeEdit):
            return proven(file, file.edited([edit]), links=[*file.document.links, *added])
    raise UnsafeEdit


def _ways_to_add(file: TextFile, hierarchy: Hierarchy, links: list[str]) -> Iterator[TextEdit]:
    """Yield edits that add the links, the best first."""
    bullets = "".join(f"\n- {link}" for link in links)
    section = _cluster_section(file, hierarchy)
    if section is None:
        end = file.document.line_span(_last_filled(file, 1, len(file.document.lines)))[1]
        gap = "\n\n" if end else ""
        yield TextEdit(end, end, f"{gap}## {hierarchy.cluster_headings[0]}\n{bullets}")
        return
    # Subsections sort the children by some rule of their own, so stay above the first.
    following = [
        heading.line - 1 for heading in file.document.headings if heading.line > section.line
    ]
    last = _last_filled(file, section.line, min([section.end_line, *following]))
    lists = [b for b in file.outline.blocks if b.bullets and section.line <= b.start < last]
    if lists:
        start, stop = lists[-1].bullets[-1]
        end = file.document.line_span(stop)[1]
        yield TextEdit(
            end, end, "".join(f"\n{line}" for line in next_items(file.outline.lines[start], links))
        )
    end = file.document.line_span(last)[1]
    yield TextEdit(end, end, bullets if last == section.line else "\n" + bullets)


def _cluster_section(file: TextFile, hierarchy: Hierarchy) -> Heading | None:
    roles = section_roles(hierarchy.parent_headings, hierarchy.cluster_headings)
    sections = find_sections(file.document, note_name(file.path), roles)
    return next((heading for role, heading in sections if role == "cluster"), None)


def _last_filled(file: TextFile, first: int, last: int) -> int:
    return next((n for n in range(last, first, -1) if file.document.lines[n - 1].strip()), first)
