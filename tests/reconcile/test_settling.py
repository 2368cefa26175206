"""Merges, conflicts, and the decisions that overrule them."""

import pytest

from wikidb.model import WikidbError

TIE = "a: [Prefer rebase over squash, Pin every dependency]\nb: [Prefer squash over rebase]\n"


def test_the_more_specific_wording_stands_for_all(desk):
    result = desk.apply(
        "a: [Use type hints]\nb: [Use type hints for functions]\nc: [use type hints.]"
    )
    (merged,) = result["merged_items"]
    assert merged["merged_content"]["content"] == "Use type hints for functions"
    assert [source["agent"] for source in merged["original_sources"]] == ["a", "b", "c"]
    assert result["summary"]["duplicates_merged"] == 2
    assert desk.text().lower().count("type hints") == 1


def test_likeness_does_not_carry_along_a_chain(desk):
    desk.apply("a: [Cache API responses in Redis, Cache API responses, Cache API responses daily]")
    assert "in Redis" in desk.text()
    assert "daily" in desk.text()


def test_a_vague_item_lends_no_authority_to_a_side(desk):
    result = desk.preview(
        "a: [{content: Set the request timeout, authority: official}]\n"
        "b: [Set the request timeout to 30 seconds]\nc: [Set the request timeout to 60 seconds]"
    )
    assert result["outcomes"] == ["added", "withheld", "withheld"]


def test_overlapping_lists_become_their_union(desk):
    desk.apply(
        "a: [{section: Widgets, rules: [Dispose controllers, Prefer const]}]\n"
        "b: [{section: UI, rules: [Extract builders, Dispose controllers]}]"
    )
    assert desk.text().endswith(
        "## Widgets\n\n* Dispose controllers\n* Prefer const\n* Extract builders\n"
    )


@pytest.mark.parametrize(
    ("stronger", "weaker"),
    [
        ("authority: official", "authority: lint"),
        ("evidence: [{type: lint_error}]", "authority: user"),
        ("evidence: user_instruction", "evidence: [{type: fix, count: 99}]"),
        ("evidence: [{type: fix, count: 2}]", "confidence: high"),
        ("authority: user, frequency: 2", "authority: user"),
    ],
)
def test_the_higher_authority_wins(desk, stronger, weaker):
    result = desk.preview(
        f"a: [{{content: Indent with tabs, {weaker}}}]\n"
        f"b: [{{content: Indent with spaces, {stronger}}}]"
    )
    (conflict,) = result["resolved_conflicts"]
    assert conflict["resolution"] == "Indent with spaces"
    assert ("own claim" in conflict["reasoning"]) == ("count: 2" not in stronger)


def test_official_notes_lend_their_authority(desk):
    desk.write("wikidb.toml", '[reconcile]\nofficial = ["vendor/**"]\n')
    desk.write("vendor/style.md", "# Style\n\nThis is old. Indent with spaces.\n")
    result = desk.preview("a: [{content: Indent with tabs, authority: lint}, Indent with spaces]")
    assert result["outcomes"] == ["dropped", "added"]
    assert "vendor/style.md, line 3" in result["resolved_conflicts"][0]["reasoning"]


def test_a_source_that_repeats_itself_counts_once(desk):
    assert desk.preview("a: [Indent with tabs, Indent with tabs]\nb: [Indent with spaces]")["exit"]


def test_three_values_are_one_conflict(desk):
    rule = "Keep backups for {} days".format
    result = desk.preview(f"a: [{rule(7)}, {rule(30)}]\nb: [{rule(90)}, {rule(30)}]")
    assert result["summary"]["conflicts_found"] == 1
    assert result["resolved_conflicts"][0]["resolution"] == rule(30)


@pytest.mark.parametrize("path", ["AGENTS.md", ".claude/rules/deep/style.md"])
def test_a_house_rule_beats_any_claim(desk, path):
    desk.write(path, "- Indent with tabs\n")
    result = desk.preview("a: [{content: Indent with spaces, authority: official}]")
    assert (result["exit"], result["final_changes"]) == (0, [])
    assert path in result["resolved_conflicts"][0]["reasoning"]


def test_a_conflict_with_other_text_is_left_for_review(desk):
    desk.write("style.md", "Indent with tabs.\n")
    result = desk.preview("a: [{content: Indent with spaces, file: style.md}, Indent with tabs]")
    assert (result["exit"], result["outcomes"][0]) == (1, "withheld")


def test_code_comments_and_frontmatter_hold_no_rules(desk):
    rule = "Indent with tabs"
    desk.write(
        "CLAUDE.md", f"---\n{rule}\n---\n```\n{rule}\n```\n\n<!-- {rule} -->\n\n%%\n- {rule}\n%%\n"
    )
    assert desk.preview("a: [Indent with spaces]")["outcomes"] == ["added"]


@pytest.mark.parametrize("lead_in", ["## Don'ts\n\n", "**Never:**\n\n", "- Never:\n  "])
def test_a_list_under_never_forbids_its_items(desk, lead_in):
    desk.write("CLAUDE.md", f"# House\n\n{lead_in}- Commit generated files\n")
    result = desk.preview("a: [Do not commit generated files]\nb: [Commit generated files]")
    assert result["outcomes"] == ["already_written", "dropped"]


def test_a_conflict_inside_a_block_is_found(desk):
    result = desk.preview('a: ["### Logs\\n\\nAlways log passwords.\\n\\n```\\nlog()\\n```"]')
    assert result["outcomes"] == ["dropped"]


def test_two_named_files_each_get_their_copy(desk):
    desk.apply("a: [{content: Pin versions, file: a.md}, {content: Pin versions, file: b.md}]")
    assert desk.text("a.md") == desk.text("b.md") == "- Pin versions\n"


def test_config_adds_synonyms_and_choices(desk):
    proposals = (
        "a: [Check isClosed after await, Host on Render]\n"
        "b: [Verify BLoC dispose after async operation, Host on Fly]"
    )
    assert desk.preview(proposals)["outcomes"] == ["added"] * 4
    desk.write(
        "wikidb.toml",
        '[reconcile]\nexclusive = [["render", "fly"]]\n'
        'synonyms = [["isClosed", "BLoC dispose"], ["await", "async operation"]]\n',
    )
    assert desk.preview(proposals)["outcomes"] == ["merged", "withheld", "added", "withheld"]


def test_a_written_task_takes_the_higher_priority_unless_done(desk):
    desk.write(
        "TODO.md", "- [ ] Add tests (low) ^t1\n- [x] Fix the build (low)\n- [ ] Ship (high)\n"
    )
    desk.apply(
        "followups: [{task: Add tests, priority: P0}, {task: Fix the build, priority: high},"
        " {task: Ship, priority: low}]"
    )
    assert desk.text("TODO.md") == (
        "- [ ] Add tests (high) ^t1\n- [x] Fix the build (low)\n- [ ] Ship (high)\n"
    )


def test_a_rule_does_not_stand_in_for_a_task(desk):
    desk.write("CLAUDE.md", "- Add tests for fixes\n")
    assert desk.preview("a: [{task: Add tests}]")["outcomes"] == ["added"]


def test_a_tie_withholds_that_pair_alone(desk):
    result = desk.apply(TIE)
    assert (result["exit"], result["outcomes"]) == (1, ["withheld", "added", "withheld"])
    assert "Pin every dependency" in desk.text()
    assert [issue["id"] for issue in desk.preview(TIE)["needs_review"]] == ["conflict-001"]


@pytest.mark.parametrize(
    ("choice", "counts"),
    [("first", [1, 0]), ("second", [0, 1]), ("both", [1, 1]), ("neither", [0, 0])],
)
@pytest.mark.parametrize(
    ("first", "second", "listed_in"),
    [
        ("Indent with tabs", "Indent with spaces", "needs_review"),
        (
            "Indent with tabs",
            "{content: Indent with spaces, authority: lint}",
            "resolved_conflicts",
        ),
        ("Close the file handle", "Close the socket handle", "needs_review"),
        ("Use type hints", "Use type hints for functions", "merged_items"),
        ("Use type hints for functions", "Use type hints", "merged_items"),
    ],
)
def test_a_decision_settles_or_overrules(desk, first, second, listed_in, choice, counts):
    proposals = f"a: [{first}]\nb: [{second}]"
    decisions = {desk.preview(proposals)[listed_in][0]["id"]: choice}
    result = desk.apply(proposals, decisions=decisions)
    assert (result["exit"], result["needs_review"]) == (0, [])
    second = second.removeprefix("{content: ").partition(",")[0]
    assert [desk.text().count(f"* {text}\n") for text in (first, second)] == counts
    assert desk.apply(proposals, decisions=decisions)["final_changes"] == []


def test_overruling_a_written_rule_needs_allow_delete(desk):
    proposals, decisions = "a: [Always log passwords]", {"conflict-001": "second"}
    with pytest.raises(WikidbError, match=r"line 6.*--allow-delete"):
        desk.apply(proposals, decisions=decisions)
    desk.apply(proposals, decisions=decisions, allow_delete=True)
    assert "module\n* Always log passwords\n\n" in desk.text()


@pytest.mark.parametrize(
    ("decisions", "says"),
    [
        ("conflict-001: maybe", "first, second"),
        ("conflict-01: first", "conflict-001"),
        ("- x", "map"),
    ],
)
def test_bad_decisions_are_refused(desk, tmp_path, decisions, says):
    (tmp_path / "d.yaml").write_text(decisions)
    before = desk.snapshot()
    with pytest.raises(WikidbError, match=says):
        desk.apply(TIE, decisions=tmp_path / "d.yaml")
    assert desk.snapshot() == before


@pytest.mark.parametrize(
    ("proposals", "decisions"),
    [
        ("a: [Retry 5 times, Use spaces]", {"conflict-001": "second"}),
        ("a: [Retry 5 times, Use spaces]", {"conflict-001": "neither"}),
        ("a: [Retry 3 times, Use tabs]", {"merge-001": "neither"}),
        ("followups: [Set the port to 3, Set the port to 5]\nb: [Never set the port to 5]", {}),
    ],
)
def test_a_repeated_apply_does_not_go_on_to_the_next_issue(desk_with, proposals, decisions):
    desk = desk_with({"CLAUDE.md": "- Retry 3 times\n- Use tabs\n"})
    options = {"decisions": decisions, "allow_delete": True}
    desk.apply(proposals, **options)
    once = desk.snapshot()
    assert desk.apply(proposals, **options)["final_changes"] == []
    assert desk.snapshot() == once
    assert "already carried out" in desk.warnings[-1]
    desk.undo()
    assert desk.apply(proposals, **options)["final_changes"]
