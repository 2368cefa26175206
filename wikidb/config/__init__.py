"""`wikidb.toml`, its presets, and the part of Obsidian's own settings that bears on reading."""

from wikidb.config.load import CONFIG_FILE, load_settings
from wikidb.config.settings import Settings

__all__ = ["CONFIG_FILE", "Settings", "load_settings"]
