"""Keeps each workload's report, runs the scheduler, and wakes the workloads that it answers."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress

from restamp.clock import Clock
from restamp.features.stages.consumers import consumer_of, unread_consumer, verification_deadline
from restamp.features.stages.rejections import after_report
from restamp.features.stages.scheduler import schedule
from restamp.features.stages.waits import SlotWait, StageWait, Stop, Wait
from restamp.model.conditions import Condition
from restamp.model.names import SOURCE_KINDS
from restamp.model.options import SourceOptions
from restamp.model.source import SourceId
from restamp.model.workload import WorkloadId
from restamp.stamp.compare import Comparison
from restamp.stamp.observation import Observation
from restamp.stamp.rejections import Rejections
from restamp.stamp.request import AnyTouchRequest, Staged, TouchRequest
from restamp.watcher.holds import holds_on
from restamp.watcher.scheduling import Consumer, Result

# A pass takes some 10 microseconds for each source of each consumer. After it, the loop rests this
# many seconds for each, which gathers changes into batches and bounds its share of the process.
# Timing the pass would not do: one stall of a throttled container would stop all rollouts for long.
_REST_FOR_EACH, _LEAST_REST = 0.0004, 0.005
_ASK_AGAIN_AFTER = 30.0


class SchedulerLoop:
    """The watcher's `Scheduler`."""

    def __init__(self, clock: Clock, cluster_limit: int, rejections: Rejections) -> None:
        self._clock, self._cluster_limit, self._rejections = clock, cluster_limit, rejections
        # Only those that wait, hold a slot, or count in a staged rollout.
        self._consumers: dict[WorkloadId, Consumer] = {}
        # Those of them that wait for their turn or have failed. With none, no pass is needed.
        self._pressing: set[WorkloadId] = set()
        # A permit holds only while the consumer is as it was in that pass.
        self._permits: dict[WorkloadId, Consumer] = {}
        self._waits: dict[WorkloadId, Wait] = {}
        self._aborted: set[WorkloadId] = set()
        self._ordered: dict[WorkloadId, tuple[SourceId, ...]] = {}
        self._orders: Counter[SourceId] = Counter()
        # The workloads that have not reported since the process began. Any may hold a slot.
        self._unseen: set[WorkloadId] = set()
        # For each workload, the sources about which its last report may be out of date.
        self._outdated: dict[WorkloadId, set[SourceId]] = {}
        self._in_reconcile: dict[WorkloadId, set[SourceId]] = {}
        self._is_due = asyncio.Event()
        self.stops: Mapping[SourceId, Stop] = {}
        self.listeners: list[Callable[[], None]] = []

    async def run(self, wake: Callable[[WorkloadId], None]) -> None:
        until = None
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(until and until - self._clock.now()):
                    await self._is_due.wait()
            self._is_due.clear()
            consumers = list(self._consumers.values()) if self._pressing else []
            until = self._pass(consumers, wake)
            work = sum(len(consumer.changed) + len(consumer.verifying) for consumer in consumers)
            await asyncio.sleep(max(_LEAST_REST, work * _REST_FOR_EACH))

    def expect(self, key: WorkloadId, sources: Collection[SourceId]) -> None:
        self._unseen.add(key)
        self._outdated.setdefault(key, set()).update(sources)

    def note_order(self, key: WorkloadId, sources: tuple[SourceId, ...]) -> None:
        for source in self._ordered.pop(key, ()):
            self._orders[source] -= 1
            if not self._orders[source]:
                del self._orders[source]
        if sources:
            self._ordered[key] = sources
            self._orders.update(sources)

    def source_changed(
        self, source: SourceId, options: SourceOptions, consumers: Iterable[WorkloadId]
    ) -> None:
        if options.stages or source in self._orders:
            for key in consumers:
                self._outdated.setdefault(key, set()).add(source)
                self._permits.pop(key, None)

    def reconcile_begins(self, key: WorkloadId) -> None:
        if sources := self._outdated.pop(key, None):
            self._in_reconcile.setdefault(key, set()).update(sources)

    def report(self, key: WorkloadId, consumer: Consumer | None) -> None:
        was_awaited = self._in_reconcile.pop(key, None) or key in self._unseen
        self._unseen.discard(key)
        if consumer and not (consumer.changed or consumer.holder or _counts(consumer)):
            consumer = None
        if self._set(key, consumer) or was_awaited:
            self._is_due.set()

    def with_rejections(self, consumer: Consumer, diffs: Iterable[Comparison]) -> Consumer:
        for source, diff in {s: each for each in diffs for s in each.watched}.items():
            known = self._rejections.of(source)
            options = diff.options_of(source)
            is_guarded = options.stages or options.max_concurrent or source in self._orders
            if known or (
                is_guarded and consumer.result is Result.FAILED and source.kind in SOURCE_KINDS
            ):
                self._rejections.set(source, after_report(known, source, consumer, diff))
        found = {s: known for s in consumer.changed if (known := self._rejections.of(s))}
        return consumer._replace(rejections=found) if found else consumer

    def is_limited(self, sources: Iterable[SourceId]) -> bool:
        """Whether the cluster's cap, or another workload, may delay a change of these."""
        return bool(self._cluster_limit) or any(
            source in self._orders or self._rejections.of(source) for source in sources
        )

    def report_unread(self, observation: Observation, sources: Collection[SourceId]) -> None:
        key, now = observation.workload.id, self._clock.now()
        self.report(key, unread_consumer(observation, sources, self.last_seen(key), now))

    def with_turn(self, observation: Observation) -> Observation:
        key, now = observation.workload.id, self._clock.now()
        is_held = bool(observation.changed and (observation.missing or holds_on(observation, now)))
        consumer = consumer_of(observation, is_held, now)
        consumer = self.with_rejections(consumer, filter(None, [observation.diff]))
        self.report(key, consumer)
        if consumer.rejections:
            observation = observation._replace(rejections=consumer.rejections)
        if deadline := verification_deadline(observation):
            observation = observation._replace(deadline_in=deadline - now)
        if is_held or observation.settles_in > 0 or self.may_start(key):
            return observation
        if wait := self.wait_of(key):
            return observation._replace(waits_for_turn=wait)
        # The next pass will answer and wake it. Until then there is nothing to report.
        return observation._replace(settles_in=_ASK_AGAIN_AFTER)

    def last_seen(self, key: WorkloadId) -> Consumer | None:
        return self._consumers.get(key)

    def wait_of(self, key: WorkloadId) -> Condition | None:
        return wait.condition(key) if (wait := self._waits.get(key)) else None

    def open_stages(self) -> dict[SourceId, str]:
        """The stage that each source's consumers wait behind, such as 1/3."""
        waits = (wait for wait in self._waits.values() if isinstance(wait, StageWait))
        return {wait.source: f"{wait.stage.number}/{wait.stage.of}" for wait in waits}

    def is_aborted(self, key: WorkloadId) -> bool:
        return key in self._aborted

    def is_scheduled(self, key: WorkloadId) -> bool:
        return (consumer := self._consumers.get(key)) is not None and self._is_scheduled(consumer)

    def may_start(self, key: WorkloadId) -> bool:
        return not self.is_scheduled(key) or self._permits.get(key) == self._consumers[key]

    def start(self, key: WorkloadId) -> None:
        if consumer := self._consumers.get(key):
            self._set(key, consumer.started())
            self._aborted.discard(key)
            self._is_due.set()

    def start_rollout(self, observation: Observation) -> AnyTouchRequest | None:
        if not self.may_start(observation.workload.id):
            return None
        self.start(observation.workload.id)
        if observation.diff and any(options.stages for options in observation.changed.values()):
            return Staged(observation.diff.sources_hash())
        return TouchRequest.ROLL

    def _set(self, key: WorkloadId, consumer: Consumer | None) -> bool:
        before = self._consumers.pop(key, None)
        if consumer:
            self._consumers[key] = consumer
        is_asking = consumer is not None and self._is_scheduled(consumer) and not consumer.is_held
        if not is_asking:
            self._waits.pop(key, None)
            self._permits.pop(key, None)
        is_pressing = is_asking or bool(consumer and (consumer.is_stuck or consumer.rejections))
        is_news = consumer != before or is_pressing != (key in self._pressing)
        (self._pressing.add if is_pressing else self._pressing.discard)(key)
        return is_news

    def _is_scheduled(self, consumer: Consumer) -> bool:
        return bool(consumer.rejections) or any(
            self._cluster_limit or options.stages or options.max_concurrent or s in self._orders
            for s, options in consumer.changed.items()
        )

    def _pass(self, consumers: list[Consumer], wake: Callable[[WorkloadId], None]) -> float | None:
        """Returns when the answers will change by themselves."""
        if self._cluster_limit and self._unseen:
            return None
        tables = (self._outdated, self._in_reconcile) if self._pressing else ()
        unsure = {source for table in tables for sources in table.values() for source in sources}
        starting, waits, stops, aborted = schedule(
            consumers, self._cluster_limit, self._clock.now(), unsure
        )
        permitted, waited = self._permits, self._waits
        self._permits = {key: self._consumers[key] for key in starting & self._pressing}
        self._waits = {
            key: wait
            for key in self._pressing - starting
            if (wait := waits.get(key) or (waited.get(key) if unsure else None))
        }
        news = [key for key, consumer in self._permits.items() if permitted.get(key) != consumer]
        # Wake a workload only for a new reason. The names in its message change with every rollout.
        # One that is settling reports no wait yet, and has a timer of its own.
        news += [
            key
            for key, wait in self._waits.items()
            if _news_in(wait) != _news_in(waited.get(key)) and not self._consumers[key].is_settling
        ]
        news += aborted - self._aborted
        self._aborted = aborted
        for key in sorted(news, key=lambda key: self._consumers[key].rank):
            wake(key)
        self.stops = {s: stop for s, stop in self.stops.items() if s in unsure} | stops
        for listener in self.listeners:
            listener()
        ends = (wait.until for wait in waits.values() if isinstance(wait, SlotWait))
        return min(filter(None, ends), default=None)


def _news_in(wait: Wait | None) -> tuple[str, bool] | None:
    return (wait.reason, wait.is_stopped) if wait else None


def _counts(consumer: Consumer) -> bool:
    if consumer.result is Result.GOOD:
        return any(options.stages for options in consumer.verifying.values())
    return bool(consumer.verifying) and consumer.result is not Result.NONE
