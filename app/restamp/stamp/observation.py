"""All that is known of one workload at one moment. Each caller fills in what it can see."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from enum import IntEnum, auto
from typing import Any, NamedTuple

from restamp.model.conditions import Condition, StatusReason
from restamp.model.kind import Phase, Progress
from restamp.model.options import NamespaceOptions, SourceOptions
from restamp.model.source import SourceId, SourceMeta, WatchedKeys
from restamp.model.text import listing
from restamp.model.workload import Workload
from restamp.selection.rules import Selection
from restamp.selection.sources import SourceChoice
from restamp.selection.unmatched import Unmatched
from restamp.stamp.compare import Comparison, WatchedSource
from restamp.stamp.record import Record
from restamp.stamp.rejections import Rejection
from restamp.stamp.state import NO_STATE, Replacement, WorkloadState

# The watcher's own actions. A feature names its own. Each has a back-off of its own, and is a
# label of the metric of touches.
READ, ROLL, RECORD, CONFIRM = "read", "roll", "record", "confirm"


class StepKind(IntEnum):
    """Of the steps that are due, the watcher takes one of the earliest kind."""

    # It waits until the sources are quiet, and no hold stops it.
    BEFORE_HOLDS = auto()
    # These two also wait for every hold and missing source.
    ROLLOUT = auto()
    REPLACES_PODS = auto()
    # The rest replace no pod, and wait for nothing.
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


# Given the time, returns why a config change must wait, or None.
HoldRule = Callable[["Observation", float], Condition | None]


class Observation(NamedTuple):
    # With `workloadRef` resolved.
    workload: Workload
    record: Record
    # Of the last stamp, which may have reached fewer pods than the workload's status suggests.
    progress: Progress
    # Why its pods stay on older config than the record has.
    pinned: str | None = None
    # Why restamp does not follow its sources.
    unmanaged: Condition | None = None
    selection: Selection = Selection()
    state: WorkloadState = NO_STATE

    # What was read. Only the server has these.
    namespace: NamespaceOptions = NamespaceOptions()
    # Each source that was considered: whether it is watched, and its metadata if it exists.
    choices: Mapping[SourceId, SourceChoice] = {}
    metas: Mapping[SourceId, SourceMeta | None] = {}
    watched: Mapping[SourceId, WatchedSource] = {}
    unmatched: Sequence[Unmatched] = ()
    diff: Comparison | None = None

    # What the comparison found. A command has these from the WorkloadStatus.
    changed: Mapping[SourceId, SourceOptions] = {}
    # With the keys that each lacks, if the source itself exists.
    missing: Mapping[SourceId, Sequence[str]] = {}
    # The keys that count now, of each watched source.
    keys: Mapping[SourceId, WatchedKeys] = {}
    # The sources whose recorded content a rollback took away from the pods.
    rejected: Collection[SourceId] = ()
    # The sources whose changes pass a freeze.
    passing: frozenset[SourceId] = frozenset()

    # What the watcher adds.
    holds: Sequence[HoldRule] = ()
    replacement: Replacement | None = None
    # The changed sources that the record does not show, since only the watcher knows of them.
    unrecorded: Sequence[SourceId] = ()
    # What else is wrong with its pods, or cannot be proved of them.
    of_pods: Condition | None = None
    # Sources of which a pod has old content, whether or not they are watched.
    old_unwatched: Sequence[SourceId] = ()
    # The latest `History.same_since` of the sources that its pods read.
    same_since: float = 0
    # By the wall clock: it must not roll before this, and the verdict may change by itself then.
    not_before: float = 0
    changes_at: float | None = None
    needs_recording: bool = False
    settles_in: float = 0
    stale_since: float | None = None
    # The field managers that have lately written the changed sources.
    writers: tuple[str, ...] = ()
    # The flag `--hold`.
    hold_all: bool = False
    # Why each action has been failing.
    failures: Mapping[str, Condition] = {}
    # The API server's warnings in reply to a touch that has just been stored.
    touch_warnings: Sequence[str] = ()

    # What features add.
    steps: Sequence[Step] = ()
    standing_warnings: Sequence[StandingWarning] = ()
    # Warnings that only `explain` shows.
    notices: Sequence[str] = ()
    # Reasons why the pods may have old config although the record agrees.
    unknown: Sequence[Condition] = ()
    # The sources with whose live value the last rollout is being verified.
    verifying: Mapping[SourceId, SourceOptions] = {}
    # The live config was rolled back before.
    is_rejected: bool = False
    # Seconds to wait for more changes, whatever the settings say.
    least_settle: float = 0
    # The annotations of the objects that the changed sources are made from.
    made_from: Sequence[Mapping[str, str]] = ()
    # The versions of those objects, for each watched source.
    inputs: Mapping[SourceId, str] = {}
    # By source, the names of its copies that exist. And whether rollback is armed, in words.
    copies: Mapping[SourceId, str] = {}
    rollback: str | None = None
    # A watched source is about to be rewritten, or its pods can soon be judged.
    expects_write: bool = False

    # What the scheduler adds.
    waits_for_turn: Condition | None = None
    # The known failures on the live values of its changed sources.
    rejections: Mapping[SourceId, Sequence[Rejection]] = {}
    # Another workload that took the same change has failed.
    is_aborted: bool = False
    # Seconds until an unfinished rollout counts as failed.
    deadline_in: float | None = None

    @property
    def is_opted_out(self) -> bool:
        """By its settings. One that is past a limit, or has a newer record, keeps its record."""
        return self.unmanaged is not None and self.unmanaged.reason == StatusReason.UNMANAGED

    @property
    def differs_only_in_config(self) -> bool:
        """Whether only config has changed since the last stable and healthy revision."""
        rollout = self.record.rollout
        return self.state.from_stable and rollout is not None and not rollout.superseded

    def with_state(self, **changes: Any) -> "Observation":
        is_same = all(getattr(self.state, name) == value for name, value in changes.items())
        return self if is_same else self._replace(state=replace(self.state, **changes))

    def with_timer(self, time: float | None) -> "Observation":
        soonest = min(filter(None, (time, self.changes_at)), default=None)
        return self if soonest == self.changes_at else self._replace(changes_at=soonest)

    def with_steps(self, steps: Sequence[Step]) -> "Observation":
        return self._replace(steps=(*self.steps, *steps)) if steps else self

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
