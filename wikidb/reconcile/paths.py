"""Which files may be written, and the one name of each."""

import os
from pathlib import Path

from wikidb.disk import STATE_FOLDER
from wikidb.model import WikidbError
from wikidb.text import fold, nfc, printable

_EXTENSIONS = (".md", ".markdown")
_ADVICE = "Name a Markdown file inside the vault."


def target_path(root: Path, name: str) -> str:
    """A target's path from `root`, with symlinks resolved and in the disk's own spelling."""
    if printable(name) != name or (os.name == "nt" and ":" in os.path.splitdrive(name)[1]):
        raise WikidbError(f"The target {printable(name)} is no file name. {_ADVICE}")
    written = name.replace("\\", "/")
    given = Path(written)
    is_foreign = written.startswith("~/") or (written[1:3] == ":/" and not given.is_absolute())
    place = given if given.is_absolute() else _as_on_disk(root, given.parts)
    real = Path(os.path.realpath(place))
    if is_foreign or not real.is_relative_to(root):
        raise WikidbError(f"The target {name} is outside the vault. {_ADVICE}")
    parts = _as_on_disk(root, real.relative_to(root).parts).relative_to(root).parts
    # Windows drops the dots and spaces that end a name.
    folders = {part.lower().rstrip(". ") for part in (*parts, *given.parts)}
    if private := folders & {".git", STATE_FOLDER}:
        raise WikidbError(f"The target {name} is under {min(private)}. {_ADVICE}")
    if real.suffix.lower() not in _EXTENSIONS:
        raise WikidbError(f"The target {name} is not a Markdown file. {_ADVICE}")
    return "/".join(parts)


def _as_on_disk(folder: Path, parts: tuple[str, ...]) -> Path:
    """One file must have one name, or two edits to it would overwrite each other."""
    for part in parts:
        try:
            names = os.listdir(folder)
        except OSError:
            names = []
        if part not in names:
            key = fold if os.path.lexists(folder / part) else nfc
            part = min((name for name in names if key(name) == key(part)), default=part)
        folder /= part
    return folder
