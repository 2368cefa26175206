"""A wiki of any size in the layout of the preset `llm-wiki`, with about one fault in 20 notes.

python -m benchmarks.generate FOLDER NOTES
"""

import random
import shutil
import sys
from itertools import accumulate
from pathlib import Path

_TAGS = ["backend", "infra", "redis", "kafka", "caching", "locking", "debugging", "design", "회고"]
_FAULT_RATE = 0.01

# Of every hundred notes, the first is a project, the next 14 are its branches, and so on.
_LAYOUT = (
    [("raw/project-notes", "project-note")]
    + [("raw/branch-notes", "branch-note")] * 14
    + [("raw/errors", "error-note")] * 35
    + [("raw/daily-notes", "daily-note")] * 20
    + [("wiki/concepts", "concept")] * 30
)


def scratch_vault(scratch: Path, source: str) -> Path:
    """A vault in `scratch` that may be changed: a copy of one, or a number of generated notes."""
    vault = scratch / "vault"
    if source.isdigit():
        write_vault(vault, int(source))
    else:
        without_git = shutil.ignore_patterns(".git")
        shutil.copytree(source, vault, ignore=without_git, copy_function=shutil.copyfile)
    return vault


def write_vault(folder: Path, notes: int, seed: int = 1) -> None:
    writer = _Writer(notes, seed)
    for subfolder in {"rules", ".obsidian", *(name for name, _ in _LAYOUT)}:
        (folder / subfolder).mkdir(parents=True)
    bullets = "".join(f"- `{tag}`\n" for tag in _TAGS)
    (folder / "rules/tag-taxonomy.md").write_bytes(f"## L1\n\n{bullets}".encode())
    (folder / "wikidb.toml").write_bytes(b'preset = "llm-wiki"\n')
    for number, name in enumerate(writer.names):
        path = folder / _LAYOUT[number % 100][0] / f"{name}.md"
        path.write_bytes("\n".join(writer.lines(number)).encode())


class _Writer:
    def __init__(self, notes: int, seed: int) -> None:
        self._random = random.Random(seed)
        self._words = [self._word() for _ in range(20_000)]
        self._weights = list(accumulate(1 / rank for rank in range(1, len(self._words) + 1)))
        self.names = [f"{self._word()}-{self._word()}-{number}" for number in range(notes)]

    def lines(self, number: int) -> list[str]:
        place, first = number % 100, number - number % 100
        lines = [*self._frontmatter(number, self.names[first]), f"# {self.names[number]}", ""]
        if 0 < place < 50 and not self._is_faulty():
            parent = first if place < 15 else first + 1 + place % 14
            lines += ["## Parent", "", f"- [[{self.names[parent]}]]", ""]
        lines += ["## Summary", ""]
        for _ in range(self._random.randint(3, 7)):
            lines += [
                f"{self._sentence()} {self._link()} {self._sentence()} {self._sentence()}",
                "",
            ]
        if self._is_faulty():
            lines += [f"See [[{self._random.choice(self.names)[1:]}]].", ""]
        lines += ["## Details", "", "```sh", "[[ -f x ]] && echo '#no'", "```", ""]
        lines += [f"- [{self._random.choice(' x')}] {self._sentence()}", ""]
        if place == 0:
            children = [
                name for name in self.names[first + 1 : first + 15] if not self._is_faulty()
            ]
            lines += ["## Cluster", "", *(f"- [[{name}]]" for name in children), ""]
        return lines

    def _frontmatter(self, number: int, project: str) -> list[str]:
        name, category = self.names[number], _LAYOUT[number % 100][1]
        day = f"2025-{self._random.randint(1, 12):02}-{self._random.randint(1, 28):02}"
        tags = self._random.sample(_TAGS, 3) + ["Misc"] * self._is_faulty()
        own = {
            "project-note": ["status_label: active", f"last_reviewed: {day}"],
            "branch-note": ["status_label: merged", f"created: {day}", f"branch: feat/{name}"],
            "error-note": ["status_label: open", f"created: {day}"],
            "daily-note": [f"date: {day}"],
            "concept": ["confidence: high", f"last_reviewed: {day}"],
        }[category]
        shared = [f'title: "{name}"', f"source_type: {category}", "status: draft"]
        related = [] if self._is_faulty() else [f"related_projects: [{project}]"]
        return ["---", *shared, f"tags: [{', '.join(tags)}]", *related, *own, "---", ""]

    def _link(self) -> str:
        ending = self._random.choice(["", "", "", "", "|see this", "#Summary"])
        return f"[[{self._random.choice(self.names)}{ending}]]"

    def _sentence(self) -> str:
        length = self._random.randint(8, 18)
        return (
            " ".join(self._random.choices(self._words, cum_weights=self._weights, k=length)) + "."
        )

    def _word(self) -> str:
        choose, length = self._random.choice, self._random.randint(2, 4)
        if self._random.random() < 0.2:
            return "".join(chr(0xAC00 + 28 * self._random.randrange(399)) for _ in range(length))
        return "".join(choose("bcdfghjlmnprstw") + choose("aeiou") for _ in range(length))

    def _is_faulty(self) -> bool:
        return self._random.random() < _FAULT_RATE


if __name__ == "__main__":
    write_vault(Path(sys.argv[1]), int(sys.argv[2]))
