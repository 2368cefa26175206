"""A batch of files to table rows. This runs in worker processes, so it has no database."""

import json
import os
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from wikidb.index.content import read_content
from wikidb.index.rules import ReadingRules
from wikidb.parse.facts import Heading, Link, Note
from wikidb.parse.links import is_url
from wikidb.parse.note import parse_file, unreadable
from wikidb.parse.sections import find_sections, section_name
from wikidb.resolve import is_out_of_sight, name_key, path_from, target_key
from wikidb.text import fold, kebab

Job = tuple[int, str, str, str, str | None]  # id, path, disk path, kind, problem
Rows = dict[str, list[tuple[Any, ...]]]  # by table

_PLACE_IN_FILE = re.compile(r"(?:(?<=\.\w\w)|(?<=\.\w{3})|(?<=\.\w{4}))#")  # `paper.pdf#page=2`


def worker(setup: tuple[str, tuple[Any, ...]]) -> Callable[[list[Job]], Rows]:
    root, rules = setup
    return RowMaker(root, ReadingRules(*rules)).rows


class RowMaker:
    def __init__(self, root: str, rules: ReadingRules) -> None:
        self._root, self._rules = root, rules
        self._exclude = None
        if rules.exclude:
            from wikidb.config.patterns import Globs  # all of `config` would slow a worker's start

            self._exclude = Globs(rules.exclude, "exclude")
        self._roles = {section_name(name): "cluster" for name in rules.cluster_headings}
        self._roles |= {section_name(name): "parent" for name in rules.parent_headings}
        self._parent_fields = {fold(key) for key in rules.parent_fields}
        self._naming_kinds: dict[str, str | None] = {}

    def rows(self, jobs: list[Job]) -> Rows:
        """In `link`, the last column is the target's key; the writer puts the file's id there."""
        rows: Rows = defaultdict(list)
        for file_id, path, disk_path, kind, problem in jobs:
            data, digest = read_content(os.path.join(self._root, disk_path), problem)
            if digest[0] == "!":
                note = unreadable(digest[1:])
            else:
                note = parse_file(data, kind, self._rules.encoding)
            self._add(rows, file_id, path, digest, note)
        return dict(rows)

    def _add(self, rows: Rows, file_id: int, path: str, digest: str, note: Note) -> None:
        folder, _, name = path.rpartition("/")
        title_key = name_key(note.title) if note.title else None
        rows["content"].append((
            file_id, digest, note.title, None if title_key == name_key(name) else title_key,
            note.words, note.frontmatter_status, note.frontmatter,
        ))  # fmt: skip
        sections = find_sections(note, name[:-3], self._roles) if self._roles else []
        self._add_links(rows["link"], file_id, folder, note, sections)
        if sections:
            rows["section"] += [(file_id, h.line, h.end_line, role) for role, h in sections]
        rows["heading"] += [(file_id, *heading) for heading in note.headings]
        rows["tag"] += [(file_id, n, *tag, kebab(tag[0])) for n, tag in enumerate(note.tags)]
        for table, facts in (
            ("field", note.fields),
            ("inline_field", note.inline_fields),
            ("url", note.urls),
            ("block", note.blocks),
            ("task", note.tasks),
            ("suppression", note.suppressions),
            ("html_id", [(html_id,) for html_id in note.html_ids]),
            ("alias", [(*a, name_key(a[1])) for a in note.aliases]),
            ("problem", [(*p[:-1], _json(p.edits)) for p in note.problems]),
        ):
            if facts:
                rows[table] += [(file_id, seq, *fact) for seq, fact in enumerate(facts)]

    def _add_links(
        self,
        rows: list[tuple[Any, ...]],
        file_id: int,
        folder: str,
        note: Note,
        sections: list[tuple[str, Heading]],
    ) -> None:
        heading_lines = [heading.line for heading in note.headings]
        titles = [None, *(heading.text for heading in note.headings)]
        roles = _roles_by_heading(note.headings, sections)
        for seq, link in enumerate(note.links + self._named_files(note)):
            line, _, kind, _, target, _, _, field, commented = link
            if kind in ("markdown", "reference") and target and self._is_unseen(target, folder):
                continue
            above = bisect_right(heading_lines, line)
            if field is not None:
                role = "parent" if fold(field) in self._parent_fields else None
            else:
                role = None if commented else roles[above]
            key = target_key(target, folder) if target else None
            rows.append((file_id, seq, *link, titles[above], role, key))

    def _is_unseen(self, target: str, folder: str) -> bool:
        """A path to where the index does not look can be neither followed nor called broken."""
        if is_out_of_sight(target, folder) or "node_modules" in target.split("/"):
            return True
        if not self._exclude:
            return False
        paths = (path_from(folder, target), path_from("", target))
        return any(self._exclude.matches(path + end) for path in paths for end in ("", "/"))

    def _named_files(self, note: Note) -> list[Link]:
        """The plain values that config says are names of files."""
        named = []
        for field in note.fields:
            try:
                kind = self._naming_kinds[field.key]
            except KeyError:
                kind = self._naming_kinds[field.key] = self._rules.naming_kind(field.key)
            if kind and field.type in ("text", "number") and (target := str(field.text).strip()):
                is_link_to_url = "](" in target or (is_url(target) and ": " not in target)
                if kind == "reference" and (place := _PLACE_IN_FILE.search(target)):
                    target = target[: place.start()]
                if not is_link_to_url:
                    named.append(Link(field.line, 1, kind, 0, target, None, None, field.key))
        return named


def _roles_by_heading(
    headings: list[Heading], sections: list[tuple[str, Heading]]
) -> list[str | None]:
    """The role of the text before any heading, then under each. The innermost section decides."""
    if not sections:
        return [None] * (len(headings) + 1)
    own_roles = {heading.line: role for role, heading in sections}
    roles: list[str | None] = [None]
    by_level: list[str | None] = [None] * 7
    for heading in headings:
        role = own_roles.get(heading.line) or by_level[heading.level - 1]
        by_level[heading.level :] = [role] * (7 - heading.level)
        roles.append(role)
    return roles


def _json(edits: tuple[tuple[int, str], ...]) -> str | None:
    return json.dumps(edits, ensure_ascii=False) if edits else None
