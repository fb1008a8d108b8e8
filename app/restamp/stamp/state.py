"""What the watcher knows of a workload beyond its record. A WorkloadStatus stores it.

Losing it rolls nothing, and makes no rollout count as good.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from restamp.model.kind import Phase
from restamp.model.source import KeyList, SourceId
from restamp.stamp.causes import ConfigRollout
from restamp.stamp.record import AnyShortName, Record, ShortName, StoredEntry, Time, Whole

STILL_STUCK = 2**34


@dataclass(frozen=True, slots=True)
class Seen:
    """The workload at the watcher's last look, from which the next look tells what has happened."""

    # Unsealed.
    record: str | None = None
    stamp: str | None = None
    copies: str | None = None
    replaced: Time | None = None
    # As its controller last reported them for these pods.
    phase: Phase = Phase.ROLLING
    was_complete: bool = False
    is_stable: bool = False
    # The sources with a change that it lacked.
    pending: tuple[AnyShortName, ...] = ()
    peer_marks: tuple[str, str] | None = None


class Replacement(NamedTuple):
    """A write that has replaced the pods since that look."""

    time: float
    # The sources whose changes it delivered.
    changed: tuple[SourceId, ...]
    # It was a config rollout, and not only a change of the template by its author.
    is_rollout: bool
    # None if the watcher has never seen the workload before.
    before: Seen | None
    earlier: Record


@dataclass(frozen=True, slots=True)
class Verification:
    """The last rollout that took a config change, and whether it has proved good."""

    began: Time
    # The changed sources. A source with stages has the digest of all its keys here.
    sources: Mapping[AnyShortName, str] = field(default_factory=dict)
    bake: Time = 0
    # It was not running and healthy before, so a failure says nothing about the change.
    was_unfit: bool = False
    # The scheduler started it as part of a stage, and not a person.
    by_stage: bool = False
    # restamp replaces the pods, since their controller does not.
    evicts: bool = False
    is_good: bool = False
    # The restart that failed its bake.
    crash: str | None = None

    @property
    def is_staged(self) -> bool:
        return any(self.sources.values())

    @property
    def is_unproven(self) -> bool:
        """Whether it is still open and something depends on it. Only then is its end judged."""
        return bool(self.bake or self.evicts or self.is_staged) and not self.is_good


@dataclass(frozen=True, slots=True)
class Flaps:
    """The flap guard's view of the last config rollout."""

    time: Whole
    # The times of the last few rollouts before the guard delayed any, and how many came since.
    earlier: tuple[Whole, ...] = ()
    count: Whole = 0


@dataclass(frozen=True, slots=True)
class Lapse:
    """A source that its own annotations or labels keep from being watched, or did until lately."""

    # What the pods have of it. None if it only lacks a mark, and its content is taken as it is.
    entry: StoredEntry | None = None
    key_list: KeyList | None = None
    # Since when it has not been watched. None once it is watched again with other content.
    since: Time | None = None


@dataclass(frozen=True, slots=True)
class ClassState:
    """A SecretProviderClass that is followed."""

    # Since when it has been followed.
    adopted: Time
    # When the pods were last replaced, and the checksum of the template that did it.
    replaced: Time | None = None
    template: str = ""
    # The pending rotation came quickly, and so did those of this many rollouts in a row.
    is_quick: bool = False
    streak: Whole = 0
    # For a class that a pod mounts twice: by a digest of versions, the pods that started on them.
    versions: Mapping[str, tuple[str, ...]] | None = None


@dataclass(frozen=True, slots=True)
class WorkloadState:
    seen: Seen | None = None
    # The last few, oldest first, and the times of the last few rollbacks after a failure.
    rollouts: tuple[ConfigRollout, ...] = ()
    rollbacks: tuple[Whole, ...] = ()
    flaps: Flaps | None = None
    # Only config has changed since its template was last stable and healthy.
    from_stable: bool = False
    lapses: Mapping[ShortName, Lapse] | None = None
    # The sources that it must roll for by what its pods have. A history that merges forgets why.
    due: tuple[ShortName, ...] = ()
    # The sources that were immutable and have been recreated.
    recreated: tuple[ShortName, ...] = ()

    verification: Verification | None = None
    # An ordered StatefulSet waited for a broken pod until then, or with STILL_STUCK it still does.
    # A deadline counts from that time, since no pod could try the new config before.
    stuck_until: Time = 0
    # With snapshots: the stamp of the last healthy revision, while only config has changed since.
    last_good_revision: str | None = None
    # Its list of copies, since a controller may keep no revision, or one with another checksum.
    last_good_copies: str | None = None
    # The `sources_hash` of each of the last few rollouts that were rolled back.
    rejected: tuple[str, ...] = ()
    # The stamp for which a CronJob still owes a Job.
    owed_job: str | None = None
    # In observe mode: how many rollouts by Reloader or Wave restamp would have spared it.
    spared: Whole = 0
    classes: Mapping[str, ClassState] | None = None

    def is_unbaked(self, record: Record) -> bool:
        found = self.verification
        return bool(found and (found.bake or found.evicts) and not (found.is_good or record.pinned))


NO_STATE = WorkloadState()
