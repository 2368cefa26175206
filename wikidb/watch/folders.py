"""Which folders to ask the system about."""

import os
import sys
from pathlib import Path

from wikidb.disk import STATE_FOLDER, is_inside
from wikidb.index.connection import Index

# Linux watches one folder at a time. Asked for a tree, the library would spend watches on `.git`
# and follow symlinks out of the vault. Other systems watch a whole tree for the price of one.
WATCHES_TREES = sys.platform != "linux"

_SETTINGS_FOLDERS = (f"{STATE_FOLDER}/checks", ".obsidian/plugins/templater-obsidian")


def folders_to_watch(index: Index) -> set[str]:
    """Those that hold the files in the index, and those that hold what the settings come from."""
    root, settings = index.root, index.settings
    folders = set()
    for path, spelling, kind in index.db.execute(
        "select path, disk_path, kind from file where kind = 'folder' or is_symlink"
    ):
        real = os.path.realpath(root / os.fsdecode(spelling or path))
        folders.add(real if kind == "folder" else os.path.dirname(real))
    named = [settings.taxonomy.note, *(c.template for c in settings.categories.values())]
    for path in (*_SETTINGS_FOLDERS, *(os.path.dirname(note) for note in named if note)):
        # With the folders above it, which tell when it appears.
        for folder in () if "\0" in path else (Path(path), *Path(path).parents):
            if is_inside(root, root / folder):
                folders.add(os.path.realpath(root / folder))
    if WATCHES_TREES:
        folders = {folder for folder in folders if not Path(folder).is_relative_to(root)}
    return {f for f in (str(root), *folders) if os.path.isdir(f) and os.access(f, os.R_OK)}
