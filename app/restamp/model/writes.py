"""When a source's keys were written, as far as its managedFields say.

Their times have whole seconds and belong to a manager, not to a key. Removing a key moves none.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from sys import intern
from typing import NamedTuple

from restamp.model.memo import memoized
from restamp.model.objects import Json, entries, mapping, text
from restamp.model.times import parse_timestamp

_DATA = ("f:data", "f:binaryData", "f:stringData")
# An entry's time has whole seconds, and the read follows the write.
_JUST_NOW = 5


class ManagerEntry(NamedTuple):
    manager: str
    time: float
    keys: frozenset[str]


def manager_entries(source: Json) -> tuple[ManagerEntry, ...]:
    """The entries that own data, latest last. An entry with no time counts as the latest."""
    found = []
    for entry in entries(mapping(source, "metadata"), "managedFields"):
        owned = mapping(entry, "fieldsV1")
        if owned.keys() & _DATA:
            keys = (intern(key[2:]) for part in _DATA for key in mapping(owned, part) if key != ".")
            time = parse_timestamp(text(entry, "time"), math.inf)
            found.append(ManagerEntry(intern(text(entry, "manager")), time, _key_set(tuple(keys))))
    return tuple(sorted(found, key=lambda entry: entry.time))


@memoized(64 * 1024)  # many sources have the same keys, and even a small set takes 200 bytes
def _key_set(keys: tuple[str, ...]) -> frozenset[str]:
    return frozenset(keys)


def last_written(managers: Iterable[ManagerEntry], keys: Iterable[str] | None) -> float | None:
    """The latest write by an owner of these keys, or of any. None if no entry gives a time."""
    owners = (entry for entry in managers if keys is None or not entry.keys.isdisjoint(keys))
    return max((entry.time for entry in owners if entry.time < math.inf), default=None)


def writer_of(
    key: str, managers: Sequence[ManagerEntry], earlier: Sequence[ManagerEntry], now: float
) -> str:
    """Who changed a key between two reads. Empty unless just one of its owners has written.

    Owning a key is not enough: appliers of the same value share it, and applying `stringData`
    leaves the key under `data` to whoever had it.
    """
    owners, before = [e for e in managers if key in e.keys], {entry[:2] for entry in earlier}
    writers = {entry.manager for entry in owners if entry[:2] not in before}
    # A manager's second write within one second leaves its entry as it was.
    writers = writers or {entry.manager for entry in owners if abs(now - entry.time) < _JUST_NOW}
    return writers.pop() if len(writers) == 1 else ""


def differing_keys(first: Mapping[str, bytes], second: Mapping[str, bytes]) -> list[str]:
    return [key for key in {*first, *second} if first.get(key) != second.get(key)]
