"""Frontmatter: all of it when it is valid, and every key that stands alone when it is not."""

import json
from collections.abc import Iterator
from typing import Any

import yaml

from wikidb.files.encoding import Unreadable
from wikidb.markdown import yaml_fixes
from wikidb.markdown.document import Document, Problem
from wikidb.markdown.fields import FIRST_LINE, FieldReader
from wikidb.markdown.yaml_reader import HANDLER, MAX_FRONTMATTER_BYTES, read_plain

_MOST_FAULTS = 1000  # past which the block is no frontmatter worth salvaging
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def read_frontmatter(note: Document, block: str) -> None:
    """Add a block's facts to the note. Raises Unreadable past a limit."""
    if len(block) * 4 > MAX_FRONTMATTER_BYTES and len(block.encode()) > MAX_FRONTMATTER_BYTES:
        raise Unreadable("its frontmatter is larger than the limit of 1 MiB")
    reader = FieldReader(note, block)
    if (entries := read_plain(block)) is not None:
        data, problem = reader.read_plain(entries), None
    else:
        data, problem = _read_yaml(reader, block)
    note.frontmatter = _to_json(data)
    note.frontmatter_status = "invalid" if problem else "valid"
    note.problems += reader.suspects()
    if problem:
        note.problems.append(problem)


def _read_yaml(reader: FieldReader, block: str) -> tuple[dict[str, Any], Problem | None]:
    data: dict[str, Any] = {}
    problem = None
    try:
        root = HANDLER.load(block)
    except yaml.YAMLError as error:
        problem = _salvage(reader, data, error)
    else:
        if isinstance(root, yaml.MappingNode):
            data = reader.read(root)
        elif root is not None:
            problem = Problem("invalid", FIRST_LINE, None, "it is not a list of keys and values")
    if reader.duplicate and not problem:
        line, key = reader.duplicate
        problem = Problem("invalid", line, None, f"the key '{key}' is given twice")
    return data, problem


def _salvage(reader: FieldReader, data: dict[str, Any], error: yaml.YAMLError) -> Problem:
    """Index the entries that parse alone, and describe the first that does not."""
    lines = reader.lines
    fixed_lines = list(lines)
    first_fault, faults = None, 0
    for start, stop in _entries(lines):
        entry = lines[start:stop]
        root, fault = _load(entry)
        if fault:
            first_fault = first_fault or _describe(fault, start, len(entry))
            faults += 1
            if faults > _MOST_FAULTS:
                break
            fixed_lines[start:stop] = _fix_entry(entry)
            root, _ = _load([yaml_fixes.quote_links(line) for line in entry])
        if isinstance(root, yaml.MappingNode):
            data.update(reader.read(root, start))
        elif not fault and root is not None:
            first_fault = first_fault or (start + FIRST_LINE, "this line is not `key: value`")
            fixed_lines[start] = yaml_fixes.fix_line(lines[start])
    line, cause = first_fault or _describe(error, 0, len(lines) - 1)
    edits = tuple(
        (number, new)
        for number, (old, new) in enumerate(zip(lines, fixed_lines, strict=True), FIRST_LINE)
        if new != old
    )
    if not edits or not _is_valid(fixed_lines):
        return Problem("invalid", line, None, cause)
    return Problem("invalid", line, None, cause, "\n".join(new for _, new in edits), edits)


def _entries(lines: list[str]) -> Iterator[tuple[int, int]]:
    """The range of lines that each top-level key covers."""
    start = 0
    for number, line in enumerate(lines):
        if number and line and line[0] not in " \t-#]}":
            yield start, number
            start = number
    yield start, len(lines)


def _load(lines: list[str]) -> tuple[yaml.Node | None, yaml.YAMLError | None]:
    try:
        return HANDLER.load("\n".join(lines) + "\n"), None
    except yaml.YAMLError as error:
        return None, error


def _fix_entry(entry: list[str]) -> list[str]:
    """Mend only the lines that fail even alone: the others may mean what they say."""
    if yaml_fixes.split_line(entry[0])[1].startswith(("|", ">")) and len(entry) > 1:
        return entry  # the lines of a block of text are not YAML
    return [
        yaml_fixes.fix_line(line) if line.startswith("\t") or _load([line])[1] else line
        for line in entry
    ]


def _is_valid(lines: list[str]) -> bool:
    root, _ = _load(lines)
    if not isinstance(root, yaml.MappingNode):
        return False
    reader = FieldReader(Document(), "\n".join(lines))
    reader.read(root)
    return reader.duplicate is None


def _describe(error: yaml.YAMLError, offset: int, length: int) -> tuple[int, str]:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        mark = error.problem_mark
        # An unclosed list or quote fails at the end; its opening is the place to look.
        if mark.line >= length - 1 and error.context_mark and mark.column == 0:
            mark = error.context_mark
        return min(mark.line, length - 1) + offset + FIRST_LINE, str(error.problem)
    return offset + FIRST_LINE, "it holds a control character"
