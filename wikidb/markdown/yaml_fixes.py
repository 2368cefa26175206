"""The evident repairs for a line of frontmatter. The caller proves that they parse."""

import json
import re

from wikidb.markdown.syntax import link_list

# Indentation and dashes, perhaps a key, then the value.
_LINE = re.compile(r"( *(?:- +)*)((?:[\w][^:\[\]{}\"#]*):(?: +|$))?(.*)")
_NO_SPACE_AFTER_KEY = re.compile(r"([^\W\d][\w-]*):(?![/\s])(.+)")
_HASH_TAGS = re.compile(r"#[^\s,#\[\]]+(?:[ ,]+#?[^\s,#\[\]]+)*")
_BARE = re.compile(r"[^\W\d][\w/-]*")
_NOT_TEXT = {"null", "true", "false"}


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def flow_list(items: list[str]) -> str:
    spelt = (s if _BARE.fullmatch(s) and s.lower() not in _NOT_TEXT else quoted(s) for s in items)
    return f"[{', '.join(spelt)}]"


def split_line(line: str) -> tuple[str, str]:
    """Split a line into the text before its value, and the value."""
    match = _LINE.match(line)
    assert match  # every part is optional
    return line[: match.start(3)], match[3].rstrip()


def quote_links(line: str) -> str:
    """Quote a line's bare links. Return it unchanged if its value is anything else."""
    lead, value = split_line(line)
    links = link_list(value)
    if not links or not lead:
        return line
    fixed = quoted(value) if value == links[0] else flow_list(links)
    return lead + fixed + line[len(lead) + len(value) :]


def hash_tags(value: str) -> list[str] | None:
    """Return the tags of `#a #b`, which YAML reads as a comment."""
    if not _HASH_TAGS.fullmatch(value) or re.search(r"[^,] +[^# ]", value):
        return None
    return [tag.lstrip("#") for tag in re.split(r"[ ,]+", value)]


def fix_line(line: str) -> str:
    """Return the obvious fix for a line that does not parse, or else the line itself."""
    content = line.lstrip(" \t")
    indent = line[: len(line) - len(content)]
    if "\t" in indent:
        return indent.replace("\t", "  ") + content
    if (with_links := quote_links(line)) != line:
        return with_links
    lead, value = split_line(line)
    if not lead.strip():
        match = _NO_SPACE_AFTER_KEY.fullmatch(line)
        return f"{match[1]}: {match[2]}" if match else line
    if value.startswith("[") and value.endswith("]") and not re.search(r"[\[\]\"']", value[1:-1]):
        return lead + flow_list([item.strip() for item in value[1:-1].split(",") if item.strip()])
    return lead + quoted(value) if _is_evidently_text(value) else line


def _is_evidently_text(value: str) -> bool:
    # An unclosed list or quote, or a trailing comment, could be fixed in more than one way.
    if not value or " #" in value:
        return False
    if value[0] in "\"'":
        return value.count(value[0]) % 2 == 0 and not value.endswith(value[0])
    if value[0] in "[{":
        is_balanced = value.count("[") + value.count("{") == value.count("]") + value.count("}")
        return is_balanced and (value[-1] not in "]}," or value.startswith("{{"))
    return True
