"""The way in: a file's bytes or text to a Note."""

from wikidb.parse.body import read_body
from wikidb.parse.canvas import parse_canvas
from wikidb.parse.decode import decode
from wikidb.parse.facts import Note, Problem, Unreadable
from wikidb.parse.frontmatter import read_frontmatter
from wikidb.parse.yaml_nodes import HANDLER


def split_note(text: str) -> tuple[str | None, str, int]:
    """Decoded text as its frontmatter (or None), its body, and the line that the body starts on."""
    block, body = HANDLER.block_and_body(text)
    return block, body, 1 if block is None else block.count("\n") + 3


def parse_note(text: str) -> Note:
    """The facts of a note's decoded text. One past a limit has only its problem."""
    note = Note()
    block, body, first_line = split_note(text)
    try:
        if block is not None:
            read_frontmatter(note, block)
    except Unreadable as error:
        return unreadable(str(error))
    read_body(note, body, first_line)
    opening = note.opening_heading
    if note.title is None and opening and opening.level == 1:
        note.title = opening.text or None
    return note


def parse_file(data: bytes, kind: str = "note", encoding: str | None = None) -> Note:
    try:
        text = decode(data, encoding)
        return parse_canvas(text) if kind == "canvas" else parse_note(text)
    except Unreadable as error:
        return unreadable(str(error))


def unreadable(cause: str) -> Note:
    note = Note()
    note.problems.append(Problem("unreadable", None, None, cause))
    return note
