"""Links to a note that was renamed. Only the target changes: the anchor and the label stay."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from urllib.parse import unquote

from wikidb.model import Finding
from wikidb.parse.facts import Link
from wikidb.parse.links import split_destination
from wikidb.repairs.draft import Draft, Splice, Unsafe
from wikidb.repairs.proof import proven

# The path of a destination, in angle brackets or bare, up to its anchor or query.
_PATH = r"\s{0,200}(?:<([^<>\n#?]*)|((?:[^\s()#?\\]|\\.|\([^\s()]*\))+))"
_INLINE = re.compile(r"\]\(" + _PATH)
_DEFINITION = re.compile(r"^[ >]*\[[^\[\]\n]+\]:" + _PATH, re.MULTILINE)
_CANVAS_FILE = re.compile(r'"file"\s*:\s*("(?:[^"\\]|\\.)*")')
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_LONGEST_LINK = 4000


def relink(draft: Draft, findings: Sequence[Finding]) -> Draft:
    replacements = {
        (finding.detail.get("kind"), finding.subject): str(finding.detail["replacement"])
        for finding in findings
        if "replacement" in finding.detail
    }
    links: list[Link] = []
    splices: list[Splice] = []
    elsewhere: dict[str, str] = {}  # the targets that are not written where their links stand
    for link in draft.note.links:
        new = replacements.get((link.kind, link.target))
        if new and not link.commented and not draft.is_silenced(link.line, "broken-link"):
            if splice := _in_place(draft, link, new):
                splices.append(splice)
            else:
                elsewhere[link.target] = new
            link = link._replace(target=unquote(new) if link.kind == "markdown" else new)
        links.append(link)
    splices += (_canvas_files if draft.kind == "canvas" else _definitions)(draft.text, elsewhere)
    if not splices:
        raise Unsafe
    return proven(draft, draft.spliced(splices), links=links)


def _in_place(draft: Draft, link: Link, new: str) -> Splice | None:
    text, start = draft.text, draft.offset(link.line, link.col)
    quote = text[start - 1 : start] if link.field else ""
    if link.kind == "wikilink":
        opening = re.compile(r"\[\[\s*(" + re.escape(_in_yaml(link.target, quote)) + ")")
        if match := opening.search(text, start, start + _LONGEST_LINK):
            return Splice(*match.span(1), _in_yaml(new, quote))
    elif link.kind == "markdown":
        # The label may hold an image, with a path of its own.
        label_end = start + link.embed + 1 + len(link.display or "")
        match = _INLINE.search(text, label_end, label_end + _LONGEST_LINK)
        if match and (link.field or match.start() == label_end):
            return Splice(*match.span(match.lastindex or 0), _in_yaml(new, quote))
    return None


def _definitions(text: str, targets: Mapping[str, str]) -> Iterator[Splice]:
    """The lines `[name]: path`, for the links written `[label][name]`."""
    for match in _DEFINITION.finditer(text):
        path = match.lastindex or 0
        if new := targets.get(split_destination(_ESCAPE.sub(r"\1", match[path]))[0]):
            yield Splice(*match.span(path), new)


def _canvas_files(text: str, targets: Mapping[str, str]) -> Iterator[Splice]:
    for match in _CANVAS_FILE.finditer(text):
        with suppress(ValueError):
            if new := targets.get(json.loads(match[1])):
                yield Splice(*match.span(1), json.dumps(new, ensure_ascii=False))


def _in_yaml(text: str, quote: str) -> str:
    """Text as it is spelt inside a value with these quotes."""
    if quote == "'":
        return text.replace("'", "''")
    return json.dumps(text, ensure_ascii=False)[1:-1] if quote == '"' else text
