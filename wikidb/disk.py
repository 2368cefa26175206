"""File access that is safe in a stranger's vault: nothing outside it, nothing that blocks."""

import errno
import os
import stat
from pathlib import Path

from wikidb.model import WikidbError

MAX_FILE_BYTES = 16 * 1024 * 1024
STATE_FOLDER = ".wikidb"

_READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)


def read_regular(path: str | Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """The bytes of a regular file of at most `limit` bytes. Anything else is an OSError."""
    descriptor = os.open(path, _READ_FLAGS)
    try:
        status = os.fstat(descriptor)
        _require_regular(status)
        chunks: list[bytes] = []
        size = 0
        while max(size, status.st_size) <= limit:
            chunk = os.read(descriptor, max(status.st_size, 4096))
            if not chunk:
                return b"".join(chunks)
            chunks.append(chunk)
            size += len(chunk)
        raise OSError(errno.EFBIG, f"it is larger than the limit of {limit >> 20} MiB")
    finally:
        os.close(descriptor)


def is_inside(root: Path, path: str | Path) -> bool:
    """Whether `path` is in `root`, a resolved path, once its symlinks are followed."""
    return Path(os.path.realpath(path)).is_relative_to(root)


def read_inside(root: Path, relative: str, limit: int = MAX_FILE_BYTES) -> bytes | None:
    """The bytes of a file in the vault, or None if there is no such file."""
    path = root / relative
    if "\0" in relative or not is_inside(root, path):
        raise WikidbError(f"{relative} leads outside the vault. Keep a copy inside it instead.")
    try:
        _require_regular(os.stat(path))  # even opening a device can set it off
        return read_regular(path, limit)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise WikidbError(f"Cannot read {relative}: {cause(error)}. Mend or move it.") from error


def _require_regular(status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "it is not a regular file")


def cause(error: OSError) -> str:
    """An error's reason, fit for the middle of a sentence."""
    reason = error.strerror or str(error)
    return reason[:1].lower() + reason[1:]


def state_folder(root: Path) -> Path:
    """The vault's `.wikidb` folder, which need not exist."""
    folder = root / STATE_FOLDER
    if folder.is_symlink() or Path(os.path.realpath(folder)) != folder:
        raise WikidbError(f"{folder} is a symlink. Replace it with a real folder.")
    return folder


def write_atomically(path: Path, data: bytes) -> None:
    """Replace or create a file so that a crash leaves the old bytes or the new, never a mix."""
    # The leading dot keeps the draft out of the index.
    draft = path.with_name(f".wikidb-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as stream:
            if path.exists():
                os.chmod(draft, stat.S_IMODE(path.stat().st_mode))
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def bundled_sql(*parts: str) -> Path:
    """A folder of our own SQL: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parent
    base = package / "sql" if (package / "sql").is_dir() else package.parent
    return base.joinpath(*parts)
