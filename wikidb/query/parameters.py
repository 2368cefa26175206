"""The `:names` in a statement, what its header says of them, and their values."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from wikidb.index.connection import Index
from wikidb.index.lookup import find_file, find_folder
from wikidb.model import WikidbError
from wikidb.text import as_indexed, did_you_mean

# Strings, quoted names and comments are matched only so that they are passed over.
_TOKEN = re.compile(
    r"""'[^']*'?|"[^"]*"?|`[^`]*`?|\[[^\]]*\]?|--.*|/\*(?s:.*?)(?:\*/|\Z)|(?<!\w)[:@$](\w+)"""
)
# Not `007`: as a number it would lose what was typed.
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(\.[0-9]+)?")


class Parameter(NamedTuple):
    name: str
    meaning: str = ""
    default: str | None = None  # as it would be typed; None if a value must be given
    type: str | None = None

    def read(self, typed: str) -> Any:
        """A value as a person typed it. Without a type, one that reads as a number is one."""
        return typed if self.type else _as_number(typed)

    def bind(self, index: Index, given: Mapping[str, Any]) -> Any:
        if self.name in given:
            value = given[self.name]
        elif self.default is not None:
            value = self.read(self.default)
        else:
            meaning = f" ({self.meaning[0].lower()}{self.meaning[1:]})" if self.meaning else ""
            raise WikidbError(
                f"The parameter :{self.name} has no value. "
                f"Give one with -p {self.name}=VALUE{meaning}."
            )
        if value is None:
            return None
        if self.type == "number":
            return self._number(value)
        if not self.type:
            return as_indexed(value) if isinstance(value, str) else value
        try:
            return _TEXT_TYPES[self.type](index, str(value))
        except WikidbError as error:
            if self.name in given:
                raise
            raise WikidbError(f"{error} Name one with -p {self.name}=VALUE.") from None

    def _number(self, value: Any) -> int | float:
        number = _as_number(value) if isinstance(value, str) else value
        if not isinstance(number, int | float):
            raise WikidbError(f"The parameter :{self.name} must be a number, not '{value}'.")
        return number


def read_parameters(sql: str, header: Mapping[str, str], origin: str) -> dict[str, Parameter]:
    """In the order of the header, then of the SQL."""
    names = {name: name.lower() for name in _TOKEN.findall(sql) if name}
    order = [key.partition(" ")[2] for key in header] + list(names.values())
    parameters = {}
    for name, key in sorted(names.items(), key=lambda item: order.index(item[1])):
        kind = header.get(f"type {key}")
        if kind and kind not in TYPES:
            raise WikidbError(
                f"{origin}: the type of :{name} must be one of {', '.join(TYPES)}, not '{kind}'."
                + did_you_mean(kind, TYPES)
            )
        meaning = " ".join(header.get(f"param {key}", "").split())
        parameters[name] = Parameter(name, meaning, header.get(f"default {key}"), kind or None)
    return parameters


def _as_number(text: str) -> int | float | str:
    number = _NUMBER.fullmatch(text)
    return text if not number else float(text) if number[1] else int(text)


_TEXT_TYPES: dict[str, Callable[[Index, str], str]] = {
    "text": lambda index, text: as_indexed(text),
    "note": find_file,
    "folder": find_folder,
}
TYPES = ("number", *_TEXT_TYPES)
