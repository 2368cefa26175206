"""The Markdown structure of a body, from pyromark. Offsets count UTF-8 bytes."""

from typing import Any

import pyromark

_INLINE = pyromark.Options.ENABLE_MATH | pyromark.Options.ENABLE_FOOTNOTES
_MARKDOWN = pyromark.Markdown(options=_INLINE | pyromark.Options.ENABLE_TABLES)
_ROW_MARKDOWN = pyromark.Markdown(options=_INLINE)

Span = tuple[int, int]


class Structure:
    """Where a body holds code, HTML, headings and Markdown links."""

    def __init__(self, text: str, data: bytes) -> None:
        self.data = data
        self.opaque: list[Span] = []  # code and math
        self.html: list[Span] = []
        self.headings: list[tuple[int, int, int]] = []  # start, end, level
        self.links: list[tuple[int, int, int, str]] = []  # start, end, embed, destination
        self.tables: list[Span] = []
        self.breaks: set[int] = set()  # ends of the line breaks that lie inside a block
        self._walk(_MARKDOWN.events_with_range(text, merge_text=True), 0)

    def _walk(self, events: Any, shift: int) -> None:
        container_end = cell_end = 0
        for event, span in events:
            if type(event) is str:
                if event != "Rule":
                    self.breaks.add(span["end"])
            elif "Text" in event:
                pass
            elif "End" in event:
                if event["End"] == "TableRow" and span["end"] - cell_end > 2:
                    self._reread_row(span["start"], span["end"], cell_end)
            elif "Start" not in event:
                self._leaf(event, span["start"] + shift, span["end"] + shift)
            elif type(tag := event["Start"]) is str:
                if tag == "TableCell":
                    cell_end = span["end"]
                elif tag == "HtmlBlock":
                    self.html.append((span["start"], span["end"]))
            elif "Heading" in tag:
                if span["start"] >= container_end:
                    level = int(tag["Heading"]["level"][1])
                    self.headings.append((span["start"], span["end"], level))
            elif link := tag.get("Link") or tag.get("Image"):
                scheme = "mailto:" if link["link_type"] == "Email" else ""
                start, end = span["start"] + shift, span["end"] + shift
                self.links.append((start, end, int("Image" in tag), scheme + link["dest_url"]))
            elif "CodeBlock" in tag:
                self.opaque.append((span["start"], span["end"]))
            elif "Table" in tag:
                self.tables.append((span["start"], span["end"]))
            elif span["end"] > container_end:  # a list, a quote or a footnote
                container_end = span["end"]

    def _leaf(self, event: Any, start: int, end: int) -> None:
        if "Code" in event or "DisplayMath" in event:
            self.opaque.append((start, end))
        elif "InlineHtml" in event:
            self.html.append((start, end))
        elif "InlineMath" in event:
            # `$5-$6` is two prices, and `[[a$]] [[$b]]` two links.
            math = event["InlineMath"]
            closes_a_link = "]]" in math.partition("[[")[0] and "[" not in math.partition("]]")[0]
            if not closes_a_link and not self.data[end : end + 1].isdigit():
                self.opaque.append((start, end))

    def _reread_row(self, start: int, end: int, cell_end: int) -> None:
        """Read a row with surplus cells as one line: the table parser drops what they hold."""
        if not self.data[cell_end:end].strip(b"| \t\n"):
            return
        for found in (self.opaque, self.html, self.links):
            while found and found[-1][0] >= start:
                found.pop()
        # The pipe in front keeps the row from opening a block.
        row = "|" + self.data[start:end].decode()
        self._walk(_ROW_MARKDOWN.events_with_range(row, merge_text=True), start - 1)
