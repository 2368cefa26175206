"""What holds for any proposals and any house rules."""

import json
import re

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from wikidb.edits.text import TextFile
from wikidb.reconcile import Options, Source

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


LEAD_INS = ["", "Never:", "On Windows:", "Deprecated:", "금지:", "## Frontend", "# Avoid"]
DETAILS = ["Since version 2", "1. Look\n2. Leap", "자세한 내용은 위키"]
detailed = st.builds(
    lambda item, details: item | details,
    rules | tasks,
    st.fixed_dictionaries({}, optional={"details": st.sampled_from(DETAILS)}),
)
lists = st.lists(st.tuples(st.sampled_from(LEAD_INS), st.sampled_from(TEXTS)), max_size=3)


def words(text):
    return set(re.findall(r"[^\W\d]+|\d\d+", text.casefold()))


@settings(quick, max_examples=150)
@given(vaults, st.lists(detailed, min_size=1, max_size=4), lists)
def test_every_word_is_written_or_merged_or_named(desk_with, vault, items, lists):
    desk = desk_with(vault)
    sources = [Source("in.json", json.dumps(items))]
    sources += [Source(f"{n}.md", f"{lead}\n\n- {text}\n") for n, (lead, text) in enumerate(lists)]
    with desk.vault:
        result = desk.vault.reconcile(sources, Options(apply=True))
    assert result.failures == []
    files = [TextFile(path, data) for path, data in desk.snapshot().items() if path.endswith(".md")]
    written = words(" ".join(file.text for file in files))
    report = result.as_json()["deduplication_result"]
    said = {
        f"in-{n}": [item.get(key, "") for key in ("content", "task", "details")]
        for n, item in enumerate(items, 1)
    }
    said |= {f"{n}-1": [lead, text] for n, (lead, text) in enumerate(lists)}
    for item_id, texts in said.items():
        own = [item for item in report["items"] if item["item_id"].split(".")[0] == item_id]
        missing = words(" ".join(texts)) - written
        for item in own:
            is_left_out = item["outcome"] in ("dropped", "withheld")
            missing -= words(item["reasoning"] + " " + (item["content"] if is_left_out else ""))
        # A ban may be said by another word, which the tests of context check.
        missing -= {"never", "avoid", "금지"}
        if any(item["outcome"] in ("dropped", "withheld") for item in own):
            missing -= {"frontend", "style"}  # a section is made only for what is written
        elif any(item["outcome"] in ("merged", "already_written") for item in own):
            missing -= {"on", "windows", "frontend", "style"}  # a wider rule says it there too
        assert own
        assert missing == set()
