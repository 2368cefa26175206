"""Results on stdout; progress, warnings and errors on stderr."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from wikidb.text import printable

_WORTH_A_BAR = 1000  # files


def configure_streams() -> None:
    """A pipe or a file gets UTF-8 whatever the locale; a terminal, what it can show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_ascii = stream.encoding.lower() in ("ascii", "ansi_x3.4-1968")
            encoding = None if stream.isatty() and not is_ascii else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def say(message: str, level: str = "") -> None:
    print(f"{level or 'wikidb'}: {printable(message)}", file=sys.stderr, flush=True)


@contextmanager
def results() -> Iterator[TextIO]:
    """stdout. A reader that has had enough, such as `head`, changes no exit status."""
    try:
        yield sys.stdout
        sys.stdout.flush()
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives the second
            raise
        discard_results()


def discard_results() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class ProgressBar:
    """Shown on a terminal, for a sync that is long enough to wonder about."""

    def __init__(self) -> None:
        self._bar: Any = None

    def __call__(self, done: int, total: int) -> None:
        if self._bar is None and total >= _WORTH_A_BAR and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(console=Console(stderr=True), transient=True)
            self._task = self._bar.add_task("Indexing", total=total)
            self._bar.start()
        if self._bar:
            self._bar.update(self._task, completed=done)
        if done == total:
            self.close()

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None
