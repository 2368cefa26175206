"""One run of `reconcile`, from the proposals' text to its result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wikidb.index.connection import Index
from wikidb.model import WikidbError
from wikidb.patch import file_patch, repository_prefix
from wikidb.reconcile.collect import collect
from wikidb.reconcile.issues import Decisions, read_decisions
from wikidb.reconcile.journal import apply_changes, recover, rolled_back
from wikidb.reconcile.lock import locked
from wikidb.reconcile.plan import Plan, make_plan
from wikidb.reconcile.records import Change, Record
from wikidb.reconcile.repeats import fingerprint, withhold_if_repeated
from wikidb.reconcile.report import report
from wikidb.reconcile.sources import Source, read_source, read_sources
from wikidb.similarity.lexicon import lexicon_with
from wikidb.similarity.matcher import Matcher
from wikidb.similarity.verdict import DEFAULT_THRESHOLD


@dataclass(frozen=True)
class Options:
    apply: bool = False
    allow_delete: bool = False
    threshold: float = DEFAULT_THRESHOLD
    # A map of ids to choices, or the file that holds one.
    decisions: Mapping[str, Any] | str | Path | None = None
    semantic: bool = False
    model: str | None = None  # naming one turns `semantic` on


@dataclass
class Result:
    root: Path
    plan: Plan
    record: Record | None = None  # of the apply, if anything was written

    @property
    def changes(self) -> list[Change]:
        return [Change(d.after.path, d.before.data, d.after.data or b"") for d in self.plan.drafts]

    @property
    def failures(self) -> list[str]:
        """What the verifications found. Any of it stops an apply."""
        return [check.detail for check in self.plan.verification if not check.passed]

    @property
    def undecided(self) -> list[str]:
        """The ids of the issues that withhold an item until someone decides them."""
        issues = (*self.plan.conflicts, *self.plan.reviews)
        return [issue.id for issue in issues if issue.status == "blocking"]

    @property
    def exit_status(self) -> int:
        return 1 if self.failures or self.undecided else 0

    @property
    def patch(self) -> bytes:
        """The change as `git apply` takes it."""
        prefix = repository_prefix(self.root)
        return b"".join(file_patch(*change, prefix) for change in self.changes)

    def as_json(self) -> dict[str, Any]:
        return {"deduplication_result": report(self.plan)}


def reconcile(
    index: Index, sources: Sequence[Source | str | Path], options: Options | None = None
) -> Result:
    """Each source is a file's path, `-` for standard input, or the proposals' own text."""
    options = options or Options()
    if not 0 < options.threshold <= 1:
        raise WikidbError(f"The threshold is {options.threshold}. Give one above 0 and up to 1.")
    encoding, warn = index.settings.encoding, index.warn
    texts = read_sources(sources, encoding)
    items = collect(texts, warn)
    choices = options.decisions or {}
    if isinstance(choices, str | Path):
        choices = read_decisions(read_source(choices, encoding), warn)
    decisions, matcher = Decisions(choices), _matcher(index, options)
    request = (
        [source.text for source in texts],
        sorted((str(key), str(choice)) for key, choice in choices.items()),
        (options.allow_delete, options.threshold, options.semantic, options.model),
        index.settings.reconcile,
    )

    def preview() -> Result:
        plan = make_plan(index, items, matcher, decisions, options.allow_delete)
        withhold_if_repeated(index.root, plan, request, warn)
        return Result(index.root, plan)

    if not options.apply:
        return preview()
    with locked(index.root, warn):
        if unfinished := recover(index.root):
            warn(rolled_back(unfinished))
        result = preview()
        if result.changes and not result.failures:
            as_read = result.plan.as_read
            mark = fingerprint(request, as_read | {c.path: c.after for c in result.changes})
            names = [Path(source.name).name for source in texts]
            result.record = apply_changes(index.root, result.changes, as_read, names, mark)
        return result


def _matcher(index: Index, options: Options) -> Matcher:
    own = index.settings.reconcile
    lexicon = lexicon_with(own.synonyms, own.exclusive)
    if not options.semantic and not options.model:
        return Matcher(lexicon, options.threshold)
    from wikidb.similarity.entailment import Entailment

    return Matcher(lexicon, options.threshold, Entailment(options.model))
