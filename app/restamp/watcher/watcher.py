"""Turns changes in the caches into work, and hands it out."""

import asyncio
import math
from collections.abc import Collection

from restamp.cache.observe import Observer
from restamp.cache.views import ReverseIndex
from restamp.kube.events import EventWriter
from restamp.kube.lease import Election
from restamp.kube.queue import Controller, Pace
from restamp.model.options import SourceOptions
from restamp.model.pod import Pod
from restamp.model.source import SourceId
from restamp.model.workload import Workload, WorkloadId
from restamp.watcher.extensions import OtherReconciler
from restamp.watcher.pods import PodCheck
from restamp.watcher.publisher import Publisher
from restamp.watcher.reconcile import Reconciler
from restamp.watcher.report import Reporter
from restamp.watcher.scheduling import Scheduler
from restamp.watcher.settings import WatcherSettings

_WORKERS = 16
_MOST_AT_ONCE = 256
_SWEEP_EVERY = 120.0


class Watcher:
    """Every replica reconciles, so that a new leader is ready at once. Only the leader acts."""

    def __init__(
        self,
        observer: Observer,
        election: Election,
        events: EventWriter,
        scheduler: Scheduler,
        publisher: Publisher,
        settings: WatcherSettings,
    ) -> None:
        self._cluster = cluster = observer.cluster
        self._election, self._scheduler = election, scheduler
        self._histories = publisher.histories
        self.index, pace = ReverseIndex(), Pace(settings.rate, cluster.clock)
        self.controller: Controller[WorkloadId] = Controller(
            "workload",
            self._reconcile,
            _WORKERS,
            _MOST_AT_ONCE,
            cluster.clock,
            is_congested=lambda: pace.waiting > 0,
        )
        self.queue = self.controller.queue
        self.reporter = Reporter(cluster, events, self.may_act)
        pods = PodCheck(observer, publisher.histories, publisher.workloads)
        cluster.metrics.pod_certificate_expiry.read = lambda: (
            pods.expiries() if self.may_act() else {}
        )
        publisher.histories.evidence_listeners.append(self.source_changed)
        self.reconciler = Reconciler(
            observer,
            self.index,
            self.reporter,
            scheduler,
            pace,
            settings,
            pods,
            publisher.workloads,
            self.may_act,
        )
        self.others: list[OtherReconciler] = []
        publisher.others = lambda: [key for other in self.others for key in other.consumers()]
        cluster.metrics.queue_depth.set_function(lambda: len(self.queue))

    async def run(self) -> None:
        cluster = self._cluster
        await cluster.synced()
        cluster.workloads.listeners.append(self._workload_changed)
        cluster.sources.listeners.append(self.source_changed)
        cluster.namespaces.listeners.append(self.enqueue_all)
        self._histories.pod_listeners.append(self._pod_changed)
        self._histories.run_listeners.append(self._pod_changed)
        cluster.pods.listed_listeners.append(self.enqueue_all)
        cluster.pods.lost_listeners.append(self.enqueue_all)
        self._election.listeners.append(self._leadership_changed)
        for workload in cluster.workloads.all():
            self._scheduler.expect(workload.id, self.reconciler.named_by(workload))
        for other in self.others:
            for key in other.consumers():
                self._scheduler.expect(key, other.named_by(key))
        self._leadership_changed()
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._sweep())
            tasks.create_task(self._scheduler.run(self.queue.add))
            await self.controller.run()

    def may_act(self) -> bool:
        return self._election.is_leader and not self.controller.is_stopping

    def enqueue_all(self, namespace: str = "") -> None:
        for other in self.others:
            for key in other.consumers(namespace):
                self.queue.add(key)
        workloads = self._cluster.workloads
        for workload in workloads.within(namespace) if namespace else workloads.all():
            self._enqueue(workload.id)

    def enqueue_consumers(
        self, source: SourceId, options: SourceOptions, consumers: Collection[WorkloadId]
    ) -> None:
        self._scheduler.source_changed(source, options, consumers)
        for key in consumers:
            self.queue.add(key)

    async def _reconcile(self, key: WorkloadId) -> float | None:
        await self._cluster.relisted()
        reconciler = next((other for other in self.others if other.handles(key)), self.reconciler)
        try:
            return await reconciler.reconcile(key)
        except Exception:
            # The scheduler waits for this workload's report. A bug here must not stop all others.
            self._scheduler.report(key, self._scheduler.last_seen(key))
            raise

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_EVERY)
            self._cluster.sources.keep_only(self.index.is_used)

    def _workload_changed(
        self, key: WorkloadId, before: Workload | None, after: Workload | None
    ) -> None:
        if before and after and before.uid != after.uid:
            self.reporter.forget(key)
        self._enqueue(key)

    def _pod_changed(self, pod: Pod, earlier_start: float = -math.inf) -> None:
        pods = self._cluster.pods
        # While the pods are not known, their changes wait: the whole namespace is queued after.
        for workload in pods.workloads_of(pod) if pods.is_known(pod.namespace) else ():
            key = workload.id
            if self.queue.is_taken(key) or not self.reconciler.stays_current(key, earlier_start):
                self.queue.add(key)

    def _enqueue(self, key: WorkloadId) -> None:
        workload = self._cluster.workloads.effective(key)
        namespace = self._cluster.namespaces.get(key.namespace)
        is_ordered = workload is not None and workload.options_in(namespace).order
        sources = self.reconciler.named_by(workload) if workload and is_ordered else ()
        self._scheduler.note_order(key, tuple(sources))
        self.queue.add(key)

    def source_changed(self, source: SourceId) -> None:
        meta = self._cluster.sources.meta(source)
        options = meta.options if meta else self._cluster.install.source_defaults
        self.enqueue_consumers(source, options, self.index.consumers(source))

    def _leadership_changed(self) -> None:
        if self._election.is_leader:
            self.reporter.took_over()
        self.enqueue_all()
