"""A first wikidb.toml. It states only the rules that the vault already keeps, or nearly."""

from pathlib import Path

from wikidb.config import CONFIG_FILE
from wikidb.disk import cause
from wikidb.model import WikidbError


def require_no_config(root: Path) -> None:
    path = root / CONFIG_FILE
    if path.is_symlink() or path.exists():
        raise _is_taken(path)


def create_config(root: Path, text: str) -> Path:
    """Write the config, unless there is one, even one that appeared a moment ago."""
    path, is_ours = root / CONFIG_FILE, False
    try:
        with open(path, "xb") as stream:
            is_ours = True
            stream.write(text.encode())
    except FileExistsError:
        raise _is_taken(path) from None
    except OSError as error:
        if is_ours:  # half a config would pass for a whole one
            path.unlink()
        raise WikidbError(
            f"Cannot write {path}: {cause(error)}. Mend that, or see it with `wikidb init --print`."
        ) from error
    return path


def _is_taken(path: Path) -> WikidbError:
    return WikidbError(
        f"{path} exists already, and was left alone. `wikidb init --print` shows a fresh proposal."
    )
