"""Finding, merging and checking a vault's settings."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from wikidb.config.obsidian import read_obsidian_settings
from wikidb.config.settings import Settings
from wikidb.config.validate import BadValue, build
from wikidb.disk import read_inside
from wikidb.model import WikidbError
from wikidb.parse.decode import decode_input
from wikidb.text import did_you_mean

CONFIG_FILE = "wikidb.toml"

_PRESETS = Path(__file__).parent / "presets"


def load_settings(root: Path, preset: str | None = None) -> Settings:
    """The settings of the vault at `root`. `preset` overrides the one that its config names."""
    data = read_inside(root, CONFIG_FILE, 1024 * 1024)
    try:
        own = {} if data is None else tomllib.loads(decode_input(data, CONFIG_FILE))
    except (ValueError, RecursionError) as error:
        raise WikidbError(f"{CONFIG_FILE} is not valid TOML: {error}. Mend that line.") from None
    try:
        origin: Any = "option"
        if preset is None and "preset" in own:
            preset, origin = build(str, own["preset"], "preset"), "config"
        elif preset is None and data is None:
            preset, origin = detect_preset(root), "detected"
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
        has_config_file=data is not None,
        obsidian=read_obsidian_settings(root),
    )


def detect_preset(root: Path) -> str | None:
    """The preset whose tell-tale file the vault has."""
    return next(
        (name for name, data in _presets().items() if (root / data["detect"]).is_file()), None
    )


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
