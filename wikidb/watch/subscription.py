"""Keeping the watches in step with the folders, and doing without them when they fail."""

import time
from collections.abc import Collection
from contextlib import suppress
from math import inf
from pathlib import Path

from wikidb.model import Warn
from wikidb.watch.notifier import Hints, NoEvents, Notifier

EVERYWHERE = ""  # as a hint

# The library gives up at any event on a name that is not UTF-8, and on a folder that vanishes as
# it starts. So a few failures in a row mean little.
_FAILURES_TO_TELL = 5
_LONGEST_RETRY_SECONDS = 60


class Subscription:
    def __init__(self, root: Path, own_files: Collection[str], warn: Warn, poll: bool) -> None:
        self._root, self._own_files, self._warn = root, own_files, warn
        self._notifier: Notifier | None = None
        self._failures, self._retry_at = 0, inf if poll else 0.0
        self.is_outdated = True  # the folders may not be the watched ones
        self.is_polling = poll  # for long enough that the user was told

    def close(self) -> None:
        if self._notifier:
            self._notifier.close()
        self._notifier, self.is_outdated = None, True

    @property
    def has_events(self) -> bool:
        return self._notifier is not None

    @property
    def is_due_for_renewal(self) -> bool:
        return self.is_outdated and self._retry_at <= time.monotonic()

    def renew(self, folders: set[str]) -> Hints | None:
        """Watch these folders. Returns where something may have happened unwatched."""
        old, self.is_outdated = self._notifier, False
        if old and old.folders == folders:
            return None
        try:
            new = Notifier(self._root, folders, self._own_files)
        except NoEvents as error:
            # Without the old watches, there may be room for the new.
            return self._give_up(error, is_lasting=error.is_shortage and old is None)
        hints = Hints({EVERYWHERE}, False, False)
        if old:
            # The library cannot add a watch, so the old set and the new overlap for a moment.
            with suppress(NoEvents):
                last = old.wait(0) or Hints(set(), False, False)
                hints = Hints(last.paths | new.in_vault(folders - old.folders), False, True)
            old.close()
        self._notifier, self.is_outdated = new, True  # a new folder may hold newer ones
        return hints

    def wait(self, seconds: float) -> Hints | None:
        if self._notifier is None:
            time.sleep(seconds)
            return None
        try:
            hints = self._notifier.wait(seconds)
        except NoEvents as error:
            return self._give_up(error, is_lasting=False)
        if self.is_polling:
            self._warn("The system reports changes again, so polling has stopped.")
        self._failures, self.is_polling = 0, False
        self.is_outdated |= hints is not None and hints.has_folders
        return hints

    def _give_up(self, error: NoEvents, is_lasting: bool) -> Hints:
        self.close()
        pause = min(2 ** min(self._failures, 8) // 2, _LONGEST_RETRY_SECONDS)
        self._failures += 1
        self._retry_at = time.monotonic() + pause
        if not self.is_polling and (is_lasting or self._failures >= _FAILURES_TO_TELL):
            self.is_polling = True
            self._warn(f"Polling, as the system cannot report changes: {error}.")
        return Hints({EVERYWHERE}, False, False)
