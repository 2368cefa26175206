"""Files to signatures, on every core. `index.workers` says why these are plain subprocesses."""

import marshal
import os
import subprocess
import sys
from array import array
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from hashlib import blake2b

from wikidb.duplicates.shingles import paragraphs, shingles, tidied
from wikidb.index.content import read_content
from wikidb.index.workers import cores
from wikidb.parse.decode import decode
from wikidb.parse.facts import Unreadable
from wikidb.parse.note import split_note

Job = tuple[str, str]  # a file, and the hash that it should have
Signature = tuple[bytes, bytes, bytes]  # the body's digest, its passages and its shingles

_FEWEST_PER_PROCESS = 500  # notes: with fewer, starting it costs more than it saves
_MOST_PER_PROCESS = 4000  # so that the writer has work meanwhile, and few answers wait in memory
_MOST_PROCESSES = 8

# -I keeps the working folder, which may be a stranger's vault, off the import path.
_COMMAND = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def sign_all(jobs: list[Job], encoding: str | None) -> Iterator[Signature | None]:
    """One for each job, in order. None where the file no longer has that hash."""
    count = min(cores(), _MOST_PROCESSES, len(jobs) // _FEWEST_PER_PROCESS)
    if count < 2 or not sys.executable:
        yield from (sign(job, encoding) for job in jobs)
        return
    size = min(_MOST_PER_PROCESS, -(-len(jobs) // count))
    batches = [jobs[start : start + size] for start in range(0, len(jobs), size)]
    pool = ThreadPoolExecutor(count)
    try:
        answers = pool.map(lambda batch: _in_process(batch, encoding), batches)
        for batch, answer in zip(batches, answers, strict=True):
            # This process does what another failed to, and so meets any error that ended it.
            yield from answer or (sign(job, encoding) for job in batch)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def sign(job: Job, encoding: str | None) -> Signature | None:
    content = read_content(job[0])
    if content.hash != job[1]:
        return None
    try:
        body = tidied(split_note(decode(content.data, encoding))[1]).strip("\n")
    except Unreadable:  # the check `unreadable-file` says so
        body = ""
    parts = paragraphs(body)
    return (
        blake2b(body.encode(), digest_size=16).digest(),
        array("q", {found for part in parts if (found := part.passage_hash)}).tobytes(),
        array("I", sorted(shingles(parts))).tobytes(),
    )


def _in_process(batch: list[Job], encoding: str | None) -> list[Signature | None]:
    home = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    try:
        path = [entry for entry in map(os.path.abspath, sys.path) if entry != os.getcwd()]
        command = [sys.executable, "-I", "-S", "-c", _COMMAND, *path, home]
        request = marshal.dumps((batch, encoding))
        done = subprocess.run(command, input=request, capture_output=True, check=True)
        return list(marshal.loads(done.stdout))
    except (OSError, subprocess.CalledProcessError, EOFError, ValueError):
        return []


def serve() -> None:
    batch, encoding = marshal.loads(sys.stdin.buffer.read())
    sys.stdout.buffer.write(marshal.dumps([sign(job, encoding) for job in batch]))
