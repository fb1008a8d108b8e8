"""Deletes the copies that nothing names any more."""

import asyncio
from collections.abc import Callable

from restamp.errors import ApiError
from restamp.features.snapshots.copies import named_by
from restamp.features.snapshots.store import CopyStore
from restamp.kube.resources import CONTROLLER_REVISIONS, PODS, REPLICA_SETS, source_path
from restamp.kube.revisions import template_in
from restamp.log import log
from restamp.model import names
from restamp.model.objects import annotations, entries
from restamp.model.source import SourceId
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.state import WorkloadState


class Collector:
    """A copy goes when two sweeps, a grace period apart, find it unused."""

    def __init__(
        self,
        store: CopyStore,
        grace: float,
        is_leader: Callable[[], bool],
        state_of: Callable[[Workload], WorkloadState],
    ) -> None:
        self._store, self._cluster = store, store.cluster
        self._grace, self._is_leader, self._state_of = grace, is_leader, state_of
        self._unused: set[SourceId] = set()
        self._cluster.workloads.listeners.append(self._workload_changed)

    async def run(self) -> None:
        await self._cluster.synced()
        while True:
            await asyncio.sleep(self._grace)
            suspects, self._unused = self._unused, set()
            for namespace, copies in self._copies().items() if self._is_leader() else ():
                try:
                    unused = await self._unused_among(copies, namespace)
                    self._unused |= unused
                    for copy in unused & suspects:
                        await self._delete(copy)
                except ApiError as error:
                    log.warning("cannot collect copies", namespace=namespace, error=str(error))

    def _workload_changed(self, key: WorkloadId, _: Workload | None, now: Workload | None) -> None:
        """A new revision may take up a copy while the sweep is deleting others."""
        if self._unused and now:
            self._unused -= named_by({}, now.copies, key.namespace)

    def _copies(self) -> dict[str, set[SourceId]]:
        found: dict[str, set[SourceId]] = {}
        for source in self._cluster.sources.marked(names.COPY_OF):
            if source.kind in self._store.kinds:
                found.setdefault(source.namespace, set()).add(source)
        return found

    async def _unused_among(self, copies: set[SourceId], namespace: str) -> set[SourceId]:
        unused = copies - self._named_by_workloads(namespace)
        # Pods too are listed live: the cache may lag, and has only those of managed namespaces.
        for resource in (REPLICA_SETS, CONTROLLER_REVISIONS, PODS):
            if not unused:
                break
            async for page in self._cluster.client.pages(resource.path(namespace)):
                for obj in entries(page, "items"):
                    template = obj if resource is PODS else template_in(obj)
                    unused -= named_by(template, annotations(template).get(names.COPIES), namespace)
        return unused - self._named_by_workloads(namespace)

    def _named_by_workloads(self, namespace: str) -> set[SourceId]:
        named: set[SourceId] = set()
        for workload in self._cluster.workloads.within(namespace):
            for copies in (workload.copies, self._state_of(workload).last_good_copies):
                named |= named_by({}, copies, namespace)
            named.update(reference.source for reference in workload.references)
        return named

    async def _delete(self, copy: SourceId) -> None:
        meta = self._cluster.sources.meta(copy)
        source = copy._replace(name=meta.options.given.get(names.COPY_OF, "") if meta else "")
        # The label and the annotation prove nothing: anyone can put them on an object.
        if (found := await self._store.genuine(source, copy.name)) and copy in self._unused:
            path = source_path(copy)
            await self._cluster.client.delete(path, found.meta.version)
            log.info("collected a copy", namespace=copy.namespace, copy=f"{copy.kind}/{copy.name}")
