"""Reads YAML and JSON as kubectl does. No error quotes the file: it may hold Secrets."""

import base64
import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import yaml

from restamp.errors import UserError
from restamp.model.objects import Json

MAX_DEPTH = 100
# Limits how many nodes aliases may expand to. Long text counts as several nodes.
_MAX_ALIASED, _CHARACTERS_A_NODE = 2_000_000, 32
_MERGE = object()


class Document(NamedTuple):
    line: int
    value: Any


@dataclass(slots=True)
class _Node:
    value: Any
    # The number of nodes in it. None while the collection is still being parsed.
    size: int | None
    # For an open collection: the count of nodes before it, and the key that awaits its value.
    begins_at: int = 0
    key: object = None


def yaml_documents(text: str) -> Iterator[Document]:
    builder, line = _Builder(), 1
    # kubectl ends every line with a break, the last one too, which a `|` block then keeps.
    for event in yaml.parse(text if text.endswith("\n") else text + "\n", yaml.CSafeLoader):
        if isinstance(event, yaml.DocumentEndEvent):
            yield Document(line, builder.finish())
        elif isinstance(event, yaml.NodeEvent):
            if builder.is_empty and event.start_mark:
                line = event.start_mark.line + 1
            builder.begin(event)
        elif isinstance(event, yaml.CollectionEndEvent):
            builder.end(event)


class _Builder:
    def __init__(self) -> None:
        self._open = [_Node([], None)]
        self._anchors: dict[str | None, _Node] = {}
        self._nodes = self._aliased = 0

    @property
    def is_empty(self) -> bool:
        return len(self._open) == 1

    def finish(self) -> Any:
        self._anchors.clear()
        return self._open[0].value.pop()

    def begin(self, event: yaml.NodeEvent) -> None:
        if isinstance(event, yaml.ScalarEvent):
            size = 1 + len(event.value) // _CHARACTERS_A_NODE
            value = self._scalar(event)
            if event.anchor:
                self._anchors[event.anchor] = _Node(value, size)
            self._nodes += size
            self._add(value, event)
        elif isinstance(event, yaml.AliasEvent):
            self._add(self._alias(event), event)
        else:
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            self._open.append(_Node({} if is_mapping else [], None, self._nodes))
            self._anchors[event.anchor] = self._open[-1]
            self._nodes += 1
            if len(self._open) > MAX_DEPTH + 1:
                raise _fault(event, f"it is nested too deeply, over {MAX_DEPTH} levels")

    def end(self, event: yaml.Event) -> None:
        node = self._open.pop()
        node.size = self._nodes - node.begins_at
        self._add(node.value, event)

    def _scalar(self, event: yaml.ScalarEvent) -> object:
        if event.tag:
            try:
                return tagged(event.value, event.tag)
            except ValueError:
                raise _fault(event, "a value does not fit its YAML tag") from None
        if event.style:
            return event.value
        parent = self._open[-1]
        if event.value == "<<" and isinstance(parent.value, dict) and parent.key is None:
            return _MERGE
        return unquoted(event.value)

    def _alias(self, event: yaml.AliasEvent) -> Any:
        if (node := self._anchors.get(event.anchor)) is None:
            raise _fault(event, "found undefined alias; put text that begins with * in quotes")
        self._nodes += node.size or 0
        self._aliased += node.size or 0
        if node.size is None or self._aliased > _MAX_ALIASED:
            raise _fault(event, f"it expands too far: aliases give over {_MAX_ALIASED:,} nodes")
        return "<<" if node.value is _MERGE else node.value

    def _add(self, value: Any, event: yaml.Event) -> None:
        parent = self._open[-1]
        if isinstance(parent.value, list):
            parent.value.append(value)
        elif parent.key is None:
            try:
                parent.key = value if value is _MERGE else as_key(value)
            except ValueError:
                raise _fault(event, "a key is not text") from None
        elif parent.key is _MERGE:
            # As in kubectl, and unlike the specification, `<<` overrides the keys before it.
            for merged in reversed(value) if isinstance(value, list) else [value]:
                if not isinstance(merged, dict):
                    raise _fault(event, "<< takes a mapping, or a list of them")
                parent.value |= merged
            parent.key = None
        else:
            parent.value[parent.key], parent.key = value, None


def _fault(event: yaml.Event, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)  # type: ignore[arg-type]


MAX_BYTES = 32 * 1024 * 1024
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*\{\s*")')
_SPACE = re.compile(r"\s*")
_HINTS = {
    "{{": "render it first, with helm template",
    "```": "remove the Markdown fence",
    "\u00a0": "replace the no-break space with a plain one",
    "\t": "indent with spaces, not tabs",
    "// ": "JSON has no comments",
}


def read_documents(name: str, raw: bytes) -> list[Document]:
    if len(raw) > MAX_BYTES:
        raise UserError(f"{name}: it is over {MAX_BYTES >> 20} MiB; split it")
    text, not_json = _decode(name, raw), None
    try:
        if _JSON_START.match(text):
            try:
                return list(_json_documents(text))
            except (ValueError, RecursionError) as error:
                not_json = error  # JSON objects with `---` or comments between them are YAML
        return list(yaml_documents(text))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = re.sub(r" (?!':'$)['\"].*", "", error.problem or "it is not YAML")
        if isinstance(not_json, json.JSONDecodeError) and "\n---" not in text:
            line, problem = not_json.lineno, f"it is not JSON ({not_json.msg})"
        near = "\n".join(text.split("\n")[max(0, line - 2) : line])
        hint = next((f"; {hint}" for sign, hint in _HINTS.items() if sign in near), "")
        raise UserError(f"{name}:{line}: {problem}{hint}") from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise UserError(f"{name}:{line}: {error.reason}") from None


def write_yaml(data: Json) -> str:
    """Dumps YAML, lists item by item, because PyYAML needs 20 times the text's size in memory."""
    parts: list[object] = []
    for key, value in data.items():
        if isinstance(value, list):
            parts += [{key: value[:1]}, *([item] for item in value[1:])]
        else:
            parts.append({key: value})
    return "".join(yaml.dump(part, Dumper=_Dumper, sort_keys=False) for part in parts or [{}])


class _Dumper(yaml.CSafeDumper):
    def represent_text(self, value: str) -> yaml.ScalarNode:
        """Also quotes what only kubectl would take for another type, such as `y` and `1e3`."""
        style = None if isinstance(unquoted(value), str) else "'"
        return self.represent_scalar(self.DEFAULT_SCALAR_TAG, value, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def _decode(name: str, raw: bytes) -> str:
    encoding = json.detect_encoding(raw)
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        line = raw[: error.start].count(b"\n") + 1
        raise UserError(
            f"{name}:{line}: it is not {error.encoding} text; save it as UTF-8"
        ) from None
    # Files joined by `cat` may each start with a byte order mark; DOS editors end with Ctrl-Z.
    return re.sub("^\ufeff+", "", text, flags=re.MULTILINE).rstrip("\x1a")


def _json_documents(text: str) -> Iterator[Document]:
    decoder, position, line, counted = json.JSONDecoder(), 0, 1, 0
    while (space := _SPACE.match(text, position)) and (position := space.end()) < len(text):
        line, counted = line + text.count("\n", counted, position), position
        value, position = decoder.raw_decode(text, position)
        yield Document(line, value)


# kubectl's parser follows neither YAML 1.1 nor 1.2 in what a scalar means.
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
