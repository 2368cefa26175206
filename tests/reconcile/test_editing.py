"""Where new text goes, how it looks, what it may remove, and what stops it."""

import json
import os
import unicodedata

import pytest

from wikidb.model import WikidbError

CODE = "# Wrap it\n\n+ Begin first\n\n### Why\n\n```sql\n- begin;\n```"


def update(content, **keys):
    return json.dumps({"updates": [{"content": content, **keys}]})


@pytest.mark.parametrize(
    ("before", "section", "after"),
    [
        ("", None, "- New\n"),
        ("# T", None, "# T\n\n- New\n"),
        ("---\na: b\n---\n", None, "---\na: b\n---\n\n- New\n"),
        ("# T\n\n+ a\n  + b\n\nEnd.\n", None, "# T\n\n+ a\n  + b\n+ New\n\nEnd.\n"),
        ("1. a\n2. b", None, "1. a\n2. b\n3. New\n"),
        ("*   a\n\n*   b\n", None, "*   a\n\n*   b\n\n*   New\n"),
        ("# T\n\n## Release\n\nx\n", None, "# T\n\n## Release\n\nx\n\n## Rules\n\n- New\n"),
        ("# T\n\nNever:\n\n- a\n", None, "# T\n\n- New\n\nNever:\n\n- a\n"),
        ("Never:\n- a\n\nAlso.\n\n- b\n", None, "Never:\n- a\n\nAlso.\n\n- b\n- New\n"),
        ("## A\n- a\n## B\n", "## a", "## A\n- a\n- New\n\n## B\n"),
        ("## A\n\n### A1\n\n- a\n", "A", "## A\n\n- New\n\n### A1\n\n- a\n"),
        ("A\n-\n\nx\n\n---\n\n## B\n", "A", "A\n-\n\nx\n\n- New\n\n---\n\n## B\n"),
        ("# A\n\n# B\n", "### C", "# A\n\n# B\n\n# C\n\n- New\n"),
        ("```\n## A\n```\n", "A", "```\n## A\n```\n\n## A\n\n- New\n"),
    ],
)
def test_a_bullet_fits_its_file(desk_with, before, section, after):
    desk = desk_with({"CLAUDE.md": before})
    desk.apply(update("New", section=section))
    assert desk.text() == after


def test_a_block_takes_the_levels_and_the_marker_of_its_file(desk):
    proposal = update(CODE, section="## Rules")
    desk.apply(proposal)
    block = "### Wrap it\n\n* Begin first\n\n#### Why\n\n```sql\n- begin;\n```"
    assert f"passwords\n\n{block}\n\n## Release" in desk.text()
    assert desk.apply(proposal)["outcomes"] == ["already_written"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_encoding_and_line_ends_stay(desk_with, encoding, newline):
    def saved(text):
        return text.replace("\n", newline).encode(encoding)

    files = {"CLAUDE.md": saved("## 규칙\n\n- 가\n\n끝"), "wikidb.toml": 'encoding = "cp949"'}
    desk = desk_with(files)
    desk.apply("a: [나]")
    assert (desk.root / "CLAUDE.md").read_bytes() == saved("## 규칙\n\n- 가\n- 나\n\n끝")


def test_text_that_the_encoding_cannot_hold_is_refused(desk_with):
    desk = desk_with({"CLAUDE.md": "- 가\n".encode("cp949"), "wikidb.toml": 'encoding = "cp949"'})
    with pytest.raises(WikidbError, match=r"CLAUDE\.md: it is in cp949"):
        desk.apply("a: [Ship it 🚀]")


def test_decomposed_names_and_text_are_found(desk_with):
    name, text = (
        unicodedata.normalize("NFD", x) for x in ("규칙.md", "## 배포\n\n- 로그를 확인한다\n")
    )
    desk = desk_with({name: text})
    desk.apply("a: [{file: 규칙.md, section: 배포, rules: [로그를 확인한다, 태그]}]")
    assert desk.text(name) == text + "- 태그\n"


@pytest.mark.parametrize(
    ("claude", "target"),
    [
        (None, "AGENTS.md"),
        ("@AGENTS.md", "AGENTS.md"),
        ("# Claude\n\nThe rules are in [the guide](AGENTS.md). Keep this file short.", "AGENTS.md"),
        ("@AGENTS.md\n\n- A rule of its own", "CLAUDE.md"),
        ("", "CLAUDE.md"),
    ],
)
def test_rules_go_to_the_house_rules(desk_with, claude, target):
    desk = desk_with({"AGENTS.md": "# A\n"} | ({} if claude is None else {"CLAUDE.md": claude}))
    assert desk.preview("a: [Pin versions]")["final_changes"][0]["file"] == target


@pytest.mark.skipif(os.name == "nt", reason="symlinks need a privilege")
def test_a_symlink_is_followed_and_kept(desk_with, tmp_path):
    desk = desk_with({"AGENTS.md": "- a\n"})
    (desk.root / "CLAUDE.md").symlink_to("AGENTS.md")
    desk.apply("a: [Pin versions, {content: Tag releases, file: CLAUDE.md}]")
    assert (desk.root / "CLAUDE.md").is_symlink()
    assert desk.text("AGENTS.md") == "- a\n- Pin versions\n- Tag releases\n"
    (desk.root / "out").symlink_to(tmp_path)
    with pytest.raises(WikidbError, match="outside"):
        desk.apply(update("x", file="out/a.md"))


@pytest.mark.parametrize(
    "file",
    ["../a.md", "..\\a.md", "/a.md", "~/a.md", ".git/a.md", "x/.GIT/a.md", ".wikidb/a.md", "a.py",
     "a\nb.md", "folder.md", "CLAUDE.md/a.md", "x" * 300 + ".md"],
)  # fmt: skip
def test_a_bad_target_is_refused(desk, file):
    (desk.root / "folder.md").mkdir()
    before = desk.snapshot()
    with pytest.raises(WikidbError):
        desk.apply(update("Pin versions", file=file))
    assert desk.snapshot() == before


def test_only_an_update_swaps_a_line_for_a_more_specific_one(desk):
    before, longer = desk.text(), "Name test files after the module in snake case"
    result = desk.apply(update(longer))
    assert (result["exit"], desk.text()) == (0, before)
    assert "action: update" in result["needs_review"][0]["reasoning"]
    desk.apply(update(longer, action="replace", section="Rules"))
    assert desk.text() == before.replace("the module", "the module in snake case")


def test_an_update_that_contradicts_needs_allow_delete(desk):
    before, proposal = desk.text(), update("Always log passwords", action="update")
    assert "--allow-delete" in desk.apply(proposal)["items"][0]["reasoning"]
    assert desk.text() == before
    desk.apply(proposal, allow_delete=True)
    assert desk.text() == before.replace("Never", "Always")


def test_the_update_that_lost_does_not_win_the_next_apply(desk):
    proposals = (
        "a: [{content: Indent with tabs, action: update, authority: lint}]\n"
        "b: [{content: Indent with spaces, action: update}]"
    )
    desk.apply(proposals, allow_delete=True)
    assert desk.apply(proposals, allow_delete=True)["outcomes"] == ["already_written", "dropped"]


def test_replacing_a_section_needs_allow_delete(desk):
    before = desk.text()
    proposal = update("- Never log passwords\n- Pin versions", action="replace", section="Rules")
    result = desk.apply(proposal)
    assert (result["exit"], desk.text()) == (1, before)
    (change,) = desk.apply(proposal, allow_delete=True)["final_changes"]
    assert (change["lines_added"], change["lines_removed"]) == (1, 1)
    assert "## Rules\n\n* Never log passwords\n* Pin versions\n\n## Release" in desk.text()


@pytest.mark.parametrize(
    ("written", "content", "check"),
    [
        ("", "See [[gone]]", "links"),
        ("", "See [it](docs/gone.md)", "links"),
        ("", "See [[guide#Gone]]", "links"),
        ("", "Run:\n\n```sh\nmake", "markdown"),
        ("", "<!-- left open\n\nPin versions", "markdown"),
        ("```\nleft open\n", "Pin versions", "markdown"),
    ],
)
def test_a_failed_verification_stops_the_apply(desk_with, written, content, check):
    desk = desk_with({"CLAUDE.md": written, "guide.md": "# Guide\n"})
    before = desk.snapshot()
    result = desk.apply(update(content))
    assert [each["name"] for each in result["verification"] if not each["passed"]] == [check]
    assert (result["exit"], desk.snapshot()) == (1, before)


def test_only_what_the_change_adds_is_judged(desk_with):
    faulty = "- See [[gone]]\n- Use tabs\n- Use tabs\n- Never use tabs\n"
    desk = desk_with({"CLAUDE.md": faulty, "docs/guide.md": "# Guide\n", ".claude/x.md": ""})
    links = "Read [[guide#Guide]], [[TODO]], [x](.claude/x.md) and `[[code]]`"
    assert desk.apply(json.dumps({"a": [links, {"task": "Ship"}]}))["exit"] == 0
    assert desk.text() == f"{faulty}- {links}\n"


MORE_SPECIFIC = "updates: [{action: update, content: Use type hints for functions}]"


@pytest.mark.parametrize("text", ["- Use type hints\r\n- b\n- c\n", "- b\n- Use type hints"])
def test_a_swapped_line_keeps_its_own_ending(desk_with, text):
    desk = desk_with({"CLAUDE.md": text})
    desk.apply(MORE_SPECIFIC)
    assert desk.text() == text.replace("hints", "hints for functions")


def test_a_swap_never_drops_a_link(desk_with):
    desk = desk_with({"CLAUDE.md": "- Use [[type hints]]\n"})
    for _ in range(2):
        assert desk.apply(MORE_SPECIFIC)["exit"] == 0
        assert desk.text() == "- Use [[type hints]]\n- Use type hints for functions\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("For Python only:\n\n- x\n", "- Pin it\n\nFor Python only:\n\n- x\n"),
        ("On Windows:\n\n- x\n", "- Pin it\n\nOn Windows:\n\n- x\n"),
        ("Follow these:\n\n- x\n", "Follow these:\n\n- x\n- Pin it\n"),
        ("<!-- BEGIN -->\n- x\n<!-- END -->\n", "<!-- BEGIN -->\n- x\n<!-- END -->\n\n- Pin it\n"),
        ("<details>\n\n- x\n\n</details>\n", "<details>\n\n- x\n\n</details>\n\n- Pin it\n"),
    ],
)
def test_a_rule_stays_out_of_a_narrower_or_enclosed_list(desk_with, before, after):
    desk = desk_with({"CLAUDE.md": "## Rules\n\n" + before})
    desk.apply("a: [Pin it]")
    assert desk.text() == "## Rules\n\n" + after


def test_a_line_that_has_won_a_conflict_is_not_replaced_with_its_section(desk_with):
    text = "## Jobs\n\n- Retry 3 times\n"
    desk = desk_with({"CLAUDE.md": text})
    proposals = "updates: [{section: Jobs, action: replace, content: Pin it}]\nb: [Retry 5 times]"
    assert desk.apply(proposals, allow_delete=True)["exit"] == 1
    assert desk.text() == text


def test_a_file_of_bare_sentences_gives_items(desk):
    result = desk.preview("a: Pin versions\nb: Sign every commit\nstatus: all went well")
    assert [item["agent"] for item in result["items"]] == ["a", "b"]


@pytest.mark.skipif(os.name == "nt", reason="symlinks need a privilege")
def test_a_dangling_symlink_is_neither_a_rules_file_nor_a_link_target(desk_with):
    desk = desk_with({"AGENTS.md": "- Sign commits\n"})
    for name in ("CLAUDE.md", ".plan.md"):
        (desk.root / name).symlink_to("gone.md")
    result = desk.preview("a: ['Read [the plan](.plan.md) first']")
    assert [change["file"] for change in result["final_changes"]] == ["AGENTS.md"]
    assert [check["name"] for check in result["verification"] if not check["passed"]] == ["links"]
