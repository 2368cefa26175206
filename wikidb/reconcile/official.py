"""Which items the notes that config names as official bear out."""

from wikidb.config.patterns import Globs
from wikidb.index.connection import Index
from wikidb.reconcile.entries import Entry
from wikidb.reconcile.outline import Outline
from wikidb.similarity.matcher import Matcher
from wikidb.similarity.wording import Wording


def find_support(index: Index, matcher: Matcher, entries: list[Entry]) -> dict[Entry, str]:
    """For each entry, the first official passage that says all that it does."""
    if not entries or not index.settings.reconcile.official:
        return {}
    official = Globs(index.settings.reconcile.official, "reconcile.official")
    wordings: list[Wording] = [entry.wording for entry in entries]
    places = [""] * len(entries)
    paths = index.db.execute("select path from notes order by path").fetchall()
    for path in (path for (path,) in paths if official.matches(path)):
        for passage in Outline(index.read_text(path) or "").passages:
            wordings.append(matcher.wording([(passage.text, passage.lead_in)]))
            places.append(f"{path}, line {passage.start + 1}")
    support: dict[Entry, str] = {}
    for (i, j), verdict in matcher.relate(wordings, len(entries), sure_only=True).items():
        if places[j] and verdict.second_covers:
            support.setdefault(entries[i], places[j])
    return support
