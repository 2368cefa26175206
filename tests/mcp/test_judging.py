"""An agent as the judge of `reconcile`."""

import json


def test_questions_come_in_whole_pages_and_verdicts_settle_them(wiki, agent):
    proposals = json.dumps([f"Water plant {letter} " + "well " * 40 for letter in "bcdefghjklmn"])
    pairs = []
    while page := agent.ask("reconcile", proposals=proposals, questions=True, offset=len(pairs))[
        "pairs"
    ]:
        assert len(page) < 66
        pairs += page
    assert len({pair["id"] for pair in pairs}) == 66
    verdicts = [{"id": pair["id"], "verdict": "same", "wording": "Water all"} for pair in pairs]
    result = agent.ask("reconcile", proposals=proposals, verdicts=verdicts)["deduplication_result"]
    assert result["final_changes"][0]["preview"] == "- Water all"


def test_the_audit(wiki, agent):
    wiki.write({"CLAUDE.md": "- Use tabs\n- Use spaces\n"})
    assert len(agent.ask("reconcile", audit=True)["audit"]["conflicts"]) == 1
