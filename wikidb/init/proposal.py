"""The text of the config: each setting under a comment that says what it does and what was seen."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from textwrap import wrap
from typing import NamedTuple

import tomlkit
from tomlkit.items import Array

from wikidb.config.load import detect_preset, load_settings
from wikidb.config.settings import Settings
from wikidb.index.connection import Index
from wikidb.index.roles import Classifier
from wikidb.init import fields, layout
from wikidb.init.layout import Listing
from wikidb.markdown.taxonomy import parse_taxonomy
from wikidb.text import counted, escape_controls, fold, printable

_MOST_ITEMS = 100  # in one list: a person has to read it
_WIDTH = 100
_WILDCARD = re.compile(r"[\\*?\[\]]")

_HEAD = """\
# How wikidb reads this vault, as `wikidb init` proposed it. Every key is optional, and patterns
# are as in .gitignore. `wikidb explain` describes the checks."""

_MORE = """\
# More that a config can say:
#
# [categories.recipe]
# folder = "Recipes"
# file_name = "^[a-z0-9-]+$"
# fields.stage.values = ["draft", "tested"]
#
# [hierarchy]
# parent_headings = ["Up"]
# cluster_headings = ["Members"]
#
# [taxonomy]
# note = "Tags.md\""""


class Proposal(NamedTuple):
    text: str
    found: list[str]  # what it describes, in a phrase each


def propose(index: Index) -> Proposal:
    with index.reading():
        writer = _ConfigWriter(index)
        return Proposal(escape_controls("\n\n".join(writer.blocks())) + "\n", writer.found)


class _ConfigWriter:
    def __init__(self, index: Index) -> None:
        self.found: list[str] = []
        self._index, settings = index, index.settings
        # Not `audited`: a config that is there already must not affect a fresh proposal.
        every = index.column("select path from notes order by path")
        notes = self._audited(every, Settings())
        self._preset = settings.preset if settings.preset_origin == "option" else None
        if not self._preset and (detected := detect_preset(index.files)):
            fits = self._audited(notes, load_settings(index.files, detected))
            self._preset = detected if fits else None
        self._templates = layout.template_folders(notes)[:_MOST_ITEMS]
        prefixes = tuple(folder + "/" for folder in self._templates)
        self._notes = dict.fromkeys(path for path in notes if not path.startswith(prefixes))
        self._linkers: dict[str, set[str]] = defaultdict(set)
        sql = "select resolved, source from links where resolved != source"
        for path, source in index.execute(sql):
            if path in self._notes:
                self._linkers[path].add(source)
        self._indexes = layout.named_index_pages(self._notes, self._linkers)

    def blocks(self) -> Iterator[str]:
        yield _HEAD
        yield from self._reading()
        yield from self._of_preset(self._preset) if self._preset else self._of_own_layout()

    def _audited(self, notes: list[str], settings: Settings) -> list[str]:
        classifier = Classifier(settings._replace(obsidian=self._index.settings.obsidian))
        return [path for path in notes if classifier.role(path, "note").is_audited]

    def _reading(self) -> Iterator[str]:
        settings = self._index.settings
        yield '# The language of reports: "en" or "ko".\n' + _setting("lang", settings.lang)
        sql = "select count(*) from problems where kind = 'unreadable' and subject = 'encoding'"
        if settings.encoding:
            yield "# For notes that are not Unicode.\n" + _setting("encoding", settings.encoding)
        elif undecoded := self._index.value(sql):
            why = f"{counted(undecoded, 'file')} could not be read as UTF-8. Name the encoding:"
            yield _comment(why) + '\n# encoding = "cp949"'
        yield from self._list("exclude", settings.exclude, "Not indexed at all.")
        yield from self._list(
            "ignore",
            [_folder_pattern(folder) for folder in self._templates],
            "Link targets that are not checked themselves. These look like templates.",
            "template folder",
        )

    def _of_preset(self, name: str) -> Iterator[str]:
        self.found.append(f"the preset {name}")
        why = "The preset brings the categories, hierarchy and taxonomy. Keys here override it."
        yield _comment(why) + "\n" + _setting("preset", name)
        yield from self._index_pages()
        note = load_settings(self._index.files, name).taxonomy.note
        terms = parse_taxonomy(self._index.read_text(note)) if note else []
        if note and all(synonym_of for _, _, synonym_of in terms):
            why = f"Off, because {note} is missing or lists no tag. Delete this once it does."
            yield "\n".join([_table("checks", "tag-taxonomy"), _comment(why), 'severity = "off"'])

    def _of_own_layout(self) -> Iterator[str]:
        db = self._index.db
        entry_pages = layout.entry_pages(self._notes)
        groups = layout.group_by_folder(
            [path for path in self._notes if path not in self._indexes and path not in entry_pages]
        )
        listings = {f: layout.listing_page(f, notes, self._linkers) for f, notes in groups.items()}
        self._indexes |= {listing.page for listing in listings.values() if listing}
        yield from self._index_pages()
        yield from self._list(
            "placeholder_fields",
            fields.placeholder_fields(db, self._notes),
            "Links in these fields may name notes that are not written yet, as many now do.",
            "placeholder field",
        )
        references = fields.reference_fields(self._index, self._notes)
        why = "A plain value in these fields must name a file or be a URL, as most now do."
        yield from self._list("reference_fields", references.keys, why, "reference field")
        yield from self._categories(groups, listings, entry_pages)
        if references.elsewhere:
            why = (
                f"Paths on someone's own machine ({references.elsewhere.total():,} now), which no "
                "other reader can open. Delete this to have them reported."
            )
            starts = [start + "*" for start in sorted(references.elsewhere)]
            yield _check("broken-reference", why, "ignore_subjects", starts)
        yield self._no_backlinks(entry_pages)
        yield _MORE

    def _categories(
        self, groups: dict[str, list[str]], listings: dict[str, Listing | None], entries: list[str]
    ) -> Iterator[str]:
        if not groups:
            return
        db = self._index.db
        self.found.append("1 category" if len(groups) == 1 else f"{len(groups)} categories")
        groups = {f: [p for p in notes if p not in self._indexes] for f, notes in groups.items()}
        shared = fields.shared_fields(db, groups)
        for folder, name in _category_names(groups).items():
            yield _category(name, folder, len(groups[folder]), shared[folder], listings[folder])

        # Pages that are about the vault are held to no rule of the folder that they lie in.
        bare, unlisted = [], []
        special = sorted({*entries, *self._indexes})[:_MOST_ITEMS]
        for folder, pages in layout.assign(special, groups).items():
            bare += [page for page in pages if fields.lacks_any(db, page, shared[folder].required)]
            if listing := listings[folder]:
                unlisted += [p for p in pages if listing.page not in {p, *self._linkers[p]}]
        if bare:
            why = "Index and entry pages need not have their folder's fields."
            yield _check("required-field", why, "ignore", [_file_pattern(page) for page in bare])
        if unlisted:
            why = "Index and entry pages need not be listed."
            yield _check("missing-index-entry", why, "ignore_subjects", unlisted)

    def _index_pages(self) -> Iterator[str]:
        return self._list(
            "index_pages",
            [_file_pattern(page) for page in sorted(self._indexes)],
            "Pages that list others. They need no backlink, and a link from them counts as none.",
            "index page",
        )

    def _no_backlinks(self, entry_pages: list[str]) -> str:
        notes = [path for path in self._notes if path not in self._indexes]
        unlinked = [path for path in notes if self._linkers[path] <= self._indexes]
        folders = layout.unlinked_folders(notes, unlinked)[:_MOST_ITEMS]
        prefixes = tuple(folder + "/" for folder in folders)
        left = [p for p in unlinked if not p.startswith(prefixes) and p not in entry_pages]
        lines = [
            _table("checks", "no-backlinks"),
            _comment(
                f"Notes that nothing links to ({len(left):,} now) are only counted. "
                "To list them and fail on them:"
            ),
            '# severity = "low"',
        ]
        if ignored := [*map(_file_pattern, entry_pages), *map(_folder_pattern, folders)]:
            why = "Entry pages, and folders where most notes have no backlink."
            lines += [_comment(why), _setting("ignore", ignored)]
        return "\n".join(lines)

    def _list(self, key: str, items: Collection[str], why: str, noun: str = "") -> Iterator[str]:
        if kept := list(items)[:_MOST_ITEMS]:
            self.found += [counted(len(kept), noun)] if noun else []
            yield _comment(why) + "\n" + _setting(key, kept)


def _category(
    name: str, folder: str, notes: int, shared: fields.Shared, listing: Listing | None
) -> str:
    lines = [
        _table("categories", name),
        f"{_setting('folder', folder)}  # {counted(notes, 'note')}",
    ]
    if shared.required:
        remark = f"  # {counted(shared.gaps, 'value')} missing now" if shared.gaps else ""
        lines.append(_setting("required", shared.required) + remark)
    if shared.common:
        shares = ", ".join(f"{key} ({n:,})" for key, n in shared.common.items())
        lines.append(_comment(f"Most also have, and you could require: {shares}"))
    if listing:
        page, gaps = listing
        remark = f"  # lacks {counted(gaps, 'note')} now" if gaps else ""
        lines.append(_setting("listed_in", page) + remark)
    return "\n".join(lines)


def _check(check_id: str, why: str, key: str, values: list[str]) -> str:
    return "\n".join([_table("checks", check_id), _comment(why), _setting(key, values)])


def _category_names(folders: Collection[str]) -> dict[str, str]:
    """Name each folder without its numbering, or by more of its path if that name is taken."""
    names: dict[str, str] = {}
    for folder in folders:
        bare = [re.sub(r"^[\d\s._-]+(?=\s)", "", fold(part)) for part in folder.split("/")]
        slugs = ["-".join(re.findall(r"[^\W_]+", part)) or "notes" for part in bare]
        choices = ["-".join(slugs[start:]) for start in reversed(range(len(slugs)))]
        choices += [f"{slugs[-1]}-{number}" for number in range(2, len(folders) + 2)]
        names[folder] = next(name for name in choices if name not in names.values())
    return names


def _comment(text: str) -> str:
    return "\n".join(f"# {line}" for line in wrap(printable(text), _WIDTH - 2))


def _table(*names: str) -> str:
    return f"[{tomlkit.key(names).as_string()}]"


def _setting(key: str, value: str | list[str]) -> str:
    item = tomlkit.item(value)
    if isinstance(item, Array):
        item.multiline(len(f"{key} = {item.as_string()}") > _WIDTH)
    return f"{key} = {item.as_string()}"


def _file_pattern(path: str) -> str:
    """Return the pattern that matches this file alone."""
    escaped = _WILDCARD.sub(r"\\\g<0>", path)
    return escaped if "/" in path and path[0].isalnum() else "/" + escaped


def _folder_pattern(folder: str) -> str:
    return _file_pattern(folder + "/") + "**"
