"""Finding, merging and checking a vault's settings."""

import json
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from wikidb.config.settings import Obsidian, Settings
from wikidb.config.validate import BadValue, build
from wikidb.files.source import FileSource
from wikidb.model import CONFIG_FILE, WikidbError
from wikidb.text import did_you_mean

_PRESETS = Path(__file__).parent / "presets"
_TEMPLATE_SETTINGS = {
    "templates.json": "folder",
    "plugins/templater-obsidian/data.json": "templates_folder",
}
SETTINGS_FILES = (CONFIG_FILE, *(f".obsidian/{file}" for file in ("app.json", *_TEMPLATE_SETTINGS)))


def load_settings(files: FileSource, preset: str | None = None) -> Settings:
    """Load a vault's settings. `preset` overrides the one that its config names."""
    text = files.read_text(CONFIG_FILE, limit=1024 * 1024)
    try:
        own = tomllib.loads(text or "")
    except (ValueError, RecursionError) as error:
        raise WikidbError(f"{CONFIG_FILE} is not valid TOML: {error}. Correct that line.") from None
    try:
        origin: Any = "option"
        if preset is None and "preset" in own:
            preset, origin = build(str, own["preset"], "preset"), "config"
        elif preset is None and text is None:
            preset, origin = detect_preset(files), "detected"
        base = {} if preset is None else _preset(preset, origin)
        if isinstance(taxonomy := own.get("taxonomy"), dict) and "tags" in taxonomy:
            base = {**base, "taxonomy": {}}  # listed tags stand in for the preset's note
        settings: Settings = build(Settings, _merge(base, own))
        _check_meaning(settings)
    except BadValue as error:
        raise WikidbError(f"{CONFIG_FILE}: {error}") from None
    return settings._replace(
        preset=preset,
        preset_origin=None if preset is None else origin,
        has_config_file=text is not None,
        obsidian=_obsidian_settings(files),
    )


def detect_preset(files: FileSource) -> str | None:
    """Return the preset whose marker file the vault has."""
    return next((name for name, data in _presets().items() if files.exists(data["detect"])), None)


@cache
def _presets() -> dict[str, dict[str, Any]]:
    files = sorted(_PRESETS.glob("*.toml"))
    return {file.stem: tomllib.loads(file.read_text(encoding="utf-8")) for file in files}


def _preset(name: str, origin: str) -> dict[str, Any]:
    if name in _presets():
        return _presets()[name]
    hint = did_you_mean(name, _presets()) or f" The presets are: {', '.join(_presets())}."
    where = CONFIG_FILE if origin == "config" else "--preset"
    raise WikidbError(f"{where}: there is no preset '{name}'.{hint}")


def _merge(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in own.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_tables else value
    return merged


def _check_meaning(settings: Settings) -> None:
    if settings.encoding is not None:
        try:
            b"a".decode(settings.encoding, "ignore")
        except (LookupError, ValueError):
            common = ["cp949", "euc-kr", "cp1252", "latin-1", "shift_jis", "gbk", "big5"]
            hint = did_you_mean(settings.encoding, common) or " Try one such as cp949."
            raise BadValue(f"encoding '{settings.encoding}' is not known.{hint}") from None
    for name, category in settings.categories.items():
        needs_parent = category.needs_parent or category.needs_parent_if
        if needs_parent and not settings.hierarchy.parent_headings:
            raise BadValue(
                f"categories.{name} needs a parent, but no heading is named for that. "
                "Add parent_headings under [hierarchy]."
            )


def _obsidian_settings(files: FileSource) -> Obsidian:
    filters = _setting(files, "app.json", "userIgnoreFilters")
    folders = [_setting(files, file, key) for file, key in _TEMPLATE_SETTINGS.items()]
    return Obsidian(
        tuple(item for item in filters if item and isinstance(item, str))
        if isinstance(filters, list)
        else (),
        tuple(item.strip("/") for item in folders if isinstance(item, str) and item.strip("/")),
    )


def _setting(files: FileSource, file: str, key: str) -> Any:
    """Read one of Obsidian's settings. As in Obsidian, a damaged file gives the default."""
    try:
        data = json.loads(files.read(f".obsidian/{file}") or "{}")
    except (WikidbError, ValueError, RecursionError):
        return None
    return data.get(key) if isinstance(data, dict) else None
