"""Reads what releases 0.1 and 0.2 stored: record format 1, and the notes beside it.

This stays for good, since ReplicaSets and saved manifests keep both.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from restamp.model.source import KeyList, SourceId
from restamp.stamp.causes import ChangedKeys, ConfigRollout
from restamp.stamp.record import (
    AWAITED,
    Entry,
    Record,
    Rollout,
    ShortName,
    StoredEntry,
    Time,
    Whole,
)
from restamp.stamp.state import ClassState, Flaps, Lapse, Verification, WorkloadState

_Hex = Annotated[str, Field(pattern="^([0-9a-f]{2})*$")]


class _Rollout(BaseModel, strict=True):
    number: Whole
    time: Whole
    cause: str
    earlier: tuple[Whole, ...] = ()
    flaps: Whole = 0
    superseded: bool = False


class _Record(BaseModel, strict=True):
    v: int = Field(ge=1, le=1)
    key: str
    sources: dict[ShortName, StoredEntry]
    rollout: _Rollout | None = None
    run: _Hex = ""
    fallback: str = ""
    pinned: str = ""
    listed: str = ""
    rejected: tuple[_Hex, ...] = ()


class _Source(BaseModel, strict=True):
    digest: StoredEntry | None = None
    key_list: KeyList | None = None
    lapsed: Time | None = None
    awaited: Time | None = None
    version: str | None = None
    seen: Time | None = None
    stamped: str | None = None
    recreated: bool = False


@dataclass(frozen=True, slots=True)
class _Trial(Verification):
    rollout: int = 0


class _Cause(BaseModel, strict=True):
    rollout: int
    time: int
    sources: dict[ShortName, ChangedKeys]


class _Notes(BaseModel, strict=True):
    namespace: str = ""
    key: str = ""
    stamp: str | None = None
    sources: dict[ShortName, _Source] = {}
    from_stable: bool = False
    owes_stamp: bool = False
    pin_is_whole: bool = False
    spared: Whole = 0
    trial: _Trial | None = None
    classes: dict[str, ClassState] = {}
    cause: _Cause | None = None
    rolled_back: Whole | None = None


class Legacy(NamedTuple):
    record: Record
    state: WorkloadState


def read_legacy(
    namespace: str, encoded: str | None, encoded_notes: str | None, stamp: str | None
) -> Legacy | None:
    """None unless it is a readable record of format 1 that was written in this namespace."""
    try:
        stored, notes = _Record.model_validate_json(encoded or ""), _Notes(namespace=namespace)
    except ValidationError:
        return None
    with suppress(ValidationError):
        notes = _Notes.model_validate_json(encoded_notes or "")
    if notes.namespace != namespace:
        return None
    # What the notes say of the pods holds for one key and one stamp.
    of_pods = notes if (notes.key, notes.stamp) == (stored.key, stamp) else _Notes()
    return Legacy(_record(stored, of_pods, namespace), _state(stored, notes, of_pods, namespace))


def _record(stored: _Record, notes: _Notes, namespace: str) -> Record:
    entries = {SourceId.parse(k, namespace): Entry.parse(v) for k, v in stored.sources.items()}
    noted = {s: note for s in entries if (note := notes.sources.get(s.seen_from(namespace)))}
    versions = {s: AWAITED if note.awaited else note.stamped for s, note in noted.items()}
    last, replaced = stored.rollout, max((note.seen or 0 for note in noted.values()), default=0)
    verified = notes.trial.sources if notes.trial and notes.trial.began == replaced else ()
    return Record(
        stored.key,
        entries,
        {source: note.key_list for source, note in noted.items() if note.key_list is not None},
        Rollout(last.number, last.time, last.cause, last.superseded) if last else None,
        replaced=replaced or None,
        changed=tuple(source for source in entries if source.seen_from(namespace) in verified),
        versions={source: version for source, version in versions.items() if version},
        unread={source: note.version for source, note in noted.items() if note.version},
        owes_stamp=notes.owes_stamp,
        pinned=stored.pinned or None,
        pin_is_whole=notes.pin_is_whole,
        listed=stored.listed or None,
    )


def _state(stored: _Record, notes: _Notes, of_pods: _Notes, namespace: str) -> WorkloadState:
    last, trial, cause = stored.rollout, notes.trial, notes.cause
    lapses = {
        name: Lapse(note.digest, note.key_list, note.lapsed)
        for name, note in of_pods.sources.items()
        # With no time, the digest of a source in this namespace only follows its live content.
        if name not in stored.sources
        and (note.lapsed or SourceId.parse(name, namespace).namespace != namespace)
    }
    state = WorkloadState(
        rollbacks=(notes.rolled_back,) if notes.rolled_back else (),
        from_stable=of_pods.from_stable,
        lapses=lapses or None,
        recreated=tuple(name for name, note in notes.sources.items() if note.recreated),
        last_good_revision=stored.fallback or None,
        rejected=stored.rejected,
        owed_job=stored.run or None,
        spared=notes.spared,
        classes=notes.classes or None,
    )
    if trial and trial.rollout == (last.number if last else 0):
        fields = (getattr(trial, name) for name in Verification.__match_args__)
        state = replace(state, verification=Verification(*fields))
    if last is None:
        return state
    is_its = cause and (cause.rollout, cause.time) == (last.number, last.time)
    rollout = ConfigRollout(
        *(last.number, last.time, last.cause), cause.sources if cause and is_its else {}
    )
    return replace(state, rollouts=(rollout,), flaps=Flaps(last.time, last.earlier, last.flaps))
