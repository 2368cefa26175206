"""JSON that any parser takes, and that cannot steer the terminal that it is printed on."""

import json
import math
import re
from typing import Any

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def to_json(value: Any) -> str:
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", _encode(value))


def json_value(value: Any) -> Any:
    """An SQL value as one that JSON has: a blob in hexadecimal, and infinity as null."""
    if isinstance(value, bytes):
        return value.hex()
    return None if isinstance(value, float) and not math.isfinite(value) else value
