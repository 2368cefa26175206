"""An answer goes into a model's context, so it is kept small, and says where it was cut."""

from itertools import islice
from typing import Any

from wikidb.formats.json import to_json
from wikidb.model import WikidbError

Answer = dict[str, Any]

MOST_CHARACTERS = 24_000

# The most items of a list and characters of a text. The first that makes the answer fit is used.
_STEPS = (
    (1000, 20_000), (1000, 2000), (500, 2000), (250, 2000), (150, 1000), (100, 1000), (70, 1000),
    (50, 500), (35, 500), (25, 500), (15, 500), (10, 300), (5, 300), (3, 200), (1, 100),
)  # fmt: skip
_FEWEST_KEYS = 40  # more than any object of ours has, so only users' maps lose keys
_MOST_NOTICES = 10


def page(name: str, items: list[Any], offset: int, limit: int) -> Answer:
    """Return one page of a list, with its full length."""
    shown = items[offset : offset + limit]
    rest = len(items) - offset - len(shown)
    notice = f"{name}: {len(items):,} in all. Pass `offset` to go on after those shown."
    return {"total": len(items), name: shown, "truncated": [notice] if rest > 0 else []}


def bounded(answer: Answer) -> Answer:
    """Cut an answer to fit. `truncated` has a line for each cut, and is empty if it is whole."""
    body = {key: value for key, value in answer.items() if key != "truncated"}
    for items, characters in _STEPS:
        cutter = _Cutter(items, characters)
        cut = {key: cutter.cut(value, key) for key, value in body.items()}
        notices = [*cutter.notices.values(), *answer.get("truncated", ())]
        if len(notices) > _MOST_NOTICES:
            notices[_MOST_NOTICES:] = ["More was cut besides."]
        cut["truncated"] = notices
        if len(to_json(cut)) <= MOST_CHARACTERS:
            return cut
    raise WikidbError("The answer is too large, even when cut. Ask for less, as with `query`.")


class _Cutter:
    def __init__(self, items: int, characters: int) -> None:
        self._items, self._characters = items, characters
        self.notices: dict[str, str] = {}

    def cut(self, value: Any, where: str) -> Any:
        if isinstance(value, str):
            self._note(where, value, self._characters, "characters")
            return value[: self._characters] + "…" if len(value) > self._characters else value
        if isinstance(value, list | tuple):
            self._note(where, value, self._items, "items")
            return [self.cut(item, f"{where}[]") for item in value[: self._items]]
        if isinstance(value, dict):
            most = max(self._items, _FEWEST_KEYS)
            self._note(where, value, most, "keys")
            entries = islice(value.items(), most)
            return {key: self.cut(item, f"{where}.{key}") for key, item in entries}
        return value

    def _note(self, where: str, value: Any, most: int, unit: str) -> None:
        if len(value) > most:
            self.notices[where] = f"{where}: cut to the first {most:,} {unit}, to fit the answer."
