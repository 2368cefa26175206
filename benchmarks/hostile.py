"""Vaults made to be slow. Each is checked at two sizes: if time is linear, the ratio is at most 4.

python -m benchmarks.hostile [WORD]
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.timing import WIKIDB, run

Files = dict[str, str]

_MEGABYTE = 1_000_000
_HIERARCHY = 'hierarchy = { parent_headings = ["Up"], cluster_headings = ["Down"] }'


def _repeated(unit: str, head: str = "", tail: str = "") -> tuple[int, Callable[[int], Files]]:
    return _MEGABYTE, lambda size: {"a.md": head + unit * (size // len(unit)) + tail}


def _one_name(count: int) -> Files:
    return {f"{n}/same.md": "[[same]] [[0/same]]" for n in range(count)} | {"a.md": "[[same]]"}


def _wide_hub(count: int) -> Files:
    hub = "## Down\n" + "".join(f"- [[c{n}]]\n" for n in range(0, count, 2))
    children = {f"c{n}.md": "## Up\n[[hub]]" for n in range(count)}
    return children | {"hub.md": hub, "wikidb.toml": _HIERARCHY}


def _long_cycle(count: int) -> Files:
    names = [f"{n * 7919 % count}" for n in range(count)]
    notes = {f"{name}.md": f"## Up\n[[{names[n - 1]}]]" for n, name in enumerate(names)}
    return notes | {"wikidb.toml": _HIERARCHY}


def _numbered(template: str, head: str = "", tail: str = "") -> Callable[[int], Files]:
    return lambda count: {"a.md": head + "".join(map(template.format, range(count))) + tail}


CASES: dict[str, tuple[int, Callable[[int], Files]]] = {
    **{
        f"a megabyte of {unit!r}": _repeated(unit)
        for unit in ("[[", "`", "` ``", "%%", "%% \n", "$$\n", "[a](", "> ", "- ", "<!--", "|\n-|")
    },
    "one line of links": _repeated("한 [[a]] #t "),
    "one line of fields": _repeated("[a:: b] "),
    "one line of backslashes": _repeated("\\", tail="[[a]]"),
    "invalid frontmatter": _repeated("a: b: c\n", "---\n", "---\n"),
    "many broken links": (50_000, _numbered("[[gone {0}]]\n")),
    "many broken anchors": (20_000, _numbered("# h{0}\n[[#x{0}]] [a](#y{0})\n")),
    "many headings alike": (20_000, _numbered("# h\n## i\n[[#h#i]]\n")),
    "many tags": (50_000, _numbered("#t{0}a #T{0}as\n")),
    "notes with one name": (10_000, _one_name),
    "a hub with many children": (50_000, _wide_hub),
    "a long cycle of parents": (10_000, _long_cycle),
}


def _measure(files: Files) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        vault = Path(folder, "vault")
        for name, text in files.items():
            (vault / name).parent.mkdir(parents=True, exist_ok=True)
            (vault / name).write_bytes(text.encode())
        cost = run([*WIKIDB, "check", "--vault", vault, "--db", Path(folder, "db")])
    return cost.cpu_seconds, cost.megabytes


def main() -> None:
    print(f"{'':32}{'size':>10}{'CPU s':>8}{'MB':>6}{'× a quarter':>13}")
    for name, (size, make) in CASES.items():
        if all(word in name for word in sys.argv[1:]):
            (quarter, _), (seconds, megabytes) = _measure(make(size // 4)), _measure(make(size))
            ratio = seconds / quarter
            print(f"{name:32}{size:>10,}{seconds:>8.1f}{megabytes:>6.0f}{ratio:>13.1f}", flush=True)


if __name__ == "__main__":
    main()
