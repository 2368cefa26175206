"""The words that every layer shares. This module imports nothing of ours."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

VERSION = "0.1.0"

SEVERITIES = ("high", "medium", "low", "info")
LANGUAGES = ("en", "ko")

Warn = Callable[[str], None]


class WikidbError(Exception):
    """wikidb could not run. The message gives the cause and the next step."""


class Finding(NamedTuple):
    """One fault in one file."""

    check: str
    severity: str
    path: str
    line: int | None = None
    column: int | None = None
    subject: str | None = None
    related: str | None = None
    message: str = ""
    suggestion: str | None = None
    # The other columns that the check selected, such as `reason` and `sure`.
    detail: Mapping[str, Any] = MappingProxyType({})

    def as_json(self) -> dict[str, Any]:
        return dict(zip(self._fields[:-1], self, strict=False))
