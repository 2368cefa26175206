"""Bytes to text, whatever editor saved them."""

import codecs

from wikidb.model import WikidbError
from wikidb.parse.facts import Unreadable


def encoding_of(data: bytes) -> str:
    """The Unicode encoding that the first bytes announce. Decoding with it keeps the BOM."""
    if data.startswith(codecs.BOM_UTF16_LE):
        return "utf-16-le"
    return "utf-16-be" if data.startswith(codecs.BOM_UTF16_BE) else "utf-8"


def decode(data: bytes, fallback: str | None = None) -> str:
    """The text, with no BOM and with LF line ends. Raises Unreadable."""
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        if encoding != "utf-8":
            raise Unreadable(f"it is damaged UTF-16 (line {line}); save it as UTF-8") from None
        text = _decode_legacy(data, fallback, line)
    if "\0" in text and text.count("\0") * 10 > len(text):
        raise Unreadable("it is binary, or UTF-16 with no byte-order mark; save it as UTF-8")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff")


def _decode_legacy(data: bytes, fallback: str | None, line: int) -> str:
    if fallback is None:
        raise Unreadable(
            f"its encoding is not UTF-8 (line {line}); save it as UTF-8, "
            'or name the encoding in wikidb.toml, as in encoding = "cp949"'
        )
    try:
        # Through UTF-8 again, since a few codecs can yield lone surrogates.
        return data.decode(fallback).encode().decode()
    except UnicodeError:
        raise Unreadable(
            f"its encoding is neither UTF-8 nor {fallback} (line {line}); save it as UTF-8"
        ) from None


def decode_input(data: bytes, name: str, fallback: str | None = None) -> str:
    """`decode` for a file that a command cannot do without."""
    try:
        return decode(data, fallback)
    except Unreadable as error:
        raise WikidbError(f"Cannot read {name}: {str(error).split(', or name')[0]}.") from None
