"""The shingles of each body, kept by content hash so that no note is read twice."""

import json
import os
import sqlite3
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

from wikidb.duplicates.shingles import paragraphs, shingles, tidied
from wikidb.index.connection import Index
from wikidb.index.content import read_content
from wikidb.index.scan import storable
from wikidb.parse.decode import decode
from wikidb.parse.facts import Unreadable
from wikidb.parse.note import split_note

IDS = "(select value from json_each(?))"

_NOTES = """
    select path, hash, is_template, body_id
    from file join content on file_id = id left join body_of_content using (hash)
    where kind = 'note' and hash not like '!%'
"""


class SignedNote(NamedTuple):
    path: str
    hash: str
    is_template: int
    body_id: int


def sign_notes(index: Index, progress: Callable[[int, int], None] | None) -> bool:
    """Sign what is new. False if a note has changed since the sync, and so had to be left out."""
    db = index.db
    missing = {digest: path for path, digest, *_ in db.execute(f"{_NOTES} and body_id is null")}
    is_complete = True
    for done, (digest, path) in enumerate(missing.items(), 1):
        content = read_content(str(index.disk_path(path)))
        if content.hash == digest:
            body_id = _store(db, _body(content.data, index.settings.encoding))
            db.execute("insert into body_of_content values (?, ?)", (digest, body_id))
        else:
            is_complete = False
        if progress:
            progress(done, len(missing))
    return is_complete


def signed_notes(index: Index) -> list[SignedNote]:
    """A symlink within the vault gives notes a second name, and makes no copy of them."""
    links = index.db.execute("select path from file where is_symlink").fetchall()
    second_names = tuple(f"{path}/" for (path,) in links if _leads_to_indexed_file(index, path))
    rows = index.db.execute(f"{_NOTES} and body_id is not null")
    return [SignedNote._make(row) for row in rows if not f"{row[0]}/".startswith(second_names)]


def stored_shingles(
    db: sqlite3.Connection, body_ids: Iterable[int] | None = None
) -> Iterator[tuple[int, Sequence[int]]]:
    """Those of some bodies, or of all, in rising order."""
    sql = "select body_id, shingles from signature"
    if body_ids is None:
        rows = db.execute(sql)
    else:
        rows = db.execute(f"{sql} where body_id in {IDS}", (json.dumps(list(body_ids)),))
    return ((body_id, array("I", packed)) for body_id, packed in rows)


def _body(data: bytes, encoding: str | None) -> str:
    try:
        return tidied(split_note(decode(data, encoding))[1]).strip("\n")
    except Unreadable:  # the check `unreadable-file` says so
        return ""


def _store(db: sqlite3.Connection, body: str) -> int:
    digest = blake2b(body.encode(), digest_size=16).digest()
    if known := db.execute("select id from body where digest = ?", (digest,)).fetchone():
        return int(known[0])
    body_id = db.execute("insert into body values (null, ?, 0, 0)", (digest,)).lastrowid
    assert body_id
    parts = paragraphs(body)
    passages = array("q", {found for part in parts if (found := part.passage_hash)}).tobytes()
    packed = array("I", sorted(shingles(parts))).tobytes()
    db.execute("insert into signature values (?, ?, ?)", (body_id, passages, packed))
    return body_id


def _leads_to_indexed_file(index: Index, path: str) -> bool:
    target = os.path.realpath(str(index.disk_path(path)))
    inside = target.removeprefix(os.path.join(index.root, "")).replace(os.sep, "/")
    return index.disk_path(storable(inside)) is not None
