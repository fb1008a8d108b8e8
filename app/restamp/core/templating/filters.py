"""Filters that keep a value text in its format. An error never shows the value."""

import base64
import json
import re
from collections.abc import Callable
from urllib.parse import quote

# Values are text, with any bytes that are not UTF-8 kept as lone surrogates.
_NOT_TEXT = re.compile("[\ud800-\udfff]")
# What JSON leaves bare, and YAML or TOML would refuse or take for a line break.
_UNSAFE_BARE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LINE_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")


def to_bytes(value: str) -> bytes:
    return value.encode(errors="surrogateescape")


def to_text(value: bytes) -> str:
    return value.decode(errors="surrogateescape")


def indent(value: str, columns: int) -> str:
    """Every line but the first, which stands where the reference stood."""
    return _LINE_BREAK.sub(lambda found: found[0] + " " * columns, value)


def _quoted(value: str) -> str:
    """One spelling that JSON, YAML and TOML all read back as the same string."""
    _require_text(value)
    encoded = json.dumps(value, ensure_ascii=False)
    return _UNSAFE_BARE.sub(lambda found: f"\\u{ord(found[0]):04x}", encoded)


def _xml(value: str) -> str:
    _require_text(value)
    if _NOT_XML.search(value):
        raise ValueError("it has a control character, which XML cannot hold; use base64")
    # Also white space, which a parser would otherwise normalise.
    return re.sub("[&<>\"'\t\n\r]", lambda found: f"&#{ord(found[0])};", value)


def _shell(value: str) -> str:
    if "\0" in value:
        raise ValueError("it has a NUL byte, which a shell cannot hold; use base64")
    return "'" + value.replace("'", "'\\''") + "'"


def _require_text(value: str) -> None:
    if _NOT_TEXT.search(value):
        raise ValueError("it is not UTF-8 text; use base64")


FILTERS: dict[str, Callable[[str], str]] = {
    "json": _quoted,
    "yaml": _quoted,
    "toml": _quoted,
    "xml": _xml,
    "url": lambda value: quote(to_bytes(value), safe=""),
    "shell": _shell,
    "base64": lambda value: base64.b64encode(to_bytes(value)).decode(),
}
