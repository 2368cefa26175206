"""The file nodes of an Obsidian canvas, as links."""

import json

from wikidb.parse.facts import Link, Note, Unreadable


def parse_canvas(text: str) -> Note:
    try:
        canvas = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is not valid JSON ({error})") from None
    nodes = canvas.get("nodes") if isinstance(canvas, dict) else None
    note = Note()
    # json gives no positions, but the nodes come in the order of their "file" keys.
    lines = (n for n, line in enumerate(text.split("\n"), 1) for _ in range(_file_keys(line)))
    for node in nodes if isinstance(nodes, list) else []:
        if isinstance(node, dict) and "file" in node:
            line = next(lines, 1)
            target, anchor = _text(node["file"]), _text(node.get("subpath")).lstrip("#")
            if node.get("type") == "file" and target:
                note.links.append(Link(line, 1, "canvas", 1, target, anchor or None, None))
    return note


def _file_keys(line: str) -> int:
    return line.count('"file":') + line.count('"file" :')


def _text(value: object) -> str:
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""
