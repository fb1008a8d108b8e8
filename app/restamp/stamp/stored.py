"""The record as its annotation stores it, in format 2. docs/reference/formats.md has the fields."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError
from pydantic.alias_generators import to_camel

from restamp.model.memo import memoized
from restamp.model.source import KeyList, SourceId
from restamp.model.workload import Workload
from restamp.selection.matching import is_open
from restamp.stamp.digest import Key
from restamp.stamp.legacy import read_legacy
from restamp.stamp.record import Entry, Record, Rollout, ShortName, StoredEntry, Time

T = TypeVar("T")


class _Stored(BaseModel, strict=True, alias_generator=to_camel, validate_by_name=True):
    v: Literal[2]
    key: str
    # Digests hold in one namespace, and what is said of the pods holds for one stamp.
    namespace: str
    stamp: str | None = None
    sources: dict[ShortName, StoredEntry]
    key_lists: dict[ShortName, KeyList] = {}
    immutable: tuple[ShortName, ...] = ()
    rollout: Rollout | None = None
    replaced: Time | None = None
    changed: tuple[ShortName, ...] = ()
    versions: dict[ShortName, str] = {}
    unread: dict[ShortName, str] = {}
    owes_stamp: bool = False
    pinned: str | None = None
    pin_is_whole: bool = False
    listed: str | None = None
    # The whole record, encrypted, where the other fields leave out what wildcards have found.
    sealed: str | None = None
    hidden: tuple[ShortName, ...] = ()


class _Newer(BaseModel, strict=True):
    v: int = Field(gt=2)


def encode_record(record: Record, namespace: str, stamp: str | None, key: Key) -> str:
    """What wildcards have found is sealed: whoever can read the webhook's URL can call it."""
    whole = _encode(record, namespace, stamp)
    # The keys that a wildcard has found. Without them an entry still shows that it is watched.
    bare = {
        source: Entry(entry.digest)
        for source, entry in record.entries.items()
        if source in record.key_lists and is_open(record.key_lists[source])
    }
    if not (record.hidden or bare):
        return whole
    shown = replace(record, entries={**record.entries, **bare})
    return _encode(shown, namespace, stamp, key.seal(whole))


def _encode(record: Record, namespace: str, stamp: str | None, sealed: str | None = None) -> str:
    def named(values: Mapping[SourceId, T]) -> dict[str, T]:
        shown = (s for s in sorted(values) if not (sealed and s in record.hidden))
        return {source.seen_from(namespace): values[source] for source in shown}

    stored = _Stored.model_construct(
        v=2,
        key=record.key_id,
        namespace=namespace,
        stamp=stamp,
        sources=named({source: entry.stored for source, entry in record.entries.items()}),
        key_lists=named(record.key_lists),
        immutable=tuple(named(dict.fromkeys(record.immutable))),
        rollout=record.rollout,
        replaced=record.replaced,
        changed=tuple(named(dict.fromkeys(record.changed))),
        versions=named(record.versions),
        unread=named(record.unread),
        owes_stamp=record.owes_stamp,
        pinned=record.pinned,
        pin_is_whole=record.pin_is_whole,
        listed=record.listed,
        sealed=sealed,
        hidden=tuple(named(dict.fromkeys(record.hidden))),
    )
    return stored.model_dump_json(by_alias=True, exclude_defaults=True)


def is_sealed(encoded: str | None) -> bool:
    return encoded is not None and '"sealed":"' in encoded


def unsealed(encoded: str | None, key: Key) -> str | None:
    """The whole record, if this one is sealed under this key."""
    with suppress(ValueError):
        if encoded and is_sealed(encoded):
            return key.unseal(_Stored.model_validate_json(encoded).sealed or "")
    return encoded


# For one change, the webhook and the watcher decode the same record several times.
@memoized(128 * 1024)
def load_record(
    namespace: str, encoded: str | None, notes: str | None, stamp: str | None
) -> Record | None:
    """None if its format is newer. An unreadable one is empty, so the workload is adopted anew."""
    if encoded is None:
        return Record()
    with suppress(ValidationError):
        return _decode(_Stored.model_validate_json(encoded), namespace, stamp)
    with suppress(ValidationError):
        _Newer.model_validate_json(encoded)
        return None
    legacy = read_legacy(namespace, encoded, notes, stamp)
    return legacy.record if legacy else Record()


def _decode(stored: _Stored, namespace: str, stamp: str | None) -> Record:
    def by_id(values: Mapping[str, T]) -> dict[SourceId, T]:
        return {SourceId.parse(name, namespace): value for name, value in values.items()}

    # In a manifest that was saved in another namespace, every digest would pass for a change.
    if stored.namespace != namespace:
        return Record()
    record = Record(
        stored.key,
        {source: Entry.parse(entry) for source, entry in by_id(stored.sources).items()},
        by_id(stored.key_lists),
        stored.rollout,
        frozenset(SourceId.parse(name, namespace) for name in stored.immutable),
        pinned=stored.pinned,
        listed=stored.listed,
        hidden=frozenset(SourceId.parse(name, namespace) for name in stored.hidden),
    )
    if stored.stamp != stamp:  # the stamp has moved in a write that missed the webhook
        return record
    return replace(
        record,
        replaced=stored.replaced,
        changed=tuple(SourceId.parse(name, namespace) for name in stored.changed),
        versions=by_id(stored.versions),
        unread=by_id(stored.unread),
        owes_stamp=stored.owes_stamp,
        pin_is_whole=stored.pin_is_whole,
    )


def record_of(workload: Workload, key: Key | None = None) -> Record | None:
    """None if its format is newer. Without the key it lacks what wildcards found."""
    encoded = unsealed(workload.record, key) if key else workload.record
    return load_record(workload.id.namespace, encoded, workload.notes, workload.stamp)


def record_or_empty(workload: Workload, key: Key | None = None) -> Record:
    """For callers that only report."""
    return record_of(workload, key) or Record()
