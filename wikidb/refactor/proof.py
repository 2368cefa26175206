"""A repair counts only if the file, parsed again, says what was meant and all else as before."""

from collections import Counter
from collections.abc import Iterable

from wikidb.edits.text import TextFile, UnsafeEdit
from wikidb.markdown.document import Document, Link, Tag


def proven(
    old: TextFile,
    new: TextFile,
    links: Iterable[Link] | None = None,
    tags: Iterable[Tag] | None = None,
) -> TextFile:
    """`new`, if it has these links and tags; by default those of `old`. Else raises UnsafeEdit."""
    before, after = old.document, new.document
    if (
        _links(after.links) != _links(before.links if links is None else links)
        or _tags(after.tags) != _tags(before.tags if tags is None else tags)
        or _rest(after) != _rest(before)
    ):
        raise UnsafeEdit
    return new


def _links(links: Iterable[Link]) -> Counter[object]:
    return Counter((x.kind, x.embed, x.target, x.anchor, x.field, x.commented) for x in links)


def _tags(tags: Iterable[Tag]) -> Counter[object]:
    return Counter((tag.tag, tag.origin, tag.commented) for tag in tags)


def _rest(note: Document) -> object:
    return (
        note.frontmatter_status,
        {field.key for field in note.fields},
        [(problem.kind, problem.subject) for problem in note.problems if problem.kind != "suspect"],
        [block for _, block in note.blocks],
        [url for _, url in note.urls],
    )
