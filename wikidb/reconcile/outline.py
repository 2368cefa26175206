"""Markdown as whole lines: its top-level blocks, and the passages that could be rules.

Lines count from 0 here, and a range leaves out its end.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any

import pyromark

from wikidb.parse.anchors import heading_key
from wikidb.parse.note import split_note
from wikidb.parse.prose import Prose
from wikidb.parse.structure import Structure

_MARKDOWN = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES)
_INLINE_TAGS = ("Emphasis", "Strong", "Link", "Image")
_KINDS = {"Heading": "heading", "List": "list", "Paragraph": "paragraph", "CodeBlock": "code"}
_LEAD = re.compile(r"[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|$))*")
_CHECKBOX = re.compile(r"\[(.)\](?:[ \t]+|$)")
_LEADS_IN = re.compile(r"[:：][*_]{0,3}$|^\*\*[^*]+\*\*$")  # a colon, or bold type as a heading
_BLOCK_ID = re.compile(r"\s+\^[A-Za-z0-9-]+$")

MARKER = re.compile(r"( {0,3})([-*+]|\d{1,9}[.)])([ \t]+|$)")


@dataclass(slots=True)
class Block:
    kind: str  # heading, list, paragraph, code or other
    start: int
    end: int
    level: int = 0
    text: str = ""  # a heading's text, or a fence's language
    bullets: list[tuple[int, int]] = field(default_factory=list)  # with all that they hold


@dataclass(slots=True)
class Passage:
    """A paragraph, a heading, or the text of a bullet without its children."""

    kind: str  # bullet, paragraph or heading
    start: int
    end: int
    text: str
    prefix: str  # the markers before the text
    suffix: str  # its block id
    status: str | None  # what its checkbox holds
    lead_in: str  # the bullet, "Text:" or heading that it stands under


class Outline:
    def __init__(self, text: str, has_frontmatter: bool = True) -> None:
        """`text` has LF line ends."""
        self.lines = text.removesuffix("\n").split("\n") if text else []
        self.blocks: list[Block] = []
        self.passages: list[Passage] = []
        self.code: list[tuple[int, int]] = []
        self.body_start = 0
        self._heading = ""
        if has_frontmatter:
            _, body, first_line = split_note(text)
            self.body_start = min(first_line - 1, len(self.lines))
            text = "\n" * self.body_start + body
        self._data = text.encode()
        self._starts = [0, *accumulate(len(line) + 1 for line in self._data.split(b"\n"))]
        self._prose = Prose(Structure(text, self._data), 1) if "%%" in text else None
        self._read(_MARKDOWN.events_with_range(text, merge_text=True))

    @cached_property
    def headings(self) -> list[Block]:
        return [block for block in self.blocks if block.kind == "heading"]

    @cached_property
    def headings_by_key(self) -> dict[str, list[Block]]:
        found: dict[str, list[Block]] = {}
        for heading in self.headings:
            found.setdefault(heading_key(heading.text) or heading.text, []).append(heading)
        return found

    @cached_property
    def title(self) -> Block | None:
        """A first heading that is the only one of level 1."""
        tops = [heading for heading in self.headings if heading.level == 1]
        return tops[0] if len(tops) == 1 and tops[0] is self.headings[0] else None

    def _read(self, events: Any) -> None:
        open_tags: list[str] = []
        # The lead-in for the top level, then the text of each open bullet.
        lead_ins = [""]
        run: tuple[int, int] | None = None
        for event, span in events:
            edge, name, detail = _unpack(event)
            start, end = span["start"], span["end"]
            if edge not in ("Start", "End", "Rule") or name in _INLINE_TAGS:
                if open_tags[-1] in ("Item", "Paragraph", "Heading"):
                    run = (run[0] if run else start, end)
                continue
            if run:
                self._add_passage(run, open_tags, lead_ins)
                run = None
            if edge == "End":
                if open_tags.pop() == "Item":
                    lead_ins.pop()
                continue
            self._add_block(name, detail, start, end, len(open_tags))
            if edge == "Start":
                open_tags.append(name)
            if name == "Item":
                lead_ins.append("")

    def _add_block(self, name: str, detail: Any, start: int, end: int, depth: int) -> None:
        if self._is_commented(start):
            return
        lines = self._line_range(start, end)
        if name == "CodeBlock":
            self.code.append(lines)
        if depth == 1 and name == "Item" and self.blocks and self.blocks[-1].kind == "list":
            self.blocks[-1].bullets.append(lines)
        elif depth == 0:
            block = Block(_KINDS.get(name, "other"), *lines)
            if name == "Heading":
                block.level = int(detail["level"][1])
            elif name == "CodeBlock" and isinstance(detail, dict):
                block.text = detail["Fenced"].strip().lower()
            self.blocks.append(block)

    def _add_passage(self, run: tuple[int, int], open_tags: list[str], lead_ins: list[str]) -> None:
        if self._is_commented(run[0]):
            return
        start, end = self._line_range(*run)
        if open_tags[-1] == "Heading":
            text = " ".join(self._data[run[0] : run[1]].decode().split())
            if len(open_tags) == 1:
                self.blocks[-1].text = lead_ins[0] = self._heading = text
            self.passages.append(Passage("heading", start, end, text, "", "", None, ""))
            return
        first = self.lines[start]
        prefix = _LEAD.match(first)[0]  # type: ignore[index]  # it can match nothing
        is_bullet = len(lead_ins) > 1 and not lead_ins[-1]
        checkbox = _CHECKBOX.match(first, len(prefix)) if is_bullet else None
        prefix += checkbox[0] if checkbox else ""
        rest = (line.lstrip(" \t>").rstrip() for line in self.lines[start + 1 : end])
        whole = " ".join([first[len(prefix) :].rstrip(), *rest])
        text = _BLOCK_ID.sub("", whole) if "^" in whole else whole
        self.passages.append(
            Passage(
                "bullet" if is_bullet else "paragraph",
                *(start, end, text, prefix, whole[len(text) :]),
                status=checkbox[1] if checkbox else None,
                lead_in=lead_ins[-2] if is_bullet else "",
            )
        )
        if is_bullet:
            lead_ins[-1] = text
        elif len(open_tags) == 1:
            lead_ins[0] = text if _LEADS_IN.search(text) else self._heading

    def _is_commented(self, offset: int) -> bool:
        return self._prose is not None and bool(self._prose.is_commented(offset))

    def _line_range(self, start: int, end: int) -> tuple[int, int]:
        end = start + len(self._data[start:end].rstrip())
        return bisect_right(self._starts, start) - 1, bisect_right(
            self._starts, max(start, end - 1)
        )


def _unpack(event: Any) -> tuple[str, str, Any]:
    """An event's kind, its tag's name, and the tag's details."""
    if isinstance(event, str):
        return event, "", None
    ((edge, tag),) = event.items()
    if edge not in ("Start", "End"):
        return edge, "", None
    name, detail = (tag, None) if isinstance(tag, str) else next(iter(tag.items()))
    return edge, name, detail


def bullet_text(lines: list[str]) -> str:
    """A bullet's lines, without its marker and the indentation that the marker calls for."""
    marker = MARKER.match(lines[0])
    width = marker.end() if marker else 0
    indentation = re.compile(rf" {{0,{width}}}\t(?=\S|\t)| {{0,{width}}}")
    rest = (line[found.end() :] for line in lines[1:] if (found := indentation.match(line)))
    return "\n".join([lines[0][width:], *rest]).strip()


def split_checkbox(text: str) -> tuple[str | None, str]:
    checkbox = _CHECKBOX.match(text)
    return (checkbox[1], text[checkbox.end() :]) if checkbox else (None, text)
