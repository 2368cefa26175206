"""A watcher that outlives its terminal, and the log that takes the terminal's place."""

import io
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from wikidb.watch.display import DATE_AND_TIME

MOST_LOG_BYTES = 1024 * 1024

_READY = b"ready\n"
_WINDOWS_DETACHED = 0x08000000 | 0x00000200  # a hidden console, and a process group of its own


def detach(arguments: Sequence[str]) -> bool:
    """Start wikidb on its own, and say whether it got ready. Until then it has our stderr."""
    child = subprocess.Popen(
        [sys.executable, "-m", "wikidb", *arguments],
        # `-m` imports from here. In a vault it could load a stranger's code.
        cwd=Path(__file__).parents[2],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        start_new_session=True,
        creationflags=_WINDOWS_DETACHED if os.name == "nt" else 0,
    )
    assert child.stdout
    is_ready = False
    try:
        with child.stdout:
            is_ready = child.stdout.readline() == _READY
    finally:
        if not is_ready:
            child.terminate()
            child.wait()
    return is_ready


def leave_terminal(log: Path) -> None:
    """The other half of `detach`: let it return, and from now on print to the log."""
    with suppress(OSError):  # it may have been killed
        os.write(sys.stdout.fileno(), _READY)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(nowhere, stream.fileno())
    os.close(nowhere)
    sys.stdout, sys.stderr = Log(log), Log(log, adds_time=True)


class Log(io.TextIOBase):
    """A file that is moved to `NAME.1` when it is full."""

    def __init__(self, path: Path, limit: int = MOST_LOG_BYTES, adds_time: bool = False) -> None:
        self._path, self._limit, self._adds_time = path, limit, adds_time
        self._unfinished = ""

    def write(self, text: str) -> int:
        lines, newline, self._unfinished = (self._unfinished + text).rpartition("\n")
        if newline:
            if self._adds_time:
                lines = f"{time.strftime(DATE_AND_TIME)} {lines}"
            with suppress(OSError):  # there is nowhere else to tell of it
                self._append(lines.encode(errors="backslashreplace")[: self._limit - 1] + b"\n")
        return len(text)

    def _append(self, data: bytes) -> None:
        # Opened each time, so that it comes back after the cache is cleared.
        if self._path.exists() and self._path.stat().st_size + len(data) > self._limit:
            os.replace(self._path, f"{self._path}.1")
        with open(self._path, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as log:
            log.write(data)
