"""Parsing a file's bytes or text into a Document."""

import json
import re
from collections import defaultdict, deque

from wikidb.files.encoding import UnknownEncoding, Unreadable, decode
from wikidb.markdown.body import read_body
from wikidb.markdown.document import Document, Link, Problem, Span
from wikidb.markdown.frontmatter import read_frontmatter
from wikidb.markdown.structure import Structure
from wikidb.markdown.yaml_reader import split_frontmatter
from wikidb.model import CONFIG_FILE

_JSON_STRING = r'"(?:[^"\\]|\\.)*+"'
_JSON_MEMBER = re.compile(rf"({_JSON_STRING})(?:\s*:\s*({_JSON_STRING}))?")


def split_note(text: str) -> tuple[str | None, str, int]:
    """Split a note into its frontmatter (or None), its body, and the body's first line number."""
    block, body = split_frontmatter(text)
    return block, body, 1 if block is None else block.count("\n") + 3  # after both fences


def parse_note(text: str) -> Document:
    """Parse a note's decoded text. A note that is past a limit has only its problem."""
    note = Document(text)
    block, body, first_line = split_note(text)
    try:
        if block is not None:
            read_frontmatter(note, block)
    except Unreadable as error:
        return unreadable(str(error))
    note.structure = Structure(body, first_line)
    read_body(note, note.structure)
    opening = note.opening_heading
    if note.title is None and opening and opening.level == 1:
        note.title = opening.text or None
    return note


def parse_file(data: bytes, kind: str = "note", encoding: str | None = None) -> Document:
    """Decode and parse a note or a canvas."""
    try:
        text = decode(data, encoding)
        return parse_canvas(text) if kind == "canvas" else parse_note(text)
    except UnknownEncoding as error:
        advice = f'or name the encoding in {CONFIG_FILE}, as in encoding = "cp949"'
        return unreadable(f"{error}, {advice}", "encoding")
    except Unreadable as error:
        return unreadable(str(error))


def unreadable(cause: str, subject: str | None = None) -> Document:
    note = Document()
    note.problems.append(Problem("unreadable", None, subject, cause))
    return note


def parse_canvas(text: str) -> Document:
    """Read the file nodes of an Obsidian canvas as links. Raises Unreadable."""
    try:
        data = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is not valid JSON ({error})") from None
    nodes = data.get("nodes") if isinstance(data, dict) else None
    canvas = Document(text)
    # json gives no positions, so each value is matched to the next string that spells it.
    places: dict[str, deque[Span]] = defaultdict(deque)
    for match in _JSON_MEMBER.finditer(text):
        if match[2] and json.loads(match[1]) == "file":
            places[json.loads(match[2])].append((match.start(2) + 1, match.end(2) - 1))
    for node in nodes if isinstance(nodes, list) else []:
        if isinstance(node, dict) and isinstance(node.get("file"), str):
            start, end = places[node["file"]].popleft()
            target, anchor = _text(node["file"]), _text(node.get("subpath")).lstrip("#")
            if node.get("type") == "file" and target:
                place = *canvas.position(start), *canvas.position(end)
                canvas.links.append(Link(*place, "canvas", 1, target, anchor or None, None))
    return canvas


def _text(value: object) -> str:
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""
