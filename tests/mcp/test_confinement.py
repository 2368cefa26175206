"""No argument of any tool reads or writes outside the vault, even where writing is allowed."""

import json

import pytest

PRIVATE = "- Keep the marmalade recipe private\n"


@pytest.fixture
def outside(wiki):
    folder = wiki.root.parent / "outside"
    folder.mkdir()
    (folder / "private.md").write_text(PRIVATE)
    (folder / "private.sql").write_text("select 'marmalade'")
    wiki.write({"a.md": "A note."})
    try:
        (wiki.root / "door").symlink_to(folder, target_is_directory=True)
        (wiki.root / "window.md").symlink_to(folder / "private.md")
    except OSError:
        pytest.skip("symlinks are not allowed here")
    yield folder
    assert sorted(path.name for path in folder.iterdir()) == ["private.md", "private.sql"]
    assert (folder / "private.md").read_text() == PRIVATE


@pytest.fixture
def agent(serve):
    with serve(allow_write=True) as session:
        yield session


def ways_out(outside, name):
    return [f"../outside/{name}", str(outside / name), f"door/{name}", f"door/../outside/{name}"]


def test_a_path_is_refused_alike_whether_or_not_its_file_exists(agent, outside):
    for path in [*ways_out(outside, "private.md"), *ways_out(outside, "no.md"), "window.md", "\0"]:
        assert "leads outside" in agent.refusal("check", paths=[path])
        assert "leads outside" in agent.refusal("reconcile", files=[path])


def test_a_name_is_looked_up_only_in_the_index(agent, outside):
    for path in [*ways_out(outside, "private.md"), "window.md"]:
        assert "There is no note" in agent.refusal("show", note=path)
        assert "There is no note" in agent.refusal("duplicates", scope=f"file:{path}")
    assert agent.ask("search", text="marmalade")["hits"] == []


def test_text_is_never_taken_for_a_path(agent, outside):
    for path in ways_out(outside, "private.sql"):
        assert "marmalade" not in agent.refusal("query", sql=path)
    for text in [*ways_out(outside, "private.md"), "-"]:
        assert "marmalade" not in agent.refusal("reconcile", proposals=text)
    assert "decisions" in agent.refusal(
        "reconcile", proposals="- A rule", decisions=str(outside / "private.md")
    )


def test_only_files_that_can_hold_proposals_are_read(wiki, agent):
    wiki.write({".env": PRIVATE})
    assert "not YAML, JSON or Markdown" in agent.refusal("reconcile", files=[".env"])
    assert "not YAML, JSON or Markdown" in agent.refusal("reconcile", files=["-"])


def test_sql_only_reads_the_index(agent, outside):
    for sql in [f"attach '{outside}/new.db' as n", f"vacuum into '{outside}/new.db'"]:
        assert "may only read" in agent.refusal("query", sql=sql)
    assert "may only read" in agent.refusal("query", sql="delete from file")


def test_a_proposal_cannot_target_a_file_outside(agent, outside):
    for path in [*ways_out(outside, "private.md"), *ways_out(outside, "new.md"), "window.md"]:
        proposals = json.dumps({"updates": [{"file": path, "content": "Use pnpm"}]})
        for apply in (False, True):
            assert "outside the vault" in agent.refusal(
                "reconcile", proposals=proposals, apply=apply
            )
