"""The system's file events, as hints of where to look. They may be late, wrong or missing."""

import os
import time
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

# `watchfiles.watch` would start only at its first wait, and could not vary its timeout.
from watchfiles import Change
from watchfiles._rust_notify import RustNotify

from wikidb.watch.folders import WATCHES_TREES

_STEP_MS = 20  # events are handed over after a step that brought no more
_LONGEST_BATCH_MS = 100
_MID_SAVE_SECONDS = 0.06
_BURST = 50  # paths at once: the work of a program, which may not be done yet
_BURST_GAP_SECONDS, _LONGEST_BURST_SECONDS = 0.2, 5.0

_SHORTAGES = {
    "watch limit": "it has run out of watches; raise fs.inotify.max_user_watches",
    "Too many open files": "it has run out of watchers; raise fs.inotify.max_user_instances",
}


class NoEvents(Exception):
    """The system gives no events, or no more."""

    def __init__(self, error: Exception) -> None:
        text = str(error)
        shortage = next((why for sign, why in _SHORTAGES.items() if sign in text), None)
        self.is_shortage = shortage is not None
        if isinstance(error, UnicodeError) or "Unable to decode" in text:
            text = "a name in the vault is not UTF-8; rename it"
        super().__init__(shortage or text.partition(" about [")[0])


class Hints(NamedTuple):
    paths: set[str]  # in the vault. There may be none, as when only the settings changed
    has_folders: bool  # whether one came or went, so that the watches must be renewed
    may_lack_some: bool


class Notifier:
    def __init__(self, root: Path, folders: Collection[str], own_files: Collection[str]) -> None:
        """Events on `own_files` are dropped: answering our own writing would never end."""
        self._root, self._own_files = root, own_files
        self._git = os.path.join(root, ".git", "")
        self.folders = set(folders)  # those whose watches are known to be good
        try:
            # To ignore denied permissions would be to ignore running out of watches too.
            self._source = RustNotify(sorted(folders), False, False, 1000, WATCHES_TREES, False)
        except (OSError, RuntimeError, UnicodeError) as error:
            raise NoEvents(error) from error

    def close(self) -> None:
        self._source.close()

    def wait(self, seconds: float) -> Hints | None:
        """The next change, once it seems complete, or None if none comes in time."""
        events = self._receive(seconds)
        if len(events) < _BURST and any(_is_mid_save(path) for _, path in events):
            events |= self._receive(_MID_SAVE_SECONDS)
        is_burst, deadline = len(events) >= _BURST, time.monotonic() + _LONGEST_BURST_SECONDS
        while is_burst and time.monotonic() < deadline:
            more = self._receive(_BURST_GAP_SECONDS)
            if more <= events:
                break
            events |= more
        if not events:
            return None
        # A watch follows its folder's inode, so a new folder of the same name has none.
        moved = {path for change, path in events if change != Change.modified} & self.folders
        self.folders -= moved
        has_folders = bool(moved) or (
            not WATCHES_TREES and any(os.path.isdir(path) for _, path in events)
        )
        return Hints(self.in_vault({path for _, path in events}), has_folders, is_burst)

    def in_vault(self, paths: Collection[str]) -> set[str]:
        """Those of some absolute paths that the index could hold, as it would name them."""
        found = set()
        for path in map(Path, paths):
            if path.is_relative_to(self._root):
                parts = [_without_icloud(part) for part in path.relative_to(self._root).parts]
                if not any(part.startswith(".") for part in parts):
                    found.add("/".join(parts))
        return found

    def _receive(self, seconds: float) -> set[tuple[int, str]]:
        milliseconds = max(1, round(seconds * 1000))  # 0 would mean for ever
        try:
            events = self._source.watch(_LONGEST_BATCH_MS, _STEP_MS, milliseconds, None)
        except (OSError, RuntimeError) as error:
            raise NoEvents(error) from error
        if events == "signal":
            raise KeyboardInterrupt
        if isinstance(events, str):
            return set()
        return {event for event in events if not self._is_noise(*event)}

    def _is_noise(self, change: int, path: str) -> bool:
        # Windows calls a folder modified at each save in it.
        is_echo = os.name == "nt" and change == Change.modified and os.path.isdir(path)
        return is_echo or path in self._own_files or path.startswith(self._git)


def _is_mid_save(path: str) -> bool:
    """Editors empty a note, or move it aside, before they write it."""
    try:
        return path.lower().endswith(".md") and os.stat(path).st_size == 0
    except OSError:
        return True


def _without_icloud(name: str) -> str:
    return name[1:].removesuffix(".icloud") if name[0] == "." and name.endswith(".icloud") else name
