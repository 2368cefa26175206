"""Planning `mv`: moving files so that every link leads where it did."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import chain
from posixpath import basename, dirname
from typing import NamedTuple
from urllib.parse import unquote

from wikidb.dialects.names import is_note, note_name, path_from, without_extension
from wikidb.edits.changes import Move, moved_path
from wikidb.edits.text import TextFile
from wikidb.index.connection import Index
from wikidb.index.links import IndexedLink, links_from, links_to, namesakes
from wikidb.index.lookup import file_roles, paths_under
from wikidb.index.resolver import Resolver
from wikidb.index.sync import as_if_saved
from wikidb.refactor.links import LinkEditor, follow_headings
from wikidb.refactor.move_paths import find_moves
from wikidb.refactor.move_settings import update_settings
from wikidb.refactor.plan import Plan, Skipped, Workspace
from wikidb.refactor.proof import Step
from wikidb.text import counted, fold, grouped, nfc

_PATH_KINDS = ("markdown", "html", "reference", "canvas")  # of links that are read as paths first


def plan_move(index: Index, sources: Sequence[str], destination: str, keep_text: bool) -> Plan:
    """Plan a move, with the edits to links, to the config and to the baseline that it needs."""
    moves = find_moves(index, sources, destination)
    mover = _Mover(index, moves, keep_text)
    workspace = mover.workspace
    for source, targets in mover.new_targets().items():
        workspace.edit(source, partial(mover.steps, targets))
    follow_headings(workspace)
    mover.verify()
    update_settings(workspace, moves, mover.new_subjects)
    if unreadable := index.value("select count(*) from problems where kind = 'unreadable'"):
        workspace.notes.append(
            f"Any links in {counted(unreadable, 'unreadable file')} stay as they are."
        )
    return workspace.plan([Move(*pair) for pair in mover.disk_moves.items()])


class _Mover:
    def __init__(self, index: Index, moves: Mapping[str, str], keep_text: bool) -> None:
        self._index, self._moves, self._keep_text = index, moves, keep_text
        self.workspace = Workspace(index)
        self.new_subjects: dict[tuple[str, str], str] = {}  # by source and old target
        self._roles = file_roles(index, chain(*(paths_under(index, old) for old in moves)))
        self._arrivals = [self._moved(path) for path in self._roles]
        reached = [*self._roles, *namesakes(index, self._arrivals)]
        # Those whose links can change: the moved files, and all that link to a name that moves.
        self._sources = {*self._roles, *(link.source for link in links_to(index, reached))}
        self._links = links_from(index, self._sources)
        self.disk_moves = {index.disk_path(old): self._on_disk(new) for old, new in moves.items()}
        self._contents = self._moved_contents()

    def new_targets(self) -> dict[str, list[tuple[IndexedLink, str | None]]]:
        """Return, by source, the links that need another target, each with it if there is one."""
        found: dict[str, list[tuple[IndexedLink, str | None]]] = {
            p: []
            for p in self._roles
            if self._roles[p].kind == "note" and dirname(p) != dirname(self._moved(p))
        }
        with as_if_saved(self._index, self._contents):
            resolver = Resolver(self._index)
            after = {
                (k.source, k.line, k.col): k
                for k in links_from(self._index, map(self._moved, self._sources))
            }
            respell = cache(partial(self._respell, resolver))
            for link in self._links:
                if link.resolved and link.target:
                    now = after.get((self._moved(link.source), link.line, link.col))
                    still_works = now is not None and now.resolved == self._moved(link.resolved)
                    target = respell(
                        link.target,
                        link.kind,
                        dirname(link.source),
                        dirname(self._moved(link.source)),
                        link.resolved,
                        still_works,
                    )
                    if target != link.target:
                        found.setdefault(link.source, []).append((link, target))
        return found

    def steps(
        self, targets: list[tuple[IndexedLink, str | None]], file: TextFile
    ) -> Iterator[Step]:
        editor = LinkEditor(file.document)
        for link, target in targets:
            fact, path = editor.by_place.get((link.line, link.col)), link.resolved or ""
            if self._moved(path) != path:
                reason = f"`{path}` moves"
            elif self._moved(link.source) != link.source:
                reason = f"This note moves, and `{path}` stays"
            else:
                reason = f"The new name would take this link from `{path}`"
            if fact is None:
                yield Step(link.line, reason, [])
                continue
            if target is None:
                yield Step(link.line, reason, [], obstacle="no spelling of the link leads there")
                continue
            old_text = link.target + (f" > {link.anchor}" if link.anchor else "")
            is_renamed = basename(target) != basename(link.target)
            label = basename(old_text) if self._keep_text and is_renamed else None
            self.new_subjects[link.source, link.target] = target
            yield editor.retarget(fact, reason, link.target, target, label)
        yield from self._unindexed_steps(editor, file)

    def verify(self) -> None:
        """Resolve the links again with everything in place, and report what is not as it was."""
        workspace, index = self.workspace, self._index
        edited = {
            moved_path(path, self.disk_moves): data for path, data in workspace.contents.items()
        }
        before = grouped((self._moved(link.source), link) for link in self._links)
        with as_if_saved(index, self._contents | edited):
            sources = {*before, *(link.source for link in links_to(index, self._arrivals))}
            after = grouped((link.source, link) for link in links_from(index, sources))
        before |= grouped(
            (link.source, link) for link in links_from(index, sources - before.keys())
        )
        listed = {(skipped.path, skipped.line) for skipped in workspace.skipped}
        ambiguous = 0
        for source, links in before.items():
            for old, new in zip(links, after[source], strict=False):
                ambiguous += new.is_ambiguous and not old.is_ambiguous
                if old.resolved is None and new.resolved:
                    workspace.notes.append(
                        f"{old.source}:{old.line}: the broken link to `{old.target}` "
                        f"will lead to `{new.resolved}`."
                    )
                elif (
                    old.resolved
                    and new.resolved != self._moved(old.resolved)
                    and listed.isdisjoint([(old.source, old.line), (old.source, None)])
                ):
                    reason = f"The link to `{old.resolved}` could not be made to follow."
                    workspace.skipped.append(Skipped(old.source, old.line, reason))
        if ambiguous:
            workspace.notes.append(
                f"A name will be shared, so {counted(ambiguous, 'link')} will be ambiguous, "
                "though leading as before."
            )

    def _on_disk(self, path: str) -> str:
        """Spell the folders of a new path as the disk has them."""
        folder, _, name = path.rpartition("/")
        if not folder:
            return name
        spelt = self._index.disk_path(folder)
        return f"{spelt if spelt != folder else self._on_disk(folder)}/{name}"

    def _moved(self, path: str) -> str:
        return moved_path(path, self._moves)

    def _moved_contents(self) -> dict[str, bytes | None]:
        """Return the move as unsaved contents. Of an attachment, only the name matters."""
        contents: dict[str, bytes | None] = {}
        for path, role in self._roles.items():
            old = self._index.disk_path(path)
            contents[old] = None
            if role.kind != "folder":
                read = self._index.read_file(path)
                contents[moved_path(old, self.disk_moves)] = read.data if read else b""
        return contents

    def _respell(
        self,
        resolver: Resolver,
        written: str,
        kind: str,
        old_folder: str,
        folder: str,
        old_path: str,
        still_works: bool,
    ) -> str | None:
        """Return the target that keeps a link's style and leads where it did."""
        path = self._moved(old_path)
        style = _Style.of(written, kind, old_folder, old_path)
        is_kept = style.spell(old_path, old_folder) == style.spell(path, folder)
        if still_works and (is_kept or not (kind in _PATH_KINDS and style.is_exact)):
            return written
        longer = (
            style._replace(base="" if style.base != "" else "/"),
            style._replace(base="/"),
            style._replace(base="./"),
        )
        plainest = resolver.spell(path, folder, kind)
        choices = [
            *(each.spell(path, folder) for each in (style, *longer)),
            unquote(plainest) if kind == "markdown" else plainest,
        ]
        return next(
            (each for each in choices if resolver.resolve(each, folder, kind) == (path, False)),
            None,
        )

    def _unindexed_steps(self, editor: LinkEditor, file: TextFile) -> Iterator[Step]:
        """Keep a moved note's paths to what the index does not hold, such as a hidden folder."""
        old_folder, folder = dirname(file.path), dirname(self._moved(file.path))
        if old_folder == folder:
            return
        indexed = self._indexed_places[file.path]
        for link in file.document.links:
            is_relative = link.kind in _PATH_KINDS and link.target and link.target[0] != "/"
            if is_relative and (link.line, link.col) not in indexed:
                path = path_from(old_folder, link.target)
                target = _relative(self._moved(path), folder) + (
                    "/" if link.target.endswith("/") else ""
                )
                if path_from(folder, link.target) != self._moved(path) and self._index.files.exists(
                    path
                ):
                    yield editor.step(link, f"This note moves, and `{path}` stays", target)

    @cached_property
    def _indexed_places(self) -> dict[str, set[tuple[int, int]]]:
        places = grouped((link.source, (link.line, link.col)) for link in self._links)
        return defaultdict(set, {source: set(own) for source, own in places.items()})


class _Style(NamedTuple):
    """How a link spells its target."""

    base: str | None  # None: the name alone; "./" or ".": from its note; "/" or "": from `top`
    top: str  # the folder that a path starts from: the root, or a site's own
    ending: str  # what follows the name, such as `.md`
    is_exact: bool  # else it is found by its name, or by the end of its path

    @classmethod
    def of(cls, written: str, kind: str, folder: str, path: str) -> "_Style":
        stem, name = without_extension(path), note_name(path)
        head, slash, last = nfc(written).rstrip("/").rpartition("/")
        has_name = fold(last).startswith(fold(name))
        ending = nfc(written)[len(head + slash + name) :] if has_name else path[len(stem) :]
        spelt = fold(head + slash + name) if has_name else fold(written)
        is_from_note = path_from(fold(folder), spelt) == fold(stem) and not written.startswith("/")
        if written.startswith("./") or (written.startswith("../") and kind not in _PATH_KINDS):
            return cls("./", "", ending, True)
        if kind != "canvas" and (
            written.startswith("../") or (is_from_note and kind in _PATH_KINDS)
        ):
            # Beside a note at the top, a reference's path is as likely to be from the root.
            return cls("" if kind == "reference" and not folder else ".", "", ending, True)
        if written.startswith("/"):
            top = stem[: len(stem) - len(spelt) + 1] if f"/{fold(stem)}".endswith(spelt) else ""
            return cls("/", top, ending, True)
        return cls("" if slash or kind == "canvas" else None, "", ending, spelt == fold(stem))

    def spell(self, path: str, folder: str) -> str:
        stem = without_extension(path)
        ending = path[len(stem) :] if is_note(f"a{self.ending}") else self.ending
        if fold(ending) == fold(self.ending):
            ending = self.ending
        if self.base is None:
            return basename(stem) + ending
        if self.base in ("", "/"):
            return self.base + stem.removeprefix(self.top) + ending
        relative = _relative(stem, folder)
        return (
            ("./" if self.base == "./" and not relative.startswith("../") else "")
            + relative
            + ending
        )


def _relative(path: str, folder: str) -> str:
    """Return a path as seen from a folder. It may leave the vault."""
    above = "/_" * path.count("../")  # room for the path to climb
    parent, name = posixpath.split(posixpath.normpath(f"{above}/{path}"))
    return posixpath.normpath(posixpath.join(posixpath.relpath(parent, f"{above}/{folder}"), name))
