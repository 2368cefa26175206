"""The quick reader of plain frontmatter agrees with the YAML library wherever it answers."""

import random

from tests.markdown.facts import facts_of
from wikidb.markdown import frontmatter
from wikidb.markdown.parse import parse_note
from wikidb.markdown.yaml_reader import read_plain

LEADS = ["a:", "tags:", "title:", "aliases:", "키-1:", "b:", "-", "-", "  -", "  -", " a:", "a", ""]
WORDS = ["a", "b c", "1", "true", "null", "한글", "'x'", '"[[y]]"', "''", "http://x.org", "1:2"]
MARKS = [*" ,:#?[]{}'\"-\\&*!|>%@`\t\xa0\u2028", ": ", " #"]


def line(choose):
    def value():
        return choose(WORDS) + choose([""] * 8 + [choose(MARKS), choose(MARKS) + choose(WORDS)])

    values = ["", "", value(), value(), f"[{value()}]", f"[ {value()}, {value()}]", choose(MARKS)]
    return choose(LEADS) + choose([" "] * 8 + ["", "  "]) + choose(values) + choose(["", "", " "])


def test_it_agrees_with_the_library(monkeypatch):
    choose = random.Random(1).choice
    blocks = {"".join(line(choose) + "\n" for _ in range(choose([1, 2, 3]))) for _ in range(20_000)}
    taken = [f"---\n{block}---\n" for block in sorted(blocks) if read_plain(block) is not None]
    quick = [facts_of(parse_note(text)) for text in taken]
    monkeypatch.setattr(frontmatter, "read_plain", lambda block: None)
    assert len(taken) > 1000
    for text, facts in zip(taken, quick, strict=True):
        assert facts == facts_of(parse_note(text)), text
