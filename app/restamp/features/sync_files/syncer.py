"""Follows the mounted sources of workloads with `sync-files`, and refreshes their pods' volumes."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from restamp.cache.observe import Observer
from restamp.cache.views import CachedView, ReverseIndex
from restamp.errors import ApiError
from restamp.features.sync_files.rules import (
    SETTING,
    Followed,
    follow,
    is_due,
    is_stopped,
    next_round,
    out_of_reach,
    recent_changes,
    refresh_patch,
    rounds_due,
    synced_keys,
)
from restamp.kube.client import MERGE_PATCH, METADATA
from restamp.kube.events import EventWriter
from restamp.kube.queue import Controller, Pace
from restamp.kube.resources import PODS
from restamp.log import log
from restamp.model.limits import LimitError
from restamp.model.pod import Pod
from restamp.model.source import SourceId
from restamp.model.workload import Workload, WorkloadId
from restamp.selection.rules import Selection, Unmanaged
from restamp.selection.select import select
from restamp.selection.sources import watched
from restamp.stamp.record import Record
from restamp.watcher.report import warning_event
from restamp.watcher.settings import WatcherSettings

_WORKERS, _MOST_AT_ONCE = 8, 64
# The least seconds between two rounds for a workload, so that a flapping source costs little.
_LEAST_PAUSE = 2.0
_NO_PODS = "no pod has an owner reference that leads to it"


@dataclass(slots=True)
class _State:
    """One workload's progress. Safe to lose: the kubelet updates the files later by itself."""

    followed: Mapping[SourceId, Followed] = field(default_factory=dict)
    # By uid, when each pod was last patched. The cache shows that a moment later.
    patched: dict[str, float] = field(default_factory=dict)
    last_round: float = -math.inf
    warned: list[str] = field(default_factory=list)


class FileSyncer:
    """Patches pods when a mounted source changes.

    Only the leader patches, but every replica follows the sources, so that a new leader knows what
    has just changed.
    """

    def __init__(
        self,
        observer: Observer,
        events: EventWriter,
        is_leader: Callable[[], bool],
        settings: WatcherSettings,
    ) -> None:
        self._observer, cluster = observer, observer.cluster
        self._cluster, self._events, self._is_leader = cluster, events, is_leader
        self._clock, self._hold_all = cluster.clock, settings.hold_all
        # A separate rate limit, so that volume refreshes never delay a rollout.
        self._pace = Pace(settings.rate, cluster.clock)
        self._index = ReverseIndex()
        self._states: dict[WorkloadId, _State] = {}
        self.controller: Controller[WorkloadId] = Controller(
            "workload",
            self._reconcile,
            _WORKERS,
            _MOST_AT_ONCE,
            cluster.clock,
            is_congested=lambda: self._pace.waiting > 0,
        )

    async def run(self) -> None:
        cluster = self._cluster
        await cluster.synced()
        cluster.workloads.listeners.append(lambda key, _before, _after: self._add([key]))
        cluster.sources.listeners.append(lambda source: self._add(self._index.consumers(source)))
        cluster.namespaces.listeners.append(self._add_namespace)
        cluster.pods.listed_listeners.append(self._add_namespace)
        cluster.pods.listeners.append(self._pod_changed)
        self._add(workload.id for workload in cluster.workloads.all())
        await self.controller.run()

    def leadership_changed(self) -> None:
        self._add(self._states)

    def is_asked_for(self) -> bool:
        return any(self._asks(workload.id) for workload in self._cluster.workloads.all())

    def _add(self, keys: Iterable[WorkloadId]) -> None:
        for key in keys:
            if key in self._states or self._asks(key):
                self.controller.queue.add(key)

    def _add_namespace(self, name: str) -> None:
        self._add(workload.id for workload in self._cluster.workloads.within(name))

    def _pod_changed(self, before: Pod | None, after: Pod | None) -> None:
        """A pod that the cache learns of late may have mounted its files before the change."""
        if self._states and after and after.started != (before and before.started):
            self._add(workload.id for workload in self._cluster.pods.workloads_of(after))

    def _asks(self, key: WorkloadId) -> bool:
        workload = self._cluster.workloads.effective(key)
        namespace = self._cluster.namespaces.get(key.namespace)
        return bool(workload and workload.options_in(namespace).sync_files)

    async def _reconcile(self, key: WorkloadId) -> float | None:
        workload = self._cluster.workloads.effective(key)
        state = self._states.setdefault(key, _State())
        selection = await self._follow(workload, state) if workload and self._asks(key) else None
        if not (workload and selection):
            self._index.update(key, ())
            del self._states[key]
            return None
        if not self._is_leader():
            return None
        warnings = out_of_reach(workload, state.followed)
        for warning in warnings:
            if workload.options.sync_files and warning not in state.warned:
                self._warn(workload, warning)
        state.warned, now = warnings, self._clock.now()
        rounds = self._rounds(key, state, now)
        if pods := self._due_pods(workload, state, rounds):
            if (rest := state.last_round + _LEAST_PAUSE - self._clock.monotonic()) > 0:
                return rest
            state.last_round = self._clock.monotonic()
            await self._refresh_pods(workload, pods, state)
        requeue_after = next_round(recent_changes(state.followed, now), selection, now)
        return requeue_after and max(0, now + requeue_after - self._clock.now())

    async def _follow(self, workload: Workload, state: _State) -> Selection | None:
        """Updates `state.followed`, and returns the workload's selection.

        None if the workload is not managed, or is past a limit, which the watcher reports.
        """
        cluster, cache = self._cluster, self._cluster.sources
        view = CachedView(cluster, self._index, workload.id)
        namespace = cluster.namespaces.get(workload.id.namespace)
        try:
            observation = await self._observer.read(workload, Record(), namespace, view)
        except LimitError:
            return None
        if observation.unmanaged:
            return None
        wanted = synced_keys(workload, watched(observation.choices), cluster.install)
        followed = {}
        for name, meta in (await view.metas(wanted)).items():
            if meta and not meta.selected:
                continue
            before = state.followed.get(name)
            source = before.source if before else None
            # The cache drops the fingerprints of a source that no workload rolls for.
            if not (source and meta and source.meta.version == meta.version):
                source = await cache.cached(name)
            followed[name] = follow(before, source, wanted[name], workload, self._clock.now())
        state.followed = followed
        return observation.selection

    def _rounds(self, key: WorkloadId, state: _State, now: float) -> dict[SourceId, float]:
        """The rounds that are due. Called for each pod, so that a hold takes effect promptly."""
        cluster, workload = self._cluster, self._cluster.workloads.effective(key)
        if not (workload and self._is_leader()) or self._hold_all or self.controller.is_stopping:
            return {}
        selection = select(workload, cluster.namespaces.get(key.namespace), cluster.install)
        if isinstance(selection, Unmanaged) or is_stopped(selection, now):
            return {}
        return rounds_due(recent_changes(state.followed, now), now)

    def _due_pods(
        self, workload: Workload, state: _State, rounds: Mapping[SourceId, float]
    ) -> list[Pod]:
        cache, now = self._cluster.pods, self._clock.now()
        if not rounds:
            state.patched.clear()
            return []
        pods = sorted(cache.of(workload), key=lambda pod: pod.name)
        if not pods and workload.id.kind.is_extra and cache.is_known(workload.id.namespace):
            self._warn(workload, f"{SETTING} has no effect: {_NO_PODS}")
        pods = [pod._replace(refreshed=state.patched.get(pod.uid, pod.refreshed)) for pod in pods]
        return [pod for pod in pods if is_due(pod, rounds, now)]

    async def _refresh_pods(self, workload: Workload, pods: Iterable[Pod], state: _State) -> None:
        """A failed patch is raised only after the other pods have had their turn."""
        failure = None
        for pod in pods:
            await self._pace.turn()
            if not (rounds := self._rounds(workload.id, state, now := self._clock.now())):
                return
            if not is_due(pod, rounds, now):  # its source has been held meanwhile
                continue
            if error := await self._refresh_pod(pod.namespace, pod.name):
                failure = error
            else:
                state.patched[pod.uid] = now
        if failure and failure.status in (400, 403, 422):
            why = f"HTTP {failure.status}; check the chart's patchPods, and policies on pods"
            self._warn(workload, f"{SETTING}: a pod's patch was refused with {why}")
        if failure:
            raise failure

    async def _refresh_pod(self, namespace: str, pod: str) -> ApiError | None:
        count, patch = self._cluster.metrics.volume_refreshes, refresh_patch(self._clock.now())
        try:
            await self._cluster.client.request(
                "PATCH",
                PODS.path(namespace, pod),
                patch,
                {"fieldManager": "restamp-nudge"},
                accept=METADATA,
                content_type=MERGE_PATCH,
            )
        except ApiError as error:
            if error.status == 404:
                return None
            count.labels("failed").inc()
            return error
        count.labels("ok").inc()
        log.debug("nudged", pod=f"{namespace}/{pod}")
        return None

    def _warn(self, workload: Workload, warning: str) -> None:
        self._events.emit(warning_event(workload, warning))
