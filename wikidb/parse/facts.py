"""What a parser finds. Lines and columns count from 1, in characters, from the top of the file."""

from typing import NamedTuple

Value = str | int | float | None


class Unreadable(Exception):
    """A file cannot be indexed. The message completes "Cannot be read: …"."""


class Link(NamedTuple):
    line: int
    col: int
    kind: str
    embed: int
    target: str
    anchor: str | None
    display: str | None
    field: str | None = None
    commented: int = 0


class Field(NamedTuple):
    key: str
    value: Value
    text: str | None
    type: str
    position: int | None
    line: int
    link: int | None  # where the note's `links` hold this value, if it is a link


class Tag(NamedTuple):
    tag: str
    line: int
    col: int
    origin: str
    commented: int = 0


class Heading(NamedTuple):
    line: int
    end_line: int
    level: int
    text: str


class Problem(NamedTuple):
    kind: str  # unreadable, invalid or suspect
    line: int | None
    subject: str | None
    cause: str
    mended: str | None = None
    # The lines to replace, as (line, new text), where doing so is sure to be right.
    edits: tuple[tuple[int, str], ...] = ()


class Note:
    """Everything that one file says."""

    def __init__(self) -> None:
        self.title: str | None = None
        self.opening_heading: Heading | None = None  # a heading that the body starts with
        self.words = 0
        self.frontmatter = "{}"
        self.frontmatter_status = "none"
        self.fields: list[Field] = []
        self.inline_fields: list[Field] = []
        self.links: list[Link] = []
        self.urls: list[tuple[int, str]] = []
        self.tags: list[Tag] = []
        self.aliases: list[tuple[int, str]] = []
        self.headings: list[Heading] = []
        self.blocks: list[tuple[int, str]] = []
        self.html_ids: list[str] = []
        self.tasks: list[tuple[int, str, str]] = []  # line, status, text
        self.suppressions: list[tuple[int | None, str]] = []  # line (None: the note), check
        self.problems: list[Problem] = []
