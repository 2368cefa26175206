"""How soon `wikidb watch` tells of a save, and what it costs while it waits. For Linux.

python -m benchmarks.watch [VAULT]

It edits a copy of the vault, or a generated one of 100,000 notes.
"""

import argparse
import json
import os
import queue
import random
import shutil
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.generate import scratch_vault
from wikidb import Vault

_PAUSE_SECONDS = 0.1  # between timed saves
_BUSY_SHARE = 0.05  # of a second
_EDITS_AT_ONCE = 20  # while memory is measured, or 10,000 edits would take a quarter of an hour


class Watcher:
    def __init__(self, root: Path, db: Path) -> None:
        command = [sys.executable, "-m", "wikidb", "watch", "--format", "jsonl"]
        self.process = subprocess.Popen(
            [*command, "--vault", str(root), "--db", str(db)], stdout=subprocess.PIPE
        )
        self._lines: queue.Queue[tuple[float, bytes]] = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        for line in self.process.stdout or ():
            self._lines.put((time.perf_counter(), line))
        self._lines.put((0, b'{"event": "error", "message": "The watcher ended."}'))

    def next(self, kind: str) -> tuple[float, dict[str, Any]]:
        """The next event of a kind, and when it came."""
        while True:
            moment, line = self._lines.get(timeout=900)
            event = json.loads(line)
            if event["event"] == "error":
                raise SystemExit(event["message"])
            if event["event"] == kind:
                return moment, event

    def await_notes(self, count: int) -> float:
        """When so many notes had been told of."""
        moment = 0.0
        while count > 0:
            moment, event = self.next("synced")
            count -= event["added"] + event["changed"] + event["removed"]
        return moment

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self, measure: str = "VmRSS") -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition(f"{measure}:")[2].split()[0]) * 1024 // 10**6


class Editor:
    """Each method changes one note."""

    def __init__(self, root: Path, db: Path) -> None:
        with Vault(root, db=db, auto_sync=False) as vault:
            notes = vault.query("select path from audited order by path")
            most_linked = "select path from backlinks join audited using (path) group by path"
            hubs = vault.query(f"{most_linked} order by count(*) desc limit 1")
        self._random = random.Random(1)
        self.notes: list[Path] = [
            root / row["path"] for row in notes if (root / row["path"]).is_file()
        ]
        self._random.shuffle(self.notes)
        self._hub = root / hubs[0]["path"] if hubs else self.notes[0]
        self._added: list[Path] = []
        self._turn = 0

    def prose(self) -> None:
        self._append(self._note(), "One more sentence.")

    def link(self) -> None:
        self._append(self._note(), f"[[{self._random.choice(self.notes).stem}]]")

    def broken_link(self) -> None:
        self._append(self._note(), f"[[{self._random.choice(self.notes).stem}x]]")

    def tag(self) -> None:
        self._append(self._note(), "#benchmark")

    def add(self) -> None:
        model = self._note()
        self._added.append(model.with_stem(f"{model.stem} copy {self._turn}"))
        shutil.copyfile(model, self._added[-1])

    def remove(self) -> None:
        self._added.pop().unlink()

    def hub(self) -> None:
        self._append(self._hub, "One more sentence.")

    def _note(self) -> Path:
        self._turn += 1
        return self.notes[self._turn % len(self.notes)]

    def _append(self, note: Path, line: str) -> None:
        draft = note.with_name(".draft")
        draft.write_bytes(note.read_bytes() + f"\n\n{line}\n".encode())
        draft.replace(note)


def time_saves(watcher: Watcher, edits: list[Callable[[], None]], saves: int) -> None:
    times: dict[str, list[float]] = {}
    used = watcher.cpu_seconds()
    for number in range(saves):
        edit = edits[number % len(edits)]
        time.sleep(_PAUSE_SECONDS)
        started = time.perf_counter()
        edit()
        times.setdefault(edit.__name__, []).append(1000 * (watcher.await_notes(1) - started))
    if len(edits) > 1:
        times["all"] = [ms for kind in times.values() for ms in kind]
    for name, sample in times.items():
        high = statistics.quantiles(sample, n=20, method="inclusive")[-1]
        print(
            f"Save to event, {name:<12} median {statistics.median(sample):4.0f} ms,"
            f" 95th percentile {high:4.0f} ms, most {max(sample):4.0f} ms, of {len(sample)}"
        )
    print(f"CPU per save: {1000 * (watcher.cpu_seconds() - used) / saves:.0f} ms")


def measure_memory(watcher: Watcher, editor: Editor, edits: int) -> None:
    at_once = min(_EDITS_AT_ONCE, len(editor.notes))
    rounds, sizes = edits // at_once, [watcher.megabytes()]
    for done in range(1, rounds + 1):
        for number in range(at_once):
            (editor.broken_link if number == 0 else editor.link if number % 2 else editor.prose)()
        watcher.await_notes(at_once)
        if done % max(1, rounds // 5) == 0:
            sizes.append(watcher.megabytes())
    print(f"Memory over {edits:,} edits: {', '.join(map(str, sizes))} MB")
    print(f"Memory at its peak: {watcher.megabytes('VmHWM')} MB")


def measure_idling(watcher: Watcher, seconds: int) -> None:
    time.sleep(min(seconds, 10))  # for the checks that were put off
    readings = [watcher.cpu_seconds()]
    for _ in range(seconds):
        time.sleep(1)
        readings.append(watcher.cpu_seconds())
    used = [after - before for before, after in pairwise(readings)]
    # A big vault is walked only every few minutes, so a short run has too many walks or none.
    walking = sum(cpu for cpu in used if cpu > _BUSY_SHARE)
    print(
        f"Idle for {seconds} s: {sum(used) / seconds:.2%} of a core, of which"
        f" {walking / seconds:.2%} in long walks ({walking:.1f} s)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vault", nargs="?", type=Path)
    parser.add_argument("--saves", type=int, default=240)
    parser.add_argument("--edits", type=int, default=10_000)
    parser.add_argument(
        "--idle", type=int, default=60, help="seconds; 600 takes in a walk of 100,000 notes"
    )
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        root = scratch_vault(Path(folder), str(options.vault or 100_000))
        db = Path(folder, "index.db")
        time.sleep(2)  # files younger than this are hashed again at the next walk
        started, watcher = time.perf_counter(), Watcher(root, db)
        try:
            moment, ready = watcher.next("ready")
            print(
                f"Ready with {ready['notes']:,} notes and {ready['findings']:,} findings"
                f" after {moment - started:.1f} s, from no index"
            )
            editor = Editor(root, db)
            edits = [editor.prose, editor.link, editor.broken_link, editor.tag, editor.add]
            time_saves(watcher, [*edits, editor.remove], options.saves)
            time_saves(watcher, [editor.hub], 5)
            measure_memory(watcher, editor, options.edits)
            measure_idling(watcher, options.idle)
        finally:
            watcher.process.kill()
            watcher.process.wait()


if __name__ == "__main__":
    main()
