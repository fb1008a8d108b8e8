"""Makes SecretProviderClasses a kind of source, for the watcher. The webhook knows none."""

import math
from collections.abc import Callable
from dataclasses import replace

from restamp.cache.cluster import Cluster
from restamp.cache.views import View
from restamp.errors import ApiError
from restamp.features.csi.cache import ClassCache, MountCache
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
    starting_versions,
)
from restamp.features.csi.selection import choose, rules_by_class
from restamp.kube.resources import CLASS_MOUNTS, PROVIDER_CLASSES, Name
from restamp.model.names import PROVIDER_CLASS, SECRET
from restamp.model.options import SourceOptions
from restamp.model.source import Rotation, Source, SourceId, SourceMeta
from restamp.model.workload import Workload
from restamp.selection.sources import SourceChoice
from restamp.stamp.compare import WatchedSource
from restamp.stamp.digest import Key
from restamp.stamp.observation import Observation
from restamp.stamp.state import ClassState
from restamp.watcher.watcher import Watcher


class ProviderClasses:
    def __init__(self, cluster: Cluster, key: Callable[[], Key], watcher: Watcher) -> None:
        self._cluster, self._key, self._watcher = cluster, key, watcher
        self._classes = ClassCache(cluster.install, self._class_changed)
        self._mounts = MountCache(self._mount_changed)
        if cluster.install.follows_csi:
            cluster.watch(PROVIDER_CLASSES, self._classes, is_crd=True, is_source=True)
            cluster.watch(CLASS_MOUNTS, self._mounts, is_crd=True, is_source=True)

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
            found = self._classes.known.get(source[1:])
            choices[source] = choose(rules, found and found.options, install.reloader_names)
            if usage := choices[source].usage:
                live, states[name] = self._source(observation, source, found)
                watched[source], metas[source] = WatchedSource(usage, live), live and live.meta
        observation = observation.with_state(classes=states or None)
        return observation._replace(choices=choices, metas=metas, watched=watched)

    async def complete(self, observation: Observation, view: View) -> Observation:
        rotated = [source for source in observation.changed if source.kind == PROVIDER_CLASS]
        if not (rotated and observation.diff):
            return observation
        unrecorded = (*rotated, *observation.unrecorded)
        return observation._replace(
            unrecorded=unrecorded, least_settle=least_settle(observation.diff)
        )

    def _class_changed(self, name: Name) -> None:
        consumers = [
            workload.id
            for workload in self._cluster.workloads.within(name[0])
            if workload.store_volumes and name[1] in workload.store_volumes.classes
        ]
        options = found.options if (found := self._classes.known.get(name)) else SourceOptions()
        self._watcher.enqueue_consumers(SourceId(PROVIDER_CLASS, *name), options, consumers)

    def _mount_changed(self, namespace: str, mount: Mount) -> None:
        if mount.rewrites:
            self._class_changed((namespace, mount.provider_class))
        elif pod := self._cluster.pods.get(namespace, mount.pod):
            # A first mount is a new pod, which is news only where its versions are to be noted.
            for workload in self._cluster.pods.workloads_of(pod):
                if _mounts_twice(workload, mount.provider_class):
                    self._watcher.queue.add(workload.id)

    def _source(
        self, observation: Observation, source: SourceId, found: ProviderClass | None
    ) -> tuple[Source | None, ClassState]:
        """A class as a source. Its content is the last mounted versions, which stages go by."""
        before = (observation.state.classes or {}).get(source.name)
        state = next_state(before, observation, self._cluster.clock.now())
        if found is None:
            return None, state
        mounts, meta = self._mounts.of(source[1:]), SourceMeta(found.version, found.options)
        state, rotated = self._rotated(observation, source, state)
        if first := min(rotated, key=lambda m: (-m.rewrites, m.written, m.pod), default=None):
            synced = tuple(SourceId(SECRET, source.namespace, name) for name in found.synced)
            edited = first.written if first.written < math.inf else 0
            meta = meta._replace(rotation=Rotation(synced), edited=edited)
        latest = max(mounts, key=lambda mount: (mount.written, mount.versions), default=None)
        state = replace(state, is_quick=bool(first and is_quick(first, state)))
        return Source(meta, content_of(latest) if latest else {}), state

    def _rotated(
        self, observation: Observation, source: SourceId, state: ClassState
    ) -> tuple[ClassState, list[Mount]]:
        """The state with its pods' versions, and the mounts that call for a rollout."""
        workload, mounts, key = observation.workload, self._mounts.of(source[1:]), self._key()
        if not self._cluster.pods.is_known(source.namespace):
            if any(may_count(mount, state) for mount in mounts):
                raise ApiError(0, "the pods that mount it are not known yet")
            return state, []
        pods = {pod.uid: pod for pod in self._cluster.pods.of(workload)}
        own = [(mount, pods[mount.pod_uid]) for mount in mounts if mount.pod_uid in pods]
        is_twice = _mounts_twice(workload, source.name)
        versions = starting_versions(own, mounts, source, state, key) if is_twice else None
        state = replace(state, versions=versions)
        return state, [
            mount
            for mount, pod in own
            if may_count(mount, state) and (rotated := rotated_pod(mount, pod))
            if calls_for_rollout(rotated, observation, state)
            if not is_twice or has_other_versions(mount, source, state, key)
        ]


def _mounts_twice(workload: Workload, provider_class: str) -> bool:
    return bool(workload.store_volumes and provider_class in workload.store_volumes.repeated)
