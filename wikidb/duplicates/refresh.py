"""Whether the stored pairs are up to date. When they are, nothing else is imported or locked."""

import sys
from collections.abc import Callable

from wikidb.index.connection import Index
from wikidb.model import VERSION

_METHOD, _REVISION = "duplicates:method", "duplicates:revision"


def refresh_duplicates(index: Index, progress: Callable[[int, int], None] | None = None) -> None:
    # Whatever turns the same bytes into another signature.
    method = ascii((VERSION, index.settings.encoding, sys.byteorder))

    def is_current() -> bool:
        return bool(index.meta(_METHOD) == method and index.meta(_REVISION) == index.revision)

    if is_current():
        return
    from wikidb.duplicates import update

    with index.writing():
        if is_current():  # another process did it while this one waited
            return
        if index.meta(_METHOD) != method:
            update.clear(index.db)
            index.set_meta(_METHOD, method)
        is_complete = update.run(index, progress)
        index.set_meta(_REVISION, index.revision if is_complete else "")
