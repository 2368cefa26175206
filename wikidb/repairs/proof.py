"""A repair counts only if the file, parsed again, says what was meant and all else as before."""

from collections import Counter
from collections.abc import Iterable

from wikidb.parse.facts import Link, Note, Tag
from wikidb.repairs.draft import Draft, Unsafe


def proven(
    old: Draft,
    new: Draft,
    links: Iterable[Link] | None = None,
    tags: Iterable[Tag] | None = None,
) -> Draft:
    """`new`, if it has these links and tags; by default those of `old`. Else raises Unsafe."""
    before, after = old.note, new.note
    if (
        _links(after.links) != _links(before.links if links is None else links)
        or _tags(after.tags) != _tags(before.tags if tags is None else tags)
        or _rest(after) != _rest(before)
    ):
        raise Unsafe
    return new


def _links(links: Iterable[Link]) -> Counter[object]:
    return Counter((x.kind, x.embed, x.target, x.anchor, x.field, x.commented) for x in links)


def _tags(tags: Iterable[Tag]) -> Counter[object]:
    return Counter((tag.tag, tag.origin, tag.commented) for tag in tags)


def _rest(note: Note) -> object:
    return (
        note.frontmatter_status,
        {field.key for field in note.fields},
        [(problem.kind, problem.subject) for problem in note.problems if problem.kind != "suspect"],
        [block for _, block in note.blocks],
        [url for _, url in note.urls],
    )
