"""Other commands at the same time, and processes killed at any point."""

import json
import os
import random
import signal
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from tests.consistency import assert_equals_fresh_index
from tests.watch.running import PATIENCE, eventually, subjects
from tests.wiki import COMMAND

# Both are zero in any state that a sync leaves, and not while it is under way.
HALF_APPLIED = """
    select (select count(*) from notes where words is null) as unread,
           (select count(*) from notes) - (select count(*) from links) as unlinked
"""


def ring(count, step):
    """Notes with one link each."""
    return {f"{n % 5}/n{n}.md": f"[[n{n + step}]]" for n in range(count)}


@contextmanager
def suspended(watcher):
    """Between two transactions, so that others need not wait for it."""
    with closing(sqlite3.connect(watcher.wiki.db, timeout=PATIENCE)) as db:
        db.execute("begin immediate")
        watcher.process.send_signal(signal.SIGSTOP)
        os.waitpid(watcher.process.pid, os.WUNTRACED)
    try:
        yield
    finally:
        watcher.process.send_signal(signal.SIGCONT)


def is_being_written(path):
    with closing(sqlite3.connect(path, timeout=0)) as db:
        try:
            db.execute("begin immediate")
        except sqlite3.OperationalError:
            return True
    return False


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
@pytest.mark.parametrize("first", ["sync", "check", "rebuild"])
def test_tells_a_change_that_another_command_saw_first(garden, watch, first):
    watcher = watch()
    with suspended(watcher):
        garden.write(
            {"Gone.md": "[[Lost]]", "Home.md": "[[Gone]] [[Basil]]", "beds/North.md": None}
        )
        if first == "rebuild":
            for end in ("", "-wal", "-shm"):
                os.unlink(f"{garden.db}{end}")
        garden.run("sync" if first == "sync" else "check")
    event = watcher.next("synced")
    assert (event["added"], event["changed"], event["removed"]) == (1, 1, 1)
    assert subjects(event["new"]) == [("Gone.md", "Lost")]
    assert subjects(event["fixed"]) == [("Home.md", "Gone")]
    watcher.settle()


def test_commands_run_beside_the_watcher_and_one_another(wiki, watch):
    wiki.write(ring(150, 1))
    watcher = watch()
    commands = [
        ["sync"],
        ["sync", "--full"],
        ["check"],
        ["query", "select count(*) from findings"],
        ["query", HALF_APPLIED, "-f", "json"],
        ["query", HALF_APPLIED, "-f", "json", "--no-sync"],
    ] * 2
    chance = random.Random(1)
    with ThreadPoolExecutor(4) as pool, closing(sqlite3.connect(wiki.db, timeout=PATIENCE)) as db:
        runs = [pool.submit(wiki.run, *command) for command in commands]
        while not all(run.done() for run in runs):
            number = chance.randrange(200)
            wiki.write({".draft": f"[[n{chance.randrange(220)}]]"})
            os.replace(wiki.root / ".draft", wiki.root / f"{number % 5}/n{number}.md")
            assert db.execute(HALF_APPLIED).fetchall() == [(0, 0)]
            time.sleep(0.05)
    for command, run in zip(commands, runs, strict=True):
        done = run.result()
        assert done.returncode in ((0, 1) if command == ["check"] else (0,)), done.stderr
        assert "locked" not in done.stderr
        if HALF_APPLIED in command:
            assert json.loads(done.stdout) == [{"unread": 0, "unlinked": 0}]
    watcher.settle()
    assert not [event for event in watcher.events if event["event"] == "error"]


@pytest.mark.parametrize("command", ["watch", "check"])
def test_after_a_kill_at_any_point_the_next_command_is_right(wiki, start, command):
    """Each round kills a little later, counting from when the index is first written."""
    wiki.write(ring(150, 1))
    for step, delay in enumerate([0, 0.01, 0.04, 0.1], 2):
        if command == "watch" and step > 2:
            watcher = start()
            watcher.said("Watching")
            process = watcher.process
            wiki.write(ring(150 + step, step))
        else:  # the first round also creates the index
            wiki.write(ring(150 + step, step))
            env = {**os.environ, **wiki.env}
            process = subprocess.Popen(
                [*COMMAND, command], cwd=wiki.root, env=env, stdout=subprocess.DEVNULL
            )
        try:
            eventually(wiki.db.exists)
            deadline = time.monotonic() + 5  # a slow machine may miss the moment
            while process.poll() is None and time.monotonic() < deadline:
                if is_being_written(wiki.db):
                    break
                time.sleep(0.002)
            time.sleep(delay)
        finally:
            process.kill()
            process.wait()
        assert_equals_fresh_index(wiki.vault)
        assert wiki.rows(HALF_APPLIED) == [(0, 0)]
        wiki.vault.close()
    assert not wiki.warnings
