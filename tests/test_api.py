"""What a Python caller is promised."""

import sqlite3

import pytest

import wikidb


def test_every_public_name_loads():
    assert all(getattr(wikidb, name) for name in wikidb.__all__)


def test_each_answer_follows_a_sync_unless_that_is_off(wiki):
    with wikidb.Vault(wiki.write({"a.md": "[[b]]"}).root, db=wiki.db) as vault:
        assert vault.sync() == wikidb.SyncResult(added=1)
        assert [finding.subject for finding in vault.check(select=["broken-link"]).findings] == [
            "b"
        ]
        wiki.write({"b.md": "word"})
        assert vault.query("select resolved from links") == [{"resolved": "b.md"}]
        assert isinstance(vault.search("word")[0], wikidb.Hit)
        assert isinstance(vault.show("b"), wikidb.NoteDetails)
        vault.auto_sync = False
        wiki.write({"c.md": ""})
        assert vault.query("select count(*) as n from notes") == [{"n": 2}]


def test_columns_with_one_name_are_both_kept(wiki):
    assert wiki.vault.query("select 1 as a, 2 as a") == [{"a": 1, "a_2": 2}]


def test_the_vault_can_be_asked_while_rows_stream(wiki):
    vault = wiki.write({"a.md": "", "b.md": "", "c.md": ""}).vault
    with vault.stream("select path from notes order by 1") as rows:
        assert [vault.show(path).title for (path,) in rows.values] == ["a", "b", "c"]


def test_db_is_sqlite_utils_and_never_stale(wiki):
    vault = wiki.write({"a.md": "word [[gone]]"}).vault
    assert "links" in vault.db.view_names()
    assert list(vault.db["notes"].rows_where("name = ?", ["a"], select="path")) == [
        {"path": "a.md"}
    ]
    assert vault.db["findings"].count_where("check_id = 'broken-link'") == 1
    assert vault.db["search"].count_where("search match ?", ["word"]) == 1
    wiki.write({"b.md": "word"})
    assert vault.db["search"].count_where("search match ?", ["word"]) == 2


def test_db_cannot_write(wiki, tmp_path):
    db = wiki.write({"a.md": ""}).vault.db
    for sql in ("delete from file", "create table t (x)", f"vacuum into '{tmp_path}/copy.db'"):
        with pytest.raises(sqlite3.OperationalError):
            db.execute(sql)
    assert db["notes"].count == 1
    assert not (tmp_path / "copy.db").exists()


def test_a_missing_vault_is_an_error(tmp_path):
    with pytest.raises(wikidb.WikidbError, match="does not exist"):
        wikidb.Vault(tmp_path / "nowhere").query("stats")
