"""One note, with all that the index knows around it."""

import json
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from wikidb.dialects.names import is_note
from wikidb.index.connection import Index
from wikidb.index.findings import FindingTable
from wikidb.model import Finding
from wikidb.query.mentions import Mention, find_mentions
from wikidb.text import excerpt, nfc


class OutgoingLink(NamedTuple):
    line: int
    target: str
    anchor: str | None
    field: str | None
    resolved: str | None


class Backlink(NamedTuple):
    source: str
    line: int
    section: str | None
    field: str | None
    context: str


class NoteDetails(NamedTuple):
    path: str
    title: str
    category: str | None
    modified: str
    words: int
    fields: dict[str, Any]  # the frontmatter
    inline_fields: dict[str, list[Any]]
    aliases: list[str]
    tags: list[str]
    parents: list[str]
    children: list[str]
    links: list[OutgoingLink]
    backlinks: list[Backlink]
    findings: list[Finding]
    mentions: list[Mention]
    truncated: list[str]  # the lists above that go on past the limit

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {
            "links": [link._asdict() for link in self.links],
            "backlinks": [link._asdict() for link in self.backlinks],
            "findings": [finding.as_json() for finding in self.findings],
            "mentions": [mention._asdict() for mention in self.mentions],
        }


_ABOUT = """
    select coalesce(title, files.name), coalesce(notes.name, files.name), category, files.modified,
        coalesce(words, 0), coalesce(frontmatter, '{}')
    from files left join (select * from notes where path = :path) notes using (path)
    where files.path = :path
"""
_LISTS = {
    "children": "select child from parents where parent = :path order by 1",
    "links": "select line, target, anchor, field, resolved from links where source = :path"
    " order by line, col",
    "backlinks": "select source, line, section, field, min(col) from links"
    " where resolved = :path and source != :path group by source, line order by source, line",
}
_TAGS = "select tag from tags where path = :path group by tag order by min(line)"


def show(index: Index, path: str, limit: int) -> NoteDetails:
    """Describe a note. The stored findings are up to date."""
    index.refresh({"search"})
    with index.reading():
        return _details(index, path, limit)


def _details(index: Index, path: str, limit: int) -> NoteDetails:
    def ask(sql: str) -> list[Any]:
        return index.db.execute(sql, {"path": path}).fetchall()

    def column(sql: str) -> list[str]:
        return [value for (value,) in ask(sql)]

    title, name, category, modified, words, frontmatter = ask(_ABOUT)[0]
    aliases = column("select alias from aliases where path = :path")
    inline_fields: dict[str, list[Any]] = {}
    for key, value in ask("select key, value from inline_fields where path = :path"):
        inline_fields.setdefault(key, []).append(value)
    lists = {key: ask(f"{sql} limit {limit + 1:d}") for key, sql in _LISTS.items()}
    lists["findings"] = FindingTable(index).of_note(path, limit + 1)
    lists["mentions"] = [*islice(find_mentions(index, path, [name, title, *aliases]), limit + 1)]
    return NoteDetails(
        path=path,
        title=title,
        category=category,
        modified=modified,
        words=words,
        fields=json.loads(frontmatter),
        inline_fields=inline_fields,
        aliases=aliases,
        tags=column(_TAGS),
        parents=column("select parent from parents where child = :path order by 1"),
        children=[child for (child,) in lists["children"][:limit]],
        links=[OutgoingLink(*row) for row in lists["links"][:limit]],
        backlinks=_with_context(index, lists["backlinks"][:limit]),
        findings=lists["findings"][:limit],
        mentions=lists["mentions"][:limit],
        truncated=[key for key, rows in lists.items() if len(rows) > limit],
    )


def _with_context(index: Index, rows: list[Any]) -> list[Backlink]:
    @lru_cache(maxsize=1)  # the rows of one source are together
    def lines_of(source: str) -> list[str]:
        return nfc(index.read_text(source)).split("\n") if is_note(source) else []

    return [
        Backlink(
            source, line, section, field, excerpt("".join(lines_of(source)[line - 1 : line]), col)
        )
        for source, line, section, field, col in rows
    ]
