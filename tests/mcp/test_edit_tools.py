NOTES = {"a.md": "---\naliases: [al]\ndue: 1\n---\n# H\n#t", "s.md": "[[al]] [[a#H]]"}
CALLS = [
    ("fix", {}),
    ("rename", {"kind": "heading", "note": "a", "old": "H", "new": "I"}),
    ("rename", {"kind": "tag", "old": "t", "new": "u"}),
    ("rename", {"kind": "field", "old": "due", "new": "by"}),
    ("mv", {"sources": ["a"], "destination": "f/b"}),
]


def test_they_only_preview_unless_the_owner_allows_more(wiki, agent):
    before = wiki.write(NOTES).snapshot()
    for tool, arguments in CALLS:
        assert agent.ask(tool, **arguments)["changes"]
        assert "--allow-write" in agent.refusal(tool, **arguments, apply=True)
    assert "--allow-write" in agent.refusal("undo")
    assert "outside the vault" in agent.refusal("mv", sources=["a"], destination="../a")
    assert wiki.snapshot() == before


def test_apply_and_undo(wiki, serve):
    before = wiki.write(NOTES).snapshot()
    with serve(allow_write=True) as agent:
        ids = [agent.ask(tool, **arguments, apply=True)["undo_id"] for tool, arguments in CALLS]
        assert wiki.snapshot()["s.md"] == b"[[b|al]] [[b#I]]"
        for undo_id in reversed(ids):
            agent.ask("undo", undo_id=undo_id)
    assert wiki.snapshot() == before
