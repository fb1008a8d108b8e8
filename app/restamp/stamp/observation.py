"""All that `evaluate` knows of one workload. Each caller fills in what it can see."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from restamp.model.conditions import Condition
from restamp.model.kind import Phase, Progress
from restamp.model.options import SourceOptions
from restamp.model.source import SourceId, WatchedKeys
from restamp.model.text import listing
from restamp.model.workload import Workload
from restamp.selection.rules import Selection
from restamp.stamp.record import Record


class Action(StrEnum):
    READ = "read"
    ROLL = "roll"
    RECORD = "record"
    # A recording touch that only the notes need.
    NOTE = "note"
    ROLLBACK = "rollback"
    RUN = "run"
    # Look at the pods, and record a pending change if they all have it.
    CONFIRM = "confirm"
    # Look at the new pods, and store the end of the trial if it has come.
    BAKE = "bake"
    # Look at the pods, and evict the next old one if its turn has come.
    EVICT = "evict"


@dataclass(frozen=True, slots=True)
class Observation:
    workload: Workload
    record: Record
    # Of the last stamp: see `progress_of_stamp`.
    progress: Progress
    pinned: str | None = None
    unmanaged: Condition | None = None
    selection: Selection = field(default_factory=Selection)
    changed: Mapping[SourceId, SourceOptions] = field(default_factory=dict)
    # The sources whose live value its trial is about.
    verifying: Mapping[SourceId, SourceOptions] = field(default_factory=dict)
    # The keys that key lists select now. The record lacks those that are new.
    listed_keys: Mapping[SourceId, WatchedKeys] = field(default_factory=dict)
    # With the keys that each lacks, if the source itself exists.
    missing: Mapping[SourceId, Sequence[str]] = field(default_factory=dict)
    # The sources whose recorded content a rollback took away from the pods.
    rejected: Collection[SourceId] = ()
    unknown: Sequence[Condition] = ()

    # What the watcher knows.
    needs_recording: bool = False
    notes_due_in: float | None = None
    # When to see whether its pods have a change from its time in observe mode.
    pods_due_in: float | None = None
    settles_in: float = 0
    stale_since: float | None = None
    # The field managers that have lately written the changed sources.
    writers: tuple[str, ...] = ()
    # See `refuses_again`.
    is_rejected: bool = False
    # The SecretProviderClasses that rotate again after each rollout.
    flapping: Collection[SourceId] = ()
    hold_all: bool = False
    # What the gate makes it wait for.
    waits_for_turn: Condition | None = None
    # Another user in its stage has failed.
    is_aborted: bool = False
    # None if it has no pods to evict.
    eviction_due_in: float | None = None
    eviction_trouble: Condition | None = None
    bake_due_in: float | None = None
    # A crash was seen, and the pods that show it would go with a rollback.
    owes_crash: bool = False
    # Why each action has been failing.
    failures: Mapping[Action, Condition] = field(default_factory=dict)

    # What a command knows. The holds are the server's word, since its settings bear on them.
    known_holds: Sequence[Condition] | None = None
    # False if the webhook could not be asked. Then the last Event is all there is to go by.
    is_verified: bool = True
    last_event: Condition | None = None
    # For each output of a failing ConfigTemplate: which template, and why.
    unrendered: Mapping[SourceId, str] = field(default_factory=dict)
    newer_than_pods: tuple[SourceId, ...] = ()

    def named(self, sources: Iterable[SourceId]) -> str:
        return listing(source.seen_from(self.workload.id.namespace) for source in sources)


def reach_of_stamp(workload: Workload, record: Record) -> Progress:
    if (rollout := record.rollout) is None:
        return workload.progress
    if (manual := workload.progress.manual) and manual[0] <= rollout.time:
        return Progress(Phase.WAITING, manual[1])
    if not rollout.superseded and workload.stamp is None and workload.id.kind.is_extra:
        return Progress(Phase.WAITING, "its schema drops the pod template's annotations")
    if not rollout.superseded and workload.stamp_blocker and workload.has_template:
        return Progress(Phase.WAITING, workload.stamp_blocker)
    return workload.progress
