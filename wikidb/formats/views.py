"""The public views, for a terminal and for the reference page."""

from collections.abc import Iterator

from wikidb.formats.markdown_text import code, table
from wikidb.formats.report.terminal import Paint
from wikidb.query.schema import View


def terminal_lines(view: View, paint: Paint) -> Iterator[str]:
    yield f"{paint('bold', view.name)}: {view.summary}"
    width = max(len(column.name) for column in view.columns)
    for name, meaning, example in view.columns:
        yield f"  {name:<{width}}  {meaning}  {paint('dim', f'e.g. {example}')}"
    yield f"  {paint('good', view.example)}"


def markdown_lines(view: View) -> Iterator[str]:
    yield from (f"### {view.name}", "", view.summary, "")
    rows = ((code(name), meaning, code(str(example))) for name, meaning, example in view.columns)
    yield from table(("Column", "Meaning", "Example"), rows)
    yield from ("", "```sql", view.example, "```")
