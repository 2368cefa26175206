import csv
import io
import json
from itertools import count

import pytest

from tests.terminal import Terminal
from wikidb import WikidbError
from wikidb.formats import ROW_FORMATS, row_format
from wikidb.formats.screen import width_of
from wikidb.query.rows import Rows


def render(name, columns, *rows, out=None):
    out = out or io.StringIO()
    row_format(name)(Rows(columns.split(), iter(rows)), out)
    return out.getvalue()


def test_a_table_aligns_hangul_and_numbers_and_keeps_text_as_it_is():
    assert render(
        "table", "name n", ("한글", 5), ("007", 1234.5), (" a\nb", None)
    ).splitlines() == [
        "name        n",
        "-----  ------",
        "한글        5",
        "007    1234.5",
        " a\\nb",
    ]


def test_a_table_is_cut_to_a_terminal_and_not_in_a_pipe(monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    monkeypatch.setenv("NO_COLOR", "1")
    row = "folder/" * 9 + "Note.md", "가" * 50, 12
    lines = render("table", "path text n", row, out=Terminal()).splitlines()
    assert lines[2:] == ["…der/Note.md  가가가가가…   12", "1 row"]
    assert max(map(width_of, lines)) <= 30
    assert row[1] in render("table", "path text n", row)


def test_a_late_wide_cell_moves_no_other_row():
    lines = render("table", "a b", *[("x", "y")] * 1500, ("wide", "y"), ("x", "y")).splitlines()
    assert lines[-3:] == ["x  y", "wide  y", "x  y"]


def test_a_row_of_nulls_keeps_its_line():
    assert render("table", "a", (None,), ("x",), (None,)) == "a\n-\n\nx\n\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("table", "a  b\n-  -\n"),
        ("markdown", "| a | b |\n|---|---|\n"),
        ("csv", "a,b\n"),
        ("json", "[]\n"),
        ("jsonl", ""),
        ("paths", ""),
        ("mermaid", "flowchart LR\n"),
    ],
)
def test_no_rows(name, text):
    assert render(name, "a b") == text


@pytest.mark.parametrize("name", ROW_FORMATS)
def test_every_format_streams(name):
    out = io.StringIO()

    def rows():
        for number in count():
            if "row7" in out.getvalue():
                return
            assert number < 5000
            yield f"row{number}", number

    row_format(name)(Rows(["a", "b"], rows()), out)


@pytest.mark.parametrize("name", ROW_FORMATS)
def test_no_format_lets_text_steer_a_terminal(name, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    text = render(name, "a\x1b b", ("\x1b[2J\x9b\u202e", b"\x1b"), out=Terminal())
    assert not {"\x1b", "\x9b", "\u202e"} & set(text)


def test_csv_survives_a_reader_and_holds_no_formula():
    plain = ['a,"b"', "x\ny", "x\ry", "한글", "a-b"]
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t1", " =1"]
    text = render("csv", "=v", *[(value,) for value in (*plain, *formulas, -1, None)])
    cells = [cell for (cell,) in csv.reader(io.StringIO(text, newline=""))]
    assert cells == ["'=v", *plain, *(f"'{formula}" for formula in formulas), "-1", ""]


def test_json_keeps_types():
    row, expected = (1.5, None, b"\x01", float("inf")), {"a": 1.5, "b": None, "c": "01", "d": None}
    assert json.loads(render("json", "a b c d", row, row)) == [expected] * 2
    assert json.loads(render("jsonl", "a b c d", row)) == expected


def test_markdown_cells_stay_text():
    line = render("markdown", "a", ("[[x|y]] <b>\n#t",)).splitlines()[2]
    assert line == r"| \[\[x\|y\]\] \<b\> ⏎ \#t |"


def test_paths_are_safe_arguments():
    rows = (1, "a b.md"), (2, "a b.md"), (3, None), (4, "-rf.md")
    assert render("paths", "n path", *rows) == "a b.md\n./-rf.md\n"
    assert render("paths0", "source n", ("a\nb.md", 1)) == "a\nb.md\0"
    with pytest.raises(WikidbError, match="paths0"):
        render("paths", "path", ("a\nb.md",))


EDGES = ('a"]<b>&\\', "end", "x|y"), ('a"]<b>&\\', "end", "x|y"), ("홀로.md", None, None)


def test_mermaid():
    assert render("mermaid", "a b label", *EDGES).splitlines()[1:] == [
        '  n1["a#34;#93;#60;b#62;#38;#92;"]',
        '  n2["end"]',
        '  n1 -->|"x#124;y"| n2',
        '  n3["홀로.md"]',
    ]


def test_dot():
    assert render("dot", "a b label", *EDGES).splitlines()[3:] == [
        r'  n1 [label="a\"]<b>&amp;\\"];',
        '  n2 [label="end"];',
        '  n1 -> n2 [label="x|y"];',
        '  n3 [label="홀로.md"];',
        "}",
    ]


@pytest.mark.parametrize("name", ["dot", "mermaid"])
def test_a_graph_needs_two_columns(name):
    with pytest.raises(WikidbError, match="two columns"):
        render(name, "a", ("x",))
