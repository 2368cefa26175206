"""Data as YAML that reads well, and that cannot steer a terminal."""

from typing import Any

import yaml

from wikidb.formats.json import to_json
from wikidb.text import printable

_TAG = "tag:yaml.org,2002:"


def to_yaml(data: dict[str, Any]) -> str:
    # The emitter in C is several times faster, but it escapes emoji, and not every build has it.
    can_use_c = yaml.__with_libyaml__ and max(to_json(data)) <= "\uffff"
    dumper: Any = yaml.CSafeDumper if can_use_c else yaml.SafeDumper
    text: str = yaml.serialize(_node(data), Dumper=dumper, allow_unicode=True, width=1 << 30)
    # YAML leaves the marks that reorder a line as they are. By now they are inside quotes.
    return "\n".join(map(printable, text.split("\n")))


def _node(value: Any) -> yaml.Node:
    if isinstance(value, dict):
        pairs = [(_node(key), _node(inner)) for key, inner in value.items()]
        return yaml.MappingNode(_TAG + "map", pairs)
    if isinstance(value, list):
        return yaml.SequenceNode(_TAG + "seq", [_node(inner) for inner in value])
    if not isinstance(value, str):
        return yaml.representer.SafeRepresenter().represent_data(value)
    # Lines as a block; anything that could steer a terminal, escaped.
    is_safe = printable(flat := value.replace("\n", " ")) == flat
    style = '"' if not is_safe else "|" if "\n" in value else None
    return yaml.ScalarNode(_TAG + "str", value.encode(errors="replace").decode(), style=style)
