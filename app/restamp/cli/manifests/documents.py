"""Reads YAML and JSON as people save it. No error quotes the file: it may hold Secrets."""

import json
import re
from collections.abc import Iterator

import yaml

from restamp.cli.manifests.building import Document, yaml_documents
from restamp.cli.manifests.scalars import unquoted
from restamp.core.util.objects import Json
from restamp.errors import UserError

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
        problem = re.sub(r" ['\"].*", "", error.problem or "it is not YAML")
        if isinstance(not_json, json.JSONDecodeError) and "\n---" not in text:
            line, problem = not_json.lineno, f"it is not JSON ({not_json.msg})"
        near = "\n".join(text.split("\n")[max(0, line - 2) : line])
        hint = next((f"; {hint}" for sign, hint in _HINTS.items() if sign in near), "")
        raise UserError(f"{name}:{line}: {problem}{hint}") from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise UserError(f"{name}:{line}: {error.reason}") from None


def write_yaml(data: Json) -> str:
    """A list goes item by item, because PyYAML takes 20 times a text's size to write it."""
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
    # Files joined by `cat` have a mark at the start of each, and DOS editors end with Ctrl-Z.
    return re.sub("^\ufeff+", "", text, flags=re.MULTILINE).rstrip("\x1a")


def _json_documents(text: str) -> Iterator[Document]:
    decoder, position, line, counted = json.JSONDecoder(), 0, 1, 0
    while (space := _SPACE.match(text, position)) and (position := space.end()) < len(text):
        line, counted = line + text.count("\n", counted, position), position
        value, position = decoder.raw_decode(text, position)
        yield Document(line, value)
