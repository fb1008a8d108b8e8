"""Finds a target's primary for the watcher, and wakes the target when that changes."""

from collections.abc import Callable

from restamp.cache.views import View
from restamp.cache.workloads import WorkloadCache
from restamp.features.flagger.rules import is_primary, primary_of, target_of, with_primary
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.observation import Observation


class Primaries:
    def __init__(self, workloads: WorkloadCache, wake: Callable[[WorkloadId], None]) -> None:
        self._workloads, self._wake = workloads, wake
        workloads.listeners.append(self._workload_changed)

    async def complete(self, observation: Observation, view: View) -> Observation:
        found = self._workloads.get(primary_of(observation.workload.id))
        return with_primary(observation, found) if found and is_primary(found) else observation

    def _workload_changed(self, key: WorkloadId, *versions: Workload | None) -> None:
        if any(workload and is_primary(workload) for workload in versions):
            self._wake(target_of(key))
