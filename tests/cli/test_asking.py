"""The commands `query`, `search`, `show` and `schema`."""

import json
from unicodedata import normalize

import pytest


@pytest.fixture
def notes(wiki):
    wiki.write({
        "wikidb.toml": "",
        "sub/1.10.md": "---\nrating: 9\n---\nSand and [[Gone]]\x1b.",
        "b.md": "See [[1.10]] for sand.",
    })  # fmt: skip
    wiki.vault.sync()  # spares each process the migrations
    return wiki


def answer(wiki, *arguments, **options):
    done = wiki.run(*arguments, "--format", "json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_sql_comes_from_a_file_or_standard_input(notes):
    sql = "-- default n: 1\r\nselect :n as n;\r\n"
    notes.write({"my query.sql": sql.encode("utf-16")})
    assert answer(notes, "query", "my query.sql") == [{"n": 1}]
    assert answer(notes, "query", "-", "-p", "n=2", input=sql) == [{"n": 2}]


def test_a_parameter_is_a_number_unless_its_type_or_spelling_says_not(notes):
    pairs = "-p", "a=-7", "-p", "b=1.50", "-p", "c=007", "-p", "d=x=y"
    assert answer(notes, "query", "select :a a, :b b, :c c, :d d", *pairs) == [
        {"a": -7, "b": 1.5, "c": "007", "d": "x=y"}
    ]
    assert answer(notes, "query", "backlinks", "-p", "note=1.10")[0]["source"] == "b.md"


def test_a_saved_query_is_listed_and_runs_by_name(notes):
    sql = "select path from fields where value >= :least"
    saved = answer(notes, "query", sql, "-p", "least=7", "--save", "best", "--summary", "The best")
    assert saved == answer(notes, "query", "best") == [{"path": "sub/1.10.md"}]
    listed = {"name": "best", "parameters": "[least=7]", "summary": "The best"}
    assert listed in answer(notes, "query")
    replaced = notes.run("query", "select :x", "--save", "best", "--force")
    assert (replaced.returncode, replaced.stdout) == (0, "")
    assert notes.rows("best", x=1) == [(1,)]


def test_paths_are_spelt_as_on_the_disk(wiki):
    wiki.write({normalize("NFD", "한글.md"): "word"})
    for arguments in (("query", "select path from notes"), ("search", "word")):
        assert (wiki.root / wiki.run(*arguments, "-f", "paths").stdout.strip()).exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["query", "gone.sql"], "Cannot read gone.sql"),
        (["query", "stats", "-p", "x"], "KEY=VALUE"),
        (["query", "--save", "x"], "There is no query"),
        (["query", "stats", "--max-rows", "1"], "limit of 1 rows"),
        (["show", "1.11"], "Did you mean '1.10'"),
    ],
)
def test_bad_input_exits_with_2(notes, arguments, message):
    done = notes.run(*arguments)
    assert done.returncode == 2
    assert message in done.stderr


def test_search(notes):
    assert (
        notes.run("search", "gone", "sand").stdout == "sub/1.10.md:4\n    Sand and [[Gone]]\\x1b.\n"
    )
    done = notes.run("search", "sand", "-n", "1", "-f", "json")
    assert [list(hit) for hit in json.loads(done.stdout)] == [
        ["path", "title", "line", "snippet", "score", "missing"]
    ]
    assert "best 1" in done.stderr
    nothing = notes.run("search", "water")
    assert (nothing.returncode, nothing.stdout) == (0, "")
    assert "No note holds" in nothing.stderr


def test_show(notes):
    lines = notes.run("show", "1.10").stdout.splitlines()
    assert lines[1].startswith("sub/1.10.md · 3 words · modified")
    assert [line for line in lines[2:] if line] == [
        "Fields",
        "  rating: 9",
        "Links",
        "     4  Gone  not found",
        "Backlinks",
        "  b.md:1",
        "      See [[1.10]] for sand.",
        "Findings",
        "  sub/1.10.md:4:10: broken-link `Gone` was not found",
    ]
    note = answer(notes, "show", "../b.md", cwd=notes.root / "sub")
    assert (note["path"], note["links"][0]["resolved"]) == ("b.md", "sub/1.10.md")


def test_schema_needs_no_index(wiki):
    (view,) = answer(wiki, "schema", "urls")
    assert view["columns"][1] == {"name": "line", "meaning": "Its line", "example": 7}
    assert "\n  line    Its line  e.g. 7\n" in wiki.run("schema", "urls").stdout
    assert not wiki.db.exists()
