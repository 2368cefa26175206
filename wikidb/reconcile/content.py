"""A proposal's Markdown as single items: each bullet of a list, or one block."""

import re
import textwrap
from typing import NamedTuple

from wikidb.reconcile.outline import Block, Outline, bullet_text
from wikidb.text import fold

_MAY_OPEN_A_BLOCK = re.compile(r"[-*+#>|`~<\d]")


class Piece(NamedTuple):
    text: str
    is_block: bool
    section: str | None
    subsection: str | None = None


def split_content(content: str, section: str | None) -> list[Piece]:
    text = textwrap.dedent(content.replace("\r\n", "\n").replace("\r", "\n")).strip()
    if "\n" not in text and not _MAY_OPEN_A_BLOCK.match(text):
        return [Piece(text, False, section)] if text else []
    outline = Outline(text, has_frontmatter=False)
    blocks = outline.blocks
    if len(blocks) > 1 and section and fold(blocks[0].text) == fold(section):
        blocks = blocks[1:]  # it repeats the heading that it goes under
    if not blocks:
        return [Piece(text, True, section)]
    if _is_only_lists(blocks, outline):
        return _bullets(blocks, outline, section)
    text = "\n".join(outline.lines[blocks[0].start :])
    is_sentence = len(blocks) == 1 and blocks[0].kind == "paragraph"
    return [Piece(_unwrapped(text) if is_sentence else text, not is_sentence, section)]


def _unwrapped(text: str) -> str:
    """One paragraph as one line: its breaks are only where the proposal's file wrapped it."""
    blocks = Outline(text, has_frontmatter=False).blocks if "\n" in text else []
    if [block.kind for block in blocks] != ["paragraph"]:
        return text
    return " ".join(line.strip() for line in text.split("\n"))


def _is_only_lists(blocks: list[Block], outline: Outline) -> bool:
    """Bullets, maybe under headings. Numbered steps depend on each other, so they stay whole."""
    kinds = "".join(block.kind[0] for block in blocks)
    has_steps = any(
        len(block.bullets) > 1 and outline.lines[block.start].lstrip()[0].isdigit()
        for block in blocks
    )
    levels = {block.level for block in blocks if block.kind == "heading"}
    return re.fullmatch("(?:h?l)+", kinds) is not None and len(levels) < 2 and not has_steps


def _bullets(blocks: list[Block], outline: Outline, section: str | None) -> list[Piece]:
    pieces, heading = [], None
    for block in blocks:
        heading = block.text if block.kind == "heading" else heading
        for start, end in block.bullets:
            if text := _unwrapped(bullet_text(outline.lines[start:end])):
                pieces.append(Piece(text, False, section or heading, heading if section else None))
    return pieces
