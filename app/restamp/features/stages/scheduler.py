"""Decides which workloads may start a config rollout, by stages, order and slots in one pass.

Consumers are considered by rank, and a consumer that has to wait takes no place in a stage and no
slot. So no consumer holds what another needs while it waits for that other.
"""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from restamp.features.stages.rollout import StagedRollout
from restamp.features.stages.waits import OrderWait, SlotWait, StageWait, Stop, Wait
from restamp.model.source import SourceId
from restamp.model.values import Stages
from restamp.model.workload import WorkloadId
from restamp.watcher.scheduling import NEVER, Consumer, SlotHolder


class Schedule(NamedTuple):
    # Any number of these may start, in any order.
    starting: set[WorkloadId]
    waits: dict[WorkloadId, Wait]
    stops: dict[SourceId, Stop]
    # Workloads whose stage has failed, and which roll back if they can.
    aborted: set[WorkloadId]


def staged_rollouts(consumers: Iterable[Consumer]) -> dict[SourceId, StagedRollout]:
    grouped: defaultdict[SourceId, list[Consumer]] = defaultdict(list)
    stages: dict[SourceId, Stages | None] = {}
    for consumer in consumers:
        for source, options in {**consumer.verifying, **consumer.changed}.items():
            grouped[source].append(consumer)
            # A consumer whose sources could not be read reports no stages, so keep the known ones.
            stages[source] = options.stages or stages.get(source)
    return {source: StagedRollout(source, stages[source], its) for source, its in grouped.items()}


def schedule(
    consumers: Sequence[Consumer], cluster_limit: int, now: float, unsure: Collection[SourceId] = ()
) -> Schedule:
    """Decides, for each consumer that lacks a change, whether it starts or what it waits for.

    `unsure` has the sources whose consumers have not all been reconciled yet. A consumer that lacks
    a change of such a source gets no decision, and neither does a held consumer.
    """
    rollouts = staged_rollouts(consumers)
    candidates = [c for c in consumers if c.changed and not c.is_held]
    if unsure:
        candidates = [c for c in candidates if not any(s in unsure for s in c.changed)]
    candidates.sort(key=attrgetter("rank"))
    by_order = {c.id: found for c in candidates if (found := _order_wait(c, rollouts))}
    limits = _SlotLimits(consumers, by_order, cluster_limit, now)
    # For each source, the waiting consumers that could verify its value once their wait ends.
    expected: defaultdict[SourceId, list[Consumer]] = defaultdict(list)
    result = Schedule(set(), {}, {}, set())
    for consumer in candidates:
        own_rollouts = [rollouts[source] for source in consumer.changed]
        by_stage = [w for r in own_rollouts if (w := _stage_wait(consumer, r, expected[r.source]))]
        stopped = (w for w in by_stage if w.is_stopped)
        wait: Wait | None = next(stopped, None) or by_order.get(consumer.id)
        wait = wait or next(iter(by_stage), None)
        # A settling consumer keeps its place in the stage, or timing would decide who goes first.
        if not wait and not consumer.is_settling and (wait := limits.wait(consumer)):
            wait = _later_stage(consumer, own_rollouts, expected) or wait
        if wait:
            result.waits[consumer.id] = wait
            if consumer.can_verify and consumer.id not in by_order:
                for rollout in own_rollouts:
                    expected[rollout.source].append(consumer)
            continue
        for rollout in own_rollouts:
            rollout.take(consumer)
        if not consumer.is_settling:
            limits.take(consumer)
            result.starting.add(consumer.id)
    stops = _stops(rollouts, by_order.values())
    result.stops.update((stop.source, stop) for stop in stops if stop.source not in unsure)
    result.aborted.update(c.id for source in result.stops for c in rollouts[source].aborted)
    return result


def _order_wait(consumer: Consumer, rollouts: dict[SourceId, StagedRollout]) -> OrderWait | None:
    for source in () if consumer.is_stuck else consumer.changed:
        if rollouts[source].lowest_order < consumer.order:
            return OrderWait(source, rollouts[source].first_in_order)
    return None


def _stage_wait(
    consumer: Consumer, rollout: StagedRollout, expected: Sequence[Consumer]
) -> StageWait | None:
    if rollout.stages is None:
        return None
    if consumer.can_verify:
        may_start = rollout.has_room_for(consumer)
    else:
        is_last = bool(rollout.good) and rollout.stage.number == rollout.stage.of
        is_alone = not (rollout.unproven or expected)
        has_turn = not rollout.failed and (is_last or is_alone)
        may_start = rollout.is_waited_for(consumer) or has_turn
    if may_start:
        return None
    ahead = rollout.failed or rollout.unproven or expected
    return StageWait(rollout.source, rollout.stage, ahead, rollout.is_stopped)


def _later_stage(
    consumer: Consumer, rollouts: list[StagedRollout], expected: Mapping[SourceId, list[Consumer]]
) -> StageWait | None:
    """For a consumer that has no slot, if those who wait before it will fill the open stage.

    Otherwise it would be told of a slot now, of the stage when that is full, and of a slot again.
    """
    for rollout in rollouts if consumer.can_verify else ():
        before = expected[rollout.source]
        if rollout.stage.number < rollout.stage.of and before and len(before) >= rollout.room:
            return StageWait(rollout.source, rollout.stage, rollout.unproven or before)
    return None


def _stops(rollouts: dict[SourceId, StagedRollout], waits: Iterable[OrderWait]) -> Iterator[Stop]:
    by_order = {wait.source: wait.ahead[0] for wait in waits if wait.is_stopped}
    for source, rollout in rollouts.items():
        if rollout.stages and rollout.is_stopped:
            yield Stop(
                source, rollout.stage, rollout.failed, len(rollout.waiting), rollout.attempted
            )
        elif failed := by_order.get(source):
            yield Stop(source, None, [failed], len(rollout.waiting), rollout.attempted)


class _SlotLimits:
    """The slots of each source that has a limit, and under None, the cluster's."""

    def __init__(
        self,
        consumers: Sequence[Consumer],
        by_order: Collection[WorkloadId],
        cluster: int,
        now: float,
    ) -> None:
        self._most: dict[SourceId | None, int] = {None: cluster} if cluster else {}
        for consumer in consumers:
            for source, options in consumer.changed.items():
                if options.max_concurrent:
                    self._most[source] = options.max_concurrent
        holders: dict[SourceId | None, list[SlotHolder]] = {limit: [] for limit in self._most}
        for consumer in consumers:
            if not (holder := consumer.holder):
                continue
            for limit in (*holder.sources, *([None] if holder.deadline > now else [])):
                # A consumer that waits for a lower order gives up its slot, which the lower order
                # may need, unless it is still verifying this source.
                is_verifying = consumer.is_unproven and limit in consumer.verifying
                if limit in holders and (is_verifying or consumer.id not in by_order):
                    holders[limit].append(holder)
        self._slots = {limit: Slots(most, holders[limit]) for limit, most in self._most.items()}
        self._cluster_until = self._slots[None].soonest_deadline() if cluster else None

    def wait(self, consumer: Consumer) -> SlotWait | None:
        for limit in (*consumer.changed, None):
            if (slots := self._slots.get(limit)) and not slots.has_slot_for(consumer.id):
                until = None if limit else self._cluster_until
                return SlotWait(limit, self._most[limit], slots.owners(), until)
        return None

    def take(self, consumer: Consumer) -> None:
        for limit in {*consumer.changed, *consumer.keys, None}:
            if slots := self._slots.get(limit):
                slots.take(consumer.id)


class Slots:
    """The slots under one concurrency limit, as one pass of the scheduler hands them out.

    The slots belong to the holders that rolled most recently, and those may roll again, which lets
    a fix through. If every holder could, an outage that made all consumers unhealthy would let them
    all roll at once.
    """

    def __init__(self, most: int, holders: Iterable[SlotHolder]) -> None:
        self._most, self._holders = most, sorted(holders, reverse=True)
        self._places = {holder.workload: place for place, holder in enumerate(self._holders)}
        self._taken: list[WorkloadId] = []
        # The positions in `_holders` that the workloads in `_taken` had, sorted.
        self._vacated: list[int] = []
        self._owners: list[WorkloadId] | None = None

    def has_slot_for(self, me: WorkloadId) -> bool:
        last = len(self._holders)
        place = self._places.get(me, last)
        # A holder whose status lags may be healthy, and start times tie within a second, so its
        # position gives it no claim: it counts as last.
        if place < last and self._holders[place].is_lagging:
            return last - 1 + self._overtakers(last) < self._most
        return place + self._overtakers(place) < self._most

    def take(self, me: WorkloadId) -> None:
        self._taken.append(me)
        self._owners = None
        insort(self._vacated, self._places.get(me, len(self._holders)))

    def owners(self) -> list[WorkloadId]:
        if self._owners is None:
            latest = (holder.workload for holder in self._holders[: self._most + 1])
            # One extra, because a holder whose status lags may be in this list and be waiting too.
            self._owners = list(dict.fromkeys((*self._taken, *latest)))[: self._most + 1]
        return self._owners

    def soonest_deadline(self) -> float | None:
        soonest = min((holder.deadline for holder in self._holders[: self._most]), default=NEVER)
        return None if soonest == NEVER else soonest

    def _overtakers(self, place: int) -> int:
        """How many workloads from this position or later have taken a slot in this pass."""
        return len(self._vacated) - bisect_left(self._vacated, place)
