"""How features join the watcher. `server/replica.py` lists those that do."""

from typing import Protocol

from restamp.cache.views import View
from restamp.model.workload import WorkloadId
from restamp.stamp.observation import Observation


class Extension(Protocol):
    async def complete(self, observation: Observation, view: View) -> Observation:
        """Adds what the feature knows of the workload. It may read, and so raise ApiError."""


class StepOwner(Protocol):
    @property
    def action(self) -> str:
        """The action that its steps name."""

    def plan(self, observation: Observation) -> Observation:
        """Adds the steps that it has for the workload. It sees what earlier owners have added."""

    async def run(self, observation: Observation) -> float | None:
        """Takes the step. Returns the seconds until the next reconcile, or raises RetryError."""

    def forget(self, key: WorkloadId) -> None:
        """The workload is gone, or no longer in a labelled namespace."""


class OtherReconciler(Protocol):
    """Reconciles consumers of sources that are not workloads, from the watcher's queue."""

    def consumers(self, namespace: str = "") -> list[WorkloadId]: ...

    def handles(self, key: WorkloadId) -> bool: ...

    async def reconcile(self, key: WorkloadId) -> float | None: ...
