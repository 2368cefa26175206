from unicodedata import normalize

import pytest

from wikidb import WikidbError


def test_everything_about_a_note(wiki):
    wiki.write({
        "wikidb.toml": 'hierarchy.parent_headings = ["Up"]',
        "Herbs.md": "---\naliases: [Greens]\ntags: [food]\n---\n"
        "## Up\n[[Garden]]\n\nsun:: 6\n[[Gone#x]]",
        "Garden.md": "Some greens grow here.",
        "Basil.md": "## Up\r\nOne of the [[Herbs]], or [[Herbs|so]].\r\n".encode("utf-16"),
    })  # fmt: skip
    note = wiki.vault.show("greens")
    assert (note.path, note.title, note.aliases, note.tags) == (
        "Herbs.md",
        "Herbs",
        ["Greens"],
        ["food"],
    )
    assert note.fields == {"aliases": ["Greens"], "tags": ["food"]}
    assert note.inline_fields == {"sun": [6]}
    assert (note.parents, note.children) == (["Garden.md"], ["Basil.md"])
    assert note.links == [(6, "Garden", None, None, "Garden.md"), (9, "Gone", "x", None, None)]
    assert note.backlinks == [("Basil.md", 2, "Up", None, "One of the [[Herbs]], or [[Herbs|so]].")]
    assert [(f.check, f.line) for f in note.findings] == [("broken-link", 9)]
    assert note.mentions == [("Garden.md", 1, "greens", "Some greens grow here.")]
    assert note.truncated == []


@pytest.mark.parametrize(
    ("typed", "path"),
    [
        ("a/x/Plan.md", "a/x/Plan.md"),
        (".\\A\\x\\plan", "a/x/Plan.md"),
        ("x/plan", "a/x/Plan.md"),
        ("[[b/Plan#Goals|it]]", "b/Plan.md"),
        ("The big one", "b/Plan.md"),
        ("Top", "Top.md"),
        (normalize("NFD", "회고"), "a/회고.md"),
        ("map.png", "a/map.png"),
    ],
)
def test_ways_to_name_a_note(wiki, typed, path):
    wiki.write(dict.fromkeys(("a/x/Plan.md", "Top.md", "a/Top.md", "a/회고.md", "a/map.png"), ""))
    wiki.write({"b/Plan.md": "---\ntitle: The big one\naliases: [Top]\n---\n"})
    assert wiki.vault.show(typed).path == path


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("plan", "can mean 2 files: a/Plan.md, b/Plan.md"),
        ("Paln", "Did you mean 'Plan'"),
        ("c/Plan", "no note 'c/Plan'"),
        ("", "no note ''"),
        ("../outside.md", "no note"),
    ],
)
def test_a_name_that_means_no_one_note(wiki, typed, message):
    with pytest.raises(WikidbError, match=message):
        wiki.write({"a/Plan.md": "", "b/Plan.md": "", "../outside.md": ""}).vault.show(typed)


@pytest.mark.parametrize(
    ("name", "text", "is_mention"),
    [
        ("Token bucket", "é `é` #é https://é a token BUCKET.", True),
        ("Token bucket", "Token bucket을 쓴다", True),
        ("Redis", "[[Redis]] and Redis", True),
        ("멱등 키", "멱등 키를 쓴다", True),
        ("协作", "多协作平台", True),
        ("C++", "In C++, yes", True),
        ("C++", "In C, no", False),
        ("멱등 키", "멱등 키보드", False),
        ("Redis", "Rediscover redis2", False),
        ("Redis", "[[Redis]] [Redis](https://x.org) [[Other|Redis]]", False),
        ("Redis", "`Redis` $Redis$ <!-- Redis --> %% Redis %%", False),
        ("Redis", "```\nRedis\n```", False),
        ("Redis", "#redis https://redis.io", False),
    ],
)
def test_what_is_a_mention(wiki, name, text, is_mention):
    wiki.write({f"{name}.md": name, "a.md": f"---\nk: v\n---\n한\n\n{text}"})
    assert [m[:2] for m in wiki.vault.show(name).mentions] == [("a.md", 6)] * is_mention


def test_long_lists_are_cut_and_say_so(wiki):
    wiki.write({"Hub.md": "[[0]]"} | {f"{n}.md": "[[Hub]]\nhub" for n in range(3)})
    note = wiki.vault.show("Hub", limit=2)
    assert [link.source for link in note.backlinks] == ["0.md", "1.md"]
    assert note.truncated == ["backlinks", "mentions"]
