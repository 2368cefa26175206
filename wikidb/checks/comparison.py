"""Leaving out of a run's findings those that the baseline or a git revision has."""

from collections import Counter
from typing import TYPE_CHECKING

from wikidb.checks.baseline import read_baseline, write_baseline
from wikidb.checks.catalogue import Check
from wikidb.checks.known import Key, count_keys, looked_at, numbered
from wikidb.checks.remarks import remark
from wikidb.checks.report import BASELINE_FILE, Known, Request
from wikidb.checks.subjects import Subjects
from wikidb.checks.wording import Sentence
from wikidb.index.connection import Index
from wikidb.model import Finding, WikidbError

if TYPE_CHECKING:
    from wikidb.checks.since import Visit


class Comparison:
    """Made before the checks run, so that a bad baseline or revision stops the run at once."""

    def __init__(
        self,
        index: Index,
        request: Request,
        lang: str,
        subjects: Subjects,
        checks: list[Check],
        wanted: list[Check],
    ) -> None:
        """`wanted` are those of `checks` whose findings can fail the run, or were selected."""
        if request.write_baseline and (request.since is not None or not request.baseline):
            other = "--since" if request.baseline else "--no-baseline"
            raise WikidbError(f"--write-baseline does not go with {other}. Leave one out.")
        self._index, self._request, self._lang = index, request, lang
        self._subjects, self._checks = subjects, checks
        self._wanted = {check.id for check in wanted}
        self._accepted = read_baseline(index.root) if request.baseline else Counter()
        # Other `info` findings stay out: they fail nothing, and come and go with every new note.
        self._baselined = self._wanted | {key.check for key in self._accepted}
        self._commit = None
        if request.since is not None:
            from wikidb.checks.git import find_commit

            self._commit = find_commit(index.root, request.since)
        self.notices: list[Sentence] = []
        self.baseline: Known | None = None
        self.since: Known | None = None

    def needs(self, check: Check) -> bool:
        """Whether a count of the check's findings would not be enough."""
        return self._commit is not None or check.id in self._baselined

    def new_among(self, findings: list[Finding], visit: "Visit") -> list[Finding]:
        """Also writes the baseline if that was asked, and settles the counts and the notices."""
        found = list(numbered(findings))
        present = Counter(key for _, key, _ in found)
        known = self._accepted
        if self._request.write_baseline:
            known = self._accept(count_keys(f for f in findings if f.check in self._baselined))
            self.baseline = self._tally(known, present)
        elif known:
            self.baseline = total, fixed, _ = self._tally(known, present)
            if total:
                self._say("baseline-fixed" if fixed else "baseline", total=total, fixed=fixed)
        if self._commit:
            known = known | self._at_commit(self._commit, present, visit)
        return [finding for finding, key, occurrence in found if occurrence > known[key]]

    def _accept(self, present: Counter[Key]) -> Counter[Key]:
        old = self._accepted
        new = (old - self._looked_at(old)) | present
        write_baseline(self._index.root, new)
        added, dropped = (new - old).total(), (old - new).total()
        self._say(
            "baseline-written", file=BASELINE_FILE, total=new.total(), added=added, dropped=dropped
        )
        return new

    def _at_commit(self, commit: str, present: Counter[Key], visit: "Visit") -> Counter[Key]:
        from wikidb.checks.since import findings_at

        revision, unaudited = self._request.since, self._subjects.unaudited
        past = findings_at(commit, self._index, self._checks, unaudited, self._request, visit)
        wanted = Counter({key: n for key, n in past.keys.items() if key.check in self._wanted})
        self.since = total, fixed, _ = self._tally(wanted, present)._replace(commit=commit)
        if past.caveat:
            self._say(past.caveat, revision=revision)
        self._say("since", revision=revision, remaining=total - fixed, fixed=fixed)
        return past.keys

    def _tally(self, known: Counter[Key], present: Counter[Key]) -> Known:
        fixed = self._looked_at(known - present).total()
        return Known((known & present).total() + fixed, fixed)

    def _looked_at(self, known: Counter[Key]) -> Counter[Key]:
        return looked_at(known, self._index, self._checks, self._subjects)

    def _say(self, key: str, **values: object) -> None:
        self.notices.append(remark(key, self._lang, **values))
