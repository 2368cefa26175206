"""Links to a note that was renamed. Only the target changes: the anchor and the label stay."""

import json
import re
from collections.abc import Iterator, Sequence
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
    for link in draft.note.links:
        new = replacements.get((link.kind, link.target))
        if new and not link.commented and not draft.is_silenced(link.line, "broken-link"):
            splices += _splices(draft, link, new)
            link = link._replace(target=unquote(new) if link.kind == "markdown" else new)
        links.append(link)
    if not splices:
        raise Unsafe
    return proven(draft, draft.spliced(splices), links=links)


def _splices(draft: Draft, link: Link, new: str) -> Iterator[Splice]:
    text, start = draft.text, draft.offset(link.line, link.col)
    if link.kind == "canvas":
        for match in _CANVAS_FILE.finditer(text):
            with suppress(ValueError):
                if json.loads(match[1]) == link.target:
                    yield Splice(*match.span(1), json.dumps(new, ensure_ascii=False))
        return
    quote = text[start - 1] if link.field else ""
    if link.kind == "wikilink":
        opening = re.compile(r"!?\[\[\s*(" + re.escape(_in_yaml(link.target, quote)) + ")")
        if found := opening.search(text, start, start + _LONGEST_LINK):
            yield Splice(*found.span(1), _in_yaml(new, quote))
        return
    # The label of `[label](path)` may hold an image. `[label][name]` has its path elsewhere.
    label_end = start + link.embed + 1 + len(link.display or "")
    inline = _INLINE.search(text, label_end, label_end + _LONGEST_LINK)
    is_inline = inline and (link.field or inline.start() == label_end)
    for match in [inline] if inline and is_inline else _DEFINITION.finditer(text):
        path = match.lastindex or 0
        written = match[path].replace("''", "'") if quote == "'" else match[path]
        if split_destination(_ESCAPE.sub(r"\1", written))[0] == link.target:
            yield Splice(*match.span(path), _in_yaml(new, quote))


def _in_yaml(text: str, quote: str) -> str:
    """Text as it is spelt inside a value with these quotes."""
    if quote == "'":
        return text.replace("'", "''")
    return json.dumps(text, ensure_ascii=False)[1:-1] if quote == '"' else text
