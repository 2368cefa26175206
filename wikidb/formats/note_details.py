"""One note and what is around it, for a person."""

from collections.abc import Iterator
from typing import Any, TextIO

from wikidb.formats.cells import cut, terminal_width
from wikidb.formats.colour import painter
from wikidb.formats.json_text import to_json
from wikidb.formats.report.terminal import Paint, describe
from wikidb.query.show import NoteDetails, OutgoingLink
from wikidb.text import counted, printable


def write_details(note: NoteDetails, out: TextIO) -> None:
    paint, room = painter(out), terminal_width(out)

    def fit(text: str, indent: int = 2) -> str:
        return cut(printable(text), max(10, room - indent)) if room else printable(text)

    def in_context(source: str, line: int, where: str | None, context: str) -> str:
        place = printable(f"{source}:{line}") + paint("dim", printable(f"  {where}")) * bool(where)
        return place + f"\n    {paint('dim', fit(context, 6))}" * bool(context)

    sections = {
        "fields": [fit(f"{key}: {_flat(value)}") for key, value in note.fields.items()],
        "inline_fields": [fit(f"{key}:: {_flat(v)}") for key, v in note.inline_fields.items()],
        "tags": [printable(" ".join(f"#{tag}" for tag in note.tags))] * bool(note.tags),
        "parents": list(map(printable, note.parents)),
        "children": list(map(printable, note.children)),
        "links": [_link(link, paint) for link in note.links],
        "backlinks": [
            in_context(b.source, b.line, b.field or b.section, b.context) for b in note.backlinks
        ],
        "findings": [describe(finding, paint) for finding in note.findings],
        "mentions": [in_context(m.source, m.line, None, m.context) for m in note.mentions],
    }
    facts = note.path, note.category, counted(note.words, "word") if note.words else None
    about = " · ".join(filter(None, (*facts, f"modified {note.modified} UTC")))
    out.write(f"{paint('bold', printable(note.title))}\n{paint('dim', printable(about))}\n")
    for key, entries in sections.items():
        out.writelines(_section(key, entries, key in note.truncated, paint))


def _section(key: str, entries: list[str], is_cut: bool, paint: Paint) -> Iterator[str]:
    if not entries and key not in ("links", "backlinks"):
        return
    heading = "Mentions without a link" if key == "mentions" else key.replace("_", " ").capitalize()
    yield f"\n{paint('bold', heading)}\n"
    more = [paint("dim", "… and more: raise --limit")] * is_cut
    for entry in (entries or [paint("dim", "none")]) + more:
        yield "  " + entry.replace("\n", "\n  ") + "\n"


def _link(link: OutgoingLink, paint: Paint) -> str:
    target = (link.resolved or link.target) + f"#{link.anchor}" * bool(link.anchor)
    field = paint("dim", printable(f"  {link.field}")) * bool(link.field)
    broken = "" if link.resolved else "  " + paint("high", "not found")
    return f"{paint('dim', f'{link.line:>4}')}  {printable(target)}{field}{broken}"


def _flat(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_flat, value))
    return "" if value is None else value if isinstance(value, str) else to_json(value)
