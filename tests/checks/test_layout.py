"""The checks that need a described layout: the preset's, or a vault's own."""

import pytest

from tests.wiki import EXAMPLE
from wikidb import Vault

PROJECT, BRANCH, ERROR = "raw/project-notes/app.md", "raw/branch-notes/pay.md", "raw/errors/e.md"


@pytest.fixture
def llm(wiki):
    return wiki.write({
        "wikidb.toml": 'preset = "llm-wiki"',
        "rules/tag-taxonomy.md": "## L1\n- `spring-boot` (alias: `boot`)\n- `JPA`\n- 회고\n",
        PROJECT: "## Cluster\n- [[pay]]\n",
        BRANCH: "## Parent\n- [[app]]\n",
    })  # fmt: skip


def test_the_example_shows_all_six_audits(tmp_path):
    with Vault(EXAMPLE, db=tmp_path / "db") as vault:
        report = vault.check()
    audits = [check.id for check in report.checks.values() if check.audit]
    assert [report.summary[name] for name in audits] == [1, 1, 1, 1, 2, 2]


@pytest.mark.parametrize(
    "text",
    ["---\nRelated_Projects: x\n---\n", "---\nparent_branch: pay\n---\n", "## 부모\n[[gone]]",
     "While on [[pay]].", "[x](../project-notes/app.md)", "---\na: b: c\n---\n", b"\xff"],
)  # fmt: skip
def test_no_orphan(llm, text):
    assert llm.write({ERROR: text}).found("orphan") == []


@pytest.mark.parametrize(
    "text",
    ["", "---\nrelated_projects: ['  ']\n---\n", "## Parent\n[[#Parent]]", "%% [[app]] %%",
     "## Cluster\n### More\n[[pay]]", "[[tag-taxonomy]] `[[app]]`"],
)  # fmt: skip
def test_orphan(llm, text):
    assert llm.write({ERROR: text, "wiki/concepts/c.md": text}).found("orphan") == [ERROR]


@pytest.mark.parametrize(
    ("text", "reasons"),
    [
        ("## Parent (상위)\n### Branch\n[[pay]]", []),
        ("## 2) 📌 *PARENT* — up\n[[pay]]", []),
        ("## Parent process\n[[pay]]", ["no-section"]),
        ("> ## Parent\n> [[pay]]", ["no-section"]),
        ("## Parent\n%% [[pay]] %%\n## Next\n[[pay]]", ["no-link"]),
    ],
)
def test_missing_parent_says_what_is_missing(llm, text, reasons):
    findings = llm.write({ERROR: text}).findings("missing-parent")
    assert [finding.detail["reason"] for finding in findings] == reasons


def test_a_branch_becomes_a_hub_with_its_first_sub_branch(llm):
    assert llm.write({ERROR: "## Parent\n[[pay]] [[pay]]"}).found("missing-cluster-entry") == []
    llm.write({"raw/branch-notes/sub.md": "---\nparent_branch: feat/pay\n---\n", "wiki/e.md": ""})
    (found,) = llm.findings("missing-cluster-entry")
    assert (found.path, found.related, found.suggestion) == (BRANCH, ERROR, "- [[raw/errors/e]]")
    assert llm.write({BRANCH: f"## 묶음\n{found.suggestion}"}).found("missing-cluster-entry") == []


def test_required_fields(wiki):
    wiki.write({
        "wikidb.toml": '[categories.c]\nfolder = "c"\nrequired = ["a", "b/x"]\n'
        'fixed.kind = "c"\ntemplate = "t.md"',
        "t.md": "---\nt:\n---\n",
        "c/full.md": "---\nA: 0\nx: false\nkind: c\nt: {deep: 1}\n---\n",
        "c/sub/bad.md": "---\na: []\nb: ' '\nkind: d\ntt: 1\n---\n",
        "c/invalid.md": "---\na: b: c\n---\n",
    })  # fmt: skip
    found = {(f.path, f.subject, f.detail["reason"]) for f in wiki.findings("required-field")}
    expected = {"a": "empty", "b/x": "empty", "kind": "wrong", "t": "absent"}
    assert found == {("c/sub/bad.md", *pair) for pair in expected.items()}


def test_tags_against_the_taxonomy(llm):
    llm.write({ERROR: "#회고 #JPA #jpa #Boot #springBoot #My_Tag #odd #odd %% #hidden %%"})
    assert [
        (f.subject, f.detail["reason"], f.suggestion) for f in llm.findings("tag-taxonomy")
    ] == [
        ("jpa", "spelling", "JPA"),
        ("Boot", "synonym", "spring-boot"),
        ("springBoot", "spelling", "spring-boot"),
        ("My_Tag", "not-kebab", "my-tag"),
        ("odd", "unknown", None),
    ]


def test_only_the_notes_on_a_cycle_are_reported(llm):
    parents = {"a": "c", "c": "b", "b": "d e", "d": "a", "e": "f", "f": "", "tail": "a", "me": "me"}
    for name, above in parents.items():
        links = " ".join(f"[[{parent}]]" for parent in above.split())
        llm.write({f"wiki/{name}.md": f"## Parent\n{links}"})
    assert llm.found("parent-cycle") == [f"wiki/{name}.md" for name in "abcd"]
    assert llm.vault.check(scope="project:a").files_scanned == 5


def test_stale_cluster_entry_needs_another_parent(llm):
    llm.write({PROJECT: "## Cluster\n[[pay]] [[e]] [[loose]]", ERROR: "## Parent\n[[pay]]"})
    findings = llm.write({"wiki/loose.md": ""}).findings("stale-cluster-entry")
    assert [(f.path, f.related) for f in findings] == [(PROJECT, ERROR)]


def test_unknown_relation(llm):
    llm.write({ERROR: "---\nrelated_branches: [feat/pay, ship]\nrelated_x: https://x.org\n---\n"})
    assert [f.detail["target"] for f in llm.findings("unknown-relation")] == ["ship"]


def test_broken_reference(wiki):
    wiki.write({"wikidb.toml": 'reference_fields = ["from"]', "in/p.pdf": "", "in/n.md": ""})
    wiki.write({"a.md": "---\nfrom: [p.pdf#p=2, in/n.md, n, in, 'https://x.org', q.pdf]\n---\n"})
    assert wiki.found("broken-reference", "broken-link") == [("a.md", "q.pdf")]


def test_missing_index_entry_follows_the_page(wiki):
    wiki.write({"wikidb.toml": 'categories.p = { folder = "p", listed_in = "p/i.md" }'})
    wiki.write({"p/a.md": "", "p/b.md": "", "p/i.md": "[[a]]"})
    assert wiki.found("missing-index-entry") == [("p/i.md", "p/b.md")]
    assert wiki.found("missing-index-entry", paths=["p/a.md"]) == []
    assert wiki.write({"p/i.md": "[[b]]"}).found("missing-index-entry") == [("p/i.md", "p/a.md")]


@pytest.mark.parametrize(
    ("rule", "good", "bad"),
    [
        ('values = ["a", 2]', "[a, 2]", "[a, A]"),
        ('type = "date"', "2024-02-29T10:00", "2025-02-29"),
        ('type = "date"', "2024-02-29", "12:30"),
        ('type = "number"', "1.5", "'1.5'"),
        ('type = "boolean"', "false", "no"),
        ('type = "list"', "[a]", "a"),
        ('type = "text"', "a", "3"),
        ('type = "link"', "'[[good]]'", "good"),
        ('type = "url"', "https://x.org", "x.org"),
    ],
)
def test_invalid_field(wiki, rule, good, bad):
    wiki.write({"wikidb.toml": f'categories.p = {{ folder = "p", fields.k.{rule} }}'})
    values = {"good": good, "bad": bad, "empty": ""}
    wiki.write({f"p/{name}.md": f"---\nK: {value}\n---\n" for name, value in values.items()})
    assert wiki.found("invalid-field") == [("p/bad.md", "k")]


def test_file_name(wiki):
    wiki.write({"wikidb.toml": 'categories.p = { folder = "p", file_name = "^[a-z가-힣]+$" }'})
    wiki.write(dict.fromkeys(["p/ok.md", "p/좋음.md", "p/Not ok.md", "Other.md"], ""))
    assert wiki.found("file-name") == ["p/Not ok.md"]
