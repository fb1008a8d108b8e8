"""When a source's keys were written, as far as its managedFields say.

Their times have whole seconds and belong to a manager, not to a key. Removing a key moves none.
"""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate
from sys import intern
from typing import NamedTuple

from restamp.model.objects import Json, entries, mapping, text
from restamp.model.source import Content, Edit, KeyEdit, WatchedKeys
from restamp.model.times import parse_timestamp

_DATA = ("f:data", "f:binaryData", "f:stringData")
_MOST_CHANGES = 16
_LAST_APPLIED = "f:kubectl.kubernetes.io/last-applied-configuration"

_MOST_EDITS, _MOST_KEYS = 8, 64
# Seconds within which an entry counts as just written. Its time is rounded down, and the read comes
# after the write.
_JUST_NOW = 5

# A field manager, and the second of its last write.
ManagerWrite = tuple[str, float]


class ManagerEntry(NamedTuple):
    manager: str
    time: float
    keys: frozenset[str]
    # The manager owns no label or annotation, so its last write was to one of `keys`.
    is_only_data: bool


def manager_entries(source: Json) -> tuple[ManagerEntry, ...]:
    """The managedFields entries that own data keys, latest last. No time counts as latest."""
    found = []
    for entry in entries(mapping(source, "metadata"), "managedFields"):
        owned = mapping(entry, "fieldsV1")
        if owned.keys() & _DATA:
            keys = {key[2:] for part in _DATA for key in mapping(owned, part) if key != "."}
            others = {
                key for part in mapping(owned, "f:metadata").values() for key in mapping(part)
            }
            time = parse_timestamp(text(entry, "time"), math.inf)
            is_only_data = others <= {".", _LAST_APPLIED}
            found.append(ManagerEntry(text(entry, "manager"), time, frozenset(keys), is_only_data))
    return tuple(sorted(found, key=lambda entry: entry.time))


def last_written(managers: Iterable[ManagerEntry], keys: WatchedKeys) -> float | None:
    """An upper bound on the second in which `keys` were last written. None if one has no owner."""
    owners = [entry for entry in managers if keys is None or not entry.keys.isdisjoint(keys)]
    if keys is not None and not set(keys) <= {key for entry in owners for key in entry.keys}:
        return None
    latest = max((entry.time for entry in owners), default=math.inf)
    return None if latest == math.inf else latest


def last_write_of_any_field(source: Json) -> float:
    managers = entries(mapping(source, "metadata"), "managedFields")
    return max((parse_timestamp(text(entry, "time"), 0) for entry in managers), default=0)


def latest_changes(changed: Mapping[str, float]) -> dict[str, float]:
    """Keeps the latest few changes: enough to tell that a pod is old, with small notes."""
    return dict(sorted(changed.items(), key=lambda item: (-item[1], item[0]))[:_MOST_CHANGES])


class Authors(NamedTuple):
    """Who wrote the keys that differ between two reads of a source."""

    managers: Sequence[ManagerEntry]
    # The managers' writes as of the first read.
    earlier: Collection[ManagerWrite]
    now: float

    def of(self, key: str) -> str:
        """The field manager that changed `key`. Empty unless exactly one owner wrote in between.

        Owning a key is not enough: appliers of the same value share it, and applying `stringData`
        leaves the key under `data` to whoever had it.
        """
        owners = [entry for entry in self.managers if key in entry.keys]
        writers = {e.manager for e in owners if (e.manager, e.time) not in self.earlier}
        # A manager's second write within one second leaves its entry as it was.
        writers = writers or {e.manager for e in owners if abs(self.now - e.time) < _JUST_NOW}
        return intern(writers.pop()) if len(writers) == 1 else ""


def differing_keys(first: Content, second: Content) -> list[str]:
    return [key for key in {*first, *second} if first.get(key) != second.get(key)]


def with_edit(
    edits: tuple[Edit, ...], keys: Collection[str], before: Content, authors: Authors
) -> tuple[Edit, ...]:
    """Adds an edit of `keys` to the history, and drops the oldest edits past the limits.

    An edit that is too large to keep clears the history, which must have no gaps.
    """
    if not 0 < len(keys) <= _MOST_KEYS:
        return () if keys else edits
    latest = tuple(KeyEdit(key, before.get(key), authors.of(key)) for key in keys)
    edits = (latest, *edits)[:_MOST_EDITS]
    return edits[: sum(total <= _MOST_KEYS for total in accumulate(map(len, edits)))]
