"""Obsidian's excluded files and templates folder."""

import json
from pathlib import Path
from typing import Any

from wikidb.config.settings import Obsidian
from wikidb.disk import read_inside
from wikidb.model import WikidbError

_TEMPLATE_SETTINGS = {
    "templates.json": "folder",
    "plugins/templater-obsidian/data.json": "templates_folder",
}
FILES = tuple(f".obsidian/{file}" for file in ("app.json", *_TEMPLATE_SETTINGS))


def read_obsidian_settings(root: Path) -> Obsidian:
    filters = _setting(root, "app.json", "userIgnoreFilters")
    folders = [_setting(root, file, key) for file, key in _TEMPLATE_SETTINGS.items()]
    return Obsidian(
        tuple(item for item in filters if item and isinstance(item, str))
        if isinstance(filters, list)
        else (),
        tuple(item.strip("/") for item in folders if isinstance(item, str) and item.strip("/")),
    )


def _setting(root: Path, file: str, key: str) -> Any:
    """These files are Obsidian's, and it too falls back to its defaults when one is damaged."""
    try:
        data = json.loads(read_inside(root, f".obsidian/{file}") or "{}")
    except (WikidbError, ValueError, RecursionError):
        return None
    return data.get(key) if isinstance(data, dict) else None
