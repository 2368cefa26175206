import pytest

from wikidb import WikidbError
from wikidb.query.hints import public_views


def test_every_view_and_column_is_described_and_its_example_runs(wiki):
    vault = wiki.write({"a.md": ""}).vault
    described = {view.name: view for view in vault.schema()}
    for name in vault.use(lambda index: public_views(index.db)):
        assert name in described, f"Describe {name} in wikidb/query/views/."
        view = described[name]
        columns = wiki.rows("select name from pragma_table_info(:view)", view=name)
        assert [(column.name,) for column in view.columns] == columns
        assert view.summary
        assert all(column.meaning and column.example != "" for column in view.columns)
        assert name in view.example
        vault.query(view.example)


def test_one_view(wiki):
    assert [view.name for view in wiki.vault.schema("Links")] == ["links"]
    with pytest.raises(WikidbError, match="Did you mean 'links'"):
        wiki.vault.schema("lnks")
