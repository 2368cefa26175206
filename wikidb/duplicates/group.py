"""One entry in the answer of `duplicates`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

IDENTICAL, NEAR, PASSAGE = KINDS = ("identical", "near", "passage")


class Group(NamedTuple):
    kind: str
    similarity: float  # of the least alike among the pairs that join it
    paths: Sequence[str]
    # Of a passage: its first and last line in each of `paths`, and how it begins.
    lines: Sequence[tuple[int, int]] = ()
    excerpt: str = ""

    def as_json(self) -> dict[str, Any]:
        found = {"kind": self.kind, "similarity": self.similarity, "paths": list(self.paths)}
        if self.kind == PASSAGE:
            found |= {"lines": [list(span) for span in self.lines], "excerpt": self.excerpt}
        return found
