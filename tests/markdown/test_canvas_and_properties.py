import json

import pytest

from wikidb.markdown.parse import parse_file, parse_note


def test_the_range_of_a_link_in_a_card_lies_inside_the_json_string():
    nodes = [
        {"type": "text", "text": '😀 "a"\n[[one]] `[[code]]` <img src="p.png">'},
        {"type": "group", "background": "b.png"},
    ]
    canvas = parse_file(json.dumps({"nodes": nodes}).encode(), "canvas")
    written = [canvas.text[slice(*canvas.span(link))] for link in canvas.links]
    assert written == ["[[one]]", "p.png", "b.png"]


def test_toml_frontmatter_gives_fields_with_their_places():
    note = parse_note('+++\ntitle = "T"\ntags = ["a", "b"]\n[x]\nup = "[[n]]"\nn = 2\n+++\n# H')
    assert [(f.key, f.line, f.value) for f in note.fields] == [
        ("title", 2, "T"), ("tags", 3, "a"), ("tags", 3, "b"), ("x.up", 5, "[[n]]"), ("x.n", 6, 2),
    ]  # fmt: skip
    assert [note.text[slice(*note.span(link))] for link in note.links] == ["[[n]]"]
    assert note.headings[0].line == 8


@pytest.mark.parametrize(
    ("block", "kind"),
    [
        ("a = 1\nb = ", "invalid"),
        ("a." * 99 + "b = 1", "unreadable"),
        ("a = " + "[" * 5000, "unreadable"),
    ],
    ids=["syntax", "key", "list"],
)
def test_bad_toml_is_one_problem(block, kind):
    assert [problem.kind for problem in parse_note(f"+++\n{block}\n+++\n").problems] == [kind]


@pytest.mark.parametrize(
    ("block", "fixed", "is_sure"),
    [
        ('tags: [green tea, x, "Red wine"]', 'tags: [green-tea, x, "red-wine"]', False),
        ("aliases: A, B", "aliases: [A, B]", False),
        ("tag: a", "tags: a", True),
        ("alias: a\naliases: [b]", None, True),
    ],
)
def test_properties_that_obsidian_rejects(block, fixed, is_sure):
    (problem,) = parse_note(f"---\n{block}\n---\n").problems
    assert (problem.edits, problem.is_sure) == (((2, fixed),) if fixed else (), is_sure)


def test_a_key_in_brackets_may_hold_punctuation():
    fields = parse_note("[cost ($):: 1] [a.b?:: 2] (50% off:: 3)").inline_fields
    assert [field.key for field in fields] == ["a.b?", "50% off"]
