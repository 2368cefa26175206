from unicodedata import normalize

import pytest

from wikidb.markdown.parse import parse_note


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("rating:: 9", [("rating", 9)]),
        ("Basic Field :: Some text, here", [("Basic Field", "Some text, here")]),
        ("status::done", [("status", "done")]),
        ("**Bold**:: a\n**Bold::** b", [("Bold", "a"), ("Bold", "b")]),
        ("a::**b**", [("a", "**b**")]),
        ("> - [ ] due:: 2025-01-02", [("due", "2025-01-02")]),
        ("1. seen:: true", [("seen", 1)]),
        ("I ate [food:: pie (hot)] and (mood:: good).", [("food", "pie (hot)"), ("mood", "good")]),
        ("- [ ] Call [due date::tomorrow]", [("due date", "tomorrow")]),
        ("[with:: [[Ann]]]", [("with", "[[Ann]]")]),
        (normalize("NFD", "상태:: 1"), [("상태", 1)]),
        ("empty::", [("empty", None)]),
        ("a:: 1, 2.5", [("a", 1), ("a", 2.5)]),
        ("a:: 1,000", [("a", "1,000")]),
        ('a:: "x, y", "7"', [("a", "x, y"), ("a", "7")]),
        ("a:: `code`", [("a", "`code`")]),
        ("a:: 1 %% why %% ^id", [("a", 1)]),
        ("Use std::vector, or (std::list).", []),
        ("std::chrono::seconds", []),
        ("::: warning\nnote::: x", []),
        ("`a:: 1`\n\n```\nb:: 2\n```\n%% [c:: 3] %%\n\n<!-- [d:: 4] -->", []),
        ("http://[::1]/ and [a:: b](https://example.org)", []),
    ],
)
def test_keys_and_values(text, fields):
    assert [(field.key, field.value) for field in parse_note(text).inline_fields] == fields


def test_the_view_resolves_links_and_leaves_frontmatter_alone(wiki):
    wiki.write({"a.md": '---\nk: "[[Ann]]"\n---\r\nWith:: [[Bob|b]], [[Ann]]\r\n', "Ann.md": ""})
    assert wiki.rows("select * from inline_fields where key = 'with'") == [
        ("a.md", "With", "[[Bob|b]]", "Bob", None, "link", 0, 4),
        ("a.md", "With", "[[Ann]]", "Ann", "Ann.md", "link", 1, 4),
    ]
    assert wiki.rows("select key from fields") == [("k",)]
