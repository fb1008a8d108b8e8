"""All the caches of one replica, and the informers that feed them."""

import asyncio
from collections.abc import Collection, Sequence
from functools import partial

from restamp.cache.namespaces import NamespaceCache
from restamp.cache.pods import PodCache
from restamp.cache.sources import SourceCache, SourceStore
from restamp.cache.workloads import WorkloadCache, WorkloadStore
from restamp.kube.client import Client
from restamp.kube.discovery import Discovery
from restamp.kube.informer import Informer, Outage, Store
from restamp.kube.resources import (
    NAMESPACES,
    SOURCE_STATUSES,
    SOURCES,
    Resource,
)
from restamp.metrics import Metrics
from restamp.model.installation import InstallSettings
from restamp.model.kind import WorkloadKind
from restamp.model.kinds.table import CORE_KINDS

# Longer than an API server takes to restart, so that one restart leaves the replicas ready.
_TOLERATED_OUTAGE = 15.0
_HICCUP, _LOOK_EVERY = 2.0, 0.25
# A parsed page takes seven times as much, and the informers list side by side.
_PAGE_BYTES = 512 * 1024
# Each name in --namespaces has its own watches and reads. Past this many, they come less often,
# so that doing nothing costs the same.
_NAMESPACES_AT_FULL_PACE = 20
_PROBES_AT_ONCE = 2 * _NAMESPACES_AT_FULL_PACE


class Cluster:
    def __init__(
        self,
        client: Client,
        metrics: Metrics,
        install: InstallSettings,
        kinds: Sequence[WorkloadKind],
    ) -> None:
        self.client, self.install, self.kinds = client, install, kinds
        self.clock, self.metrics = client.clock, metrics
        client.page_bytes = _PAGE_BYTES
        # The names that restamp.dev/notify can choose from. Kept up to date by the notifier.
        self.notify_routes: Collection[str] = ()
        self.namespaces = NamespaceCache(client, install)
        self.namespaces.listeners.append(
            lambda name: metrics.track(name, self.namespaces.get(name).is_called)
        )
        self.sources = SourceCache(client, install)
        self.workloads = WorkloadCache(install)
        self.discovery = Discovery(client)
        self._stretch = max(1, len(install.namespaces) / _NAMESPACES_AT_FULL_PACE)
        self.pods = PodCache(
            client, self.namespaces, self.workloads, install.namespaces, self._stretch
        )
        self._by_scope: dict[tuple[Resource, str], Informer] = {}
        self._informers: list[Informer] = []
        self._of_sources: list[Informer] = []
        if not install.namespaces:
            self.watch(NAMESPACES, self.namespaces, metadata_only=True)
        for source_kind in install.source_kinds:
            store = SourceStore(self.sources, source_kind)
            self.watch(SOURCES[source_kind], store, metadata_only=True, is_source=True)
        self.sources.last_outage = self._last_outage
        for kind in kinds:
            is_crd = kind not in CORE_KINDS
            self.watch(Resource.of(kind), WorkloadStore(self.workloads, kind), is_crd=is_crd)

    def watch(
        self,
        resource: Resource,
        store: Store,
        *,
        metadata_only: bool = False,
        is_crd: bool = False,
        is_source: bool = False,
    ) -> None:
        """Once `run` is called, keeps `store` filled. A CRD may be installed later, or never."""
        for namespace in self.install.namespaces or ("",):
            informer = self._by_scope[resource, namespace] = Informer(
                self.client,
                resource,
                store,
                namespace,
                metadata_only=metadata_only,
                discovery=self.discovery if is_crd else None,
                stretch=self._stretch,
            )
            self._informers.append(informer)
            if is_source:
                self._of_sources.append(informer)

    async def sources_known_until(self) -> float:
        """Probes their watches, and gives the time up to which every change has arrived."""
        for first in range(0, len(self._of_sources), _PROBES_AT_ONCE):
            some = self._of_sources[first : first + _PROBES_AT_ONCE]
            await asyncio.gather(*(informer.probe() for informer in some))
        return min([self.clock.now(), *(each.known_until for each in self._of_sources)])

    def _last_outage(self, kind: str, namespace: str) -> Outage:
        informer = self._by_scope.get((SOURCES[kind], namespace if self.install.namespaces else ""))
        return informer.last_outage if informer else Outage()

    def is_behind(self) -> bool:
        """Whether a watch is broken, or is catching up after that."""
        return not all(informer.is_watching or informer.discovery for informer in self._informers)

    async def relisted(self) -> None:
        """Returns once no cache is from before an outage, in which etcd may have been restored."""
        # Another project's extension may stay out of reach.
        while any(
            i.awaits_relist and (not i.discovery or i.resource.group == SOURCE_STATUSES.group)
            for i in self._informers
        ):
            await asyncio.sleep(_LOOK_EVERY)

    def _watches(self) -> list[Informer]:
        """With the watch of pods, which readiness does not wait for."""
        return [*self._informers, *self.pods.informers]

    def _failing_for(self, resource: Resource) -> float:
        return max(i.failing_for for i in self._watches() if i.resource == resource)

    async def run(self) -> None:
        for resource in {informer.resource for informer in self._watches()}:
            self.metrics.watch_failing.labels(resource).set_function(
                partial(self._failing_for, resource)
            )
        async with asyncio.TaskGroup() as tasks:
            for informer in self._informers:
                tasks.create_task(informer.run())
            for write_times in self.sources.write_times.values():
                tasks.create_task(write_times.run())
            if self.install.namespaces:
                self.sources.listeners.append(
                    lambda source: self.namespaces.hurry(source.namespace)
                )
                tasks.create_task(self.namespaces.poll(self._stretch))
            if self.pods.is_enabled:
                await self.synced()
                await self.pods.run()

    async def synced(self) -> None:
        for informer in self._informers:
            await informer.synced.wait()

    def unwatchable(self) -> list[Resource]:
        return sorted({i.resource for i in self._watches() if i.failing_for > _HICCUP})

    def problem(self) -> str | None:
        """Why the caches cannot be believed, if they cannot."""
        if self.clock.monotonic() - self.client.last_contact > _TOLERATED_OUTAGE:
            return "the API server does not answer"
        for informer in self._informers:
            if not informer.synced.is_set():
                return f"still listing {informer.resource}"
            if not informer.discovery and informer.failing_for > _TOLERATED_OUTAGE:
                return f"cannot watch {informer.resource}"
        return None
