"""The plain frontmatter that most notes have, read in a fraction of the YAML library's time.

It takes only blocks whose meaning is beyond doubt. A property test holds it against the library.
"""

import re
from functools import lru_cache

# text, column from 0, its quote if it has one
Scalar = tuple[str, int, str]
# key, whether it holds a list, and its values, each with its line from 0
Entry = tuple[str, bool, list[tuple[int, Scalar]]]

_QUOTED = r""""[^"\\]*"|'[^']*'"""
_ITEM = rf"""{_QUOTED}|\w[^,\[\]{{}}:#?]*+"""
_LINE = re.compile(
    r"(?:(?P<key>\w[\w-]{0,99}):|(?P<dash> *-))"
    rf"(?: +(?:(?P<one>{_QUOTED}|\w(?:[^:#]++|:(?=[^ ]))*+)|\[(?P<list>[^\[\]]*)\]))?"
)
_LIST = re.compile(rf" *(?:{_ITEM})(?: *, *(?:{_ITEM}))*+ *")
_ITEMS = re.compile(_ITEM)
_LONGEST_BLOCK = 10_000


def read_plain(block: str) -> list[Entry] | None:
    """The entries of `key: value`, `key: [a, b]` and `key:` over `- a`; None for anything else."""
    if len(block) > _LONGEST_BLOCK:
        return None
    entries: list[Entry] = []
    may_list, dash = False, None
    for number, line in enumerate(block.split("\n")):
        if not line:
            continue
        parts = _read_line(line)
        if parts is None:
            return None
        key, own_dash, is_list, scalars = parts
        if key:
            entries.append((key, is_list, [(number, scalar) for scalar in scalars]))
            may_list, dash = scalars == (("", len(key) + 1, ""),), None
        elif not may_list or is_list or dash not in (None, own_dash):
            return None
        elif dash is None:
            entries[-1], dash = (entries[-1][0], True, [(number, scalars[0])]), own_dash
        else:
            entries[-1][2].append((number, scalars[0]))
    return entries if len({entry[0] for entry in entries}) == len(entries) else None


@lru_cache(maxsize=2048)  # lines such as `status: draft` come again and again
def _read_line(line: str) -> tuple[str | None, str | None, bool, tuple[Scalar, ...]] | None:
    match = _LINE.fullmatch(line.rstrip(" ")) if line.isprintable() else None
    if match is None:
        return None
    key, dash, one, items = match.groups()
    if items is None:
        return key, dash, False, (_scalar(one or "", match.start("one") if one else match.end()),)
    if not _LIST.fullmatch(items):
        return None
    found = _ITEMS.finditer(line, *match.span("list"))
    return key, dash, True, tuple(_scalar(item[0], item.start()) for item in found)


def _scalar(written: str, column: int) -> Scalar:
    if written.startswith(("'", '"')):
        return written[1:-1], column, written[0]
    return written.rstrip(" "), column, ""
