"""The paths that a client names. None may lead outside the vault."""

import os
from pathlib import Path

from wikidb.disk import is_inside, read_inside
from wikidb.model import WikidbError
from wikidb.parse.decode import decode_input
from wikidb.reconcile import Source
from wikidb.vault import Vault

_PROPOSAL_TYPES = (".yaml", ".yml", ".json", ".md")


def in_vault(vault: Vault, path: str) -> Path:
    """From the vault's root: the server's working folder means nothing to a client."""
    whole = vault.root / path
    # The drive comes first, since on Windows even resolving a network path calls its host.
    if "\0" in path or whole.drive.lower() != vault.root.drive.lower():
        raise _outside(path)
    if not is_inside(vault.root, whole):
        raise _outside(path)
    return whole


def read_proposals(vault: Vault, paths: list[str]) -> list[Source]:
    """A file that is named twice is still one voice."""
    sources = []
    for whole, path in {
        Path(os.path.realpath(in_vault(vault, path))): path for path in paths
    }.items():
        if whole.suffix.lower() not in _PROPOSAL_TYPES:
            raise WikidbError(f"{path} is not YAML, JSON or Markdown. Name a file of proposals.")
        data = read_inside(vault.root, whole.relative_to(vault.root).as_posix())
        if data is None:
            raise WikidbError(f"There is no {path} in the vault. Give its path from the root.")
        sources.append(Source(path, decode_input(data, path, vault.settings().encoding)))
    return sources


def _outside(path: str) -> WikidbError:
    return WikidbError(f"{path} leads outside the vault. Give a path from the vault's root.")
