"""Reading files on every core.

These are plain subprocesses. multiprocessing would either fork a process that has threads, or
import the caller's main script again, which breaks any script that lacks a `__main__` guard.
"""

import gc
import marshal
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    from queue import Queue
    from subprocess import Popen

    from wikidb.model import Progress


Job = tuple[Any, ...]

_FILES_PER_BATCH = 100
_BYTES_PER_BATCH = 1024 * 1024
_BATCHES_PER_WORKER = 3  # with fewer, starting it costs more than it saves
_BATCHES_AHEAD = 48  # that a worker may hold while the writer is busy
_MAX_WORKERS = 8  # beyond this, the one writer cannot keep up

# -I keeps the working folder, which may be a stranger's vault, off the import path.
_COMMAND = "import sys; sys.path[:] = sys.argv[1:]; from wikidb.index.workers import serve; serve()"


@contextmanager
def run_in_workers(
    module: str, setup: tuple[Any, ...], jobs: Sequence[tuple[Job, int]], progress: "Progress"
) -> Iterator[Iterator[tuple[list[Job], Any]]]:
    """Run jobs in batches on every core, and give an iterator of (batch, result).

    Each job comes with its file's size. The workers start before the first result is asked for.

    The module's `worker(*setup)` returns the function that processes a batch. It is named, so that
    this process need not import it. All that passes must be of built-in types.
    """
    batches = list(_batches(jobs))
    count = min(cores(), _MAX_WORKERS, len(batches) // _BATCHES_PER_WORKER)
    with ExitStack() as stack:
        workers: list[Popen[bytes]] = []
        with suppress(OSError):
            for _ in range(count if count > 1 and sys.executable else 0):
                workers.append(stack.enter_context(_worker()))
        for number, worker in enumerate(workers):
            with suppress(OSError):
                share = batches[number :: len(workers)]
                _send(worker.stdin, marshal.dumps((module, setup, share)))

        def results() -> Iterator[tuple[list[Job], Any]]:
            work, done = None, 0
            for number, batch in enumerate(batches):
                result = _receive(workers[number % len(workers)].stdout) if workers else None
                if result is None:  # done here, which also raises any error that ended a worker
                    work = work or import_module(module).worker(*setup)
                    result = work(batch)
                yield batch, result
                progress(done := done + len(batch), len(jobs))

        yield results()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def serve() -> None:
    """Run a worker process: do its share of the batches, ahead of the parent that reads them."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(50_000)
    module, setup, batches = _receive(sys.stdin.buffer)  # first, since the parent waits for that

    from queue import Queue
    from threading import Thread

    if hasattr(os, "nice"):
        os.nice(2)  # the one writer must not wait for a core
    work = import_module(module).worker(*setup)
    gc.freeze()
    done: Queue[bytes] = Queue(_BATCHES_AHEAD)
    Thread(target=_forward, args=(done,), daemon=True).start()
    for batch in batches:
        done.put(marshal.dumps(work(batch)))
    done.join()


def _batches(jobs: Sequence[tuple[Job, int]]) -> Iterator[list[Job]]:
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


@contextmanager
def _worker() -> Iterator["Popen[bytes]"]:
    from subprocess import DEVNULL, PIPE, Popen

    home, here = os.path.dirname(os.path.dirname(os.path.dirname(__file__))), os.getcwd()
    path = [*(p for p in map(os.path.abspath, sys.path) if p != here or p == home), home]
    command = [sys.executable, "-I", "-S", "-c", _COMMAND, *path]
    worker = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    try:
        yield worker
    finally:
        worker.kill()
        with suppress(OSError):
            worker.communicate()


def _send(stream: IO[bytes] | None, data: bytes) -> None:
    assert stream
    stream.write(len(data).to_bytes(8) + data)
    stream.flush()


def _receive(stream: IO[bytes] | None) -> Any:
    """Read one message. Return None once the other side has died."""
    assert stream
    try:
        return marshal.loads(stream.read(int.from_bytes(stream.read(8))))
    except (OSError, EOFError, ValueError):
        return None


def _forward(done: "Queue[bytes]") -> None:
    try:
        while True:
            _send(sys.stdout.buffer, done.get())
            done.task_done()
    finally:
        os._exit(1)  # the parent is gone
