"""The record: what a workload's sources were when it was last stamped."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import median_low
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from restamp.model.kind import Phase, Progress
from restamp.model.memo import memoized
from restamp.model.names import PROVIDER_CLASS
from restamp.model.source import SourceId, WatchedKeys
from restamp.model.workload import Workload
from restamp.stamp.notes import NO_NOTES, Notes, ShortName, StoredEntry, Verification, decode_notes

FORMAT = 1

# In place of a digest: the source did not exist.
ABSENT = "absent"
# In place of a digest: the pods of this stamp cannot start until the source exists.
AWAITED = "awaited"

BY_UNDO, BY_FAILURE = "undo", "failure"

# Left out of the encoding while they are empty.
_RARE = ("earlier", "flaps", "superseded")


class NewerFormatError(Exception):
    """A later release wrote the record, so this one must leave it alone."""


class Entry(NamedTuple):
    digest: str
    scope: WatchedKeys = None

    @classmethod
    def parse(cls, stored: StoredEntry) -> "Entry":
        return cls(stored) if isinstance(stored, str) else cls(stored[0], stored[1:])

    @property
    def stored(self) -> StoredEntry:
        return self.digest if self.scope is None else (self.digest, *self.scope)


class Rollout(NamedTuple):
    """The last config rollout."""

    number: int
    time: int
    cause: str
    # For the flap guard: the times of the last few rollouts before it began to delay them, and how
    # many have come since.
    earlier: tuple[int, ...] = ()
    flaps: int = 0
    # The template has changed again since, so a rollout that is under way is not this one.
    superseded: bool = False


@dataclass(frozen=True, slots=True)
class Record:
    key_id: str = ""
    entries: Mapping[SourceId, Entry] = field(default_factory=dict)
    rollout: Rollout | None = None
    # The stamp for which a CronJob still owes a Job.
    run: str | None = None
    # With snapshots: the stamp of the last healthy revision, while only config has changed since.
    last_good_revision: str | None = None
    # Set while the pods run on older config than the entries say: BY_UNDO or BY_FAILURE.
    pinned: str | None = None
    # The hash of the list of copies that goes with the entries.
    listed: str | None = None
    # The `sources_hash` of each of the last few rollouts that were rolled back.
    rejected: tuple[str, ...] = ()
    # From the annotation `state.restamp.dev/notes`.
    notes: Notes = field(default_factory=lambda: NO_NOTES)

    def sources_in(self, namespace: str) -> tuple[SourceId, ...]:
        """The recorded sources, and the SecretProviderClasses, which only the notes hold."""
        classes = (SourceId(PROVIDER_CLASS, namespace, name) for name in self.notes.classes)
        return (*self.entries, *classes)

    @property
    def verification(self) -> Verification | None:
        return self.notes.trial

    @property
    def can_roll_back(self) -> bool:
        return bool(self.last_good_revision and self.rollout and not self.pinned)

    @property
    def is_unbaked(self) -> bool:
        verification = self.notes.trial
        return bool(
            verification
            and (verification.bake or verification.evicts)
            and not verification.is_good
            and not self.pinned
        )

    @property
    def differs_only_in_config(self) -> bool:
        """Whether only config has changed since the last stable and healthy revision."""
        return bool(self.notes.from_stable and self.rollout and not self.rollout.superseded)

    def outlives_last_good_revision(self, progress: Progress) -> bool:
        """Whether the rollout has ended, so that a later failure must not roll it back."""
        is_evicting = (
            self.verification and self.verification.evicts and progress.phase is Phase.WAITING
        )
        is_baking = self.is_unbaked and (is_evicting or progress.phase is Phase.DONE)
        is_under_way = is_baking or progress.phase in (Phase.ROLLING, Phase.FAILED)
        return self.last_good_revision is not None and not is_under_way

    def with_verification(self, verification: Verification | None) -> "Record":
        if verification == self.verification:
            return self
        return replace(self, notes=self.notes.model_copy(update={"trial": verification}))


_Hex = Annotated[str, Field(pattern="^([0-9a-f]{2})*$")]
# A later time overflows a date.
_Whole = Annotated[int, Field(ge=0, lt=2**35)]


class _StoredRollout(BaseModel, strict=True):
    number: _Whole
    time: _Whole
    cause: str
    earlier: tuple[_Whole, ...] = ()
    flaps: _Whole = 0
    superseded: bool = False


class _StoredRecord(BaseModel, strict=True):
    v: Annotated[int, Field(ge=FORMAT, le=FORMAT)]
    key: str
    sources: dict[ShortName, StoredEntry]
    rollout: _StoredRollout | None = None
    run: _Hex = ""
    fallback: str = ""
    pinned: str = ""
    listed: str = ""
    rejected: tuple[_Hex, ...] = ()


class _NewerRecord(BaseModel, strict=True):
    v: Annotated[int, Field(gt=FORMAT)]


def encode_record(record: Record, namespace: str) -> str:
    sources = {
        source.seen_from(namespace): entry.stored
        for source, entry in sorted(record.entries.items())
    }
    document: dict[str, Any] = {"v": FORMAT, "key": record.key_id, "sources": sources}
    if record.rollout:
        document["rollout"] = {
            k: v for k, v in record.rollout._asdict().items() if v or k not in _RARE
        }
    optional = {
        "run": record.run,
        "fallback": record.last_good_revision,
        "pinned": record.pinned,
        "listed": record.listed,
        "rejected": record.rejected,
    }
    document |= {name: value for name, value in optional.items() if value}
    return json.dumps(document, separators=(",", ":"))


# For one change, the webhook, the reporter and the reconciler all decode the same record.
@memoized(512 * 1024)
def decode_record(encoded: str | None, namespace: str) -> Record:
    """An unreadable record counts as an empty one, so the workload is adopted anew."""
    if encoded is None:
        return Record()
    try:
        stored = _StoredRecord.model_validate_json(encoded)
    except ValidationError:
        with suppress(ValidationError):
            _NewerRecord.model_validate_json(encoded)
            raise NewerFormatError from None
        return Record()
    entries = {SourceId.parse(k, namespace): Entry.parse(v) for k, v in stored.sources.items()}
    rollout = Rollout(**vars(stored.rollout)) if stored.rollout else None
    marks = (stored.run, stored.fallback, stored.pinned, stored.listed)
    run, last_good_revision, pinned, listed = (mark or None for mark in marks)
    return Record(
        stored.key, entries, rollout, run, last_good_revision, pinned, listed, stored.rejected
    )


def readable_record(encoded: str | None, namespace: str) -> Record | None:
    """None if its format is newer."""
    try:
        return decode_record(encoded, namespace)
    except NewerFormatError:
        return None


def load_record(
    namespace: str, encoded: str | None, encoded_notes: str | None, stamp: str | None
) -> Record | None:
    """The record with its notes. None if its format is newer."""
    record, notes = readable_record(encoded, namespace), decode_notes(encoded_notes, stamp)
    if record is None or notes is NO_NOTES:
        return record
    # In a manifest that was saved in another namespace, every digest would pass for a change.
    return replace(record, notes=notes) if notes.namespace == namespace else Record()


def record_of(workload: Workload) -> Record | None:
    return load_record(workload.id.namespace, workload.record, workload.notes, workload.stamp)


def record_or_empty(workload: Workload) -> Record:
    """The record, or an empty one if its format is newer. For callers that only report."""
    return record_of(workload) or Record()


# The flap guard. After so many rollouts within so many seconds, it delays the next a little. A
# loop's next change then comes later too, and an outside schedule's does not. The delay doubles
# only for as long as the changes follow it.
ROLLOUTS, WITHIN = 5, 3600
_FIRST_DELAY, _FIRST_PAUSE, _LONGEST_PAUSE = 6, 10, 600
# A source that never goes quiet is rolled for about this often, and up to this long after a hold.
_NEVER_QUIET = 32
# A change that comes this soon after a rollout gives no time to tell a schedule by.
_AT_ONCE = 5


def next_rollout(last: Rollout | None, now: int, cause: str) -> Rollout:
    if last is None:
        return Rollout(1, now, cause)
    gap, usual, pause = now - last.time, usual_gap(last), pause_after(last)
    slack = _NEVER_QUIET if usual <= _NEVER_QUIET else (pause - usual) / 2
    if last.flaps and pause - 1 <= gap <= pause + slack:
        return Rollout(last.number + 1, now, cause, last.earlier, last.flaps + 1)
    # Once a delay has shown that it is no loop, the count begins again.
    times = (*last.earlier, last.time) if last.flaps < 2 else ()
    earlier = tuple(t for t in times if now - t <= WITHIN)[1 - ROLLOUTS :]
    rollout = Rollout(last.number + 1, now, cause, earlier)
    is_regular = len(earlier) == ROLLOUTS - 1 and gap <= 2 * usual_gap(rollout) + _NEVER_QUIET
    return rollout._replace(flaps=int(is_regular))


def usual_gap(rollout: Rollout) -> int:
    """The seconds between its rollouts before the guard delayed any."""
    return median_low([max(b - a, 0) for a, b in pairwise(rollout.earlier)] or [0])


def pause_after(rollout: Rollout) -> int:
    """The seconds from this rollout to the next, if the guard delays that."""
    if not rollout.flaps:
        return 0
    usual, doublings = min(usual_gap(rollout), WITHIN), min(rollout.flaps - 1, 16)
    pause = max(_FIRST_PAUSE << doublings, usual + (_FIRST_DELAY << doublings))
    return min(pause, max(_LONGEST_PAUSE, 4 * usual))


def follows_delay(rollout: Rollout, changed: float, now: float) -> bool:
    """Whether a change, which is ready to roll now, came as long after the rollout as ever.

    A schedule's comes sooner, by as much as that rollout was delayed.
    """
    usual, lag = usual_gap(rollout), changed - rollout.time
    delay = max(pause_after(rollout._replace(flaps=rollout.flaps - 1)) - usual, _FIRST_DELAY)
    is_early = lag > _AT_ONCE and now - rollout.time < usual - delay / 2
    return not is_early and lag <= 1.25 * usual + _NEVER_QUIET


def is_only_a_probe(rollout: Rollout) -> bool:
    """Whether the next delay is the first, of changes that may well come by a schedule."""
    return rollout.flaps == 1 and usual_gap(rollout) > _FIRST_PAUSE
