"""Reading a git repository, which may be a stranger's.

Only `rev-parse`, `ls-tree` and `cat-file` are run. They read objects as stored, with no filter
or hook, and write nothing.
"""

import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from wikidb.model import WikidbError

SYMLINK, SUBMODULE = b"120000", b"160000"

_MOST_SECONDS = 300
# A repository of a few objects can spell out a tree without end.
_LONGEST_LISTING = 256 * 1024 * 1024

_OPTIONS = ("--no-replace-objects", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null")
# A partial clone would fetch what it lacks, with whatever command its config names.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0"}
# git sets these for a hook, and they mislead a git that starts in another folder.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")


class GitFailed(WikidbError):
    def __init__(self, reason: str) -> None:
        self.reason = reason
        super().__init__(
            f"git cannot read the revision: {reason}. --since fetches nothing, so check that this "
            "clone is complete: not partial, and with its submodules fetched."
        )


class TreeEntry(NamedTuple):
    path: str
    mode: bytes
    object_id: str
    size: int


def find_commit(folder: Path, revision: str) -> str:
    try:
        if _ask(folder, "rev-parse", "--is-inside-work-tree") != "true":
            raise GitFailed("it is not in the work tree")
    except GitFailed as error:
        raise WikidbError(
            f"--since needs a git repository, and git finds none for {folder} ({error.reason}). "
            "Run it in one, or use --write-baseline instead."
        ) from None
    try:
        if not revision or revision[0] in "-^" or "\0" in revision:
            raise GitFailed("it is no revision")
        # In two steps, as a suffix would become part of a revision such as `:/text`.
        named = _ask(folder, "rev-parse", "--verify", revision)
        return _ask(folder, "rev-parse", "--verify", named + "^{commit}")
    except GitFailed:
        is_shallow = _ask(folder, "rev-parse", "--is-shallow-repository") == "true"
        step = "This clone is shallow: fetch it first" if is_shallow else "Name one, or fetch it"
        raise WikidbError(
            f"--since: git knows no commit, branch or tag '{revision}'. {step}."
        ) from None


def list_tree(folder: Path, commit: str) -> list[TreeEntry]:
    """The files that a commit has under `folder`, by their paths from there."""
    with _running(folder, "ls-tree", "-r", "-l", "-z", commit) as output:
        listing = output.read(_LONGEST_LISTING)
        if output.read(1):
            raise WikidbError("The revision has too many files. Use --write-baseline instead.")
    entries = []
    for record in listing.split(b"\0")[:-1]:
        facts, _, path = record.partition(b"\t")
        mode, _, object_id, size = facts.split()
        name = path.decode(errors="surrogateescape") if os.name == "nt" else os.fsdecode(path)
        if mode != SUBMODULE and not size.isdigit():
            raise GitFailed(f"the content of {name} is missing")
        entries.append(TreeEntry(name, mode, object_id.decode(), int(size.replace(b"-", b"0"))))
    return entries


def read_blobs(folder: Path, entries: list[TreeEntry]) -> Iterator[bytes]:
    wanted = "".join(f"{entry.object_id}\n" for entry in entries).encode()
    with _running(folder, "cat-file", "--batch", "--buffer", stdin=wanted) as output:
        for entry in entries:
            if output.readline().split()[1:] != [b"blob", b"%d" % entry.size]:
                raise GitFailed(f"the content of {entry.path} is missing")
            yield output.read(entry.size + 1)[:-1]


def _ask(folder: Path, *arguments: str) -> str:
    with _running(folder, *arguments) as output:
        return output.read().decode(errors="replace").strip()


@contextmanager
def _running(folder: Path, *arguments: str, stdin: bytes = b"") -> Iterator[IO[bytes]]:
    """A git command's output. Its other streams are files, so that no pipe can fill and block."""
    environment = {k: v for k, v in os.environ.items() if k not in _HOOK_VARIABLES} | _OFFLINE
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as errors:
        source.write(stdin)
        source.seek(0)
        with subprocess.Popen(
            [_program(), *_OPTIONS, *arguments],
            cwd=folder, env=environment, stdin=source, stdout=subprocess.PIPE, stderr=errors,
        ) as process:  # fmt: skip
            deadline = threading.Timer(_MOST_SECONDS, process.kill)
            deadline.daemon = True
            deadline.start()
            try:
                assert process.stdout
                yield process.stdout
                process.wait()
            finally:
                deadline.cancel()
                process.kill()
        if process.returncode:
            errors.seek(0)
            said = errors.read(4096).decode(errors="replace").splitlines()
            fatal = [line[7:] for line in said if line.startswith("fatal: ")]
            raise GitFailed([*fatal, *said, "it did not finish"][0].rstrip("."))


def _program() -> str:
    """Not `shutil.which`, which on Windows would take a git.exe from the working folder."""
    for folder in filter(os.path.isabs, os.get_exec_path()):
        program = os.path.join(folder, "git.exe" if os.name == "nt" else "git")
        if os.path.isfile(program) and os.access(program, os.X_OK):
            return program
    raise WikidbError("--since needs git, which is not on the PATH. Install it.")
