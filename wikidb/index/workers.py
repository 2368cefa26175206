"""Parsing on every core.

These are plain subprocesses. multiprocessing would either fork a process that has threads, or
import the caller's main script again, which breaks any script that lacks a `__main__` guard.
"""

import gc
import os
import pickle
import signal
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from wikidb.index.rules import ReadingRules
from wikidb.model import WikidbError

if TYPE_CHECKING:
    from wikidb.index.rows import Job, Rows

_FILES_PER_BATCH = 100
_BYTES_PER_BATCH = 1024 * 1024
_BATCHES_PER_WORKER = 3  # with fewer, starting it costs more than it saves
_MOST_WORKERS = 8  # beyond this, the one writer cannot keep up

# -I keeps the working folder, which may be a stranger's vault, off the import path.
_COMMAND = "import sys; sys.path[:] = sys.argv[1:]; from wikidb.index.workers import serve; serve()"


def make_rows(
    root: str, rules: ReadingRules, jobs: list[tuple["Job", int]]
) -> Iterator[tuple[int, "Rows"]]:
    """The number of files and the rows of each batch, in order. A job comes with its size."""
    batches = deque(_batches(jobs))
    count = min(cores(), _MOST_WORKERS, len(batches) // _BATCHES_PER_WORKER)
    if count > 1 and sys.executable:
        yield from _in_workers(root, rules, batches, count)
    if batches:
        from wikidb.index.rows import RowMaker

        maker = RowMaker(root, rules)
        for batch in batches:
            yield len(batch), maker.rows(batch)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _batches(jobs: list[tuple["Job", int]]) -> Iterator[list["Job"]]:
    batch: list[Job] = []
    total = 0
    for job, size in jobs:
        batch.append(job)
        total += size
        if len(batch) == _FILES_PER_BATCH or total >= _BYTES_PER_BATCH:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _in_workers(
    root: str, rules: ReadingRules, batches: deque[list["Job"]], count: int
) -> Iterator[tuple[int, "Rows"]]:
    """Take batches off the queue as they are done. If a worker fails, the rest stay on it."""
    import subprocess

    command = [sys.executable, "-I", "-S", "-c", _COMMAND, *_import_path()]
    workers: deque[subprocess.Popen[bytes]] = deque()
    try:
        for _ in range(count):
            workers.append(
                subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                )
            )
        for worker, batch in zip(workers, batches, strict=False):
            _send(worker.stdin, (root, rules))
            _send(worker.stdin, batch)
        while batches:
            worker = workers[0]
            assert worker.stdout
            rows = pickle.load(worker.stdout)
            # A worker gets its next batch only once it has answered, so no pipe can jam.
            if len(batches) > count:
                _send(worker.stdin, batches[count])
            workers.rotate(-1)
            yield len(batches.popleft()), rows
    except (OSError, EOFError, pickle.UnpicklingError):
        return
    finally:
        for worker in workers:
            worker.kill()
            with suppress(OSError):
                worker.communicate()


def _import_path() -> list[str]:
    package_parent = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    here = os.getcwd()
    return [*(entry for entry in sys.path if entry and entry != here), package_parent]


def _send(stream: Any, message: object) -> None:
    stream.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    stream.flush()


def serve() -> None:
    """A worker's life: answer batches until the parent closes the pipe or dies."""
    from wikidb.index.rows import RowMaker

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()
    gc.set_threshold(50_000)
    # On an error the parent does the work itself, and meets the same error there.
    with suppress(EOFError, OSError, WikidbError):
        maker = RowMaker(*pickle.load(sys.stdin.buffer))
        while True:
            _send(sys.stdout.buffer, maker.rows(pickle.load(sys.stdin.buffer)))
