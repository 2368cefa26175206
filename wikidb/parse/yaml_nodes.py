"""A frontmatter block as YAML nodes, which keep their lines and their duplicate keys."""

import json
import re
from typing import Any

import yaml
from frontmatter.default_handlers import YAMLHandler

from wikidb.parse.facts import Unreadable

MAX_FRONTMATTER_BYTES = 1024 * 1024
MAX_DEPTH = 64
TOO_DEEP = f"its frontmatter nests deeper than the limit of {MAX_DEPTH}"

# The base loader guesses no types, so YAML 1.1's `no` and `12:30` never come up.
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

# libyaml reads YAML 1.1: it breaks lines at the first three of these and rejects `[what?]`.
# Noncharacters stand in for them while it parses.
_HIDDEN = "\x85\u2028\u2029?"
_STAND_INS = "\ufdd0\ufdd1\ufdd2\ufdd3"
_HIDE_BREAKS = str.maketrans(_HIDDEN[:3], _STAND_INS[:3])
_REVEAL = str.maketrans(_STAND_INS, _HIDDEN)
_OLD_BREAKS = re.compile(f"[{_HIDDEN[:3]}]")
_INNER_QUESTION_MARK = re.compile(r"(?<=[^\s\[{,])\?|\?(?=\S)|(?<=\w )\?")
_ESCAPED_PAIR = re.compile(r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}")


class NodeHandler(YAMLHandler):
    """python-frontmatter's YAML handler, held to Obsidian's fences and to exact lines."""

    FM_BOUNDARY = re.compile(r"^---[ \t]*$", re.MULTILINE)

    def block_and_body(self, text: str) -> tuple[str | None, str]:
        """The lines between the fences, or None if there is no frontmatter, and the rest."""
        if not self.detect(text):
            return None, text
        try:
            block, body = self.split(text)
        except ValueError:  # never closed
            return None, text
        return block[1:], body[1:]

    def load(self, fm: str, **kwargs: object) -> Any:
        """The root node, or None for an empty block. Raises YAMLError or Unreadable."""
        has_old_breaks = not fm.isascii() and _OLD_BREAKS.search(fm)
        try:
            if not has_old_breaks:
                return _compose(fm)
        except yaml.YAMLError:
            if "?" not in fm and "\\u" not in fm:
                raise
        eased = _INNER_QUESTION_MARK.sub(_STAND_INS[3], fm.translate(_HIDE_BREAKS))
        root = _compose(_ESCAPED_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), eased))
        _reveal(root)
        return root


HANDLER = NodeHandler()


def _compose(block: str) -> yaml.Node | None:
    # The C composer recurses without a guard, so measure any block that could be deep.
    if len(block) > 200 and sum(map(block.count, "[{-?:")) > 200:
        _refuse_depth(block)
    root: yaml.Node | None = yaml.compose(block, _Loader)
    return root


def _refuse_depth(block: str) -> None:
    depth = 0
    try:
        for event in yaml.parse(block, _Loader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise Unreadable(TOO_DEEP)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # libyaml looks ahead, and met its own limit
            raise Unreadable(TOO_DEEP) from None
        raise


def _reveal(root: yaml.Node | None) -> None:
    pending, seen = [root] if root else [], set()
    while pending:
        node = pending.pop()
        if id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, yaml.ScalarNode):
            node.value = node.value.translate(_REVEAL)
        elif isinstance(node, yaml.SequenceNode):
            pending += node.value
        else:
            pending += [part for pair in node.value for part in pair]
