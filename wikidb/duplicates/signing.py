"""Files to signatures. This runs in worker processes, so it has no database."""

from array import array
from collections.abc import Callable
from hashlib import blake2b

from wikidb.duplicates.shingles import paragraphs, shingles, tidied
from wikidb.index.content import read_content
from wikidb.parse.decode import decode
from wikidb.parse.facts import Unreadable
from wikidb.parse.note import split_note

Job = tuple[str, str]  # a file, and the hash that it should have
Signature = tuple[bytes, bytes, bytes]  # the body's digest, its passages and its shingles


def worker(encoding: str | None) -> Callable[[list[Job]], list[Signature | None]]:
    return lambda jobs: [sign(job, encoding) for job in jobs]


def sign(job: Job, encoding: str | None) -> Signature | None:
    """None if the file no longer has that hash."""
    content = read_content(job[0])
    if content.hash != job[1]:
        return None
    try:
        body = tidied(split_note(decode(content.data, encoding))[1]).strip("\n")
    except Unreadable:  # the check `unreadable-file` says so
        body = ""
    parts = paragraphs(body)
    return (
        blake2b(body.encode(), digest_size=16).digest(),
        array("q", {found for part in parts if (found := part.passage_hash)}).tobytes(),
        array("I", sorted(shingles(parts))).tobytes(),
    )
