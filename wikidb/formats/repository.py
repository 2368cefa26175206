"""Paths as a git host knows them."""

import sys

from wikidb.checks.report import Report
from wikidb.index.connection import Index
from wikidb.patch import repository_prefix
from wikidb.text import nfc
from wikidb.vault import Vault


def repository_paths(report: Report, vault: Vault) -> dict[str, str]:
    """Each path that the findings name, from the repository's root and in git's spelling."""
    prefix = repository_prefix(vault.root)

    def spell(index: Index, path: str) -> str:
        file = index.disk_path(path)
        spelt = prefix + (file.relative_to(index.root).as_posix() if file else path)
        return nfc(spelt) if sys.platform == "darwin" else spelt  # there git composes names

    paths = {path for f in report.findings for path in (f.path, f.related) if path is not None}
    return vault.use(lambda index: {path: spell(index, path) for path in paths}) if paths else {}
