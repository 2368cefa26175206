import json
import subprocess
import sys

import pytest

from tests.wiki import REPOSITORY
from wikidb import Vault, WikidbError

FILE = ".wikidb/baseline.json"
FORMAT_1 = REPOSITORY / "tests" / "fixtures" / "baseline-1.json"
GARDEN = {
    "wikidb.toml": 'hierarchy = { parent_headings = ["Up"], cluster_headings = ["Members"] }',
    "Garden.md": "## Members\n",
    "바질.md": "## Up\n- [[Garden]]\n",
    "Leek.md": "---\na: [\n---\n[[Compost]] and [[Compost]]\n",
}


def accept(wiki, **options):
    return wiki.vault.check(write_baseline=True, **options)


def entries(wiki):
    document = json.loads((wiki.root / FILE).read_bytes())
    return [(entry["path"], entry.get("subject")) for entry in document["findings"]]


def faults(wiki, **options):
    return [(f.path, f.subject) for f in wiki.findings(**options) if f.severity != "info"]


def test_format_1_is_read(wiki):
    """Every release must pass this, with the fixture as it is."""
    report = wiki.write({**GARDEN, FILE: FORMAT_1.read_bytes()}).vault.check()
    assert (report.verdict, report.as_json()["baseline"]) == ("PASS", {"accepted": 4, "fixed": 0})


def test_the_file_is_sorted_with_an_entry_on_each_line(wiki):
    before = wiki.write(GARDEN).snapshot()
    accept(wiki)
    assert wiki.snapshot() == {**before, FILE: FORMAT_1.read_text(encoding="utf-8").encode()}


def test_a_team_turns_it_on(wiki):
    wiki.write({"a.md": "[[one]] [[two]]"})
    assert wiki.run("check", "--write-baseline").returncode == 0
    wiki.write({"a.md": "[[one]] [[three]]"})
    done = wiki.run("check")
    assert done.returncode == 1
    assert "`three`" in done.stdout
    assert "`one`" not in done.stdout
    assert "the baseline accepts: 2. Now fixed: 1." in done.stdout
    everything = json.loads(wiki.run("check", "--no-baseline", "-f", "json").stdout)
    assert everything["summary"]["broken-link"] == 2
    assert "baseline" not in everything
    assert "2 (1 added, 1 dropped)" in wiki.run("check", "--write-baseline").stdout


def test_moving_text_brings_nothing_back(wiki):
    accept(wiki.write({"a.md": "[[one]]\n\n[[two]] [[one]] [[#Gone]]\n"}))
    wiki.write({"a.md": "# New\n\n[[#Gone]] words [[two]]\n\n- [[one|label]]\n- [[one]]\n"})
    assert faults(wiki) == []


def test_one_more_of_the_same_is_new(wiki):
    accept(wiki.write({"a.md": "[[one]]\n"}))
    wiki.write({"a.md": "[[one]]\n[[one]]\n", "b.md": "[[one]]"})
    assert [(f.path, f.line) for f in wiki.findings("broken-link")] == [("a.md", 2), ("b.md", 1)]


@pytest.mark.parametrize("is_written_fresh", [True, False])
def test_the_memory_of_renames_makes_no_difference(wiki, tmp_path, is_written_fresh):
    note = "---\ncites: old\n---\n[[old]]"
    wiki.write({"wikidb.toml": 'reference_fields = ["cites"]', "a.md": note, "old.md": "Text"})
    wiki.vault.sync()
    wiki.move("old.md", "new.md")
    assert [f.related for f in wiki.findings("broken-link", "broken-reference")] == ["new.md"] * 2
    with Vault(wiki.root, db=tmp_path / "fresh.db") as fresh:
        writer, reader = (fresh, wiki.vault) if is_written_fresh else (wiki.vault, fresh)
        writer.check(write_baseline=True)
        assert reader.check().as_json()["baseline"] == {"accepted": 2, "fixed": 0}
        assert reader.check(["new.md"]).verdict == "PASS"
        wiki.write({"a.md": note + " [[old]]"})
        assert reader.check().summary["broken-link"] == 1


@pytest.mark.parametrize(
    "narrow", [{"scope": "x"}, {"paths": ["x"]}, {"paths": ["x/a.md"]}, {"select": ["broken-link"]}]
)
def test_a_narrow_run_keeps_what_it_did_not_look_at(wiki, narrow):
    accept(wiki.write({"x/a.md": "[[one]]", "y/b.md": "[[#Two]]"}))
    wiki.write({"x/a.md": "[[three]]", "y/b.md": "Mended"})
    assert wiki.vault.check(**narrow).as_json()["baseline"] == {"accepted": 1, "fixed": 1}
    accept(wiki, **narrow)
    assert entries(wiki) == [("x/a.md", "three"), ("y/b.md", "#Two")]


def test_a_note_that_was_deleted_from_the_scope_is_fixed(wiki):
    accept(wiki.write({"x/a.md": "[[one]]", "x/b.md": "", "y/c.md": "[[two]]", "y/d.md": ""}))
    accept(wiki.write({"x/a.md": None, "y/c.md": None}), scope="x")
    assert entries(wiki) == [("y/c.md", "two")]


def test_notes_that_a_whole_run_cannot_judge_are_not_fixed(wiki):
    wiki.write({"wikidb.toml": 'ignore = ["draft.md"]', "draft.md": "[[one]]", "a.md": "[[two]]"})
    accept(wiki, paths=["draft.md", "a.md"])
    wiki.write({"a.md": b"\xff[[two]]", "draft.md": "Mended"})
    assert wiki.vault.check().baseline.fixed == 0
    assert wiki.vault.check(["draft.md"]).baseline.fixed == 1


def test_info_is_accepted_only_when_asked_for(wiki):
    accept(wiki.write({"a.md": "Alone"}))
    assert entries(wiki) == []
    accept(wiki, fail_on="info")
    assert wiki.vault.check(fail_on="info").verdict == "PASS"
    wiki.write({"b.md": "Alone too"})
    assert "1  no-backlinks" in wiki.run("check").stdout
    accept(wiki.write({"a.md": "[[b]]", "b.md": "[[a]]"}))
    assert entries(wiki) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_as_an_editor_saved_it(wiki, encoding):
    text = FORMAT_1.read_text(encoding="utf-8").replace("\n", "\r\n")
    assert faults(wiki.write({**GARDEN, FILE: text.encode(encoding)})) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        (b"\xff\xff", "encoding"),
        ("{\n<<<<<<< HEAD\n", "merge conflict"),
        ("[]", "no format version"),
        ('{"version": true, "findings": []}', "no format version"),
        ('{"version": 2}', "newer wikidb"),
        ('{"version": 1}', "no list of findings"),
        ('{"version": 1, "findings": [7]}', "entry 1 lacks"),
        ('{"version": 1, "findings": [{"path": "a", "check": []}]}', "check of entry 1"),
        ('{"version": 1, "findings": [{"path": "a", "check": "b", "count": 0}]}', "count of"),
        ('{"version": 1, "findings": [{"path": "a", "check": "b", "line": 1}]}', "key 'line'"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else None,
)
def test_a_bad_baseline_blocks_and_is_left_alone(wiki, content, cause):
    before = wiki.write({"a.md": "[[one]]", FILE: content}).snapshot()
    for is_writing in (False, True):
        with pytest.raises(WikidbError, match=cause):
            wiki.vault.check(write_baseline=is_writing)
    assert wiki.snapshot() == before
    assert faults(wiki, baseline=False) == [("a.md", "one")]


@pytest.mark.parametrize("other", [["--no-baseline"], ["--since", "HEAD"]])
def test_options_that_contradict_writing(wiki, other):
    done = wiki.write({"a.md": ""}).run("check", "--write-baseline", *other)
    assert done.returncode == 2
    assert f"does not go with {other[0]}" in done.stderr


def test_nothing_is_written_outside_the_vault(wiki, tmp_path):
    (tmp_path / "outside.json").write_text("mine")
    (wiki.write({"a.md": "[[one]]"}).root / ".wikidb").mkdir()
    (wiki.root / FILE).symlink_to(tmp_path / "outside.json")
    with pytest.raises(WikidbError, match="outside the vault"):
        accept(wiki)
    assert (tmp_path / "outside.json").read_text() == "mine"


def test_a_plain_check_loads_none_of_this(wiki):
    wiki.write({"a.md": ""})
    script = "import sys, wikidb; wikidb.Vault(sys.argv[1]).check(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, wiki.root], cwd=REPOSITORY)
    assert b"wikidb.checks.audit" in loaded
    assert b"wikidb.checks.comparison" not in loaded


def test_no_false_alarm_is_possible_among_hidden_findings(wiki):
    def doubts(**options):
        notes = wiki.vault.check(ignore=["no-backlinks"], **options).notes
        return [note for note in notes if "false alarm" in note]

    config = GARDEN["wikidb.toml"] + '\ntaxonomy.tags = ["herb"]'
    wiki.write({**GARDEN, "wikidb.toml": config, "Kale.md": "#leaf", "Old.md": b"\xff\xfa"})
    accept(wiki)
    assert (len(doubts(baseline=False)), doubts()) == (3, [])
    wiki.write({"Chard.md": "[[Mulch]]"})
    assert ["yet to be written" in doubt for doubt in doubts()] == [True]
