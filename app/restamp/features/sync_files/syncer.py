"""Refreshes the volumes of pods with `sync-files`, when the history shows a change."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from restamp.cache.cluster import Cluster
from restamp.cache.histories import Histories
from restamp.cache.views import View
from restamp.errors import ApiError
from restamp.features.sync_files import rules
from restamp.features.sync_files.rules import SETTING, SyncedKeys, is_due, is_stopped
from restamp.kube.client import MERGE_PATCH, METADATA
from restamp.kube.queue import Controller, Pace
from restamp.kube.resources import PODS
from restamp.log import log
from restamp.model.pod import Pod
from restamp.model.source import SourceId
from restamp.model.workload import Workload, WorkloadId
from restamp.selection.rules import Unmanaged
from restamp.selection.select import select
from restamp.selection.sources import watched
from restamp.stamp.observation import Observation
from restamp.watcher.report import Reporter
from restamp.watcher.settings import WatcherSettings

_WORKERS, _MOST_AT_ONCE = 8, 64
# The least seconds between two rounds for a workload, so that a flapping source costs little.
_LEAST_PAUSE = 2.0
_NO_PODS = "no pod has an owner reference that leads to it"


@dataclass(slots=True)
class _State:
    """One workload's progress. Safe to lose: the kubelet updates the files later by itself."""

    synced: Mapping[SourceId, SyncedKeys] = field(default_factory=dict)
    # By uid, when each pod was last patched. The cache shows that a moment later.
    patched: dict[str, float] = field(default_factory=dict)
    last_round: float = -math.inf
    warned: list[str] = field(default_factory=list)


class FileSyncer:
    """The watcher tells it what each workload mounts.

    The patches have their own queue and rate limit, so that they never delay a rollout.
    """

    def __init__(
        self, cluster: Cluster, histories: Histories, reporter: Reporter, settings: WatcherSettings
    ) -> None:
        self._cluster, self._histories, self._reporter = cluster, histories, reporter
        self._clock, self._pace = cluster.clock, Pace(settings.rate, cluster.clock)
        self._states: dict[WorkloadId, _State] = {}
        self.controller: Controller[WorkloadId] = Controller(
            "workload",
            self._reconcile,
            _WORKERS,
            _MOST_AT_ONCE,
            cluster.clock,
            is_congested=lambda: self._pace.waiting > 0,
        )

    async def complete(self, observation: Observation, view: View) -> Observation:
        workload = observation.workload
        if observation.unmanaged or not observation.selection.options.sync_files:
            self.forget(workload.id)
            return observation
        synced = rules.synced_keys(workload, watched(observation.choices), self._cluster.install)
        # From now on the view has the watcher come back when one of these changes.
        metas = await view.metas(synced)
        selected = {s: synced[s] for s, meta in metas.items() if meta is None or meta.selected}
        self._states.setdefault(workload.id, _State()).synced = selected
        self.controller.queue.add(workload.id)
        return observation

    def forget(self, key: WorkloadId) -> None:
        self._states.pop(key, None)

    def is_asked_for(self) -> bool:
        namespace, workloads = self._cluster.namespaces.get, self._cluster.workloads
        resolved = map(workloads.resolve, workloads.all())
        return any(each.options_in(namespace(each.id.namespace)).sync_files for each in resolved)

    async def _reconcile(self, key: WorkloadId) -> float | None:
        workload, state = self._cluster.workloads.effective(key), self._states.get(key)
        if not (workload and state and self._reporter.is_leader()):
            return None
        synced, current = state.synced, self._histories.current
        histories = {source: await current(source, keys.mounted) for source, keys in synced.items()}
        warnings = rules.out_of_reach(workload, histories) if workload.options.sync_files else []
        for warning in (each for each in warnings if each not in state.warned):
            self._reporter.warning(workload, warning)
        state.warned, now = warnings, self._clock.now()
        changes = rules.synced_changes(workload, synced, histories)
        if pods := self._due_pods(workload, state, self._rounds(key, changes, now)):
            if (rest := state.last_round + _LEAST_PAUSE - self._clock.monotonic()) > 0:
                return rest
            state.last_round = self._clock.monotonic()
            await self._refresh_pods(workload, pods, state, changes)
        freeze = self._cluster.namespaces.get(key.namespace).freeze
        later = rules.next_round(changes, freeze, now)
        return later and max(0, later - self._clock.now())

    def _rounds(
        self, key: WorkloadId, changes: Mapping[SourceId, float], now: float
    ) -> dict[SourceId, float]:
        """The rounds that are due. Called for each pod, so that a hold takes effect promptly."""
        cluster, workload = self._cluster, self._cluster.workloads.effective(key)
        if not (workload and self._reporter.is_leader()) or cluster.install.hold:
            return {}
        selection = select(workload, cluster.namespaces.get(key.namespace), cluster.install)
        if isinstance(selection, Unmanaged) or is_stopped(selection, now):
            return {}
        meta = cluster.sources.meta
        recent = {s: time for s, time in changes.items() if rules.can_speed_up(time, meta(s), now)}
        return rules.rounds_due(recent, now)

    def _due_pods(
        self, workload: Workload, state: _State, rounds: Mapping[SourceId, float]
    ) -> list[Pod]:
        cache, now = self._cluster.pods, self._clock.now()
        if not rounds:
            state.patched.clear()
            return []
        pods = sorted(cache.of(workload), key=lambda pod: pod.name)
        if not pods and workload.id.kind.is_extra and cache.is_known(workload.id.namespace):
            self._reporter.warning(workload, f"{SETTING} has no effect: {_NO_PODS}")
        pods = [pod._replace(refreshed=state.patched.get(pod.uid, pod.refreshed)) for pod in pods]
        return [pod for pod in pods if is_due(pod, rounds, now)]

    async def _refresh_pods(
        self,
        workload: Workload,
        pods: Iterable[Pod],
        state: _State,
        changes: Mapping[SourceId, float],
    ) -> None:
        """A failed patch is raised only after the other pods have had their turn."""
        failure = None
        for pod in pods:
            await self._pace.turn()
            if not (rounds := self._rounds(workload.id, changes, now := self._clock.now())):
                return
            if not is_due(pod, rounds, now):  # its source has been held meanwhile
                continue
            if error := await self._refresh_pod(pod.namespace, pod.name):
                failure = error
            else:
                state.patched[pod.uid] = now
        if failure and failure.status in (400, 403, 422):
            why = f"HTTP {failure.status}; check the chart's patchPods, and policies on pods"
            self._reporter.warning(workload, f"{SETTING}: a pod's patch was refused with {why}")
        if failure:
            raise failure

    async def _refresh_pod(self, namespace: str, pod: str) -> ApiError | None:
        count = self._cluster.metrics.volume_refreshes
        try:
            await self._cluster.client.request(
                "PATCH",
                PODS.path(namespace, pod),
                rules.refresh_patch(self._clock.now()),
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
