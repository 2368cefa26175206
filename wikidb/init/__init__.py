"""A first wikidb.toml. It states only the rules that the vault already keeps, or nearly."""

from pathlib import Path

from wikidb.files.source import FileSource
from wikidb.files.writing import write_files
from wikidb.model import CONFIG_FILE, WikidbError


def require_no_config(files: FileSource) -> None:
    if files.exists(CONFIG_FILE):
        raise WikidbError(
            f"{files.root / CONFIG_FILE} exists already, and was left alone. "
            "`wikidb init --print` shows a fresh proposal."
        )


def create_config(files: FileSource, text: str) -> Path:
    """Write the config, unless there is one, even one that appeared a moment ago."""
    require_no_config(files)
    write_files(files, {CONFIG_FILE: text.encode()}, expected={CONFIG_FILE: None})
    return files.root / CONFIG_FILE
