import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import pytest

from wikidb.config import load_settings
from wikidb.index.connection import Index
from wikidb.index.sync import sync
from wikidb.reconcile import Options, Record, Source, reconcile, undo


class Desk:
    """A vault on disk, and a way to hand it proposals."""

    def __init__(self, folder: Path, files: dict[str, str | bytes]) -> None:
        self.root, self.db = folder.resolve() / "my vault", folder / "index.db"
        self.warnings: list[str] = []
        self.root.mkdir()
        for name, content in files.items():
            self.write(name, content)

    def write(self, name: str, content: str | bytes) -> None:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def text(self, name: str = "CLAUDE.md") -> str:
        return (self.root / name).read_bytes().decode()

    def snapshot(self) -> dict[str, bytes | None]:
        """Every file's bytes, and every folder."""
        return {
            path.relative_to(self.root).as_posix(): path.read_bytes() if path.is_file() else None
            for path in self.root.rglob("*")
        }

    def preview(self, proposals: str | list[Source], **options: Any) -> dict[str, Any]:
        """The `deduplication_result`, with the exit status and the patch."""
        sources = [Source("in.yaml", proposals)] if isinstance(proposals, str) else proposals
        settings = load_settings(self.root)
        with closing(Index(self.root, self.db, settings, self.warnings.append)) as index:
            sync(index)
            result = reconcile(index, sources, Options(**options))
        data = result.as_json()["deduplication_result"]
        outcomes = [item["outcome"] for item in data["items"]]
        return data | {"exit": result.exit_status, "patch": result.patch, "outcomes": outcomes}

    def apply(self, proposals: str | list[Source], **options: Any) -> dict[str, Any]:
        return self.preview(proposals, apply=True, **options)

    def undo(self, record_id: int | None = None) -> Record:
        return undo(self.root, record_id, self.warnings.append)


@pytest.fixture(scope="session")
def desk_with(tmp_path_factory: pytest.TempPathFactory) -> Callable[..., Desk]:
    """Makes a new vault at each call, so that property tests can use it too."""
    base = tmp_path_factory.mktemp("desks")
    return lambda files=None: Desk(Path(tempfile.mkdtemp(dir=base)), files or {})


@pytest.fixture
def desk(desk_with: Callable[..., Desk]) -> Desk:
    rules = "# House\n\n## Rules\n\n* Name test files after the module\n* Never log passwords\n"
    return desk_with({"CLAUDE.md": rules + "\n## Release\n\nTag every release.\n"})
