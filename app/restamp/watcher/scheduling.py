"""What the watcher tells the scheduler of each workload, and what it asks."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from enum import IntEnum, StrEnum
from typing import NamedTuple, Protocol

from restamp.model.conditions import Condition
from restamp.model.kind import USUAL_DEADLINE
from restamp.model.options import SourceOptions, WorkloadOptions
from restamp.model.source import SourceId, WatchedKeys
from restamp.model.workload import WorkloadId
from restamp.stamp.compare import Comparison
from restamp.stamp.observation import Observation
from restamp.stamp.rejections import Rejection
from restamp.stamp.request import AnyTouchRequest
from restamp.stamp.state import WorkloadState

NEVER = float("inf")


class SlotHolder(NamedTuple):
    """A workload that restamp has rolled and that is not healthy, or not baked, yet."""

    began: float
    workload: WorkloadId
    sources: tuple[SourceId, ...]
    # After this it still holds its sources' slots, but no longer the cluster's.
    deadline: float = NEVER
    # Its controller has not seen the last write, which may be a mere annotation of a healthy one.
    is_lagging: bool = False


class Result(StrEnum):
    """Of the verification of a consumer's last config rollout."""

    NONE = "none"
    OPEN = "open"
    GOOD = "good"
    FAILED = "failed"


class Health(IntEnum):
    """How much a consumer's rollout would say about a change. The healthiest go first."""

    HEALTHY = 0
    UNHEALTHY = 1
    # It has pods, and a stamp replaces none by itself.
    NEEDS_MANUAL_UPDATE = 2
    IDLE = 3


class Consumer(NamedTuple):
    id: WorkloadId
    # The sources with a change that it lacks, and those whose live value it is verifying.
    changed: Mapping[SourceId, SourceOptions] = {}
    verifying: Mapping[SourceId, SourceOptions] = {}
    # The keys that it watches of those sources. A source that is left out counts whole.
    keys: Mapping[SourceId, WatchedKeys] = {}
    order: int = 0
    health: Health = Health.HEALTHY
    result: Result = Result.NONE
    began: float = 0
    was_unhealthy: bool = False
    failure: str = ""
    holder: SlotHolder | None = None
    # Something other than the scheduler keeps it from rolling.
    is_held: bool = False
    is_settling: bool = False
    # Its touches fail, so it must not keep a turn that others can use.
    is_refused: bool = False
    stale_since: float = 0
    by_stage: bool = False
    has_crashed: bool = False
    # The known failures on the live values of the sources that it lacks.
    rejections: Mapping[SourceId, Sequence[Rejection]] = {}
    # It only stands for such a failure.
    is_gone: bool = False

    @property
    def can_verify(self) -> bool:
        return self.health < Health.NEEDS_MANUAL_UPDATE

    @property
    def is_unfinished(self) -> bool:
        """Its verification is open or has failed."""
        return self.result in (Result.OPEN, Result.FAILED)

    @property
    def is_unproven(self) -> bool:
        """It was healthy until it took a change that is not known to be good."""
        return self.is_unfinished and not self.was_unhealthy

    @property
    def is_stuck(self) -> bool:
        return self.result is Result.FAILED and not self.was_unhealthy

    @property
    def rank(self) -> tuple[object, ...]:
        """Sorts consumers into turns. In stages they go by name, so `plan` knows the order."""
        is_staged = any(options.stages for options in self.changed.values())
        return (
            not self.can_verify,
            self.is_refused,
            not self.is_stuck,
            self.order,
            -1 if self.is_unproven else self.health,
            0 if is_staged else self.stale_since,
            self.id.namespace,
            self.id.name,
            self.id.kind.name,
        )

    def started(self) -> "Consumer":
        """The consumer as it counts from the touch until the cache shows its rollout."""
        verifying = {**self.verifying, **self.changed} if self.is_unproven else self.changed
        return self._replace(
            changed={},
            rejections={},
            verifying=verifying,
            result=Result.OPEN,
            began=NEVER,
            by_stage=False,
            was_unhealthy=not self.can_verify,
            holder=SlotHolder(NEVER, self.id, tuple(self.keys)),
        )


def deadline_of(began: float, options: WorkloadOptions, state: WorkloadState, bake: float) -> float:
    """When a rollout has failed, for kinds with no deadline of their own."""
    return max(began, state.stuck_until) + (options.progress_deadline or USUAL_DEADLINE) + bake


class Scheduler(Protocol):
    """Decides which of the workloads that lack a change may roll now."""

    async def run(self, wake: Callable[[WorkloadId], None]) -> None:
        """Calls `wake` for each workload whose answer changes."""

    def expect(self, key: WorkloadId, sources: Collection[SourceId]) -> None:
        """Lets no consumer of these start until this one is reported: it may be rolling already."""

    def note_order(self, key: WorkloadId, sources: tuple[SourceId, ...]) -> None:
        """`sources` are the workload's if it has an order, and else none."""

    def source_changed(
        self, source: SourceId, options: SourceOptions, consumers: Iterable[WorkloadId]
    ) -> None:
        """What these consumers last reported is out of date."""

    def reconcile_begins(self, key: WorkloadId) -> None:
        """Every reconcile must end with a report."""

    def report(self, key: WorkloadId, consumer: Consumer | None) -> None:
        """None is a workload that is gone."""

    def with_rejections(self, consumer: Consumer, diffs: Iterable[Comparison]) -> Consumer:
        """Remembers its failure, and adds those of others. `diffs` are what it has read."""

    def report_unread(self, observation: Observation, sources: Collection[SourceId]) -> None:
        """Reports a workload whose sources could not be read. It may watch these."""

    def with_turn(self, observation: Observation) -> Observation:
        """Reports the workload, and adds what it has to wait for."""

    def last_seen(self, key: WorkloadId) -> Consumer | None: ...

    def wait_of(self, key: WorkloadId) -> Condition | None: ...

    def is_aborted(self, key: WorkloadId) -> bool:
        """Whether another workload that took the same change has failed."""

    def is_scheduled(self, key: WorkloadId) -> bool:
        """Whether anything limits its rollout. If not, it may always start."""

    def may_start(self, key: WorkloadId) -> bool: ...

    def start(self, key: WorkloadId) -> None:
        """It counts as rolling until its next report."""

    def start_rollout(self, observation: Observation) -> AnyTouchRequest | None:
        """Starts it, and returns the touch to send. None if it may not start after all."""
