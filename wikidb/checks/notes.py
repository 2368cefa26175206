"""The notes of a report: what applied, what was left out, and where a false alarm is possible."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from wikidb.checks.catalogue import Check
from wikidb.checks.report import Request
from wikidb.checks.selection import Selection
from wikidb.dialects.names import is_note
from wikidb.index.connection import Index
from wikidb.index.findings import count_suppressing_notes
from wikidb.index.lookup import paths_under
from wikidb.messages import Message, message

# The checks that a link in another file, had it been read, might have satisfied.
_MISS_UNREAD_LINKS = ("no-backlinks", "missing-cluster-entry", "missing-index-entry")


class RunNotes(NamedTuple):
    """What one run has to say besides its findings."""

    vault_index: Index
    lang: str
    request: Request
    selection: Selection
    catalogue: Mapping[str, Check]
    ran: list[Check]
    counts: Mapping[str, int]

    def notices(self) -> list[Message]:
        settings = self.vault_index.settings
        selected = set(self.request.select or ())
        return [
            *(self._preset() if settings.preset_origin == "detected" else ()),
            *self._naming("skipped", list(self.selection.skipped)),
            *self._naming("named", list(self.selection.unaudited)),
            *self._naming("idle", [name for name in self._idle() if name in selected]),
        ]

    def remarks(self) -> list[Message]:
        index, settings = self.vault_index, self.vault_index.settings
        unused = self.catalogue.keys() - {check.id for check in self.ran} - set(self._idle())
        roots = [name for name, category in settings.categories.items() if category.root]
        invalid = self.counts.get("invalid-frontmatter", 0)
        return [
            *(self._preset() if settings.preset_origin != "detected" else ()),
            self._say("scope", scope=self.selection.label),
            *self._counting("exempt", index.note_count - index.audited_count),
            *self._naming("roots", roots),
            *self._naming("left-out", sorted(unused)),
            *self._counting("suppressed", count_suppressing_notes(index)),
            *self._rules(),
            *self._counting("invalid", invalid if settings.provides("required") else 0),
        ]

    def doubts(self) -> list[tuple[Collection[str], Message]]:
        """Each possible false alarm, after the checks whose findings it is about."""
        unreadable = self._count("problems where kind = 'unreadable'")
        terms = self._count("vocabulary where synonym_of is null")
        return [
            *((_MISS_UNREAD_LINKS, said) for said in self._counting("unreadable", unreadable)),
            (("broken-link",), self._say("unwritten")),
            *((("tag-taxonomy",), said) for said in self._counting("vocabulary", terms)),
        ]

    def _preset(self) -> Iterator[Message]:
        settings = self.vault_index.settings
        key = f"preset-{settings.preset_origin or 'none'}"
        yield self._say(key, preset=settings.preset, detect=settings.detect)

    def _idle(self) -> list[str]:
        settings = self.vault_index.settings
        return [name for name, check in self.catalogue.items() if not check.applies(settings)]

    def _rules(self) -> Iterator[Message]:
        settings = self.vault_index.settings
        read = settings.named_notes
        yield from self._naming("read", read)
        if settings.rules_folder:
            rules = paths_under(self.vault_index, settings.rules_folder.strip("/"))
            unread = [path for path in rules if is_note(path) and path not in read]
            yield from self._naming("unread", sorted(unread))

    def _count(self, source: str) -> int:
        return int(self.vault_index.value(f"select count(*) from {source}"))

    def _naming(self, key: str, names: list[str]) -> Iterator[Message]:
        if names:
            yield self._say(key, names=names)

    def _counting(self, key: str, count: int) -> Iterator[Message]:
        if count:
            yield self._say(key, count=count)

    def _say(self, key: str, **values: Any) -> Message:
        return message(f"note.{key}", self.lang, **values)
