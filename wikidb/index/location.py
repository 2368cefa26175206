"""Where a vault begins, and where its index is kept."""

import hashlib
import os
from pathlib import Path

from wikidb.config import CONFIG_FILE


def find_vault(start: Path) -> Path:
    """The nearest folder at or above `start` that is marked as a vault, else its own folder."""
    start = Path(os.path.abspath(start))
    folder = start if os.path.isdir(start) else start.parent
    above = [folder, *folder.parents]
    for candidate in above:
        if os.path.isfile(candidate / CONFIG_FILE) or os.path.isdir(candidate / ".obsidian"):
            return candidate
    home = Path(os.path.expanduser("~"))
    for candidate in above:
        if candidate == home:  # a repository of dotfiles is no vault
            break
        if os.path.exists(candidate / ".git"):
            return candidate
    return folder


def default_index_path(root: Path) -> Path:
    """In the cache: vaults live in Dropbox, iCloud and git, where a live database does harm."""
    from platformdirs import user_cache_path

    digest = hashlib.sha256(os.fsencode(root)).hexdigest()[:12]
    label = "".join(c for c in root.name if c.isascii() and c.isalnum())[:40] or "vault"
    return user_cache_path("wikidb", appauthor=False) / f"{label}-{digest}.db"
