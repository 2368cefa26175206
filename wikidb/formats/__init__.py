"""Output. A format is one module, in `report/` for findings or in `rows/` for query results."""

import os
from importlib import import_module
from typing import Any

from wikidb.text import require_choice


def format_names(family: str) -> list[str]:
    names = os.listdir(os.path.join(os.path.dirname(__file__), family))
    return sorted(name.removesuffix(".py") for name in names if name[0] not in "._")


def load_format(family: str, name: str) -> Any:
    require_choice("--format", name, format_names(family))
    return import_module(f"{__name__}.{family}.{name}")
