"""Proposed and written texts side by side, and how each relates to the others."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import permutations

from wikidb.edits.text import TextFile
from wikidb.markdown.outline import Outline, Passage
from wikidb.markdown.syntax import ITEM_PREFIX
from wikidb.reconcile.documents import Documents
from wikidb.reconcile.items import Item, split_priority, with_priority
from wikidb.reconcile.similarity.matcher import Matcher
from wikidb.reconcile.similarity.verdict import DUPLICATES, EXACT, Verdict, Wording
from wikidb.text import nfc

_LINE_MARKS = re.compile(rf"\s*(?:#{{1,6}}\s+|{ITEM_PREFIX})?")
_FEWEST_WORDS_IN_A_HEADING = 3  # a shorter one is a label, not a rule


@dataclass(eq=False)
class Entry:
    """A proposed item, or a passage that is already written."""

    text: str
    wording: Wording
    path: str  # where it is, or would go
    is_task: bool
    priority: str | None
    is_under_ban: bool  # it stands under a lead-in such as "Never:"
    item: Item | None = None
    order: int = -1  # among the items
    passage: Passage | None = None
    # The verdict on this entry and each other that is not distinct from it.
    verdicts: dict["Entry", Verdict] = field(default_factory=dict, repr=False)
    compared_files: set[str] = field(default_factory=set, repr=False)

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.passage.start + 1}" if self.passage else self.path

    @property
    def label(self) -> str:
        return self.item.id if self.item else self.place

    @property
    def agent(self) -> str:
        return self.item.agent if self.item else self.path

    @property
    def content(self) -> str:
        return with_priority(self.text, self.priority)

    @property
    def is_done(self) -> bool:
        return self.passage is not None and self.passage.status in ("x", "X", "-")

    @property
    def may_swap(self) -> bool:
        return self.item is not None and self.item.action != "append"

    def link(self, other: "Entry", verdict: Verdict) -> None:
        self.verdicts[other], other.verdicts[self] = verdict, verdict.flipped()

    def related(self, *relations: str) -> dict["Entry", Verdict]:
        return {other: v for other, v in self.verdicts.items() if v.relation in relations}


def compare_all(items: list[Item], documents: Documents, matcher: Matcher) -> list[Entry]:
    """Return an entry for each item, with its verdicts on the others and on what is written."""
    proposed = [_proposed(item, n, documents, matcher) for n, item in enumerate(items)]
    task_files = {entry.path for entry in proposed if entry.is_task and entry.item}
    task_files -= {entry.path for entry in proposed if not entry.is_task} | documents.house_rules
    entries = list(proposed)
    for path, document in documents.read.items():
        entries += written_entries(document, matcher, path in task_files)
    pairs = matcher.relate([entry.wording for entry in entries], len(proposed))
    for (i, j), verdict in pairs.items():
        if j < len(proposed) and verdict.relation in DUPLICATES:
            # An item that names no file follows its duplicate to the file that this names.
            for entry, other in permutations((entries[i], entries[j])):
                if entry.item and not entry.item.file and entry.is_task == other.is_task:
                    entry.compared_files.add(other.path)
    for (i, j), verdict in pairs.items():
        if is_relevant(entries[i], entries[j], verdict):
            entries[i].link(entries[j], verdict)
    _find_whole_copies(proposed, documents)
    return proposed


def written_entries(document: TextFile, matcher: Matcher, holds_tasks: bool) -> Iterator[Entry]:
    for passage in document.outline.passages:
        if not _is_comparable(passage):
            continue
        is_task = holds_tasks or passage.status is not None
        text, priority = split_priority(passage.text) if is_task else (passage.text, None)
        wording = matcher.wording([(text, passage.lead_in)])
        is_under_ban = matcher.is_ban(passage.lead_in)
        yield Entry(text, wording, document.path, is_task, priority, is_under_ban, passage=passage)


def is_relevant(entry: Entry, other: Entry, verdict: Verdict) -> bool:
    """Return whether the verdict on a proposed entry and another is one to act on."""
    if other.item:
        return entry.is_task == other.is_task
    if other.path not in entry.compared_files:
        return False
    if verdict.relation == "exact":
        return entry.is_task == other.is_task or other.path == entry.path or entry.is_task
    if other.is_done:  # it settles only a task that asks for no more
        return entry.is_task and verdict.second_covers
    # A rule about tests does not do the task of adding them, but it can forbid it.
    return entry.is_task == other.is_task or (entry.is_task and verdict.relation == "conflict")


def _proposed(item: Item, order: int, documents: Documents, matcher: Matcher) -> Entry:
    lead_in = item.subsection or item.section or ""
    wording = _item_wording(item, lead_in, matcher)
    path = documents.target_of(item).path
    entry = Entry(item.text, wording, path, item.is_task, item.priority, matcher.is_ban(lead_in))
    entry.item, entry.order = item, order
    entry.compared_files = {path, *documents.house_rules}
    return entry


def _item_wording(item: Item, lead_in: str, matcher: Matcher) -> Wording:
    """Return the sentences of an item's passages, and whatever else it holds, verbatim."""
    if not item.is_block and "\n" not in item.text:
        return matcher.wording([(item.text, lead_in)])
    text = item.text if item.is_block else "- " + item.text.replace("\n", "\n  ")
    outline = Outline.of_fragment(text)
    passages = [passage for passage in outline.passages if _is_comparable(passage)]
    read = {line for passage in passages for line in range(passage.start, passage.end)}
    rest = _bare_lines([line for n, line in enumerate(outline.lines) if n not in read])
    verbatim = "\n".join(line for _, line in rest)
    return matcher.wording(
        [(passage.text, passage.lead_in or lead_in) for passage in passages],
        [verbatim] if verbatim else [],
    )


def _is_comparable(passage: Passage) -> bool:
    fewest = _FEWEST_WORDS_IN_A_HEADING if passage.kind == "heading" else 1
    return len(passage.text.split()) >= fewest


def _find_whole_copies(proposed: list[Entry], documents: Documents) -> None:
    """Link each multi-line item to a file that already has all of its lines, in order."""
    files: dict[str, tuple[list[tuple[int, str]], str]] = {}
    for entry in proposed:
        if entry.item is None or not (entry.item.is_block or "\n" in entry.text):
            continue
        wanted = [line for _, line in _bare_lines(entry.text.split("\n"))]
        for path in sorted(entry.compared_files):
            outline = documents.read[path].outline
            if path not in files:
                lines = _bare_lines(outline.lines)
                files[path] = lines, "".join(f"\n{line}" for _, line in lines) + "\n"
            lines, text = files[path]
            # A block joins a section of the same name, so its heading may stand further up.
            has_heading = entry.text.startswith("#") and f"\n{wanted[0]}\n" in text
            body = wanted[1:] if has_heading and len(wanted) > 1 else wanted
            if (offset := text.find("\n" + "\n".join(body) + "\n")) >= 0:
                first = text.count("\n", 0, offset)
                start, end = lines[first][0], lines[first + max(len(body), 1) - 1][0] + 1
                copy = Entry(
                    entry.text, entry.wording, path, entry.is_task, None, entry.is_under_ban
                )
                copy.passage = Passage("block", start, end, entry.text, "", "", None, "")
                entry.link(copy, EXACT)
                break


def _bare_lines(lines: list[str]) -> list[tuple[int, str]]:
    """Return the numbered lines that hold text, without the markup that writing may change."""
    bare = (split_priority(nfc(_LINE_MARKS.sub("", line, 1)).strip())[0] for line in lines)
    return [(number, line) for number, line in enumerate(bare) if line.strip("=-")]
