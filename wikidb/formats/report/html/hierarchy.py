"""The hubs and what hangs from them. It is a graph: a note may have two parents, or a cycle."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from wikidb.checks.report import Report
from wikidb.checks.scopes import scope_paths
from wikidb.index.connection import Index
from wikidb.model import WikidbError

Edges = Mapping[str, list[str]]


def hierarchy(index: Index, report: Report) -> dict[str, Any] | None:
    """The notes in scope with all their ancestors. Children and roots are places in `paths`."""
    parents: dict[str, list[str]] = {}
    for child, parent in index.db.execute("select child, parent from parents order by 1, 2"):
        parents.setdefault(child, []).append(parent)
        parents.setdefault(parent, [])
    if not parents:
        return None
    paths = sorted(_reached(parents.keys() & _in_scope(index, report, parents), parents))
    children: dict[str, list[str]] = {path: [] for path in paths}
    for child in paths:
        for parent in parents[child]:
            children[parent].append(child)
    place = {path: number for number, path in enumerate(paths)}
    tree = {
        "paths": paths,
        "children": [[place[child] for child in children[path]] for path in paths],
        "roots": [place[root] for root in _roots(paths, parents, children)],
    }
    return tree if paths else None


def _in_scope(index: Index, report: Report, everything: Collection[str]) -> Collection[str]:
    reported = {path for f in report.findings for path in (f.path, f.related) if path}
    try:
        paths = scope_paths(index, report.scope)
    except WikidbError:  # paths on the command line, which are no scope
        return reported
    return everything if paths is None else paths | reported


def _roots(paths: list[str], parents: Edges, children: Edges) -> list[str]:
    """The notes with no parent, and one note of each cycle that hangs from none of those."""
    roots = [path for path in paths if not parents[path]]
    shown = _reached(roots, children)
    for path in paths:
        if path not in shown:
            climbed = set()
            while path not in climbed:
                climbed.add(path)
                path = parents[path][0]
            roots.append(path)
            shown |= _reached([path], children, shown)
    return roots


def _reached(starts: Iterable[str], edges: Edges, skipped: Collection[str] = ()) -> set[str]:
    reached = set(starts)
    waiting = list(reached)
    while waiting:
        for path in edges[waiting.pop()]:
            if path not in reached and path not in skipped:
                reached.add(path)
                waiting.append(path)
    return reached
