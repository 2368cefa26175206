"""The loop: wait for a reason to look, sync, recheck, and tell."""

import os
import time
from collections.abc import Collection, Iterator
from contextlib import nullcontext
from math import inf
from pathlib import Path

from wikidb.checks.report import Request
from wikidb.checks.runner import Prepare
from wikidb.config import Settings
from wikidb.disk import cause
from wikidb.index.connection import Index
from wikidb.model import WikidbError
from wikidb.vault import Vault
from wikidb.watch.events import Event, Failed, Ready, Recovered
from wikidb.watch.folders import folders_to_watch
from wikidb.watch.notifier import Hints
from wikidb.watch.subscription import EVERYWHERE, Subscription
from wikidb.watch.tracker import Tracker
from wikidb.watch.walks import Walks

_TICK_SECONDS = 1.0  # between looks at the vault's own folder: a mount or unmount gives no event
_MOST_HINTS = 5000  # past this, one walk is quicker


class Watcher:
    def __init__(
        self,
        vault: Vault,
        request: Request,
        own_files: Collection[str] = (),
        poll: bool = False,
        interval: float | None = None,
    ) -> None:
        self._vault = vault
        vault.auto_sync = False
        self._tracker = Tracker(request)
        self._subscription = Subscription(vault.root, own_files, vault.warn, poll)
        self._walks = Walks(interval)
        self._identity = _identity(vault.root)
        self._settings: Settings | None = None
        self._blocked: str | None = None
        self._told_errors: dict[str | None, str] = {}

    def close(self) -> None:
        self._subscription.close()
        self._tracker.close()

    @property
    def is_polling(self) -> bool:
        return self._subscription.is_polling

    @property
    def errors(self) -> dict[str | None, str]:
        """What is wrong now, by the check that it stops, or under None if it stops everything."""
        return ({None: self._blocked} if self._blocked else {}) | self._tracker.errors

    def start(self) -> list[Event]:
        """Take the vault as it is. Only now does a vault that cannot be synced raise."""
        self._renew()  # first, so that nothing falls between the walk and the watches
        self._look({EVERYWHERE})
        self._tracker.take_change()
        totals = self._tracker.totals
        self._walks.expect(totals.notes)
        return [Ready(totals), *self._news()]

    def step(self) -> list[Event]:
        """Do the next thing, or wait a moment for there to be one."""
        try:
            paths = self._await_paths()
            if paths is not None:
                self._look(paths)
            elif self._next_check() <= time.monotonic():
                self._vault.use_checks(self._tracker.run_due)
        except WikidbError as error:
            self._blocked = str(error)
        except OSError as error:
            self._blocked = (
                f"Cannot use {error.filename or 'the vault'}: {cause(error)}. Mend that."
            )
        return list(self._news())

    def _await_paths(self) -> set[str] | None:
        hints = None if self._blocked else self._renew()
        if hints is None:
            due = min(self._next_walk(), self._next_check())
            hints = self._subscription.wait(max(0, min(due - time.monotonic(), _TICK_SECONDS)))
        if hints and hints.may_lack_some:
            self._walks.add_one_soon()
        if (identity := _identity(self._vault.root)) != self._identity:
            self._identity = identity
            self._subscription.close()
            return {EVERYWHERE}
        if self._next_walk() <= time.monotonic():
            return {EVERYWHERE}
        return None if hints is None else hints.paths

    def _next_walk(self) -> float:
        return self._walks.next_due(self._subscription.has_events and not self._blocked)

    def _next_check(self) -> float:
        return inf if self._blocked else self._tracker.next_due

    def _renew(self) -> Hints | None:
        if not self._subscription.is_due_for_renewal:
            return None
        return self._subscription.renew(self._vault.use(folders_to_watch))

    def _look(self, paths: set[str]) -> None:
        # The hints of a look that failed are lost, so the next one has none to go by.
        is_walk = bool(self._blocked) or EVERYWHERE in paths or len(paths) > _MOST_HINTS
        self._subscription.is_outdated |= is_walk
        with self._walks.walking() if is_walk else nullcontext():
            self._vault.sync(hints=None if is_walk else paths)
            self._vault.use_checks(self._recheck)
        self._blocked = None

    def _recheck(self, index: Index, prepare: Prepare) -> None:
        if index.settings != self._settings:  # they may exclude other folders
            self._settings, self._subscription.is_outdated = index.settings, True
        self._tracker.run_quick(index, prepare)

    def _news(self) -> Iterator[Event]:
        told, errors = self._told_errors, self.errors
        self._told_errors = errors
        yield from (Recovered(name) for name in told if name not in errors)
        yield from (Failed(name, why) for name, why in errors.items() if told.get(name) != why)
        if changed := self._tracker.take_change():
            yield changed


def _identity(root: Path) -> tuple[int, int] | None:
    try:
        status = os.stat(root)
    except OSError:
        return None
    return status.st_dev, status.st_ino
