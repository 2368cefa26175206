"""The taxonomy, in the layouts that people write."""

import pytest

from wikidb.markdown.taxonomy import parse_taxonomy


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
        ("- **`a`**: ops, cloud\n- `b`, the server\n- `c`. Text\n- 🔧 `d`\n- e ✅", "a b c d e"),
        ("**Stores** `a`, `b`\n**Tools** — `c`, `d` 등\n\ne, f,\ng\n\nProse", "a b c d e f g"),
        ("- `a` (alias: `b`), `c` (alias: `d`)\n- `e` (f → e)", "a c b>a d>c e f>e"),
        ("- `a` (build → deploy)", "a"),
        ('- a\n- ~~b~~ ⟶ a\n- ❌ `c` ➡️ ✅ `a`\n- "d" --> "a"', "a b>a c>a d>a"),
        ("| # | 태그 | 뜻 |\n|-|-|-|\n| 1 | `a` | text (alias: b) |", "a b>a"),
        ("|Tag|Aliases|\n|-|-|\n|a|없음|\n|b|N/A|\n|c|d<br>e; f|", "a b c d>c e>c f>c"),
        ("|Tag|See|Aliases|\n|-|-|-|\n|a<br>the text|[[x\\|y]]|b|", "a b>a"),
        ("- a\n\n|Old|New|\n|-|-|\n|b|a|", "a b>a"),
        ("- a\n## 동의어\n|비표준|표준|\n|-|-|\n|b|a|", "a b>a"),
        ("- a\n## Synonyms\n|Non-canonical|Canonical|\n|-|-|\n|b|a|", "a b>a"),
    ],
)
def test_layouts(text, expected):
    assert understood(f"# Tags\n\n## L1 Domain\n\n{text}\n") == expected


def test_layers():
    terms = parse_taxonomy("## 1. L2: Tools\n### Stores\n- a\n- b → a\n## Layer 3\n- c\n")
    assert terms == [("a", "L2", None), ("b", None, "a"), ("c", "L3", None)]


@pytest.mark.parametrize("layers", ["L1~L5", "L1 to L5", "L1-5", "L1/L2/L3/L4/L5"])
def test_a_title_that_spans_the_layers_is_no_layer(layers):
    text = f"# Tags ({layers})\n## Rules\n- lowercase\n## l2\n- a\n## Forbidden\n- misc\n"
    assert parse_taxonomy(text) == [("a", "L2", None)]


def test_a_list_without_any_heading(wiki):
    config = 'taxonomy.note = "tags.md"'
    wiki.write({"wikidb.toml": config, "tags.md": "- a\n- b\n", "note.md": "#a #c"})
    assert wiki.found("tag-taxonomy") == [("note.md", "c")]


def test_any_headings_where_none_names_a_layer():
    assert parse_taxonomy("# Tags\n## Plants\n- herb\n") == [("herb", "Plants", None)]
