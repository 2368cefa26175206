"""One apply or undo at a time in a vault, by a lock that leaves nothing in it and dies with us."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wikidb.disk import cause
from wikidb.model import Warn, WikidbError

if sys.platform == "win32":
    import hashlib
    import msvcrt
    import tempfile

    def _open(root: Path) -> int:
        digest = hashlib.sha256(os.fsencode(os.path.normcase(root))).hexdigest()[:16]
        return os.open(Path(tempfile.gettempdir(), f"wikidb-{digest}.lock"), os.O_CREAT | os.O_RDWR)

    def _is_busy(descriptor: int) -> bool:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except OSError:
            return True
        return False

else:
    import fcntl

    def _open(root: Path) -> int:
        return os.open(root, os.O_RDONLY)

    def _is_busy(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            # Some network drives have no locks. The check for changed files still holds there.
            return isinstance(error, BlockingIOError)
        return False


@contextmanager
def locked(root: Path, warn: Warn) -> Iterator[None]:
    try:
        descriptor = _open(root)
    except OSError as error:
        raise WikidbError(f"Cannot lock {root}: {cause(error)}. Check its permissions.") from None
    try:
        if _is_busy(descriptor):
            warn("Waiting for another apply or undo in this vault.")
            while _is_busy(descriptor):
                time.sleep(0.05)
        yield
    finally:
        os.close(descriptor)
