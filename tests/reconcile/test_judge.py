"""The judge, as a command and as verdicts, and the other ways to settle a pair."""

import json
import shlex
import sys

import pytest

from wikidb.model import WikidbError
from wikidb.reconcile import Options, Source

PAIR = "a: [Lock each dependency]\nb: [Pin package versions]"
ANSWERING = """
import json, sys
open(sys.argv[0] + ".calls", "a").write("x")
verdicts = [{"id": pair["id"], **%r} for pair in json.load(sys.stdin)["pairs"]]
print('Sure {"here"}:\\n```json\\n' + json.dumps({"verdicts": verdicts}) + "\\n```")
"""


@pytest.fixture
def script(tmp_path):
    def command(code):
        (tmp_path / "judge.py").write_text(code)
        return shlex.join([sys.executable, (tmp_path / "judge.py").as_posix()])

    return command


def pairs(desk, proposals):
    with desk.vault:
        return desk.vault.questions([Source("in.yaml", proposals)])["pairs"]


def verdicts(desk, proposals, **answer):
    return {"verdicts": [{"id": pair["id"], **answer} for pair in pairs(desk, proposals)]}


@pytest.mark.parametrize(
    ("answer", "text", "status"),
    [
        ({"verdict": "same", "keep": "a"}, "- Lock each dependency\n", 0),
        ({"verdict": "same", "keep": "b"}, "- Pin package versions\n", 0),
        ({"verdict": "Same", "wording": "# Pin\nthem all"}, "- Pin them all\n", 0),
        ({"verdict": "distinct"}, "- Lock each dependency\n- Pin package versions\n", 0),
        ({"verdict": "conflict", "reason": None}, "", 1),
    ],
)
def test_a_verdict_settles_a_pair_once_and_for_all(desk_with, answer, text, status):
    desk = desk_with({"CLAUDE.md": ""})
    given = verdicts(desk, PAIR, **answer)
    result = desk.apply(PAIR, verdicts=given)
    assert (desk.text(), result["exit"]) == (text, status)
    assert ("judge's wording" in json.dumps(result)) == ("wording" in answer)
    desk.write("CLAUDE.md", text + "\n")  # or the last apply would be recognised
    assert desk.preview(PAIR, verdicts=given)["final_changes"] == []


@pytest.mark.parametrize("written", ["Use tabs", "Use spaces everywhere", "Always use spaces"])
def test_a_verdict_overrules_the_word_lists(desk_with, written):
    desk, proposal = desk_with({"CLAUDE.md": f"- {written}\n"}), "a: [Use spaces]"
    result = desk.apply(proposal, verdicts=verdicts(desk, proposal, verdict="distinct"))
    assert (result["exit"], result["needs_review"], result["outcomes"]) == (0, [], ["added"])


def test_a_block_that_is_judged_distinct_may_share_a_sentence(desk_with):
    desk = desk_with({"CLAUDE.md": "- Pin versions. Sign commits.\n"})
    block = json.dumps(["Sign commits:\n\n    git commit -S"])
    assert desk.apply(block, verdicts=verdicts(desk, block, verdict="distinct"))["exit"] == 0


def test_only_an_update_puts_a_wording_in_a_written_lines_place(desk_with):
    desk = desk_with({"CLAUDE.md": "- Pin versions\n"})
    given = verdicts(desk, "a: [Lock it]", verdict="same", wording="Pin and lock versions")
    assert desk.apply("a: [Lock it]", verdicts=given)["outcomes"] == ["withheld"]
    desk.apply("a: [{content: Lock it, action: update}]", verdicts=given)
    assert desk.text() == "- Pin and lock versions\n"


def test_a_verdict_never_merges_code_away(desk_with):
    desk = desk_with({"CLAUDE.md": ""})
    proposals = json.dumps(["Run:\n\n```\none\n```", "Do:\n\n```\ntwo\n```", "Launch the job"])
    desk.apply(proposals, verdicts=verdicts(desk, proposals, verdict="same", keep="b"))
    assert all(text in desk.text() for text in ("one", "two", "Launch the job"))


@pytest.mark.parametrize(
    ("wording", "check"), [("See [[gone]]", "links"), ("Always log passwords", "no_conflicts")]
)
def test_a_wording_is_verified_like_any_text(desk, wording, check):
    before, given = desk.snapshot(), verdicts(desk, PAIR, verdict="distinct")
    given["verdicts"][0] |= {"verdict": "same", "wording": wording}
    result = desk.apply(PAIR, verdicts=given)
    assert [each["name"] for each in result["verification"] if not each["passed"]] == [check]
    assert desk.snapshot() == before


def test_a_skipped_pair_stays_unsure(desk_with):
    result = desk_with({}).preview(PAIR, verdicts={"verdicts": []})
    assert "no verdict" in result["needs_review"][0]["reasoning"]


def test_the_questions_hold_context_and_the_nearest_of_many(desk_with):
    filler = "".join(f"- Feed animal {number} twice\n" for number in range(300))
    desk = desk_with({"CLAUDE.md": f"{filler}\n## Git\n\nNever:\n\n- rebasing shared branches\n"})
    asked = pairs(desk, json.dumps(["Rebase a branch", *(f"Water plant {n}" for n in range(50))]))
    assert len(asked) < 51 * 10
    assert {"text": "rebasing shared branches", "context": "Git > Never:"} in [
        pair["b"] for pair in asked if pair["a"]["text"] == "Rebase a branch"
    ]


def test_a_command_is_asked_in_batches_and_only_once(desk_with, script, tmp_path):
    desk, judge = desk_with({}), script(ANSWERING % {"verdict": "distinct"})
    proposals = json.dumps([f"Water plant {letter}" for letter in "bcdefghjklmn"])  # 66 pairs
    preview = desk.preview(proposals, judge=judge)
    assert desk.snapshot() == {}
    assert desk.apply(proposals, judge=judge) == preview
    assert (tmp_path / "judge.py.calls").read_text() == "xx"


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("print('Sorry, no.')", "no JSON.*Sorry"),
        ("raise SystemExit('No key')", "status 1: No key"),
        ("import time; time.sleep(60)", "no answer in 3 seconds"),
        ("print('x' * 5_000_000)", "over 4 MiB"),
        (ANSWERING % {"verdict": "maybe"}, "'maybe' is not"),
        (ANSWERING % {"verdict": "same", "wording": ["x"]}, "not text"),
        (ANSWERING % {"verdict": "same", "id": "other"}, "none of the pairs"),
    ],
    ids=range(7),
)
def test_a_judge_that_fails_changes_nothing(desk, script, code, says):
    before = desk.snapshot()
    with pytest.raises(WikidbError, match=f"judge.*{says}"):
        desk.apply(PAIR, judge=script(code), judge_timeout=3)
    assert desk.snapshot() == before


@pytest.mark.parametrize("command", ["no-such-judge-program", "'unclosed", " "])
def test_a_judge_that_cannot_run(desk, command):
    with pytest.raises(WikidbError, match="Cannot run the judge"):
        desk.apply(PAIR, judge=command)


def test_verdicts_for_other_texts_are_refused(desk):
    with pytest.raises(WikidbError, match="have changed"):
        desk.apply("a: [Sign it]", verdicts=verdicts(desk, PAIR, verdict="distinct"))


def test_a_vault_cannot_name_a_judge(desk, script, tmp_path):
    judge = script(ANSWERING % {"verdict": "same"})
    desk.write("wikidb.toml", f"[reconcile]\njudge = {json.dumps(judge)}\n")
    with pytest.raises(WikidbError, match="judge"):
        desk.preview(PAIR)
    assert not (tmp_path / "judge.py.calls").exists()


@pytest.mark.parametrize(
    "proposals",
    ["a: [Use tabs, Use spaces]", "a: [Close the file handle, Close the socket handle]",
     "a: [Use type hints, Use type hints for functions]"],
)  # fmt: skip
def test_a_decision_may_give_the_wording(desk_with, proposals):
    desk = desk_with({"CLAUDE.md": ""})
    preview = desk.preview(proposals)
    (issue,) = preview["needs_review"] or preview["merged_items"]
    desk.apply(proposals, decisions={issue["id"]: {"wording": "Ask first"}})
    assert desk.text() == "- Ask first\n"


def test_the_audit_lists_what_is_written_twice_or_against_itself(desk_with, script):
    desk = desk_with(
        {
            "CLAUDE.md": "## A\n- Pin versions\n- Name: Ann\n## B\n- Name: Bob\n- Use tabs\n",
            ".claude/rules/a.md": "- pin versions.\n\nNever:\n- Use tabs\n",
        }
    )
    audit = desk.vault.audit_rules().as_json()["audit"]
    places = [[r["place"] for r in i["rules"]] for i in (*audit["repeats"], *audit["conflicts"])]
    assert places == [
        [".claude/rules/a.md, line 1", "CLAUDE.md, line 2"],
        [".claude/rules/a.md, line 4", "CLAUDE.md, line 6"],
    ]
    judged = desk.vault.audit_rules(Options(judge=script(ANSWERING % {"verdict": "distinct"})))
    assert (len(judged.repeats), judged.conflicts) == (1, [])


def test_the_audit_counts_three_values_as_one_conflict(desk_with):
    desk = desk_with({"CLAUDE.md": "- Port: 80\n- Port: 81\n- Port: 82\n"})
    assert [len(issue.sides) for issue in desk.vault.audit_rules().conflicts] == [3]


def test_questions_then_verdicts_on_the_command_line(wiki):
    wiki.write({"in.yaml": PAIR})
    (pair,) = json.loads(wiki.run("reconcile", "in.yaml", "--questions").stdout)["pairs"]
    answer = json.dumps({"verdicts": [{"id": pair["id"], "verdict": "same", "keep": "a"}]})
    done = wiki.run("reconcile", "in.yaml", "--verdicts", "-", "-f", "terminal", input=answer)
    assert done.stdout.startswith("CLAUDE.md\n  1 + - Lock each dependency\n\nMerged\n")
    assert "2. Pin package versions  (in.yaml, b-1)" in done.stdout


def test_interactive_asks_until_an_answer_can_be_carried_out(wiki):
    rules = "- Close the file handle\n"
    wiki.write(
        {"CLAUDE.md": rules, "in.yaml": "a: [Use tabs, Use spaces, Close the socket handle]"}
    )
    done = wiki.run("reconcile", "in.yaml", "-i", "--apply", input="what\nw\nUse both\n2\n1\n")
    assert (done.returncode, "--allow-delete" in done.stderr) == (0, True)
    assert wiki.snapshot()["CLAUDE.md"].decode() == rules + "- Use both\n"
