"""The file of accepted findings: sorted, with an entry on each line, so that it diffs well."""

import json
from collections import Counter
from typing import Any

from wikidb.checks.report import Key
from wikidb.files.source import FileSource
from wikidb.files.writing import write_files
from wikidb.model import BASELINE_FILE, WikidbError
from wikidb.text import nfc

FORMAT_VERSION = 1

_LARGEST = 256 * 1024 * 1024
_to_json = json.JSONEncoder(ensure_ascii=False).encode


def read_baseline(files: FileSource) -> Counter[Key]:
    """Return how many findings with each key are accepted; none if there is no file."""
    files.state_path()  # refuses a symlink
    text = files.read_text(BASELINE_FILE, limit=_LARGEST)
    if text is None:
        return Counter()
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        is_conflict = "\n<<<<<<< " in "\n" + text
        raise _damaged(
            "it holds a merge conflict" if is_conflict else f"it is not valid JSON ({error})"
        ) from None
    version = document.get("version") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise _damaged("it has no format version")
    if version > FORMAT_VERSION:
        raise WikidbError(
            f"{BASELINE_FILE} was written by a newer wikidb (format {version}), and was left "
            "alone. Upgrade wikidb, or pass --no-baseline."
        )
    if not isinstance(document.get("findings"), list):
        raise _damaged("it has no list of findings")
    accepted: Counter[Key] = Counter()
    for number, entry in enumerate(document["findings"], 1):
        key, count = _read_entry(entry, number)
        accepted[key] = max(accepted[key], count)  # a merge can leave an entry there twice
    return accepted


def write_baseline(files: FileSource, accepted: Counter[Key]) -> None:
    files.state_path()  # refuses a symlink
    write_files(files, {BASELINE_FILE: baseline_text(accepted).encode()})


def baseline_text(accepted: Counter[Key]) -> str:
    entries = ",".join(f"\n    {_entry(key, count)}" for key, count in sorted(accepted.items()))
    text = f'{{\n  "version": {FORMAT_VERSION},\n  "findings": [{entries}\n  ]\n}}\n'
    return text.encode(errors="backslashreplace").decode()


def _entry(key: Key, count: int) -> str:
    members = {name: text for name, text in key._asdict().items() if text or name == "path"}
    return _to_json(members | ({"count": count} if count > 1 else {}))


def _read_entry(entry: Any, number: int) -> tuple[Key, int]:
    if not isinstance(entry, dict) or not {"path", "check"} <= entry.keys():
        raise _damaged(f"entry {number} lacks a path or a check")
    count = entry.pop("count", 1)
    if type(count) is not int or not 0 < count < 2**32:
        raise _damaged(f"the count of entry {number} is not a whole number above zero")
    for name, value in entry.items():
        if name not in Key._fields:
            raise _damaged(f"entry {number} has the unknown key '{name}'")
        if not isinstance(value, str):
            raise _damaged(f"the {name} of entry {number} is not text")
    return Key(**{name: nfc(text) for name, text in entry.items()}), count


def _damaged(problem: str) -> WikidbError:
    return WikidbError(
        f"{BASELINE_FILE} is damaged: {problem}. Correct or restore it, or delete it and run "
        "`wikidb check --write-baseline`."
    )
