"""Makes SecretProviderClasses a kind of source, for admission and the watcher."""

import math
from collections.abc import Callable, Collection
from dataclasses import replace

from restamp.cache.cluster import Cluster
from restamp.cache.views import View
from restamp.errors import ApiError
from restamp.features.csi.cache import LiveStores, StoreCache, StoreView
from restamp.features.csi.rotation import (
    Mount,
    ProviderClass,
    calls_for_rollout,
    content_of,
    has_other_versions,
    is_quick,
    least_settle,
    may_count,
    rotated_pod,
)
from restamp.features.csi.selection import choose, rules_by_class
from restamp.model.names import PROVIDER_CLASS, SECRET
from restamp.model.options import SourceOptions
from restamp.model.source import Rotation, Source, SourceId, SourceMeta
from restamp.model.times import timestamp
from restamp.model.workload import Workload
from restamp.selection.sources import SourceChoice
from restamp.stamp.compare import WatchedSource
from restamp.stamp.digest import Key
from restamp.stamp.notes import ClassNote
from restamp.stamp.observation import Observation
from restamp.stamp.record import Record
from restamp.watcher.watcher import Watcher


class ProviderClasses:
    def __init__(self, cluster: Cluster, key: Callable[[], Key]) -> None:
        self._cluster, self._cache, self._key = cluster, StoreCache(cluster), key

    async def add_sources(self, observation: Observation, view: View) -> Observation:
        workload, install = observation.workload, self._cluster.install
        if not workload.store_volumes:
            return observation
        stores = self._cache if view.since is None else LiveStores(self._cache, view.since)
        choices, metas = {**observation.choices}, {**observation.metas}
        watched = {**observation.watched}
        for name, rules in rules_by_class(workload, observation.selection, install).items():
            source = SourceId(PROVIDER_CLASS, workload.id.namespace, name)
            if isinstance(rules, str):
                choices[source] = SourceChoice(None, rules)
                continue
            found = await stores.provider_class(source)
            choices[source] = choose(rules, found and found.options, install.reloader_names)
            if usage := choices[source].usage:
                live = found and await self._source(
                    workload, source, found, observation.record, stores
                )
                watched[source], metas[source] = WatchedSource(usage, live), live and live.meta
        return replace(observation, choices=choices, metas=metas, watched=watched)

    async def complete(self, observation: Observation, view: View) -> Observation:
        if observation.diff and (seconds := least_settle(observation.diff)):
            return replace(observation, least_settle=seconds)
        return observation

    def wake(self, watcher: Watcher) -> None:
        """From now on, a change of a class or a rotation queues the workloads that mount it."""

        def class_changed(source: SourceId) -> None:
            found = self._cache.classes.get(source[1:])
            consumers = [
                workload.id
                for workload in self._cluster.workloads.within(source.namespace)
                if workload.store_volumes and source.name in workload.store_volumes.classes
            ]
            watcher.enqueue_consumers(
                source, found.options if found else SourceOptions(), consumers
            )

        self._cache.listeners.append(class_changed)

    async def _source(
        self,
        workload: Workload,
        source: SourceId,
        found: ProviderClass,
        record: Record,
        view: StoreView,
    ) -> Source:
        """A class as a source. Its content is the last mounted versions, which stages go by."""
        mounts, meta = await view.mounts(source), SourceMeta(found.version, found.options)
        latest = max(mounts, key=lambda mount: (mount.written, mount.versions), default=None)
        note = record.notes.classes.get(source.name)
        if note and (mount := self._first_rotated(workload, source, record, mounts, note)):
            synced = tuple(SourceId(SECRET, source.namespace, name) for name in found.synced)
            meta = meta._replace(
                rotation=Rotation(synced, is_quick(mount, note)),
                edited=timestamp(mount.written) if mount.written < math.inf else "",
            )
        return Source(meta, content_of(latest) if latest else {})

    def _first_rotated(
        self,
        workload: Workload,
        source: SourceId,
        record: Record,
        mounts: Collection[Mount],
        note: ClassNote,
    ) -> Mount | None:
        """The first mount that calls for a rollout."""
        if not (rewritten := [mount for mount in mounts if may_count(mount, note)]):
            return None
        if not self._cluster.pods.is_known(source.namespace):
            raise ApiError(0, "the pods that mount it are not known yet")
        pods = {pod.name: pod for pod in self._cluster.pods.of(workload)}
        is_repeated = workload.store_volumes and source.name in workload.store_volumes.repeated
        rotated = [
            mount
            for mount in rewritten
            if mount.pod in pods and (pod := rotated_pod(mount, pods[mount.pod]))
            if calls_for_rollout(pod, workload, record, note)
            if not is_repeated or has_other_versions(mount, source, note, self._key())
        ]
        return min(rotated, key=lambda m: (-m.rewrites, m.written, m.pod), default=None)
