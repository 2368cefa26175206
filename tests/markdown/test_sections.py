"""Which headings open a section."""

import pytest

from wikidb.markdown.sections import heading_parts


@pytest.mark.parametrize(
    "heading",
    [
        "Parent | 부모",
        "부모 · Parent",
        "Parent <!-- required -->",
        "Parent %% required %%",
        "Parent ^up",
        '<a id="up"></a><b>Parent</b>',
        "**A.** Parent",
        "[Parent](rules.md)",
    ],
)
def test_decoration_does_not_hide_a_name(heading):
    assert "parent" in heading_parts(heading)


@pytest.mark.parametrize("heading", ["[Docs](https://example.com/parent/)", "Parent·child"])
def test_other_headings(heading):
    assert "parent" not in heading_parts(heading)
