"""Turns changes in the caches into work, and hands it out."""

import asyncio
from collections.abc import Callable, Iterable

from restamp.cache.cluster import Cluster
from restamp.cache.views import ReverseIndex
from restamp.features.eviction.cache import PodOwner
from restamp.features.eviction.evictor import Evictor, OutdatedPodEvictor
from restamp.features.eviction.reconcile import OperatorPodReconciler
from restamp.features.stages.controller import SchedulerLoop, StopReporter
from restamp.kube.events import EventWriter
from restamp.kube.lease import Election
from restamp.kube.queue import Controller, Pace
from restamp.model.source import SourceId
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.digest import Key
from restamp.stamp.record import record_of
from restamp.watcher.finder import FactFinder, WatcherSettings
from restamp.watcher.reconcile import Reconciler
from restamp.watcher.report import Reporter

_WORKERS = 16
_MOST_AT_ONCE = 256
_SWEEP_EVERY = 120.0


class Watcher:
    def __init__(
        self,
        cluster: Cluster,
        election: Election,
        events: EventWriter,
        key: Callable[[], Key],
        settings: WatcherSettings,
        is_rendering: Callable[[Iterable[SourceId]], bool],
    ) -> None:
        self._cluster, self._election = cluster, election
        self._index, pace = ReverseIndex(), Pace(settings.rate, cluster.clock)
        self.controller: Controller[WorkloadId] = Controller(
            "workload",
            self._reconcile,
            _WORKERS,
            _MOST_AT_ONCE,
            cluster.clock,
            is_congested=lambda: pace.waiting > 0,
        )
        self._queue = self.controller.queue
        self._scheduler = SchedulerLoop(cluster.clock, settings.max_concurrent, self._queue.add)
        self._stops = StopReporter(cluster, self._scheduler, events, self._may_act)
        writers = cluster.sources.writers
        evictor = Evictor(cluster, events, self._may_act)
        finder = FactFinder(
            cluster.clock,
            settings,
            self._scheduler,
            writers,
            is_rendering,
            cluster.waves_behind,
            cluster.workloads.count,
            OutdatedPodEvictor(evictor),
        )
        self._reporter = Reporter(cluster, events, self._may_act)
        self._reconciler: Reconciler = Reconciler(
            cluster,
            self._index,
            self._reporter,
            pace,
            key,
            self._may_act,
            finder,
            self._queue.__contains__,
        )
        self._operator_pods = OperatorPodReconciler(
            evictor, self._index, self._reporter, self._scheduler, settings, key
        )
        self.standing = self._reconciler.standing
        cluster.metrics.queue_depth.set_function(lambda: len(self._queue))

    async def run(self) -> None:
        cluster = self._cluster
        await cluster.synced()
        cluster.workloads.listeners.append(self._workload_changed)
        cluster.sources.listeners.append(self._source_changed)
        cluster.namespaces.listeners.append(self._namespace_changed)
        cluster.operator_pods.listeners.append(self._queue.add)
        cluster.stores.listeners.append(self._class_changed)
        self._election.listeners.append(self._leadership_changed)
        self._scheduler.expect(workload.id for workload in cluster.workloads.all())
        self._scheduler.expect(cluster.operator_pods.owners())
        self._leadership_changed()
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._sweep())
            tasks.create_task(self._scheduler.run())
            await self.controller.run()

    def enqueue_all(self) -> None:
        self._add(self._cluster.workloads.all(), self._cluster.operator_pods.owners())

    async def _reconcile(self, key: WorkloadId) -> float | None:
        reconciler = self._operator_pods if isinstance(key.kind, PodOwner) else self._reconciler
        try:
            return await reconciler.reconcile(key)
        except Exception:
            # A bug that one workload meets must not shut the gate for all.
            self._scheduler.report(key, self._scheduler.last_seen(key))
            raise

    def _namespace_changed(self, name: str) -> None:
        self._add(self._cluster.workloads.within(name), self._cluster.operator_pods.owners(name))

    def _may_act(self) -> bool:
        return self._election.is_leader and not self.controller.is_stopping

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_EVERY)
            self._cluster.sources.keep_only(self._index.is_used)

    def _workload_changed(
        self, key: WorkloadId, before: Workload | None, after: Workload | None
    ) -> None:
        if before and after:
            self._reporter.workload_changed(before, after)
        self._enqueue(key)

    def _enqueue(self, key: WorkloadId) -> None:
        workload, record = self._cluster.workloads.effective(key), None
        if (
            workload
            and workload.options.over(self._cluster.namespaces.get(key.namespace).defaults).order
        ):
            record = record_of(workload)
        self._scheduler.note_order(key, record.sources_in(key.namespace) if record else ())
        self._queue.add(key)

    def _source_changed(self, source: SourceId) -> None:
        consumers, meta = self._index.consumers(source), self._cluster.sources.meta(source)
        options = meta.options if meta else self._cluster.install.source_defaults
        self._scheduler.source_changed(source, consumers, bool(options.stages))
        for key in consumers:
            self._queue.add(key)

    def _class_changed(self, source: SourceId) -> None:
        found = self._cluster.stores.classes.get(source[1:])
        consumers = [
            workload.id
            for workload in self._cluster.workloads.within(source.namespace)
            if workload.store_volumes and source.name in workload.store_volumes.classes
        ]
        self._scheduler.source_changed(source, consumers, bool(found and found.options.stages))
        for key in consumers:
            self._queue.add(key)

    def _leadership_changed(self) -> None:
        if self._election.is_leader:
            self._reporter.took_over(self._cluster.workloads.all())
        self._stops.report()
        self.enqueue_all()

    def _add(self, workloads: Iterable[Workload], owners: Iterable[WorkloadId]) -> None:
        for owner in owners:
            self._queue.add(owner)
        for workload in workloads:
            self._enqueue(workload.id)
