"""The files that are compared with and written to, read once each."""

import os
from functools import cached_property

from wikidb.config.settings import Settings
from wikidb.dialects.names import is_markdown, is_note
from wikidb.edits.text import TextFile
from wikidb.files.encoding import decode_named
from wikidb.files.source import FileSource, Unwritable
from wikidb.model import Warn, WikidbError
from wikidb.reconcile.items import Item

_LONGEST_POINTER = 60  # words


class Documents:
    """The house rules, and any target on request. They come from disk: the index skips some."""

    def __init__(self, files: FileSource, settings: Settings, warn: Warn) -> None:
        self._files, self._settings, self._warn = files, settings, warn
        self.read: dict[str, TextFile] = {}
        self._by_name: dict[str, TextFile] = {}
        self.house_rules = {self._load(name).path for name in self._house_rule_names()}

    def target_of(self, item: Item) -> TextFile:
        default = self._settings.reconcile.tasks_file or "TODO.md"
        try:
            return self._load(item.file or (default if item.is_task else self._rules_file))
        except WikidbError as error:
            raise WikidbError(f"{item.origin}, item {item.id}: {error}") from None

    def _load(self, name: str) -> TextFile:
        if name not in self._by_name:
            try:
                if not is_markdown(path := self._files.writable_path(name)):
                    raise Unwritable(f"{name} is not a Markdown file")
            except Unwritable as error:
                advice = "Name a Markdown file inside the vault."
                raise WikidbError(f"The target {error}. {advice}") from None
            if path not in self.read:
                data = self._files.read(path)
                decode_named(data or b"", path, self._settings.encoding)  # to fail with its name
                self.read[path] = TextFile(path, data, self._settings.encoding)
            self._by_name[name] = self.read[path]
        return self._by_name[name]

    @cached_property
    def _rules_file(self) -> str:
        if self._settings.reconcile.rules_file:
            return self._settings.reconcile.rules_file
        root = self._files.root  # not `files.exists`, which counts a dangling symlink
        has_claude, has_agents = (root / "CLAUDE.md").exists(), (root / "AGENTS.md").exists()
        if has_agents and (not has_claude or _points_to_agents(self._load("CLAUDE.md"))):
            return "AGENTS.md"
        return "CLAUDE.md"

    def _house_rule_names(self) -> list[str]:
        root = self._files.root
        names = ["CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md"]
        if self._files.contains(".claude/rules"):
            folder = os.path.relpath(os.path.realpath(root / ".claude/rules"), root)
            names += filter(is_note, self._files.walk(folder.replace(os.sep, "/")))
        else:
            self._warn(".claude/rules leads outside the vault, so its rules were not compared.")
        names = [name for name in names if (root / name).is_file()]
        for name in [name for name in names if not self._files.contains(name)]:
            self._warn(f"{name} leads outside the vault, so its rules were not compared.")
            names.remove(name)
        own = self._settings.reconcile.rules_file
        return [*names, own] if own else names


def _points_to_agents(claude: TextFile) -> bool:
    passages = claude.outline.passages
    others = [passage for passage in passages if "AGENTS" not in passage.text]
    has_own_rules = any(passage.kind == "bullet" for passage in others)
    words = sum(len(passage.text.split()) for passage in others)
    return len(others) < len(passages) and not has_own_rules and words <= _LONGEST_POINTER
