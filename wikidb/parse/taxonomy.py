"""The vocabulary in a taxonomy note, in the layouts that people write."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wikidb.parse.note import parse_note, split_note
from wikidb.parse.structure import Structure
from wikidb.text import nfc

_LAYER = re.compile(r"(?<![A-Za-z0-9])(?:L|(?i:layer|level) ?|레이어 ?)([1-5])(?![0-9A-Za-z])")
_SYNONYM_WORDS = r"synonyms?|alias(?:es)?|aka|동의어|유의어|별칭"
_SYNONYMS = re.compile(rf"(?<![a-z])(?:{_SYNONYM_WORDS})(?![a-z])", re.I)
_ALIASES = re.compile(rf"(?:{_SYNONYM_WORDS})\**\s?[:：]([^()|]*)", re.I)
_NEW_COLUMN = re.compile(r"canonical|preferred|^use$|^new|^to$|정식|표준|대표|권장|^사용$", re.I)
_OLD_COLUMN = re.compile(r"deprecated|avoid|instead of|^old|^from$|금지", re.I)
_ARROW = re.compile(r"→|⇒|➜|->|=>")
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+(?:\[.\] )?")
_BOLD_LABEL = re.compile(r"(?:\*\*|__)([^*:]+?)(?:(?:\*\*|__)\s*[:：]|[:：](?:\*\*|__))\s*")
_TABLE_RULE = re.compile(r"[\s|:]*-[\s|:-]*")
_NAME = r"[^\W_][\w/+.-]*(?<!\.)"
_ITEM = re.compile(rf"[*_]*(?:`#?([^`\s,]+)`|#?({_NAME}))[*_]*")
_SEPARATOR = re.compile(r"\s*[,、·]\s*|\s+/\s+|\s+(?=[`#])")
_DESCRIPTION = re.compile(r"\s*(?:$|[:：(（—–]|-+\s)")
_REMARK = re.compile(r"[(（][^()（）]*[)）]")


class Term(NamedTuple):
    tag: str
    layer: str | None
    synonym_of: str | None


def parse_taxonomy(text: str) -> list[Term]:
    """Every tag and synonym, once, in the order written."""
    headings = {heading.line: heading for heading in parse_note(text).headings}
    has_layers = any(
        _LAYER.search(heading.text) for heading in headings.values() if heading.level > 1
    )
    has_layers = has_layers or sum(bool(_LAYER.search(h.text)) for h in headings.values()) > 1
    reader = _Reader()
    trail: dict[int, str] = {}
    for number, line, following in _prose_lines(text):
        if heading := headings.get(number):
            trail = {level: above for level, above in trail.items() if level < heading.level}
            trail[heading.level] = heading.text
            reader.enter(list(trail.values()), has_layers)
        else:
            reader.read(line.strip().lstrip("> "), following)
    return list(reader.terms.values())


def _prose_lines(text: str) -> Iterator[tuple[int, str, str]]:
    """Each line of the body outside code blocks and comments, with its number and the next."""
    _, body, first_line = split_note(text)
    data = bytearray(body.encode())
    structure = Structure(body, bytes(data))
    comments = [match.span() for match in re.finditer(rb"%%.*?%%", data, re.S)]
    blocks = [span for span in structure.opaque if b"\n" in data[span[0] : span[1]]]
    for start, end in blocks + structure.html + comments:
        data[start:end] = re.sub(rb"[^\n]", b" ", data[start:end])
    lines = nfc(data.decode()).split("\n")
    for number, line in enumerate(lines):
        yield number + first_line, line, lines[number + 1] if number + 1 < len(lines) else ""


def _leading_tags(text: str) -> tuple[list[str], str]:
    """The list of tags that a text starts with, and what follows it."""
    tags: list[str] = []
    position = end = 0
    while item := _ITEM.match(text, position):
        tags.append(item[1] or item[2])
        end = item.end()
        separator = _SEPARATOR.match(text, end)
        if not separator:
            break
        position = separator.end()
    return tags, text[end:]


def _listed(text: str) -> list[str]:
    """The tags of a cell or an item. Bare words that run on into a sentence are none."""
    text = text.strip()
    tags, rest = _leading_tags(text)
    is_marked = text.lstrip("*_").startswith(("`", "#")) or text.startswith("**")
    runs_on = not _DESCRIPTION.match(rest) and rest.strip(" .,")
    # A particle right after a code span makes it the subject of a sentence.
    return [] if runs_on and not (is_marked and rest[0].isspace()) else tags


class _Reader:
    def __init__(self) -> None:
        self.terms: dict[str, Term] = {}
        self.layer: str | None = None
        self.in_synonyms = False
        self.header: list[str] | None = None
        self.last_tag: str | None = None

    def enter(self, trail: list[str], has_layers: bool) -> None:
        self.header = None
        layers = [match for heading in trail if (match := _LAYER.search(heading))]
        # A title such as "Tags and synonyms" does not make the whole note synonyms.
        inner = trail[1:] or trail
        self.in_synonyms = not _LAYER.search(trail[-1]) and any(map(_SYNONYMS.search, inner))
        if has_layers:
            self.layer = f"L{layers[-1][1]}" if layers else None
        else:
            self.layer = trail[-1]

    def read(self, line: str, following: str) -> None:
        if "|" in line and "|" in following and _TABLE_RULE.fullmatch(following.lstrip("> ")):
            self.header = _cells(line)
        elif self.header and "|" in line:
            self._row(self.header, _cells(line))
        else:
            self.header = None
            bullet = _BULLET.match(line)
            self._line(line[bullet.end() :] if bullet else line, bool(bullet))

    def _line(self, text: str, is_bullet: bool) -> None:
        if (aliases := _ALIASES.match(text.lstrip("*"))) and not _ARROW.search(text):
            self._add_synonyms(_listed(aliases[1].lstrip("* ")), [self.last_tag or ""])
            return
        if label := _BOLD_LABEL.match(text):
            rest = text[label.end() :]
            is_described_tag = is_bullet and not _is_only_list(rest, 2) and not _ARROW.search(rest)
            text = text if is_described_tag else rest
        if self._arrows(text):
            return
        tags = _listed(text) if is_bullet or _is_only_list(text, 1 if label else 2) else []
        if self.in_synonyms:
            _, rest = _leading_tags(text)
            if rest.lstrip().startswith((":", "：")):  # `canonical: old, older`
                self._add_synonyms(_listed(rest.lstrip(" :：")), tags)
        else:
            self._add_tags(tags)
        for aliases in _ALIASES.finditer(text):
            owners = [item[1] or item[2] for item in _ITEM.finditer(text[: aliases.start()])]
            owner = [name for name in owners if name in tags][-1:]
            self._add_synonyms(_listed(aliases[1].lstrip("* ")), owner)
        if tags and not self.in_synonyms and _is_only_list(_REMARK.sub("", text), 2):
            self._add_tags(_listed(_REMARK.sub("", text)))

    def _arrows(self, text: str) -> bool:
        """Read `old, older → new`, or several such pairs."""
        sides = _ARROW.split(text)
        old, rest = _leading_tags(sides[0].strip())
        if len(sides) == 1 or not old or _REMARK.sub("", rest).strip():
            return False
        for side in sides[1:]:
            new = _leading_tags(side.strip().replace(";", ","))[0]
            self._add_synonyms(old, new)
            old = new[1:]
        return True

    def _row(self, header: list[str], cells: list[str]) -> None:
        cells += [""] * (len(header) - len(cells))
        olds = [n for n, h in enumerate(header) if _SYNONYMS.search(h) or _OLD_COLUMN.search(h)]
        news = [n for n, h in enumerate(header) if n not in olds and _NEW_COLUMN.search(h)]
        if self._arrows(cells[0]):
            return
        if self.in_synonyms and len(header) > 1:
            old = olds[0] if olds else int(news == [0])
            others = [n for n in range(len(header)) if n != old and not _ARROW.match(cells[n])]
            for new in (news or others)[:1]:
                self._add_synonyms(_listed(cells[old]), _listed(cells[new]))
        else:
            tags = _listed(cells[0])
            self._add_tags(tags)
            for old in olds:
                self._add_synonyms(_listed(cells[old]), tags)
            if aliases := _ALIASES.search(cells[0]):
                self._add_synonyms(_listed(aliases[1]), tags)

    def _add_tags(self, tags: list[str]) -> None:
        if self.layer is not None:
            for tag in tags:
                self.terms.setdefault(tag, Term(tag, self.layer, None))
                self.last_tag = tag

    def _add_synonyms(self, old: list[str], new: list[str]) -> None:
        if new and new[0] and (self.layer is not None or self.in_synonyms):
            for tag in old:
                if tag != new[0]:
                    self.terms[tag] = Term(tag, None, new[0])


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]


def _is_only_list(text: str, least: int) -> bool:
    """Whether a text is nothing but tags: `least` bare words, or any that are marked as tags."""
    text = _REMARK.sub("", text).strip()
    tags, rest = _leading_tags(text)
    is_enough = len(tags) >= least or (bool(tags) and text.startswith(("`", "#")))
    return is_enough and not rest.strip(" .,")
