import re

from wikidb.messages import CATALOGUE


def test_every_message_has_the_same_values_in_both_languages():
    for key, (english, korean) in CATALOGUE.items():
        assert english != korean, key
        assert set(re.findall(r"\{[^}]*\}", english)) == set(re.findall(r"\{[^}]*\}", korean)), key
