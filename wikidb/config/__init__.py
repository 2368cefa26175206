"""`wikidb.toml`, its presets, and the part of Obsidian's own settings that affects reading."""
