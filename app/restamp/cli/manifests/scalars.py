"""What a YAML scalar means to kubectl, whose parser follows neither YAML 1.1 nor 1.2."""

import base64
import json
import math
import re

Scalar = str | int | float | bool | None

_TAG = "tag:yaml.org,2002:"
_TYPES = {"int": (int,), "float": (int, float), "bool": (bool,), "null": (type(None),)}
_WORDS: dict[str, Scalar] = {
    spelling: value
    for words, value in (("y yes on true", True), ("n no off false", False), ("~ null", None))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
}
_WORDS |= {"": None} | dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan)
_WORDS |= {sign + w: float(sign + "inf") for sign in ("", *"+-") for w in (".inf", ".Inf", ".INF")}
# Up to 64 bits. A longer one is a float if it is decimal, and else text.
_INTEGER = re.compile(r"[-+]?(0x[0-9a-f]+|0o[0-7]+|0b[01]+|(0[0-7]*)|[1-9][0-9]{0,19})", re.I)
_FLOAT = re.compile(r"[-+]?(\.[0-9]++|[0-9]++(\.[0-9]*+)?)(e[-+]?[0-9]++)?", re.I)


def unquoted(text: str) -> Scalar:
    """Parses a plain scalar: `y` is true and `1e3` a number; dates, `12:30` and `=` are text."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-.0123456789" or text.startswith("._"):
        return text
    digits = text.replace("_", "")
    if found := _INTEGER.fullmatch(digits):
        integer = int(digits, 8 if found[2] else 0)
        if abs(integer) < 2**64:
            return integer
    return float(digits) if _FLOAT.fullmatch(digits) and math.isfinite(float(digits)) else text


def tagged(text: str, tag: str) -> Scalar:
    """Parses a tagged scalar. An unknown tag gives text; a mismatch raises ValueError."""
    if tag == _TAG + "binary":
        return base64.b64decode(text.replace("\n", ""), validate=True).decode(errors="replace")
    if not (tag.startswith(_TAG) and (types := _TYPES.get(tag.removeprefix(_TAG)))):
        return text
    if type(value := unquoted(text)) not in types:
        raise ValueError(tag)
    return value


def as_key(value: object) -> str:
    """Converts a scalar to a JSON key, so `on:` is `"true"` and `1.50:` is `"1.5"`."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return f"{value:g}"
    if isinstance(value, int):
        return json.dumps(value)
    raise ValueError(type(value))
