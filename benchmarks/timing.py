"""Running a command and taking its cost. This needs macOS or Linux."""

import os
import subprocess
import sys
import time
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

WIKIDB = [sys.executable, "-m", "wikidb"]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # with its worker processes
    megabytes: float  # the peak of its largest process


def run(command: Sequence[str | Path], statuses: Collection[int] = (0, 1)) -> Cost:
    """A run that fails is an error: its time would mean nothing."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in statuses:
        raise subprocess.CalledProcessError(process.returncode, command)
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6)
