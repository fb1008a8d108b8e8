"""Filters that escape a value for a file format. An error never shows the value."""

import base64
import json
import re
from collections.abc import Callable
from urllib.parse import quote

# Values are text, with any bytes that are not UTF-8 kept as lone surrogates.
_NOT_TEXT = re.compile("[\ud800-\udfff]")
# Characters that JSON does not escape, but YAML or TOML would refuse or read as a line break.
_UNSAFE_BARE = (*range(0x7F, 0xA0), 0x2028, 0x2029, 0xFEFF, 0xFFFE, 0xFFFF)
_JSON_ESCAPES = {code: f"\\u{code:04x}" for code in _UNSAFE_BARE}
# White space is escaped too, because a parser would otherwise normalise it.
_XML_ESCAPES = {special: f"&#{ord(special)};" for special in "&<>\"'\t\n\r"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
LINE_BREAKS = "\n\r\x85\u2028\u2029"


def to_bytes(value: str) -> bytes:
    return value.encode(errors="surrogateescape")


def to_text(value: bytes) -> str:
    return value.decode(errors="surrogateescape")


def indent(value: str, columns: int) -> str:
    """Indents every line but the first, which starts where the reference stood."""
    margin, crlf = " " * columns, "\ud800"  # no value holds this surrogate: see `to_text`
    value = value.replace("\r\n", crlf)
    for line_break in LINE_BREAKS:
        value = value.replace(line_break, line_break + margin)
    return value.replace(crlf, "\r\n" + margin)


def _quoted(value: str) -> str:
    """Quotes a value so that JSON, YAML and TOML all read back the same string."""
    _require_text(value)
    encoded = json.dumps(value, ensure_ascii=False)
    return encoded if encoded.isprintable() else encoded.translate(_JSON_ESCAPES)


def _xml(value: str) -> str:
    _require_text(value)
    if _NOT_XML.search(value):
        raise ValueError("it has a control character, which XML cannot hold; use base64")
    for special, escape in _XML_ESCAPES.items():
        value = value.replace(special, escape)
    return value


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
