"""Scopes as people type them."""

import pytest

from wikidb import WikidbError

NOTES = {
    "wikidb.toml": 'categories.tree.folder = "trees"',
    "herbs/Basil.md": "[[Compost]]",
    "herbs/index.md": "",
    "roots/index.md": "[[Mulch]]",
}


def test_a_file_by_its_absolute_path(wiki):
    scope = f"file:{wiki.root / 'herbs' / 'Basil.md'}"
    assert wiki.write(NOTES).found("broken-link", scope=scope) == [("herbs/Basil.md", "Compost")]


def test_a_dot_is_the_whole_vault(wiki):
    assert wiki.write(NOTES).vault.check(scope=".").files_scanned == 3


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"scope": "category:tree"}, "holds no note yet"),
        ({"scope": "herbs/Basil.md"}, "Did you mean 'file:herbs/Basil.md'"),
        ({"scope": "file:index"}, "can mean 2 files: herbs/index.md, roots/index.md"),
        ({"scope": "herbs", "paths": ["roots"]}, "Nothing in roots is in the scope 'herbs'"),
    ],
)
def test_the_reason_names_the_real_cause(wiki, options, reason):
    with pytest.raises(WikidbError, match=reason):
        wiki.write(NOTES).vault.check(**options)
