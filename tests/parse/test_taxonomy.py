"""The taxonomy, in the layouts that people write."""

import pytest

from wikidb.parse.taxonomy import parse_taxonomy


def understood(text):
    return " ".join(f"{tag}>{new}" if new else tag for tag, _, new in parse_taxonomy(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- `a` — not `b`\n- #c: text\n* d (text)\n1. **e**", "a c d e"),
        ("- a\n  - a/b", "a a/b"),
        ("a, b, 회고", "a b 회고"),
        ("**Kinds**: `a`, `b`\n- **분야:** c, d", "a b c d"),
        ("| Tag | Use |\n|---|---|\n| `a` | like `b` |\n| #c | |", "a c"),
        ("| Tag | Aliases |\n|---|---|\n| a | b, `c` |\n| d | - |", "a b>a c>a d"),
        ("- `a` (alias: `b`, c)\n- d (동의어: e)", "a b>a c>a d e>d"),
        ("- a\n- b → a\n- `c`, `d` -> `a`", "a b>a c>a d>a"),
        ("- a\n## Aliases\n| Old | New |\n|---|---|\n| b | a |", "a b>a"),
        ("- a\n## 동의어\n| 표준 | 동의어 |\n|---|---|\n| a | b, c |", "a b>a c>a"),
        ("Use `a` where you can.\n\n- Keep the list short\n```\n- b\n```\n<!-- - c -->", ""),
        ("- a\n## Rules\n- lowercase", "a"),
    ],
)
def test_layouts(text, expected):
    assert understood(f"# Tags\n\n## L1 Domain\n\n{text}\n") == expected


def test_layers():
    terms = parse_taxonomy("## 1. L2: Tools\n### Stores\n- a\n- b → a\n## Layer 3\n- c\n")
    assert terms == [("a", "L2", None), ("b", None, "a"), ("c", "L3", None)]


def test_any_headings_where_none_names_a_layer():
    assert parse_taxonomy("# Tags\n## Plants\n- herb\n") == [("herb", "Plants", None)]
