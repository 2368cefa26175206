"""Sentences with users' text in them, which each format must quote in its own way."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

_SLOT = re.compile(r"`\{(\w+)\}`|\{(\w+)\}")


class Quoting(NamedTuple):
    code: Callable[[str], str] = "`{}`".format  # for a slot in backticks
    text: Callable[[str], str] = str


PLAIN = Quoting()


class Sentence(NamedTuple):
    template: str
    values: Mapping[str, Any]

    def render(self, quoting: Quoting = PLAIN) -> str:
        def fill(slot: re.Match[str]) -> str:
            value = self.values.get(slot[1] or slot[2])
            items = value if isinstance(value, list) else ["" if value is None else value]
            return ", ".join(map(quoting.code if slot[1] else quoting.text, map(str, items)))

        return _SLOT.sub(fill, self.template)
