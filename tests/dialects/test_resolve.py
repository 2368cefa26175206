import pytest

from wikidb.dialects.links import LinkCandidates

FILES = ["a/n.md", "a/b/n.md", "long/x/n.md", "c/N.md", "c/n.md", "start/n.md"]


@pytest.mark.parametrize(
    ("target", "folder", "kind", "path", "is_ambiguous"),
    [
        ("n", "a/b", "wikilink", "a/b/n.md", False),
        ("n", "long", "wikilink", "long/x/n.md", True),
        ("n", "elsewhere", "wikilink", "a/n.md", True),
        ("B/N.MD", "", "wikilink", "a/b/n.md", False),
        ("c/n", "", "wikilink", "c/n.md", False),
        ("c/N", "", "wikilink", "c/N.md", False),
        ("../n", "a/b", "wikilink", "a/n.md", False),
        ("./n", "long", "wikilink", None, False),
        ("/b/n", "a", "wikilink", None, False),
        ("art/n", "", "wikilink", "start/n.md", False),
        ("tar/n", "", "wikilink", None, False),
        ("x/n.md", "long", "markdown", "long/x/n.md", False),
    ],
)
def test_resolution(target, folder, kind, path, is_ambiguous):
    assert LinkCandidates(FILES).resolve(target, folder, kind) == (path, is_ambiguous)


def test_the_root_wins_for_a_wikilink_and_the_own_folder_for_a_markdown_link():
    namesakes = LinkCandidates(["n.md", "a/n.md"])
    assert namesakes.resolve("n.md", "a").path == "n.md"
    assert namesakes.resolve("n.md", "a", "markdown").path == "a/n.md"


def test_only_a_markdown_link_can_mean_a_folder():
    namesakes = LinkCandidates([], ["a/n"])
    assert namesakes.resolve("n/", "a", "markdown").path == "a/n"
    assert namesakes.resolve("n", "a").path is None
