"""Runs the histories and both kinds of status object, and tells the Lease how far they are."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain

from restamp.cache.cluster import Cluster
from restamp.cache.histories import Histories
from restamp.kube.informer import Outage
from restamp.kube.lease import Election
from restamp.kube.queue import WorkQueue
from restamp.model.source import SourceId
from restamp.model.workload import WorkloadId
from restamp.stamp.digest import Key
from restamp.watcher.source_statuses import SourceStatuses
from restamp.watcher.workload_statuses import WorkloadStatuses

_SWEEP_EVERY = 120.0
# With the second that a probe takes, as often as the Lease is renewed.
_CHECK_EVERY = 1.0
# After a start, statuses wait at most this long for the pods to be listed and judged.
_LONGEST_START = 600.0


class Publisher:
    def __init__(
        self, cluster: Cluster, histories: Histories, election: Election, key: Callable[[], Key]
    ) -> None:
        self._cluster, self._election, self.histories = cluster, election, histories
        self.sources = SourceStatuses(cluster, histories, key, self._is_leader)
        self.workloads = WorkloadStatuses(cluster, key, self._is_leader)
        self._writers = (self.sources.writer, self.workloads.writer)
        # Each gives sources that are in use although no workload or pod names them.
        self.also_named: list[Callable[[], Iterable[SourceId]]] = [self.workloads.watched_sources]
        # Gives the consumers that are not workloads.
        self.others: Callable[[], list[WorkloadId]] = list
        # Each gives the time of the oldest work that must be done before a reconcile.
        self.earlier_work: list[Callable[[], float]] = []
        election.listeners.append(self._leadership_changed)

    async def start(self, may_write: bool) -> None:
        """Call it before the caches start, and before this replica can take the Lease."""
        if last := await self._election.last_renewal():
            renewed, self.histories.stored_until, version, self.histories.stored_version = last
            self.histories.outage = Outage(renewed, first=version)
        for writer in self._writers if may_write else ():
            writer.enable()

    async def run(self, reconciles: WorkQueue[WorkloadId]) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self.histories.run())
            tasks.create_task(self._sweep())
            await self._cluster.synced()
            await self._until_pods_are_judged(reconciles)
            self.histories.is_starting = False
            self.sources.continue_stored()
            for writer in self._writers:
                tasks.create_task(writer.controller.run())
            while self.sources.writer.is_enabled:
                await asyncio.sleep(_CHECK_EVERY)
                await self._follow_writes(reconciles)

    async def flush(self, reconciles: WorkQueue[WorkloadId] | None = None) -> None:
        """Returns once all that has been asked for so far is written."""
        stages = [self.histories.controller.queue.oldest, self.sources.oldest_unwritten]
        stages += [*self.earlier_work, reconciles.oldest] if reconciles is not None else []
        stages += [writer.controller.queue.oldest for writer in self._writers]
        await _until_done(stages)

    async def _until_pods_are_judged(self, reconciles: WorkQueue[WorkloadId]) -> None:
        """Otherwise a restart would write every status twice: as unknown, and as it was."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_START):
                for informer in self._cluster.pods.informers:
                    while not (informer.synced.is_set() or informer.failing_for):
                        await asyncio.sleep(0.01)
                await asyncio.sleep(0)  # for the pod cache to queue its namespaces
                await _until_done([self.histories.controller.queue.oldest, reconciles.oldest])

    async def _follow_writes(self, reconciles: WorkQueue[WorkloadId]) -> None:
        if not self._is_leader():
            return
        known_until = await self._cluster.sources_known_until()
        if self._cluster.is_behind():
            return
        await self.flush(reconciles)
        if self._is_leader() and not self.histories.controller.failures:
            times = self._cluster.sources.write_times.values()
            version = min((each.before(known_until) for each in times), default=0)
            stale = set[str]().union(*(writer.stale_namespaces() for writer in self._writers))
            self._election.have_written(known_until, str(version or ""), stale)

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_EVERY)
            read = (r.source for w in self._cluster.workloads.all() for r in w.references)
            self.sources.sweep(chain(read, *(more() for more in self.also_named)))
            self.workloads.sweep(self.others())

    def _is_leader(self) -> bool:
        return self._election.is_leader

    def _leadership_changed(self) -> None:
        if self._is_leader():
            self.sources.leadership_changed()
            self.workloads.sweep(self.others())


async def _until_done(stages: Iterable[Callable[[], float]]) -> None:
    """Waits for each stage in turn to finish the work that it has. Each gives its oldest's time."""
    for oldest in stages:
        began = asyncio.get_running_loop().time()
        while oldest() <= began:
            await asyncio.sleep(0.1)
