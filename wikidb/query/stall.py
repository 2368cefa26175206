"""The last resort against one call of an SQL function that runs on and on.

SQLite looks at a deadline only between steps, and `instr` or `like` on huge values is one step.
Only ending the process stops that, so a program must ask for it; a library caller is left alone.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

end_process: Callable[[str], None] | None = None


@contextmanager
def watching(is_stalled: Callable[[], bool], message: str) -> Iterator[None]:
    from threading import Event, Thread

    done = Event()

    def watch() -> None:
        while not done.wait(0.5):
            if end_process and is_stalled():
                end_process(message)

    if end_process:
        Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()
