"""A file's bytes and their hash, which alone decides whether a note changed."""

from hashlib import sha256
from typing import NamedTuple

from wikidb.disk import cause, read_regular

VANISHED = "!it vanished while the vault was being read"


class Content(NamedTuple):
    data: bytes
    hash: str  # or `!` and the reason why there are no bytes


def read_content(path: str, problem: str | None = None) -> Content:
    if problem:
        return Content(b"", "!" + problem)
    try:
        data = read_regular(path)
    except (FileNotFoundError, NotADirectoryError):
        return Content(b"", VANISHED)
    except OSError as error:
        return Content(b"", "!" + cause(error))
    return Content(data, sha256(data).hexdigest())
