"""Makes SecretProviderClasses a kind of source, for the watcher. The webhook knows none."""

import math
from collections.abc import Callable
from dataclasses import replace

from restamp.cache.cluster import Cluster
from restamp.cache.views import View
from restamp.errors import ApiError
from restamp.features.csi.cache import StoreCache
from restamp.features.csi.rotation import (
    Mount,
    ProviderClass,
    calls_for_rollout,
    content_of,
    has_other_versions,
    is_quick,
    least_settle,
    may_count,
    next_state,
    rotated_pod,
)
from restamp.features.csi.selection import choose, rules_by_class
from restamp.model.names import PROVIDER_CLASS, SECRET
from restamp.model.options import SourceOptions
from restamp.model.source import Rotation, Source, SourceId, SourceMeta
from restamp.model.times import timestamp
from restamp.selection.sources import SourceChoice
from restamp.stamp.compare import WatchedSource
from restamp.stamp.digest import Key
from restamp.stamp.observation import Observation
from restamp.stamp.state import ClassState
from restamp.watcher.watcher import Watcher


class ProviderClasses:
    def __init__(self, cluster: Cluster, key: Callable[[], Key]) -> None:
        self._cluster, self._cache, self._key = cluster, StoreCache(cluster), key

    async def add_sources(self, observation: Observation, view: View) -> Observation:
        workload, install = observation.workload, self._cluster.install
        if not workload.store_volumes:
            return observation.with_state(classes=None)
        choices, metas = {**observation.choices}, {**observation.metas}
        watched, states = {**observation.watched}, {}
        for name, rules in rules_by_class(workload, observation.selection, install).items():
            source = SourceId(PROVIDER_CLASS, workload.id.namespace, name)
            if isinstance(rules, str):
                choices[source] = SourceChoice(None, rules)
                continue
            found = self._cache.classes.get(source[1:])
            choices[source] = choose(rules, found and found.options, install.reloader_names)
            if usage := choices[source].usage:
                live, states[name] = self._source(observation, source, found)
                watched[source], metas[source] = WatchedSource(usage, live), live and live.meta
        # A replica with other flags may follow them.
        observation = (
            observation.with_state(classes=states or None) if install.follows_csi else observation
        )
        return replace(observation, choices=choices, metas=metas, watched=watched)

    async def complete(self, observation: Observation, view: View) -> Observation:
        rotated = [source for source in observation.changed if source.kind == PROVIDER_CLASS]
        if not (rotated and observation.diff):
            return observation
        unrecorded = (*rotated, *observation.unrecorded)
        return replace(
            observation, unrecorded=unrecorded, least_settle=least_settle(observation.diff)
        )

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

    def _source(
        self, observation: Observation, source: SourceId, found: ProviderClass | None
    ) -> tuple[Source | None, ClassState]:
        """A class as a source. Its content is the last mounted versions, which stages go by."""
        mounts, before = (
            self._cache.mounts(source),
            (observation.state.classes or {}).get(source.name),
        )
        latest = max(mounts, key=lambda mount: (mount.written, mount.versions), default=None)
        content, now = content_of(latest) if latest else {}, self._cluster.clock.now()
        state = next_state(before, observation, source, content, self._key(), now)
        if found is None:
            return None, state
        meta, mount = (
            SourceMeta(found.version, found.options),
            self._first_rotated(observation, source, state),
        )
        if mount:
            synced = tuple(SourceId(SECRET, source.namespace, name) for name in found.synced)
            edited = timestamp(mount.written) if mount.written < math.inf else ""
            meta = meta._replace(rotation=Rotation(synced), edited=edited)
        return Source(meta, content), replace(
            state, is_quick=bool(mount and is_quick(mount, state))
        )

    def _first_rotated(
        self, observation: Observation, source: SourceId, state: ClassState
    ) -> Mount | None:
        """The first mount that calls for a rollout."""
        workload = observation.workload
        if not (rewritten := [m for m in self._cache.mounts(source) if may_count(m, state)]):
            return None
        if not self._cluster.pods.is_known(source.namespace):
            raise ApiError(0, "the pods that mount it are not known yet")
        pods = {pod.name: pod for pod in self._cluster.pods.of(workload)}
        is_repeated = workload.store_volumes and source.name in workload.store_volumes.repeated
        rotated = [
            mount
            for mount in rewritten
            if mount.pod in pods and (pod := rotated_pod(mount, pods[mount.pod]))
            if calls_for_rollout(pod, observation, state)
            if not is_repeated or has_other_versions(mount, source, state, self._key())
        ]
        return min(rotated, key=lambda m: (-m.rewrites, m.written, m.pod), default=None)
