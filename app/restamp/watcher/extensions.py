"""How features join the watcher. `server/replica.py` lists those that do."""

from collections.abc import Awaitable, Callable
from typing import Protocol

from restamp.cache.views import View
from restamp.model.source import SourceId
from restamp.model.workload import WorkloadId
from restamp.stamp.observation import Observation


class Extension(Protocol):
    async def complete(self, observation: Observation, view: View) -> Observation:
        """Adds what the feature knows of the workload. It may read, and so raise ApiError."""


# Brings its part of the workload's state up to date, or adds its steps. It does no I/O.
Rule = Callable[[Observation, float], Observation]
# Takes a step. Returns the seconds until the next reconcile, or raises RetryError.
Action = Callable[[Observation], Awaitable[float | None]]


class OtherReconciler(Protocol):
    """Reconciles consumers of sources that are not workloads, from the watcher's queue."""

    def consumers(self, namespace: str = "") -> list[WorkloadId]: ...

    def named_by(self, key: WorkloadId) -> set[SourceId]:
        """The sources that it may watch, as far as that is known with no read."""

    def handles(self, key: WorkloadId) -> bool: ...

    async def reconcile(self, key: WorkloadId) -> float | None: ...
