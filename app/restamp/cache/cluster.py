"""All the caches of one replica, and the informers that feed them."""

import asyncio
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial

from restamp.cache.namespaces import NamespaceCache
from restamp.cache.sources import SourceCache, SourceStore
from restamp.cache.workloads import WorkloadCache, WorkloadStore
from restamp.features.csi.cache import ClassStore, MountStore, StoreCache
from restamp.features.eviction.cache import SELECTOR, OperatorPodCache
from restamp.features.templates import template
from restamp.features.templates.cache import TemplateCache
from restamp.kube.client import Client
from restamp.kube.discovery import Discovery
from restamp.kube.informer import Informer
from restamp.kube.resources import (
    CLASS_MOUNTS,
    NAMESPACES,
    PODS,
    PROVIDER_CLASSES,
    SOURCES,
    Resource,
)
from restamp.metrics import Metrics
from restamp.model.installation import InstallSettings
from restamp.model.kind import WorkloadKind
from restamp.model.kinds.table import CORE_KINDS
from restamp.model.source import SourceId

# Longer than an API server takes to restart, so that one restart leaves the replicas ready.
_TOLERATED_OUTAGE = 15.0
_HICCUP = 2.0
# Each name in --namespaces has its own watches and reads. Past this many, they come less often,
# so that doing nothing costs the same.
_NAMESPACES_AT_FULL_PACE = 20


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
        # The kinds of source that this installation may copy. Filled in at start.
        self.copy_kinds: list[str] = []
        # The names that restamp.dev/notify can choose from. Kept up to date by the notifier.
        self.notify_routes: Collection[str] = ()
        self.namespaces = NamespaceCache(client, install)
        self.namespaces.listeners.append(
            lambda name: metrics.track(name, self.namespaces.get(name).is_called)
        )
        self.sources = SourceCache(client, install)
        self.workloads = WorkloadCache(install)
        self.templates = TemplateCache()
        self.operator_pods = OperatorPodCache(install)
        self.stores = StoreCache(client, install, self.workloads.with_own_template)
        self.discovery = Discovery(client)
        self._stretch = max(1, len(install.namespaces) / _NAMESPACES_AT_FULL_PACE)
        informer = partial(Informer, client, stretch=self._stretch)
        self._informers: list[Informer] = []
        if not install.namespaces:
            self._informers.append(informer(NAMESPACES, self.namespaces, metadata_only=True))
        for namespace in install.namespaces or ("",):
            self._informers += [
                informer(
                    SOURCES[kind],
                    SourceStore(self.sources, kind),
                    namespace,
                    metadata_only=True,
                )
                for kind in install.source_kinds
            ]
            self._informers += [
                informer(
                    Resource.of(kind),
                    WorkloadStore(self.workloads, kind),
                    namespace,
                    discovery=None if kind in CORE_KINDS else self.discovery,
                )
                for kind in kinds
            ]
            if install.evict_pods:
                params = {"labelSelector": SELECTOR}
                self._informers.append(informer(PODS, self.operator_pods, namespace, params=params))
            self._informers.append(
                informer(
                    Resource.of(template.KIND),
                    self.templates,
                    namespace,
                    discovery=self.discovery,
                )
            )
            if install.follows_csi:
                optional = partial(informer, namespace=namespace, discovery=self.discovery)
                self._informers.append(optional(PROVIDER_CLASSES, ClassStore(self.stores)))
                self._informers.append(optional(CLASS_MOUNTS, MountStore(self.stores)))

    def _failing_for(self, resource: Resource) -> float:
        return max(i.failing_for for i in self._informers if i.resource == resource)

    async def run(self) -> None:
        for resource in {informer.resource for informer in self._informers}:
            self.metrics.watch_failing.labels(resource).set_function(
                partial(self._failing_for, resource)
            )
        async with asyncio.TaskGroup() as tasks:
            for informer in self._informers:
                tasks.create_task(informer.run())
            if self.install.namespaces:
                self.sources.listeners.append(
                    lambda source: self.namespaces.hurry(source.namespace)
                )
                tasks.create_task(self.namespaces.poll(self._stretch))

    async def synced(self) -> None:
        for informer in self._informers:
            await informer.synced.wait()

    def waves_behind(self, outputs: Iterable[SourceId]) -> Iterator[Mapping[str, str]]:
        """The annotations of the templates and inputs that these are made from."""
        for _, feeder in self.templates.graph.feeders(outputs):
            yield feeder.wave
            metas = map(self.sources.meta, feeder.inputs)
            yield from (meta.options.given for meta in metas if meta)

    def unwatchable(self) -> list[Resource]:
        return sorted({i.resource for i in self._informers if i.failing_for > _HICCUP})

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
