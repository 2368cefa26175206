"""A vault as it was at a commit, written to a scratch folder to be indexed like any other."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wikidb.checks.git import SUBMODULE, SYMLINK, TreeEntry, list_tree, read_blobs
from wikidb.config import CONFIG_FILE
from wikidb.disk import MAX_FILE_BYTES, STATE_FOLDER
from wikidb.model import WikidbError

_MOST_BYTES = 4 * 1024**3
_SETTINGS = (CONFIG_FILE, ".obsidian/", f"{STATE_FOLDER}/checks/")
_BAD_NAME = (errno.EEXIST, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ)


def write_snapshot(root: Path, commit: str, copy: Path) -> None:
    """Fill `copy`, an empty folder with a resolved path."""
    links = _write_files(root, commit, copy)
    # Folders first and symlinks last, so that nothing is ever written through one.
    for path, _ in links:
        with _unless_badly_named():
            path.parent.mkdir(parents=True, exist_ok=True)
    for path, target in links:
        with suppress(OSError, ValueError):  # Windows may not allow symlinks
            # One that leaves the vault leads where it does from the work tree.
            real = Path(os.path.normpath(root / path.parent.relative_to(copy) / target))
            path.symlink_to(copy / real.relative_to(root) if real.is_relative_to(root) else real)


def _write_files(root: Path, commit: str, copy: Path) -> list[tuple[Path, str]]:
    """Returns the symlinks, which are yet to be made, with their targets."""
    entries = [entry for entry in list_tree(root, commit) if _stays_inside(entry.path, copy)]
    texts = [entry for entry in entries if _is_read(entry)]
    if sum(entry.size for entry in texts) > _MOST_BYTES:
        raise WikidbError("The revision has over 4 GiB of notes. Use --write-baseline instead.")
    links = []
    for data, entry in zip(read_blobs(root, texts), texts, strict=True):
        if entry.mode == SYMLINK:
            links.append((copy / entry.path, data.decode(errors="surrogateescape")))
        else:
            _write(root, copy, entry, data)
    for entry in entries:
        if entry.mode == SUBMODULE:
            with _unless_badly_named():
                (copy / entry.path).mkdir(parents=True)
                inner = root / entry.path
                if os.path.realpath(inner) == str(inner) and os.path.exists(inner / ".git"):
                    links += _write_files(inner, entry.object_id, copy / entry.path)
        elif not _is_read(entry):
            _write(root, copy, entry, b"")
    return links


def _stays_inside(path: str, copy: Path) -> bool:
    """git never checks out a name such as `..`, but a tree can hold one."""
    is_plain = not {"", ".", "..", ".git"} & set(path.split("/"))
    return is_plain and os.path.abspath(os.path.join(copy, path)).startswith(f"{copy}{os.sep}")


def _is_read(entry: TreeEntry) -> bool:
    """Of an attachment, the index takes only the name and the size."""
    is_text = entry.path.lower().endswith((".md", ".canvas")) or entry.path.startswith(_SETTINGS)
    is_wanted = is_text or entry.mode == SYMLINK
    return is_wanted and entry.mode != SUBMODULE and entry.size <= MAX_FILE_BYTES


def _write(root: Path, copy: Path, entry: TreeEntry, data: bytes) -> None:
    path = os.path.join(copy, entry.path)
    with _unless_badly_named():
        if not os.path.isdir(folder := os.path.dirname(path)):
            os.makedirs(folder)
        with open(path, "xb") as stream:
            stream.write(data)
            if len(data) < entry.size:
                stream.truncate(entry.size)
        # git keeps no dates, and to a check that reads `modified` every note would look new.
        with suppress(OSError):
            status = os.lstat(os.path.join(root, entry.path))
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@contextmanager
def _unless_badly_named() -> Iterator[None]:
    """A name that this file system cannot hold is not in the work tree either."""
    try:
        yield
    except OSError as error:
        if error.errno not in _BAD_NAME:
            raise
