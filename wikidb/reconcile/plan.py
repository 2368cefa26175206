"""From items to one change: compare, merge, settle, draft and verify. Nothing is written."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

from wikidb.config.patterns import Globs
from wikidb.index.connection import Index
from wikidb.markdown.outline import Outline
from wikidb.markdown.parse import parse_note
from wikidb.model import WikidbError
from wikidb.reconcile.conflicts import Conflicts
from wikidb.reconcile.documents import Documents
from wikidb.reconcile.drafts import Draft, make_drafts
from wikidb.reconcile.entries import Entry, compare_all
from wikidb.reconcile.groups import Groups
from wikidb.reconcile.issues import Decisions, Issue
from wikidb.reconcile.items import Item
from wikidb.reconcile.merges import Merge, join_overlapping_lists, settle_merges
from wikidb.reconcile.reviews import replace_sections, require_allow_delete, review_pairs
from wikidb.reconcile.similarity.matcher import Matcher
from wikidb.reconcile.verify import Verification, sentence_pairs, verify


@dataclass
class Plan:
    documents: Documents
    proposed: list[Entry]
    groups: Groups
    merges: list[Merge]
    conflicts: list[Issue]
    reviews: list[Issue]
    drafts: list[Draft]
    verification: list[Verification]

    @property
    def as_read(self) -> dict[str, bytes | None]:
        return {path: document.data for path, document in self.documents.read.items()}


def make_plan(
    index: Index, items: list[Item], matcher: Matcher, decisions: Decisions, allow_delete: bool
) -> Plan:
    documents = Documents(index.files, index.settings, index.warn)
    proposed = compare_all(items, documents, matcher)
    groups = Groups(proposed, documents.house_rules)
    disputes = Conflicts(groups, documents.house_rules, decisions, allow_delete)
    conflicts = disputes.settle(_official_support(index, matcher, disputes.disputed))
    merges = settle_merges(groups, decisions)
    join_overlapping_lists(groups, merges)
    reviews, stale = replace_sections(groups, documents, decisions, allow_delete)
    apart = [merge.entries for merge in merges if merge.is_undone]
    reviews += review_pairs(groups, decisions, apart)
    for group in groups.all():
        if group.is_written and group.state == "dropped":
            require_allow_delete(allow_delete, group.keeper.place)
    drafts = make_drafts(groups.all(), documents, stale, matcher)
    if message := decisions.unknown_id_message():
        if drafts:
            raise WikidbError(message)
        index.warn(message)  # it may have been carried out by an earlier apply
    apart += [[e for group in subject for e in group.entries] for subject in disputes.kept_together]
    verification = verify(drafts, index, documents, matcher, _kept_together(groups, apart))
    return Plan(documents, proposed, groups, merges, conflicts, reviews, drafts, verification)


def _kept_together(groups: Groups, apart: list[list[Entry]]) -> set[frozenset[object]]:
    """Return the sentence pairs kept on purpose: in one item, for review, or by a decision."""
    pairs = [pair for entries in apart for pair in combinations_with_replacement(entries, 2)]
    for group in groups.all():
        keeper = group.keeper
        if len(keeper.wording.statements) > 1:
            pairs.append((keeper, keeper))
        if group.is_new:
            pairs += [(keeper, other) for other in keeper.related("unsure")]
            pairs += [(keeper, other.keeper) for other in group.unsure.values()]
        elif group.is_written and group.members:  # its line may be rewritten for its priority
            pairs += [(keeper, other) for other in group.members[0].verdicts]
    return {both for a, b in pairs for both in sentence_pairs(a, b)}


def _official_support(index: Index, matcher: Matcher, entries: list[Entry]) -> dict[Entry, str]:
    """Map each entry to the first official passage that covers it."""
    if not entries or not index.settings.reconcile.official:
        return {}
    official = Globs(index.settings.reconcile.official, "reconcile.official")
    wordings = [entry.wording for entry in entries]
    places = [""] * len(entries)
    for path in filter(official.matches, index.column("select path from notes order by path")):
        for passage in Outline(parse_note(index.read_text(path))).passages:
            wordings.append(matcher.wording([(passage.text, passage.lead_in)]))
            places.append(f"{path}, line {passage.start + 1}")
    support: dict[Entry, str] = {}
    for (i, j), verdict in matcher.relate(wordings, len(entries), sure_only=True).items():
        if places[j] and verdict.second_covers:
            support.setdefault(entries[i], places[j])
    return support
