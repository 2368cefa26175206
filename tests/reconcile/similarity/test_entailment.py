"""With the real model: `make test-semantic`."""

import json

import pytest

from benchmarks.reconcile import PAIRS, outcome, read_pairs
from wikidb.model import WikidbError
from wikidb.reconcile.similarity.entailment import Entailment
from wikidb.reconcile.similarity.lexicon import Lexicon
from wikidb.reconcile.similarity.matcher import Matcher

pytestmark = pytest.mark.semantic


def test_a_paraphrase_merges_only_with_the_model(wiki):
    proposals = "- Check isClosed after await\n- Verify BLoC dispose after async operation\n"

    def merged(*flags):
        done = wiki.run("reconcile", "-", "--format", "json", *flags, input=proposals, timeout=600)
        return json.loads(done.stdout)["deduplication_result"]["summary"]["duplicates_merged"]

    assert (merged(), merged("--semantic")) == (0, 1)


def test_the_model_adds_merges_and_no_wrong_one():
    lexical, semantic = Matcher(Lexicon()), Matcher(Lexicon(), model=Entailment())
    gained = [
        label
        for label, a, b in read_pairs(PAIRS / "tuning-pairs.txt")
        if outcome(semantic, a, b) != outcome(lexical, a, b)
    ]
    assert set(gained) == {"duplicate"}
    assert len(gained) >= 10


def test_a_folder_without_a_model_is_a_clear_error(tmp_path):
    with pytest.raises(WikidbError, match="Cannot load the model"):
        Entailment(str(tmp_path))
