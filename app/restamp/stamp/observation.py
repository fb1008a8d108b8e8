"""All that is known of one workload at one moment. Each caller fills in what it can see."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from typing import NamedTuple

from restamp.model.conditions import Condition, StatusReason
from restamp.model.kind import Phase, Progress
from restamp.model.options import NamespaceOptions, SourceOptions
from restamp.model.source import KeyList, SourceId, SourceMeta, WatchedKeys
from restamp.model.text import listing
from restamp.model.workload import Workload
from restamp.selection.rules import Selection
from restamp.selection.sources import SourceChoice
from restamp.stamp.compare import Comparison, WatchedSource
from restamp.stamp.record import Entry, Record

# The watcher's own actions. A feature names its own. Each has a back-off of its own, and is a
# label of the metric of touches.
READ, ROLL, RECORD, NOTE = "read", "roll", "record", "note"


class StepKind(IntEnum):
    """Of the steps that are due, the watcher takes one of the earliest kind."""

    # It waits until the sources are quiet, and no hold stops it.
    BEFORE_HOLDS = auto()
    # These two also wait for every hold and missing source.
    ROLLOUT = auto()
    REPLACES_PODS = auto()
    # The rest replace no pod, and wait for nothing.
    BEFORE_RECORDING = auto()
    RECORDING = auto()
    AFTER_RECORDING = auto()


class Step(NamedTuple):
    """Something that the watcher is to do to a workload."""

    action: str
    kind: StepKind
    # Seconds. None is not until something changes.
    due_in: float | None = 0
    # What stops this step, although no config change is pending.
    hold: Condition | None = None
    # Why it is getting nowhere.
    trouble: Condition | None = None


class StandingWarning(NamedTuple):
    """For an Event that is written once for each occurrence, and renewed while it applies."""

    reason: str
    message: str
    occurrence: str


class Unwatched(NamedTuple):
    """Sources that the workload's own settings ask for, and something else keeps it from."""

    # All of them: their own annotations, or restamp's flags, leave them out.
    sources: Collection[SourceId] = ()
    # Those that lack only a mark such as `restamp.dev/trigger`, with the entry they would have.
    unmarked: Mapping[SourceId, Entry] = {}
    key_lists: Mapping[SourceId, KeyList | None] = {}


# Given the time, returns why a config change must wait, or None.
HoldRule = Callable[["Observation", float], Condition | None]


@dataclass(frozen=True, slots=True)
class Observation:
    # With `workloadRef` resolved.
    workload: Workload
    record: Record
    # Of the last stamp, which may have reached fewer pods than the workload's status suggests.
    progress: Progress
    # Why its pods stay on older config than the record has.
    pinned: str | None = None
    # Why restamp does not follow its sources.
    unmanaged: Condition | None = None
    selection: Selection = field(default_factory=Selection)

    # What was read. Only the server has these.
    namespace: NamespaceOptions = field(default_factory=NamespaceOptions)
    # Each source that was considered: whether it is watched, and its metadata if it exists.
    choices: Mapping[SourceId, SourceChoice] = field(default_factory=dict)
    metas: Mapping[SourceId, SourceMeta | None] = field(default_factory=dict)
    watched: Mapping[SourceId, WatchedSource] = field(default_factory=dict)
    unwatched: Unwatched = field(default_factory=Unwatched)
    diff: Comparison | None = None

    # What the comparison found. A command has these from the server's explanation.
    changed: Mapping[SourceId, SourceOptions] = field(default_factory=dict)
    # With the keys that each lacks, if the source itself exists.
    missing: Mapping[SourceId, Sequence[str]] = field(default_factory=dict)
    # The keys that key lists select now. The record lacks those that are new.
    listed_keys: Mapping[SourceId, WatchedKeys] = field(default_factory=dict)
    # The sources whose recorded content a rollback took away from the pods.
    rejected: Collection[SourceId] = ()

    # What the watcher adds.
    holds: Sequence[HoldRule] = ()
    # The changed sources that the record does not show: only a pod has old content of them.
    stale_in_pods: Sequence[SourceId] = ()
    # What else is wrong with its pods, or cannot be proved of them.
    of_pods: Condition | None = None
    # Sources of which a pod has old content, whether or not they are watched.
    old_unwatched: Sequence[SourceId] = ()
    # By the wall clock: it must not roll before this, and its pods' answers may change then.
    not_before: float = 0
    pods_change_at: float | None = None
    needs_recording: bool = False
    notes_due_in: float | None = None
    settles_in: float = 0
    stale_since: float | None = None
    # The field managers that have lately written the changed sources.
    writers: tuple[str, ...] = ()
    # The flag `--hold`.
    hold_all: bool = False
    # Why each action has been failing.
    failures: Mapping[str, Condition] = field(default_factory=dict)
    # The API server's warnings in reply to a touch that has just been stored.
    touch_warnings: Sequence[str] = ()

    # What features add.
    steps: Sequence[Step] = ()
    standing_warnings: Sequence[StandingWarning] = ()
    # Reasons why the pods may have old config although the record agrees.
    unknown: Sequence[Condition] = ()
    # The sources with whose live value the last rollout is being verified.
    verifying: Mapping[SourceId, SourceOptions] = field(default_factory=dict)
    # The live config was rolled back before.
    is_rejected: bool = False
    # Seconds to wait for more changes, whatever the settings say.
    least_settle: float = 0
    # The annotations of the objects that the changed sources are made from.
    made_from: Sequence[Mapping[str, str]] = ()
    # A watched source is about to be rewritten, or its pods are about to be known.
    expects_write: bool = False

    # What the scheduler adds.
    waits_for_turn: Condition | None = None
    # Another workload that took the same change has failed.
    is_aborted: bool = False
    # Seconds until an unfinished rollout counts as failed.
    deadline_in: float | None = None

    # What a command adds.
    # False if the webhook could not be asked. Then the last Event is all there is to go by.
    is_verified: bool = True
    last_event: Condition | None = None
    # For each output of a failing ConfigTemplate: which template, and why.
    unrendered: Mapping[SourceId, str] = field(default_factory=dict)

    @property
    def is_opted_out(self) -> bool:
        """By its settings. One that is past a limit, or has a newer record, keeps its record."""
        return self.unmanaged is not None and self.unmanaged.reason == StatusReason.UNMANAGED

    def with_steps(self, steps: Sequence[Step]) -> "Observation":
        return replace(self, steps=(*self.steps, *steps)) if steps else self

    def named(self, sources: Iterable[SourceId]) -> str:
        return listing(source.seen_from(self.workload.id.namespace) for source in sources)


def reach_of_stamp(workload: Workload, record: Record) -> Progress:
    """The workload's progress, or WAITING if its controller replaces no pod for the last stamp."""
    if (rollout := record.rollout) is None:
        return workload.progress
    if (manual := workload.progress.manual) and manual[0] <= rollout.time:
        return Progress(Phase.WAITING, manual[1])
    if not rollout.superseded and workload.stamp is None and workload.id.kind.is_extra:
        return Progress(Phase.WAITING, "its schema drops the pod template's annotations")
    if not rollout.superseded and workload.stamp_blocker and workload.has_template:
        return Progress(Phase.WAITING, workload.stamp_blocker)
    return workload.progress
