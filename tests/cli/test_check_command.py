"""The real command: its streams, exit statuses and formats."""

import json
import os
import subprocess

import pytest

from tests.wiki import COMMAND, EXAMPLE
from wikidb.markdown.parse import parse_note

HOSTILE = "\x1b[31m `a` *b* <i> #c %%x%% $d$ ==e=="


def test_terminal(wiki):
    wiki.write({"a.md": "한 [[compots]]", "compost.md": "[[a]]"})
    before = wiki.snapshot()
    done = wiki.run("check", env={"LC_ALL": "C", "PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr, wiki.snapshot()) == (1, "", before)
    assert done.stdout == (
        "a.md:1:3: broken-link `compots` may be a typo of `compost.md`\n"
        "    try: [[compost]]\n\n"
        "      1  broken-link   high\n"
        "      1  no-backlinks  info  (--select no-backlinks lists them)\n\n"
        "`wikidb fix --guesses` has a likely repair for 1 of these.\n"
        "NEEDS_FIX: 1 finding in 2 notes\n"
    )


def test_a_path_finds_its_vault_from_anywhere(wiki, tmp_path):
    wiki.write({"wikidb.toml": "", "x/a.md": "[[b]] [[감자]]", "b.md": "[[gone]]"})
    arguments = ["check", "my vault/x/a.md", "--select", "broken-link", "--format", "json"]
    done = wiki.run(*arguments, cwd=tmp_path, env={"PYTHONIOENCODING": "cp1252"})
    assert [finding["subject"] for finding in json.loads(done.stdout)["findings"]] == ["감자"]


@pytest.mark.parametrize("name", ["terminal", "json", "markdown"])
def test_blocked_gives_the_reason_in_every_format(wiki, name):
    done = wiki.run("check", "nowhere", "--format", name)
    assert done.returncode == 2
    assert "BLOCKED" in done.stdout + done.stderr
    assert "nowhere does not exist" in done.stdout + done.stderr


@pytest.mark.parametrize("name", ["terminal", "json", "markdown"])
def test_a_note_cannot_steer_the_terminal(wiki, name):
    done = wiki.write({"a.md": "[[\x1b[2J\x9b\u202e]]"}).run("check", "--format", name)
    assert done.returncode == 1
    assert not {"\x1b", "\x9b", "\u202e"} & set(done.stdout)


def test_the_markdown_report_adds_no_link_or_tag_to_the_vault(wiki):
    wiki.write({
        "a.md": f"- [ ] [[y|z]] [t](u.md) {HOSTILE}\n\n[[x {HOSTILE}]] [[b|c]]",
        ".wikidb/checks/own.sql": "-- summary: [[s]]\nselect path, text as message from tasks",
    })  # fmt: skip
    report = wiki.run("check", "--format", "markdown").stdout
    note = parse_note(report)
    assert (note.links, note.tags) == ([], [])
    assert "\\[\\[y\\|z\\]\\]" in report


@pytest.mark.parametrize(("lang", "actions"), [("en", "Recommended actions"), ("ko", "권고 조치")])
def test_the_markdown_report_has_its_parts_in_order(wiki, lang, actions):
    report = wiki.run("check", EXAMPLE, "--format", "markdown", "--lang", lang).stdout
    headings = [h.text.split(". ")[0] for h in parse_note(report).headings if h.level < 3]
    assert headings == ["Wiki Link Verifier Report", "Summary", *"123456", actions, "Notes"]
    assert "| `raw/errors/redis-timeout.md` | `error-note` | `created`, `status_label` |" in report


def test_a_target_that_many_miss_is_one_action(wiki):
    wiki.write({"a.md": "[[rare]] [[wanted]]", "b.md": "[[Wanted]]"})
    report = wiki.run("check", "--format", "markdown").stdout
    assert "1. `wanted` was not found (2 notes link to it)" in report
    assert "\n3. " not in report


def test_a_file_scope_shows_the_note_in_depth(wiki):
    done = wiki.run("check", EXAMPLE, "--scope", "file:stamp-api")
    assert "Parents: raw/project-notes/dangol.md\n" in done.stdout


def test_a_closed_pipe_is_no_error(wiki):
    wiki.write({"a.md": "[[x]]\n" * 5000})
    process = subprocess.Popen(
        [*COMMAND, "check", wiki.root], env=os.environ | wiki.env, stdout=-1, stderr=-1
    )
    process.stdout.close()
    with process:
        assert (process.stderr.read(), process.wait()) == (b"", 1)


def test_version_status_sync_and_explain(wiki):
    assert wiki.write({"a.md": "[[a]]"}).run("--version").stdout.startswith("wikidb 0.")
    assert json.loads(wiki.run("sync", "--format", "json").stdout)["added"] == 1
    assert json.loads(wiki.run("status", "--format", "json").stdout)["links"] == 1
    assert "Did you mean 'orphan'" in wiki.run("explain", "orfan").stderr


def test_completion(wiki):
    words = {"_WIKIDB_COMPLETE": "complete_bash", "COMP_WORDS": "wikidb che", "COMP_CWORD": "1"}
    assert wiki.run(env=words).stdout == "check\n"


def test_one_endless_call_of_a_function_is_stopped_too(wiki):
    needle = "printf('%.*c', 20000000, 'a') || 'b'"
    sql = f"select instr(printf('%.*c', 40000000, 'a'), {needle}) as path"
    done = wiki.write({"a.md": "", ".wikidb/checks/slow.sql": sql}).run("check", "--timeout", "0.1")
    assert done.returncode == 2
    assert "limit of 0.1 seconds" in done.stderr
