"""Keeping the table `search` equal to the notes, when somebody asks for it."""

from collections.abc import Callable

from wikidb.disk import is_inside
from wikidb.index.connection import Index
from wikidb.index.content import read_content
from wikidb.parse.decode import decode
from wikidb.parse.facts import Unreadable
from wikidb.parse.note import split_note
from wikidb.query.words import pieces
from wikidb.text import fold, nfc

_REVISION, _ENCODING = "search:revision", "search:encoding"
_NOTES_PER_TICK = 500

_OUTDATED = """
    select searched.file_id from searched
    left join file on id = searched.file_id
    left join content on content.file_id = id
    where file.path is not searched.path or content.hash is not searched.hash or :everything
"""
_MISSING = """
    select id, path, substr(name, 1, length(name) - 3), title, hash,
        (select group_concat(alias, char(10)) from alias where file_id = id),
        (select group_concat(text, char(10)) from field where file_id = id and key != 'title')
    from file cross join content on file_id = id
    where id in (select file_id from content except select file_id from searched) and kind = 'note'
"""


def refresh_search(index: Index, progress: Callable[[int, int], None] | None = None) -> None:
    """Index the notes that changed since the last time. With none, it takes no write lock."""
    if index.meta(_REVISION) == index.revision:
        return
    db, encoding = index.db, str(index.settings.encoding)
    with index.writing():
        is_recoded = index.meta(_ENCODING) != encoding
        outdated = db.execute(_OUTDATED, {"everything": is_recoded}).fetchall()
        db.executemany("delete from search where rowid = ?", outdated)
        db.executemany("delete from searched where file_id = ?", outdated)
        missing, is_current = db.execute(_MISSING).fetchall(), True
        for done, note in enumerate(missing, 1):
            is_current &= _add(index, *note)
            if progress and (done % _NOTES_PER_TICK == 0 or done == len(missing)):
                progress(done, len(missing))
        index.set_meta(_ENCODING, encoding)
        if is_current:
            index.set_meta(_REVISION, index.revision)


def read_note(index: Index, path: str, digest: str) -> tuple[str, bool]:
    """A note's text, empty if it cannot be had, and whether the last sync saw the same bytes."""
    file = index.disk_path(path)
    if file is None or digest.startswith("!"):
        return "", True
    content = read_content(str(file))
    is_same = content.hash == digest
    if not is_same and not is_inside(index.root, file):  # it has become a symlink since
        return "", False
    try:
        return nfc(decode(content.data, index.settings.encoding)), is_same
    except Unreadable:
        return "", is_same


def _add(
    index: Index,
    file_id: int,
    path: str,
    name: str,
    title: str | None,
    digest: str,
    aliases: str | None,
    values: str | None,
) -> bool:
    text, is_same = read_note(index, path, digest)
    _, body, body_line = split_note(text)
    title = nfc(title or name)
    names = "\n".join(filter(None, ("" if fold(name) == fold(title) else name, aliases)))
    columns = title, body.replace("\0", " "), nfc(names), nfc(values or "")
    index.db.execute(
        "insert into search (rowid, path, title, body, names, properties, pieces)"
        " values (?, ?, ?, ?, ?, ?, ?)",
        (file_id, path, *columns, pieces("\n".join(columns))),
    )
    source = file_id, path, digest if is_same else None, body_line
    index.db.execute("insert into searched values (?, ?, ?, ?)", source)
    return is_same
