"""Matching a link's anchor to a note's headings and blocks, by text or by slug."""

import re
import string
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING
from unicodedata import category

from wikidb.text import fold, nearest

if TYPE_CHECKING:
    from wikidb.markdown.document import Document

_TO_SPACE = str.maketrans(dict.fromkeys(set(string.punctuation) - set("-_'"), " "))
_OWN_ID = re.compile(r"\{\s*#([^\s{}]+)[^{}]*\}$")
_ALWAYS_VALID = re.compile(r"L\d+(?:C\d+)?(?:-L\d+(?:C\d+)?)?|top|readme|:~:.*")
_LINK_OR_HTML = re.compile(r"!\[[^\[\]]*\]\([^()]*\)|\[([^\[\]]*)\]\([^()]*\)|</?[A-Za-z][^<>]*>")
_UNDERSCORE_EMPHASIS = re.compile(r"(?<!\w)_{1,2}([^_]+)_{1,2}(?!\w)")
_BY_SLUG = ("markdown", "html")  # the kinds of link whose anchor may be a slug
_NOT_IN_ANCHOR = re.compile(r"[#|^\[\]\\]|%%")
_VARIATION_SELECTOR = "\ufe0f"
_MAX_CHOICES, _MAX_LENGTH = 300, 200  # beyond these, finding the closest anchor is too slow


def heading_key(text: str) -> str:
    return " ".join(fold(text).translate(_TO_SPACE).split())


def github_slug(heading: str) -> str:
    import html

    pieces = heading.split("`")  # the odd ones are code, where markup is text
    pieces[::2] = [
        html.unescape(_UNDERSCORE_EMPHASIS.sub(r"\1", _LINK_OR_HTML.sub(r"\1", piece)))
        for piece in pieces[::2]
    ]
    text = fold("".join(pieces)).replace(_VARIATION_SELECTOR, "")
    return "".join(c for c in text if c in " -_" or category(c)[0] in "LMN").replace(" ", "-")


class Anchors:
    """Every place in one note that a link can point at."""

    def __init__(self, headings: list[tuple[int, str]], blocks: list[str], ids: list[str]) -> None:
        """`headings` are levels and texts, in order; `ids` come from HTML."""
        self._headings = headings
        self._blocks = {block.lower() for block in blocks}
        self._ids = ids
        self._places: dict[str, list[tuple[int, int]]] = {}
        for position, (level, text) in enumerate(headings):
            self._places.setdefault(heading_key(text), []).append((position, level))

    @classmethod
    def of(cls, document: "Document") -> "Anchors":
        headings = [(heading.level, heading.text) for heading in document.headings]
        return cls(headings, [name for _, name in document.blocks], document.html_ids)

    def has(self, anchor: str, kind: str) -> bool:
        parts = _parts(anchor)
        if parts and parts[-1].startswith("^"):
            return parts[-1][1:].lower() in self._blocks
        if (
            anchor.startswith("[^") or self._find_by_text(parts) is not None
        ):  # footnotes are not checked
            return True
        if kind != "markdown":
            return False
        return _as_slug(anchor) in self._slugs or _ALWAYS_VALID.fullmatch(anchor) is not None

    def closest(self, anchor: str, kind: str) -> str | None:
        """Return the anchor that was probably meant."""
        if len(self._headings) + len(self._blocks) > _MAX_CHOICES or len(anchor) > _MAX_LENGTH:
            return None
        if anchor.startswith("^"):
            choices = [f"^{block}" for block in sorted(self._blocks)]
        elif kind == "markdown":
            choices = sorted(self._slugs)
        else:
            choices = [text for _, text in self._headings if len(text) <= _MAX_LENGTH]
        return next(iter(nearest(anchor.rpartition("#")[2], choices, cutoff=0.7)), None)

    def find_heading(self, anchor: str, kind: str) -> int | None:
        """Return the position among the headings of the one that an anchor leads to."""
        by_slug = self._slugs.get(_as_slug(anchor)) if kind in _BY_SLUG else None
        return self._find_by_text(_parts(anchor)) if by_slug is None else by_slug

    def respell(self, anchor: str, kind: str, new: "Anchors") -> str | None:
        """Return an anchor that leads in `new` where this one leads here; None if none can.

        `new` has the same headings, some with other texts.
        """
        place = self.find_heading(anchor, kind)
        if place is None or place < 0:
            return anchor
        if kind in _BY_SLUG and _as_slug(anchor) in self._slugs:
            choices = [anchor, *(slug for slug, at in new._slugs.items() if at == place)]
        else:
            pairs = zip(self._headings, new._headings, strict=False)
            renamed = {heading_key(old): text for (_, old), (_, text) in pairs if old != text}
            parts = [renamed.get(heading_key(part), part) for part in _parts(anchor)]
            choices = [anchor, "#".join(map(_as_anchor, parts))]
            if self._headings[place] != new._headings[place]:
                choices.reverse()
            trail = new._trail(place)
            choices += ["#".join(trail[start:]) for start in reversed(range(len(trail)))]
        return next((each for each in choices if new.find_heading(each, kind) == place), None)

    def _trail(self, place: int) -> list[str]:
        """Return the anchors of the headings above a heading, and its own."""
        trail, deepest = [], 7
        for level, text in reversed(self._headings[: place + 1]):
            if level < deepest:
                trail.append(_as_anchor(text))
                deepest = level
        return trail[::-1]

    def _find_by_text(self, parts: list[str]) -> int | None:
        reached = [(-1, 0)]
        for part in parts:
            following, shallowest, earlier = [], 7, iter(reached)
            pending = next(earlier, None)
            for position, level in self._places.get(heading_key(part), []):
                while pending and pending[0] < position:
                    shallowest = min(shallowest, pending[1])
                    pending = next(earlier, None)
                if level > shallowest:
                    following.append((position, level))
            reached = following
        return reached[0][0] if reached else None

    @cached_property
    def _slugs(self) -> dict[str, int | None]:
        """Each slug and id, with the position of its heading if it has one."""
        slugs: dict[str, int | None] = dict.fromkeys(map(fold, self._ids))
        seen: Counter[str] = Counter()
        for position, (_, text) in enumerate(self._headings):
            if own := _OWN_ID.search(text):
                slugs.setdefault(fold(own[1]), position)
            slug = github_slug(text)
            slugs.setdefault(f"{slug}-{seen[slug]}" if seen[slug] else slug, position)
            seen[slug] += 1
        return slugs


def _parts(anchor: str) -> list[str]:
    return [part.strip() for part in anchor.split("#") if part.strip()]


def _as_slug(anchor: str) -> str:
    return fold(anchor).replace(_VARIATION_SELECTOR, "").removeprefix("user-content-")


def _as_anchor(heading: str) -> str:
    """Drop the characters that would end a wikilink's anchor. Comparing ignores them."""
    return " ".join(_NOT_IN_ANCHOR.sub(" ", heading).split())
