"""What is known of when a source's keys changed."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from restamp.model.objects import Json, entries, mapping, text
from restamp.model.source import Content, SourceId, WatchedKeys, covers
from restamp.model.times import parse_timestamp
from restamp.model.workload import Workload
from restamp.model.writes import (
    ManagerEntry,
    last_write_of_any_field,
    last_written,
    manager_entries,
)
from restamp.stamp.notes import ANY_KEY, SourceNote
from restamp.stamp.record import Entry, record_or_empty


@dataclass(frozen=True)
class Evidence:
    keys: WatchedKeys = None
    # The source's resourceVersion at which those keys are known to have had the recorded content.
    version: str | None = None
    # When that content was first seen, and a stamp that was made on it.
    seen: float | None = None
    stamp: str | None = None
    # For each key that has changed: a time before which it had other content.
    changed: Mapping[str, float] = field(default_factory=dict)
    was_immutable: bool = False


def evidence_of(workload: Workload, note: SourceNote, version: str | None) -> Evidence:
    # An update in place gives a running pod the new stamp.
    is_proof = note.stamped and not workload.stamp_blocker
    return Evidence(
        Entry.parse(note.digest or "").scope,
        version if note.seen else None,
        note.seen,
        workload.stamp if is_proof else None,
        note.changed,
        note.immutable,
    )


def stored_evidence(workload: Workload) -> dict[SourceId, Evidence]:
    """Without the key, a digest is known to hold only while the source has not been written."""
    notes = record_or_empty(workload).notes.sources.items()
    namespace = workload.id.namespace
    return {
        SourceId.parse(n, namespace): evidence_of(workload, note, note.stamped) for n, note in notes
    }


class Bound(NamedTuple):
    """The latest time at which some keys can have changed."""

    time: float
    by_managed_fields: bool


@dataclass(frozen=True)
class History:
    source: SourceId
    # Why nothing is known of it: it does not exist, or may not be read.
    unknown_because: str = ""
    version: str = ""
    created: float = 0
    managers: Sequence[ManagerEntry] = ()
    # The last write of any field that managedFields show.
    last_write: float = 0
    is_immutable: bool = False
    evidence: Collection[Evidence] = ()
    # Nodes with a pod that has named it since before it was created.
    earlier_nodes: Collection[str] = ()
    # Read only where pods use copies: its content, and that of each copy that could be read.
    content: Content | None = None
    copies: Mapping[str, Content] = field(default_factory=dict)

    @classmethod
    def of(cls, source: SourceId, obj: Json) -> "History":
        """`obj` need hold only the source's metadata."""
        metadata = mapping(obj, "metadata")
        owned = (mapping(entry, "fieldsV1") for entry in entries(metadata, "managedFields"))
        return cls(
            source,
            version=text(metadata, "resourceVersion"),
            created=parse_timestamp(text(metadata, "creationTimestamp"), 0),
            managers=manager_entries(obj),
            last_write=last_write_of_any_field(obj),
            is_immutable=any("f:immutable" in fields for fields in owned),
        )

    def proofs(self, keys: WatchedKeys) -> list[Evidence]:
        """The evidence that holds for the live content of these keys."""
        return [s for s in self.evidence if s.version == self.version and covers(s.keys, keys)]

    def bound(self, keys: WatchedKeys) -> Bound | None:
        bounds = [Bound(proof.seen, False) for proof in self.proofs(keys) if proof.seen]
        if (written := last_written(self.managers, keys)) is not None and not self._missed(keys):
            bounds.append(Bound(max(written, self.created) + 1, True))
        return min(bounds, default=None)

    def has_changed_after(self, time: float, keys: Collection[str]) -> bool:
        """Whether each of these keys, or with none any key, has changed since that second."""
        each: list[WatchedKeys] = [(key,) for key in keys] or [None]
        return all(self.last_changed(one) >= int(time) for one in each)

    def last_changed(self, keys: WatchedKeys) -> float:
        """When these keys last changed, or without a record were last written. 0 is not known."""
        written = last_written(self.managers, keys) or 0
        seen = [proof.seen for proof in self.proofs(keys) if proof.seen]
        # A later write by the same manager, of a label or another key, changed nothing.
        return max(min(written, *seen) if seen else written, self.differed_before(keys))

    def differed_before(self, keys: WatchedKeys) -> float:
        """A time before which one of these keys had other content, as far as restamp saw."""
        return max(
            (
                time
                for evidence in self.evidence
                for key, time in evidence.changed.items()
                if covers(keys, _meant(key, evidence))
            ),
            default=-math.inf,
        )

    def _missed(self, keys: WatchedKeys) -> bool:
        """Whether restamp knows of a write that may have removed a key, which moves no time."""
        if keys is not None:
            return False  # each has an owner, so none is removed
        present = {key for entry in self.managers for key in entry.keys}
        return any(
            not evidence.changed.keys() <= present
            or (
                evidence.version not in (None, self.version)
                and self.last_write < (evidence.seen or 0)
            )
            for evidence in self.evidence
        )


def _meant(key: str, evidence: Evidence) -> WatchedKeys:
    return tuple(evidence.keys or ()) or None if key == ANY_KEY else (key,)
