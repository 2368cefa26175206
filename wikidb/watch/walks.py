"""When to walk the whole vault: that finds what no event told, and is all that polling is."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

# The pause after a walk: at least so many seconds, and so many times what a walk costs.
_WITH_EVENTS = 5.0, 300
_WITHOUT_EVENTS = 1.0, 20
_AFTER_DOUBT = 1.0, 5

_SECONDS_PER_NOTE = 1e-5
_WAITING_WEIGHT = 0.1  # a network drive costs time without costing the processor


class Walks:
    def __init__(self, interval: float | None) -> None:
        """Without an `interval`, the pauses follow what a walk costs."""
        self._interval = interval
        # The least of the last few: a walk that met changes cost more than the next one will.
        self._costs: deque[float] = deque(maxlen=3)
        self._last, self._extra = time.monotonic(), inf

    def next_due(self, has_events: bool) -> float:
        """By the monotonic clock."""
        pause = self._interval or self._pause(*(_WITH_EVENTS if has_events else _WITHOUT_EVENTS))
        return min(self._last + pause, self._extra)

    def expect(self, notes: int) -> None:
        self._costs.append(notes * _SECONDS_PER_NOTE)

    def add_one_soon(self) -> None:
        self._extra = time.monotonic() + self._pause(*_AFTER_DOUBT)

    @contextmanager
    def walking(self) -> Iterator[None]:
        started, used = time.monotonic(), time.process_time()
        if self._extra <= started:
            self._extra = inf
        try:
            yield
        finally:
            self._last = time.monotonic()
            waited = (self._last - started) * _WAITING_WEIGHT
            self._costs.append(max(time.process_time() - used, waited))

    def _pause(self, least: float, times: int) -> float:
        return max(least, times * min(self._costs, default=0))
