"""What holds for any proposals and any house rules."""

import json

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

TEXTS = [
    "Use type hints",
    "Use type hints for functions",
    "Never use type hints",
    "Set the timeout",
    "Set the timeout to 30 seconds",
    "Set the timeout to 60 seconds",
    "Set the request timeout to 90 seconds",
    "Never log passwords",
    "Never log passwords in production",
    "Pin versions. Sign commits.",
    "Sign commits",
    "커밋 전에 테스트를 실행한다",
    "커밋 전에 전체 테스트를 실행한다",
    "커밋 전에 테스트를 실행하지 않는다",
]
TASKS = ["Add caching", "Add API caching", "Remove caching", "Fix issue 7", "Sign commits"]
SHAPES = [
    "### Wrap migrations in transactions\n\n```sql\nbegin;\n```",
    "Sign commits:\n\n    git commit -S",
    "- Deploy in steps\n  - Sign commits\n- Use type hints",
    "## Style\n\n- Sign commits\n- Keep it short",
    "1. Build the image\n2. Push the image",
]
LINES = [
    "",
    "",
    "# Title",
    "## Rules",
    "## Style",
    "### Deep",
    "Never:",
    "```\ncode\n```",
    "> Quote",
]

optional = {
    "file": st.sampled_from(["CLAUDE.md", "docs/a.md", "docs/b.md"]),
    "section": st.sampled_from(["Rules", "## Style", "New", "Never"]),
    "action": st.sampled_from(["append", "update", "replace"]),
    "authority": st.sampled_from(["official", "user"]),
}
rules = st.fixed_dictionaries({"content": st.sampled_from(TEXTS + SHAPES)}, optional=optional)
tasks = st.fixed_dictionaries(
    {"task": st.sampled_from(TASKS)}, optional={"priority": st.sampled_from(["high", "low"])}
)
items = st.lists(st.tuples(st.sampled_from("abc"), rules | rules | tasks), min_size=1, max_size=6)
lines = st.sampled_from(LINES) | st.sampled_from(TEXTS).map("- {}".format)
files = st.builds(
    lambda lines, newline, end, encoding: (
        ("\n".join(lines) + end).replace("\n", newline).encode(encoding)
    ),
    st.lists(lines, max_size=8),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["\n", ""]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
vaults = st.dictionaries(st.sampled_from(["CLAUDE.md", "docs/a.md", "TODO.md"]), files)
# Each example is a vault on disk, so shrinking a failure would take minutes.
quick = settings(max_examples=60, phases=[Phase.generate])


def proposals(items):
    return "\n---\n".join(json.dumps({agent: [item]}, ensure_ascii=False) for agent, item in items)


@quick
@given(vaults, items, st.booleans())
def test_apply_then_undo_is_the_identity(desk_with, vault, items, allow_delete):
    desk = desk_with(vault)
    before = desk.snapshot()
    result = desk.apply(proposals(items), allow_delete=allow_delete)
    assert [check["detail"] for check in result["verification"] if not check["passed"]] == []
    if result["final_changes"]:
        desk.undo()
    assert desk.snapshot() == before


@quick
@given(vaults, items)
def test_a_second_apply_changes_nothing(desk_with, vault, items):
    desk = desk_with(vault)
    desk.apply(proposals(items))
    once = desk.snapshot()
    assert desk.apply(proposals(items))["final_changes"] == []
    assert desk.snapshot() == once


@quick
@given(vaults, items, st.randoms(use_true_random=False))
def test_the_order_of_the_inputs_does_not_change_who_wins(desk_with, vault, items, random):
    def outcome(items):
        result = desk.preview(proposals(items))
        winners = {
            line for each in result["resolved_conflicts"] for line in each["resolution"].split("\n")
        }
        return winners, result["summary"]["conflicts_found"], result["exit"]

    desk = desk_with(vault)
    assert outcome(items) == outcome(random.sample(items, len(items)))
