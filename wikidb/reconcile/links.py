"""The links in a change that would lead nowhere."""

import os
import posixpath
from collections.abc import Iterator

from wikidb.disk import is_inside
from wikidb.index.connection import Index
from wikidb.parse.anchors import Anchors
from wikidb.parse.facts import Link, Note
from wikidb.parse.note import parse_note
from wikidb.reconcile.drafts import Draft
from wikidb.resolve import Namesakes, is_out_of_sight, name_key, path_from, target_key
from wikidb.text import nfc


def new_broken_links(index: Index, drafts: list[Draft]) -> Iterator[str]:
    notes = {nfc(draft.after.path): parse_note(draft.after.text) for draft in drafts}
    for draft in drafts:
        path = nfc(draft.after.path)
        # A swapped line may carry a link that was broken before.
        old = parse_note(draft.before.text).links if draft.removed else []
        carried = {(link.target, link.anchor) for link in old if link.line - 1 in draft.removed}
        for link in notes[path].links:
            is_new = draft.is_added[link.line - 1] and (link.target, link.anchor) not in carried
            if is_new and not link.commented and not _leads_somewhere(link, path, index, notes):
                name = link.target + (f"#{link.anchor}" if link.anchor else "")
                yield f"{path} would link to '{name}', which does not exist"


def _leads_somewhere(link: Link, source: str, index: Index, drafted: dict[str, Note]) -> bool:
    path = _resolve(link, source, index, drafted) if link.target else source
    if path is None or not link.anchor or not path.lower().endswith(".md"):
        return path is not None
    note = drafted.get(path)
    if note is None:
        text = index.read_text(path)
        if text is None:
            return True
        note = parse_note(text)
    headings = [(heading.level, heading.text) for heading in note.headings]
    anchors = Anchors(headings, [name for _, name in note.blocks], note.html_ids)
    return anchors.has(link.anchor, link.kind)


def _resolve(link: Link, source: str, index: Index, drafted: dict[str, Note]) -> str | None:
    folder = posixpath.dirname(source)
    key = target_key(link.target, folder)
    rows = index.db.execute("select path, kind from file where name_key = ?", (key,)).fetchall()
    files = {path for path, kind in rows if kind != "folder"}
    files.update(path for path in drafted if name_key(posixpath.basename(path)) == key)
    folders = [path for path, kind in rows if kind == "folder"]
    found = Namesakes(files, folders).resolve(link.target, folder, link.kind).path
    if found or "\0" in link.target:
        return found
    # The index knows nothing of hidden and excluded folders, nor of what is outside the vault.
    path = path_from(folder, link.target)
    if is_out_of_sight(link.target, folder) and not is_inside(index.root, index.root / path):
        return path
    return next((p for p in (path, f"{path}.md") if os.path.exists(index.root / p)), None)
