"""The `#tags` in a body."""

import re
from unicodedata import category

from wikidb.parse.facts import Note, Tag
from wikidb.parse.prose import Prose, covers
from wikidb.parse.structure import Structure
from wikidb.text import nfc

_CANDIDATE = re.compile(rb"#([A-Za-z0-9_/\x80-\xff-]+)")
_EMPHASIS = "*_~="
_EMOJI_CATEGORIES = ("So", "Sk")
_JOINERS = "\u200c\u200d"


def read_tags(note: Note, structure: Structure, prose: Prose) -> None:
    for match in _CANDIDATE.finditer(prose.visible):
        start = match.start()
        before = prose.visible[max(0, start - 12) : start].decode(errors="ignore")
        unmarked = before.rstrip(_EMPHASIS)
        if not (
            not unmarked
            or unmarked[-1].isspace()
            or (before[-2:-1] == "\\" and before[-1] in "[]")  # an escape ends a run of text
            or (unmarked[-1] == ">" and prose.opens_line(start))
            or (unmarked[-1] == "|" and covers(structure.tables, start))
        ):
            continue
        tag = _leading_tag(match[1].decode())
        if "_" in before[len(unmarked) :]:
            tag = tag.rstrip("_")
        if tag and not tag.isdigit():
            line, col = prose.locate(start)
            note.tags.append(Tag(nfc(tag), line, col, "body", prose.is_commented(start)))


def _leading_tag(text: str) -> str:
    if text.isascii():
        return text
    if category(text[0])[0] == "M":  # the keycap emoji is `#` and two marks
        return ""
    for index, character in enumerate(text):
        kind = category(character)
        if character.isascii() or kind[0] in "LMN" or kind in _EMOJI_CATEGORIES:
            continue
        is_new_emoji = kind == "Cn" and character >= "\U0001f000"
        if not is_new_emoji and character not in _JOINERS:
            return text[:index]
    return text
