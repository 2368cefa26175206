"""What holds for any change, in seeded random vaults of namesakes and of every style of link."""

import posixpath
import random
import re
from collections import Counter
from urllib.parse import quote

import pytest

from tests.consistency import assert_equals_fresh_index
from wikidb import WikidbError
from wikidb.checks.report import count_keys

FOLDERS = ["", "a/", "a/b/", "c d/", "한/"]
NAMES = ["plan", "Plan B", "노트", "v1.2", "it's"]
HEADINGS = ["Top", "Two words", "끝"]
CONFIG = """
hierarchy = { parent_headings = ["Up"], cluster_headings = ["Members"] }
taxonomy = { tags = ["herb", "herb/leaf"], synonyms = { veg = "herb" } }
categories.c = { folder = "a", listed_in = "index.md" }
"""
LINK = re.compile(r"\[\[[^\]|]*|\]\(<?[^)]*|(?<=\]: ).*|(?<=\"file\": )\"[^\"]*")


def write_vault(wiki, rng, faults=False):
    paths = sorted({f"{rng.choice(FOLDERS)}{rng.choice(NAMES)}.md" for _ in range(12)})

    def link(source, wiki_only=False):
        path = rng.choice(paths)
        relative = posixpath.relpath(path, posixpath.dirname(source) or ".")
        target = rng.choice([path, "/" + path, "./" + relative, relative, posixpath.basename(path)])
        heading = rng.choice([None, *HEADINGS])
        if faults and rng.random() < 0.4:
            return rng.choice([f"[[id{rng.randrange(12)}]]", "[[Plan_B]]", "[[x/plan#Twowords]]"])
        if wiki_only or rng.random() < 0.6:
            return f"[[{target[:-3]}{f'#{heading}' if heading else ''}{rng.choice(['', '|x'])}]]"
        slug = f"#{heading.lower().replace(' ', '-')}" if heading else ""
        return rng.choice([f"[t]({quote(target)}{slug})", f"[t](<{target}{slug}>)"])

    for number, path in enumerate(paths):
        lines = ["---", f"aliases: [id{number}]", f'up: "{link(path, True)}"']
        lines += [rng.choice(["t: a: b", "tags: veg, herb", "x: [[plan]]"])] if faults else []
        lines += [
            "---",
            "# Top",
            link(path),
            "## Two words",
            f"%% {link(path)} %% `[[plan]]` #herb/leaf",
        ]
        lines += ["## 끝", f"{link(path)} [r] #veg", "", f"[r]: /{quote(rng.choice(paths))}"]
        lines += [rng.choice(["## Up", "## Members"]), f"- {link(path, True)}"]
        text = rng.choice(["\n", "\r\n"]).join(lines)
        wiki.write({path: text.encode(rng.choice(["utf-8", "utf-8-sig"]))})
    canvas = f'{{"nodes": [{{"type": "file", "file": "{rng.choice(paths)}"}}]}}'
    wiki.write({"b.canvas": canvas, "index.md": "# Index\n", "wikidb.toml": CONFIG})


def destinations(wiki):
    """Where each file's links lead, in order; and the links whose anchors fail."""
    found = {}
    for source, resolved in wiki.rows(
        "select source, resolved from all_links order by source, line, col"
    ):
        found.setdefault(source, []).append(resolved)
    return found, Counter(wiki.rows("select source from link_faults where fault = 'anchor'"))


def outside_links(snapshot):
    texts = {p: data.decode() for p, data in snapshot.items() if p.endswith((".md", ".canvas"))}
    return {path: LINK.sub("", text) for path, text in texts.items()}


def without_history(wiki):
    return {p: data for p, data in wiki.snapshot().items() if not p.startswith(".wikidb/history")}


@pytest.mark.parametrize("seed", range(6))
def test_moves_and_renames_keep_every_link_and_are_undone(wiki, seed):
    rng = random.Random(seed)
    write_vault(wiki, rng)
    snapshots = []
    for _ in range(10):
        before, (links, bad_anchors) = without_history(wiki), destinations(wiki)
        source = rng.choice(
            wiki.rows("select path, kind from file_roles where path != 'index.md'")
        )[0]
        try:
            if rng.random() < 0.25:
                plan = wiki.vault.rename_heading(
                    source, rng.choice(HEADINGS), "Named anew", apply=True
                )
            else:
                plan = wiki.vault.move(
                    source, rng.choice(FOLDERS) + rng.choice(["", *NAMES]) or ".", apply=True
                )
        except WikidbError:
            assert without_history(wiki) == before
            continue
        snapshots.append(before)
        if plan.skipped:
            assert all("No anchor" in skipped.reason for skipped in plan.skipped)
            continue

        def moved(path, moves=plan.moves):
            return next(
                (new + path[len(old) :] for old, new in moves if f"{path}/".startswith(f"{old}/")),
                path,
            )

        after, new_bad_anchors = destinations(wiki)
        for path, old_targets in links.items():
            for old, new in zip(old_targets, after[moved(path)], strict=True):
                assert old is None or moved(old) == new
        if plan.moves:
            rest = {moved(path): text for path, text in outside_links(before).items()}
            assert outside_links(wiki.snapshot()) == rest
        if not plan.notes:
            assert new_bad_anchors.total() == bad_anchors.total()
    assert_equals_fresh_index(wiki.vault)
    assert len(snapshots) > 2
    for snapshot in reversed(snapshots):
        wiki.vault.undo()
        assert without_history(wiki) == snapshot


@pytest.mark.parametrize("guesses", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_fix_adds_no_finding_does_nothing_twice_and_is_undone(wiki, seed, guesses):
    def faults():
        return count_keys(f for f in wiki.findings() if f.severity != "info")

    write_vault(wiki, random.Random(seed), faults=True)
    before, found = wiki.snapshot(), faults()
    wiki.vault.fix(guesses=guesses, apply=True)
    assert faults() < found
    assert wiki.vault.fix(guesses=guesses).changes == []
    wiki.vault.undo()
    assert wiki.snapshot() == before
