"""TOML data to typed settings, or an error that names the key and the nearest right one."""

from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from wikidb.config.settings import DERIVED_KEYS
from wikidb.text import did_you_mean, nfc

_NAMES = {str: "text", int: "a number", float: "a number", bool: "true or false"}


class BadValue(Exception):
    pass


def build(wanted: Any, value: Any, key: str = "") -> Any:
    """`value` as the type `wanted`. `key` is its dotted name, for messages."""
    origin, arguments = get_origin(wanted), get_args(wanted)
    if origin in (Union, UnionType):
        fitting = [option for option in arguments if _has_shape(option, value)]
        if fitting:
            return build(fitting[0], value, key)
    if not _has_shape(wanted, value):
        raise BadValue(f"{key} must be {_describe(wanted)}, not {_shown(value)}.")
    if origin is Literal:
        if value not in arguments:
            hint = did_you_mean(value, arguments)
            raise BadValue(f"{key} must be {_describe(wanted)}, not '{value}'.{hint}")
        return value
    if origin is tuple:
        return tuple(build(arguments[0], item, f"each item of {key}") for item in value)
    if origin is Mapping:
        return {
            build(arguments[0], name, f"each key of {key}"): build(
                arguments[1], item, f"{key}.{name}"
            )
            for name, item in value.items()
        }
    if isinstance(value, dict):
        return _build_table(wanted, value, key + "." if key else "")
    return nfc(value) if isinstance(value, str) else value


def _build_table(wanted: Any, table: dict[str, Any], prefix: str) -> Any:
    types = {name: t for name, t in wanted.__annotations__.items() if name not in DERIVED_KEYS}
    for name in table:
        if name not in types:
            hint = did_you_mean(name, types) or f" The keys here are {', '.join(types)}."
            raise BadValue(f"unknown key '{prefix}{name}'.{hint}")
    return wanted(**{name: build(types[name], item, prefix + name) for name, item in table.items()})


def _has_shape(wanted: Any, value: Any) -> bool:
    origin = get_origin(wanted)
    if origin is Mapping or hasattr(wanted, "_fields"):
        return isinstance(value, dict)
    return type(value) is {Literal: str, tuple: list}.get(origin, wanted)


def _describe(wanted: Any) -> str:
    origin, arguments = get_origin(wanted), get_args(wanted)
    if origin in (Union, UnionType):
        return " or ".join(dict.fromkeys(_describe(t) for t in arguments if t is not NoneType))
    if origin is Literal:
        return "one of " + ", ".join(arguments)
    return 'a list, as in ["a", "b"]' if origin is tuple else _NAMES.get(wanted, "a table")


def _shown(value: Any) -> str:
    if isinstance(value, (dict, list)):
        return "a table" if isinstance(value, dict) else "a list"
    return f"'{value}'" if isinstance(value, str) else str(value).lower()
