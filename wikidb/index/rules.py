"""The settings that decide which rows a file gives. A change to any means parsing again."""

from typing import NamedTuple

from wikidb.text import fold

# Raise this with any change to `parse/`, `resolve` or `rows` that alters a row.
PARSER_VERSION = 1


class ReadingRules(NamedTuple):
    encoding: str | None
    exclude: tuple[str, ...]
    parent_headings: tuple[str, ...]
    cluster_headings: tuple[str, ...]
    parent_fields: tuple[str, ...]
    relation_fields: tuple[str, ...]
    reference_fields: tuple[str, ...]
    parser_version: int = PARSER_VERSION

    def naming_kind(self, key: str) -> str | None:
        """The kind of link that a plain value in this field stands for, if any."""
        if _has(self.reference_fields, fold(key)):
            return "reference"
        return "relation" if _has(self.relation_fields, fold(key)) else None


def _has(names: tuple[str, ...], key: str) -> bool:
    return any(
        key.startswith(name[:-1]) if name.endswith("*") else key == name
        for name in map(fold, names)
    )
