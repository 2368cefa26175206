"""Replacing several files so that a full disk is met before the first of them changes."""

import os
import stat
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from wikidb.disk import cause, read_inside
from wikidb.model import WikidbError

Contents = Mapping[str, bytes | None]  # by path; None for no file

# The leading dot keeps a draft out of the index. The vault's lock keeps the names unique.
_DRAFT = ".wikidb-draft-{}.tmp"


def require_writable(root: Path, paths: Iterable[str]) -> None:
    """A rename would replace even a read-only file, so ask first."""
    for path in paths:
        file = root / path
        if file.exists() and not (file.stat().st_mode & 0o222 and os.access(file, os.W_OK)):
            raise WikidbError(f"{path} is read-only, so nothing was changed. Make it writable.")


def _require_unchanged(root: Path, as_read: Contents) -> None:
    for path, data in as_read.items():
        if read_inside(root, path) != data:
            raise WikidbError(f"{path} changed after it was read.")


def replace_files(
    root: Path, contents: Contents, as_read: Contents | None = None, mode: int = 0o666
) -> None:
    """Give each file its bytes, unless one of `as_read` has changed. `mode` is for new files."""
    drafts = {path: (root / path).with_name(_DRAFT.format(n)) for n, path in enumerate(contents)}
    path = ""
    try:
        for path, data in contents.items():
            if data is not None:
                _write_draft(drafts[path], root / path, data, mode)
        _require_unchanged(root, as_read or {})  # as late as can be
        for path, data in contents.items():
            if data is None:
                (root / path).unlink(missing_ok=True)
            else:
                os.replace(drafts[path], root / path)
    except OSError as error:
        raise WikidbError(f"Cannot write {path}: {cause(error)}.") from error
    finally:
        remove_drafts(draft.parent for draft in drafts.values())
    for folder in {draft.parent for draft in drafts.values()}:
        sync_folder(folder)


def _write_draft(draft: Path, file: Path, data: bytes, mode: int) -> None:
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.unlink(missing_ok=True)
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
        if file.exists():
            status = file.stat()
            with suppress(OSError):  # not every user or file system can keep these
                os.chmod(draft, stat.S_IMODE(status.st_mode))
                if sys.platform != "win32":
                    os.chown(draft, status.st_uid, status.st_gid)
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())


def remove_drafts(folders: Iterable[Path]) -> None:
    for folder in set(folders):
        with suppress(OSError):
            for draft in folder.glob(_DRAFT.format("*")):
                draft.unlink()


def remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in sorted(folders, reverse=True):  # the inner ones first
        with suppress(OSError):
            folder.rmdir()


def sync_folder(folder: Path) -> None:
    """Make a rename outlast a power cut. Windows has no such call."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
