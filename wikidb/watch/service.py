"""A watcher as a process: from taking the lock to the signal that ends it."""

import os
import signal
from collections.abc import Callable
from contextlib import closing, suppress
from types import FrameType

from wikidb.checks.report import Request
from wikidb.vault import Vault
from wikidb.watch.claim import Claim
from wikidb.watch.events import Event
from wikidb.watch.presence import Files
from wikidb.watch.watcher import Watcher


def serve(
    vault: Vault,
    request: Request,
    tell: Callable[[list[Event]], None],
    poll: bool,
    interval: float | None,
    has_log: bool,
) -> None:
    """Watch until told to stop. `tell` gets what each step brings, and first `Ready`."""
    vault.settings()  # a vault that is not there gets no files beside its index
    # A working folder in the vault would keep its drive from being unmounted.
    os.chdir(vault.root.anchor)
    files, stop = Files.beside(vault.index_path), _Stop()
    index_files = [f"{vault.index_path}{end}" for end in ("", "-wal", "-shm")]
    own = {os.path.realpath(path) for path in (*map(str, files), *index_files)}
    with (
        suppress(KeyboardInterrupt),
        Claim(files, vault.root, has_log) as claim,
        closing(Watcher(vault, request, own, poll, interval)) as watcher,
    ):
        events = watcher.start()
        while not stop.is_asked:
            claim.record(watcher.is_polling, watcher.errors.values())
            tell(events)
            events = watcher.step()


class _Stop:
    """Makes each signal to end a KeyboardInterrupt, and remembers it: SQLite can swallow one."""

    def __init__(self) -> None:
        self.is_asked = False
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            # `nohup` and a shell's `&` mean it when they ignore one.
            if number and (name == "SIGTERM" or signal.getsignal(number) != signal.SIG_IGN):
                signal.signal(number, self._interrupt)

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        was_asked, self.is_asked = self.is_asked, True
        if not was_asked:  # a second one would cut the tidying short
            raise KeyboardInterrupt
