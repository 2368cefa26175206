import pytest

from wikidb import WikidbError
from wikidb.mcp.bounds import bounded


def test_an_answer_that_fits_is_left_whole():
    answer = {"rows": [{"text": "x" * 10_000}]}
    assert bounded(answer) == answer | {"truncated": []}


def test_many_findings_are_cut_to_the_first_and_the_counts_stay_true(wiki, agent):
    wiki.write({"a.md": "\n".join(f"[[gone {number}]]" for number in range(600))})
    answer = agent.ask("check", limit=1000)
    count = len(answer["findings"])
    assert [finding["line"] for finding in answer["findings"]] == list(range(1, count + 1))
    assert answer["truncated"] == [f"findings: cut to the first {count} items, to fit the answer."]
    assert answer["total"] == answer["summary"]["broken-link"] == 600


def test_a_huge_value_is_cut_and_its_neighbours_are_kept(wiki, agent):
    wiki.write({"a.md": "word " * 100_000, "b.md": "Short."})
    answer = agent.ask("query", sql="select body from search order by path")
    assert [row["body"][-6:] for row in answer["rows"]] == ["word …", "Short."]
    assert answer["truncated"] == [
        "rows[].body: cut to the first 20,000 characters, to fit the answer."
    ]


def test_a_note_with_thousands_of_fields_is_still_shown(wiki, agent):
    fields = "".join(f"key{number}: {'v' * 50}\n" for number in range(3000))
    wiki.write({"a.md": f"---\n{fields}---\n"})
    answer = agent.ask("show", note="a")
    assert answer["fields"]["key0"] == "v" * 50
    assert answer["truncated"][0].startswith("fields: cut to the first")


def test_what_cannot_be_cut_to_fit_is_an_error():
    with pytest.raises(WikidbError, match="too large"):
        bounded({"fields": {"k" * 30_000: 1}})
