"""Keeps what the gate needs to know of each workload, runs it, and wakes those whom it answers."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress

from restamp.cache.cluster import Cluster
from restamp.clock import Clock
from restamp.features.stages.scheduler import schedule
from restamp.features.stages.waits import SlotWait, Stop, Wait
from restamp.kube.events import Event, EventWriter, Subject
from restamp.log import log
from restamp.model.conditions import Condition, EventReason
from restamp.model.source import SourceId
from restamp.model.workload import WorkloadId
from restamp.watcher.scheduling import Consumer, Result

# A pass takes time in proportion to the users. After each it rests so many times as long, which
# gathers changes into batches and bounds its share of the process.
_REST_TIMES, _LEAST_REST = 10, 0.005


class SchedulerLoop:
    def __init__(
        self, clock: Clock, cluster_limit: int, wake: Callable[[WorkloadId], None]
    ) -> None:
        self._clock, self._cluster_limit, self._wake = clock, cluster_limit, wake
        # Only those that wait, hold a slot, or count in a release.
        self._consumers: dict[WorkloadId, Consumer] = {}
        # Those of them that wait at the gate or have failed. With none, no pass is needed.
        self._pressing: set[WorkloadId] = set()
        # A permit holds for the user as it was in that pass.
        self._permits: dict[WorkloadId, Consumer] = {}
        self._waits: dict[WorkloadId, Wait] = {}
        self._aborted: set[WorkloadId] = set()
        self._ordered: dict[WorkloadId, tuple[SourceId, ...]] = {}
        self._orders: Counter[SourceId] = Counter()
        # Whom no look has shown since the process began, and since a source was written.
        self._unseen: set[WorkloadId] = set()
        self._outdated: dict[WorkloadId, set[SourceId]] = {}
        self._in_reconcile: dict[WorkloadId, set[SourceId]] = {}
        self._is_due = asyncio.Event()
        self.stops: Mapping[SourceId, Stop] = {}
        self.listeners: list[Callable[[], None]] = []

    async def run(self) -> None:
        until = None
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(until and until - self._clock.now()):
                    await self._is_due.wait()
            self._is_due.clear()
            began = self._clock.monotonic()
            until = None if self._unseen else self._pass()
            await asyncio.sleep(max(_LEAST_REST, (self._clock.monotonic() - began) * _REST_TIMES))

    def expect(self, workloads: Iterable[WorkloadId]) -> None:
        """Shuts the gate until each is reported, since any may hold a slot or have failed."""
        self._unseen.update(workloads)

    def note_order(self, key: WorkloadId, sources: tuple[SourceId, ...]) -> None:
        """`sources` are the workload's if it has an order. All their users then go by the gate."""
        for source in self._ordered.pop(key, ()):
            self._orders[source] -= 1
            if not self._orders[source]:
                del self._orders[source]
        if sources:
            self._ordered[key] = sources
            self._orders.update(sources)

    def source_changed(
        self, source: SourceId, consumers: Iterable[WorkloadId], is_staged: bool
    ) -> None:
        if is_staged or source in self._orders:
            for key in consumers:
                self._outdated.setdefault(key, set()).add(source)
                self._permits.pop(key, None)

    def reconcile_begins(self, key: WorkloadId) -> None:
        if sources := self._outdated.pop(key, None):
            self._in_reconcile.setdefault(key, set()).update(sources)

    def report(self, key: WorkloadId, consumer: Consumer | None) -> None:
        """Ends a look. None is a workload that is gone."""
        was_awaited = self._in_reconcile.pop(key, None) or key in self._unseen
        self._unseen.discard(key)
        if consumer and not (consumer.changed or consumer.holder or _counts(consumer)):
            consumer = None
        if self._set(key, consumer) or was_awaited:
            self._is_due.set()

    def last_seen(self, key: WorkloadId) -> Consumer | None:
        return self._consumers.get(key)

    def wait_of(self, key: WorkloadId) -> Condition | None:
        return wait.condition(key) if (wait := self._waits.get(key)) else None

    def is_aborted(self, key: WorkloadId) -> bool:
        return key in self._aborted

    def is_scheduled(self, key: WorkloadId) -> bool:
        return (consumer := self._consumers.get(key)) is not None and self._is_scheduled(consumer)

    def may_start(self, key: WorkloadId) -> bool:
        return not self.is_scheduled(key) or self._permits.get(key) == self._consumers[key]

    def start(self, key: WorkloadId) -> None:
        """It counts as rolling until its next look."""
        if consumer := self._consumers.get(key):
            self._set(key, consumer.started())
            self._aborted.discard(key)
            self._is_due.set()

    def _set(self, key: WorkloadId, consumer: Consumer | None) -> bool:
        before = self._consumers.pop(key, None)
        if consumer:
            self._consumers[key] = consumer
        is_asking = consumer is not None and self._is_scheduled(consumer) and not consumer.is_held
        if not is_asking:
            self._waits.pop(key, None)
            self._permits.pop(key, None)
        is_pressing = is_asking or bool(consumer and consumer.is_stuck)
        is_news = consumer != before or is_pressing != (key in self._pressing)
        (self._pressing.add if is_pressing else self._pressing.discard)(key)
        return is_news

    def _is_scheduled(self, consumer: Consumer) -> bool:
        return any(
            self._cluster_limit or options.stages or options.max_concurrent or s in self._orders
            for s, options in consumer.changed.items()
        )

    def _pass(self) -> float | None:
        """Returns when the answers will change by themselves."""
        unsure = {
            s for table in (self._outdated, self._in_reconcile) for of in table.values() for s in of
        }
        consumers = list(self._consumers.values()) if self._pressing else []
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
        # Waking a thousand for each new name in their message would cost a million looks.
        reasons = {key: wait.reason for key, wait in waited.items()}
        news += [key for key, wait in self._waits.items() if wait.reason != reasons.get(key)]
        news += aborted - self._aborted
        self._aborted = aborted
        for key in sorted(news, key=lambda key: self._consumers[key].rank):
            self._wake(key)
        self.stops = {s: stop for s, stop in self.stops.items() if s in unsure} | stops
        for listener in self.listeners:
            listener()
        ends = (wait.until for wait in waits.values() if isinstance(wait, SlotWait))
        return min(filter(None, ends), default=None)


def _counts(consumer: Consumer) -> bool:
    if consumer.result is Result.GOOD:
        return any(options.stages for options in consumer.verifying.values())
    return bool(consumer.verifying) and consumer.result is not Result.NONE


class StopReporter:
    def __init__(
        self,
        cluster: Cluster,
        gate: SchedulerLoop,
        events: EventWriter,
        is_leader: Callable[[], bool],
    ) -> None:
        self._cluster, self._gate = cluster, gate
        self._events, self._is_leader = events, is_leader
        self._said: dict[SourceId, tuple[float, Event]] = {}
        gate.listeners.append(self.report)
        events.standing.append(self._standing)
        cluster.metrics.stopped_releases.set_function(lambda: len(gate.stops) * is_leader())
        cluster.metrics.namespace_stopped_releases.read = self._by_namespace

    def report(self) -> None:
        stops = self._gate.stops if self._is_leader() else {}
        self._said = {source: said for source, said in self._said.items() if source in stops}
        for source, stop in stops.items():
            said = self._said.get(source)
            if (said is None or said[1].occurrence != _occurrence(stop)) and (
                uid := self._cluster.sources.uid(source)
            ):
                about = Subject(source, uid, source.kind)
                event = Event(
                    about, EventReason.RELEASE_STOPPED, stop.message, True, _occurrence(stop)
                )
                event = event._replace(is_repeat=True, is_standing=True)
                self._said[source] = (self._cluster.clock.now(), event)
                self._events.emit(event)
                log.warning(event.message, reason=event.reason, source=source.seen_from(""))

    def _by_namespace(self) -> Counter[tuple[str, ...]]:
        stopped = self._gate.stops if self._is_leader() else ()
        return Counter((self._cluster.metrics.label_for(source.namespace),) for source in stopped)

    def _standing(self) -> Iterator[tuple[float, Event]]:
        return iter(self._said.values() if self._is_leader() else ())


def _occurrence(stop: Stop) -> str:
    """The same however many more of the stage fail, and in whatever order."""
    return str(stop.began)
