"""A change to a file, as a patch that `git apply` takes.

Everything is bytes, so a BOM, CRLF or a legacy encoding passes through as it is.
"""

import difflib
import io
from pathlib import Path

_ESCAPES = {'"': '\\"', "\\": "\\\\"} | {chr(code): f"\\{code:03o}" for code in [*range(32), 127]}


def repository_prefix(root: Path) -> str:
    """The vault's place in its git repository, such as `docs/wiki/`; else ''.

    git reads the paths of a patch from the top of the repository, and silently skips those
    that lie outside the working folder.
    """
    root = root.resolve()
    for folder in root.parents if not (root / ".git").exists() else ():
        if (folder / ".git").exists():
            return f"{root.relative_to(folder).as_posix()}/"
    return ""


def file_patch(path: str, old: bytes | None, new: bytes, prefix: str = "") -> bytes:
    """The patch that turns `old` (None for a new file) into `new`; empty if they are equal."""
    if old == new:
        return b""
    before, after = _name("a/" + prefix + path), _name("b/" + prefix + path)
    header = b"diff --git %s %s\n" % (before, after)
    if old is None:
        header += b"new file mode 100644\n"
        before = b"/dev/null"
    # readlines() ends a line at LF alone, as git does; splitlines() would also end it at CR.
    lines = difflib.diff_bytes(
        difflib.unified_diff,
        io.BytesIO(old or b"").readlines(),
        io.BytesIO(new).readlines(),
        _with_end_mark(before),
        _with_end_mark(after),
    )
    return header + b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in lines
    )


def _name(path: str) -> bytes:
    escaped = "".join(_ESCAPES.get(character, character) for character in path)
    return (path if escaped == path else f'"{escaped}"').encode("utf-8", "surrogateescape")


def _with_end_mark(name: bytes) -> bytes:
    """A tab shows where a name with spaces ends."""
    return name + b"\t" if b" " in name else name
