"""Reloader's chart values as they are read, and restamp's as they are put together."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from restamp.errors import UserError
from restamp.model.objects import Json
from restamp.model.text import bare_or_quoted

KeyPath = tuple[str, ...]
_T = TypeVar("_T", bool, int, str, list[Any], Json)
_TYPES = {
    bool: "true or false, without quotes",
    int: "a whole number",
    str: "text",
    list: "a list",
    dict: "a mapping",
}


def dotted(path: KeyPath) -> str:
    return ".".join(map(bare_or_quoted, path))


def is_empty(value: object) -> bool:
    return value in (None, "", [], {})


class Given:
    """Reloader's values. Remembers which keys were read, so that the rest can be reported."""

    def __init__(self, values: Json) -> None:
        self._values = values
        self.asked: set[KeyPath] = set()

    def raw(self, key: str) -> Any:
        self.asked.add(path := tuple(key.split(".")))
        value: Any = self._values
        for depth, step in enumerate(path):
            value = _as(value, dict, dotted(path[:depth])).get(step)
        return value

    def get(self, key: str, kind: type[_T]) -> _T:
        return _as(self.raw(key), kind, key)

    def objects(self, key: str, *required: str) -> list[Json]:
        found = [_as(item, dict, f"each item of {key}") for item in self.get(key, list)]
        if lacking := [field for item in found for field in required if field not in item]:
            raise UserError(f"an item of {key} lacks {lacking[0]}")
        return found

    def texts(self, key: str) -> dict[str, str]:
        return as_texts(self.raw(key), key)

    def rest(self, leaves: Collection[KeyPath]) -> Iterator[tuple[KeyPath, Any]]:
        """Yields the values that were never read: the given ones of `leaves`, and unknown keys."""
        sections = {path[:n] for path in (*leaves, *self.asked) for n in range(len(path))}

        def within(section: Json, prefix: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
            for key, value in section.items():
                if (path := (*prefix, key)) in sections:
                    yield from within(_as(value, dict, dotted(path)), path)
                elif path not in self.asked:
                    yield path, value

        return within(self._values, ())


def as_texts(value: object, key: str) -> dict[str, str]:
    """Reads a map as strings, since people leave `true` and `9090` unquoted in such maps."""
    found = {name: item for name, item in _as(value, dict, key).items() if item is not None}
    if nested := [name for name, item in found.items() if isinstance(item, list | dict)]:
        raise UserError(f"{key}.{bare_or_quoted(nested[0])} must be text")
    return {name: v if isinstance(v, str) else json.dumps(v) for name, v in found.items()}


def _as(value: object, kind: type[_T], key: str) -> _T:
    """Checks a value's type. As in a Helm template, an empty value of any type counts as unset."""
    if not value:
        return kind()
    if kind is int and isinstance(value, str) and re.fullmatch("[0-9]{1,9}", value):
        value = int(value)
    if not isinstance(value, kind) or (kind is int and value is True):
        raise UserError(f"{key} must be {_TYPES[kind]}")
    return value


@dataclass
class ChartValues:
    values: Json = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def set(self, key: str, value: Any) -> None:
        if is_empty(value := _without_nulls(value)) or value is False:
            return
        parent, _, name = key.rpartition(".")
        (self.values.setdefault(parent, {}) if parent else self.values)[name] = value

    def note(self, key: str, message: str) -> None:
        self.notes.append(f"{key}: {message}")


def _without_nulls(value: Any) -> Any:
    """Drops nulls, which only serve to remove one of Reloader's defaults."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return value
