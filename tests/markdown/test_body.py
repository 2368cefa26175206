"""Links, tags, headings and tasks in a note's body."""

import pytest

from wikidb.markdown.parse import parse_note


def targets(text):
    return [link.target for link in parse_note(text).links if not link.commented]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("[[a]]", ("wikilink", 0, "a", None, None)),
        ("![[ a.png | 100 ]]", ("wikilink", 1, "a.png", None, "100")),
        ("[[a#b#c|d|e#f]]", ("wikilink", 0, "a", "b#c", "d|e#f")),
        ("[[a\\|b]]", ("wikilink", 0, "a", None, "b")),
        ("[[#^id]]", ("wikilink", 0, "", "^id", None)),
        ("[[a]b]]]", ("wikilink", 0, "a]b", None, None)),
        ("[[|b]]", ("wikilink", 0, "|b", None, None)),
        ("[t](my%20a.md?x=1#b%20c 'title')", ("markdown", 0, "my a.md", "b c", "t")),
        ("![t](<my a.png>)", ("markdown", 1, "my a.png", None, "t")),
        ("[t][r]\n\n[r]: a%23.md", ("markdown", 0, "a#.md", None, "t")),
    ],
)
def test_a_links_parts(text, parts):
    (link,) = parse_note(text).links
    assert (link.kind, link.embed, link.target, link.anchor, link.display) == parts


@pytest.mark.parametrize(
    "template",
    ["`X`", "``` \nX", "~~~~\n~~~\nX\n~~~~", "    X", "> - ```\n>   X\n>   ```", "$a X$",
     "$$\na\n\nX\n$$", "<!-- X -->", "<div>\nX\n</div>", "a <i title=' X'>", "%% X %%",
     "%%\n\nX\n\n%%", "| a |\n|---|\n| b | `X` |"],
)  # fmt: skip
def test_nothing_counts_in_code_math_html_or_comments(template):
    note = parse_note(template.replace("X", "[[a]] [b](c.md) #tag"))
    assert [fact for fact in note.links + note.tags if not fact.commented] == []


@pytest.mark.parametrize(
    "text",
    ["[[]]", "[[a\nb]]", "\\[[a]]", "[a](https://x.org)", "[a](//x.org)", "[a](tel:1)", "[a]()",
     "[r]: a.md", "a[^1]\n\n[^1]: b.md", "<!-- <a href='a.md'>a</a> -->", "[[1]](https://x.org)",
     "[a]({{url}})"],
)  # fmt: skip
def test_no_link(text):
    assert targets(text) == []


@pytest.mark.parametrize(
    "text",
    ["$5 for [[a]] or $6", "100%% sure of [[a]]", "`%%` [[a]] `%%`", "\\\\[[a]]", "<b>[[a]]</b>",
     "| x |\n|---|\n| 1 | [[a|b]] |", "- x\n\n    [[a]]", "> [!note] [[a]]",
     "x[^1]\n\n[^1]: [[a]]"],
)  # fmt: skip
def test_a_link_despite_its_surroundings(text):
    assert targets(text) == ["a"]


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("#a #b/c-d_e. #1 #1x", ["a", "b/c-d_e", "1x"]),
        ("#한글, #हिंदी #🌱 #été!", ["한글", "हिंदी", "🌱", "été"]),
        ("a#b (#c) &#35; https://x.org/#d [[#e]] [ #f](g.md) \\#h", []),
        ("# Title #a\n**#b**\n>#c", ["a", "b", "c"]),
        ("\\[\\[#a\\]\\]", ["a"]),
    ],
)
def test_tags(text, tags):
    assert [tag.tag for tag in parse_note(text).tags] == tags


def test_headings_know_where_their_sections_end():
    text = "---\na: 1\n---\n# One #\n## C#\ntext\n\nTwo\n===\n> # Quoted\n\n- # Listed\n"
    assert parse_note(text).headings == [(4, 7, 1, "One"), (5, 7, 2, "C#"), (8, 12, 1, "Two")]


@pytest.mark.parametrize(
    ("text", "title"),
    [("---\ntitle: A\n---\n# B", "A"), ("\n# B", "B"), ("x\n# B", None), ("## B", None)],
)
def test_title(text, title):
    assert parse_note(text).title == title


def test_tasks():
    note = parse_note("- [ ] a\n> 1. [x] b\n  * [/] c\n[ ] no\n\n- [a](b.md)\n```\n- [ ] no\n```")
    assert note.tasks == [(1, " ", "a"), (2, "x", "b"), (3, "/", "c")]


def test_urls_lose_the_punctuation_around_them():
    note = parse_note("(see https://x.org/a_(b)). <https://y.org> [t](https://z.org)")
    assert [url for _, url in note.urls] == [
        "https://x.org/a_(b)",
        "https://y.org",
        "https://z.org",
    ]
