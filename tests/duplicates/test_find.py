import random
import unicodedata

import pytest

from tests.duplicates.prose import edited, groups, words
from wikidb import WikidbError

TEXT, FORM = words("a"), words("form", 200)
KOREAN = "소비자 하나가 파티션을 오래 쥐고 있으면 그룹이 멈춘다.\n\n- 지연은 는다\n"


def test_frontmatter_makes_no_copy_and_hides_none(wiki):
    head = f"---\nsummary: {FORM}\n---\n"
    wiki.write({"a.md": head + TEXT, "b.md": f"\n{TEXT}  \n\n", "c.md": head + words("c")})
    assert groups(wiki) == [("identical", "a.md", "b.md")]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: unicodedata.normalize("NFD", text),
        str.rstrip,
    ],
)
def test_a_copy_is_identical_however_it_was_saved(wiki, save):
    name = unicodedata.normalize("NFD", "사본.md")
    wiki.write({"a.md": KOREAN, name: save("---\nx: 1\n---\n" + KOREAN)})
    assert groups(wiki) == [("identical", "a.md", "사본.md")]


@pytest.mark.parametrize(
    "body",
    [
        "",
        "---\ntitle: A\n---\n",
        "To be written.",
        "# Things to do today\n\n## What went well this week\n\n- [ ] \n",
        f"%% {TEXT} %%",
        f"%%\n{TEXT}\n\n{FORM}",
        f"<!-- {TEXT} -->",
        "![[All my trips to many places.base#By place]]",
        b"\xff\xfa" + TEXT.encode(),
    ],
)
def test_notes_that_say_nothing_are_no_copies(wiki, body):
    assert groups(wiki.write({"a.md": body, "b.md": body}), passages=True) == []


def test_code_is_text_even_where_it_looks_like_a_comment(wiki):
    body = f"```\n# one two\n<!-- three four -->\n%% five six %%\n```\n\n{'-' * 9}"
    assert groups(wiki.write({"a.md": body, "b.md": body})) == [("identical", "a.md", "b.md")]


def test_title_case_markup_and_wrapping_do_not_count(wiki):
    rewrapped = TEXT.upper().replace("0 ", "0,\n").replace("AW5 ", "**AW5** ")
    wiki.write({"a.md": f"# One\n\n{TEXT}", "b.md": f"# Two\n\n{rewrapped}"})
    assert wiki.vault.duplicates(1) == [("near", 1.0, ["a.md", "b.md"], (), "")]


def test_text_without_spaces_is_compared_by_character(wiki):
    text = "".join(map(chr, range(0x4E00, 0x4E50)))
    wiki.write({"a.md": text, "b.md": text.replace(text[40], "的")})
    assert groups(wiki) == [("near", "a.md", "b.md")]


def test_similarity_is_the_jaccard_index_and_the_threshold_is_inclusive(wiki):
    text = words("a", 54)
    wiki.write({"a.md": text, "b.md": edited(text, 10, 20)})  # 48 shingles shared, of 60
    assert [group.similarity for group in wiki.vault.duplicates()] == [0.8]
    assert wiki.rows("select * from duplicates") == [("a.md", "b.md", "near", 0.8)]
    assert groups(wiki, 0.801) == []


def test_a_lower_threshold_finds_more_than_the_view_holds(wiki):
    wiki.write({"a.md": TEXT, "b.md": edited(TEXT, 10, 20, 30, 40)})
    assert groups(wiki) == wiki.rows("select * from duplicates") == []
    assert groups(wiki, 0.6) == [("near", "a.md", "b.md")]


def test_every_pair_above_the_lowest_threshold_is_found(wiki):
    rng = random.Random(1)
    for number in range(150):
        text = words(f"n{number}", 90)
        places = rng.sample(range(90), rng.randint(1, 9))
        wiki.write({f"{number}/a.md": text, f"{number}/b.md": edited(text, *places)})
    assert sorted(groups(wiki, 0.5)) == sorted(
        ("near", f"{number}/a.md", f"{number}/b.md") for number in range(150)
    )


def test_a_chain_is_one_group_as_alike_as_its_weakest_pair(wiki):
    b, c = edited(TEXT, 10), edited(TEXT, 10, 20, 30)
    wiki.write({"a.md": TEXT, "a2.md": TEXT, "b.md": b, "c.md": c})
    assert [group[:3] for group in wiki.vault.duplicates()] == [
        ("identical", 1.0, ["a.md", "a2.md"]),
        ("near", 0.818, ["a.md", "a2.md", "b.md", "c.md"]),
    ]
    assert sorted(wiki.rows("select path, other, kind from duplicates")) == [
        ("a.md", "a2.md", "identical"),
        ("a.md", "b.md", "near"),
        ("a2.md", "b.md", "near"),
        ("b.md", "c.md", "near"),
    ]


def test_what_a_template_says_makes_no_copy(wiki):
    wiki.write({"a.md": FORM, "b.md": FORM, "c.md": f"{FORM}\n\n{words('c', 20)}"})
    assert groups(wiki) == [("identical", "a.md", "b.md"), ("near", "a.md", "b.md", "c.md")]
    wiki.write({"templates/form.md": FORM})
    assert groups(wiki, passages=True) == []


def test_a_form_that_many_notes_fill_in_makes_no_copy_and_hides_none(wiki):
    form = FORM.replace("formw99", "{}") + "\n\n{}"
    wiki.write({f"{n}.md": form.format(n % 6, words(f"n{n}", 15)) for n in range(12)})
    assert groups(wiki, 0.5, passages=True) == []
    wiki.write({"a.md": form.format("a", TEXT), "b.md": edited(TEXT, 5)})
    assert groups(wiki) == [("near", "a.md", "b.md")]


def test_ticking_a_templates_boxes_alike_makes_no_copy(wiki):
    habits = "".join(f"- [ ] {words(f'h{number}', 3)}\n" for number in range(20))
    done = habits.replace("[ ]", "[x]")
    assert groups(wiki.write({"templates/day.md": habits, "a.md": done, "b.md": done})) == []


def test_a_little_shared_boilerplate_does_not_lower_the_similarity(wiki):
    text, footer = words("a", 44), "\n\n" + words("f", 10)
    wiki.write({"a.md": text + footer, "b.md": edited(text, 10, 20) + footer})
    before = wiki.vault.duplicates()
    assert len(before) == 1
    assert wiki.write({"templates/footer.md": footer}).vault.duplicates() == before


def test_many_copies_are_one_group_and_the_view_stays_small(wiki):
    wiki.write({f"{number}.md": TEXT for number in range(200)})
    assert [len(group.paths) for group in wiki.vault.duplicates()] == [200]
    assert wiki.rows("select count(*) from duplicates") == [(50 * 49 // 2 + 150,)]
    assert [finding.related for finding in wiki.findings("duplicate-note")] == ["0.md"] * 199


def test_a_symlink_is_no_copy(wiki):
    wiki.write({"notes/a.md": TEXT})
    try:
        (wiki.root / "b.md").symlink_to("notes/a.md")
        (wiki.root / "mirror").symlink_to("notes", target_is_directory=True)
    except OSError:
        pytest.skip("symlinks are not allowed here")
    assert wiki.rows("select path from notes order by 1") == [("b.md",), ("notes/a.md",)]
    assert groups(wiki, passages=True) == []


def test_a_scope_keeps_whole_groups_that_reach_into_it(wiki):
    wiki.write({"in/a.md": TEXT, "out/a.md": TEXT, "out/b.md": FORM, "out/c.md": FORM})
    assert groups(wiki, scope="in") == [("identical", "in/a.md", "out/a.md")]
    with pytest.raises(WikidbError, match="Did you mean 'out'"):
        wiki.vault.duplicates(scope="ot")


def test_copies_among_ignored_notes_are_shown_only_on_request(wiki):
    wiki.write({"wikidb.toml": 'ignore = ["old/**"]', "old/a.md": TEXT, "old/b.md": TEXT})
    assert groups(wiki) == []
    assert groups(wiki, scope="old") == [("identical", "old/a.md", "old/b.md")]


def test_a_passage_has_its_lines_in_each_note(wiki):
    one, two = words("p", 25), words("q", 25)
    wiki.write(
        {
            "a.md": f"---\nx: 1\n---\n\n# A\n{one}\n\n{two}\n\n{TEXT}\n\nA short line shared.",
            "b.md": f"{FORM}\r\n\r\n{one.replace('0 ', '0' + chr(10))}\r\n\r\n{two}\r\n",
            "c.md": f"A short line shared.\n\n{words('c')}",
        }
    )
    assert groups(wiki) == []
    (found,) = wiki.vault.duplicates(passages=True)
    assert found[:4] == ("passage", 1.0, ["a.md", "b.md"], [(6, 8), (3, 8)])
    assert found.excerpt == one[:99] + "…"


def test_a_passage_is_news_only_if_it_reaches_beyond_a_group(wiki):
    wiki.write({"a.md": f"{TEXT}\n\n{FORM}", "b.md": f"{TEXT}\n\n{edited(FORM, 5)}"})
    assert groups(wiki, passages=True) == [("near", "a.md", "b.md")]
    wiki.write({"c.md": f"{TEXT}\n\n{words('c')}"})
    assert groups(wiki, passages=True)[1:] == [("passage", "a.md", "b.md", "c.md")]
