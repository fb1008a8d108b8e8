"""Since when a workload has watched a source that it is first seen to watch.

Opting in rolls nothing, so only a later change makes its pods due.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from restamp.cache.cluster import Cluster
from restamp.cache.histories import Histories
from restamp.kube.informer import Outage
from restamp.model.options import NamespaceOptions
from restamp.model.pod import Pod
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.compare import WatchedSource

# A source's write from just before an opt-in may arrive after it, since each has its own watch.
_OUT_OF_ORDER = 1.0


class _Attempt(NamedTuple):
    """The first attempt to read a workload's sources, with the settings that it has now."""

    settings: object
    since: float
    outages: list[Outage]


class WatchedSince:
    def __init__(self, cluster: Cluster, histories: Histories) -> None:
        self._cluster, self._histories, self._clock = cluster, histories, cluster.clock
        self._started = self._clock.now()
        self._attempts: dict[WorkloadId, _Attempt] = {}

    def reading(self, workload: Workload, namespace: NamespaceOptions, is_known: bool) -> None:
        """A change from now on counts, however long the reads of its sources take or fail."""
        settings = (workload.uid, workload.options, workload.references, namespace)
        earlier, here = self._attempts.get(workload.id), workload.id.namespace
        if earlier and earlier.settings == settings:
            return
        since = self._clock.now() + _OUT_OF_ORDER
        managed = max(self._started, self._cluster.namespaces.labelled_since(here))
        if managed <= workload.created and not (earlier or is_known):
            # Its turn may have come late. A creation time has whole seconds.
            since = min(since, workload.created + 1)
        outages = self._histories.recent_outages(here)
        self._attempts[workload.id] = _Attempt(settings, since, outages)

    def of(self, key: WorkloadId, pods: Sequence[Pod] | None) -> float:
        """0 leaves it open until the pods are known."""
        _, since, outages = self._attempts[key]
        if outages and pods is None and self._cluster.pods.is_enabled:
            return 0
        return min(self._clock.now(), since, first_made_in(outages, pods or ()))

    def forget(self, key: WorkloadId) -> None:
        self._attempts.pop(key, None)


def first_made_in(outages: Sequence[Outage], pods: Iterable[Pod]) -> float:
    """Nobody saw what a workload watched in an outage, so a pod from then counts from its start."""
    made = (pod.created for pod in pods if not pod.is_terminating)
    return min((t for t in made if any(outage.covers(t) for outage in outages)), default=math.inf)


def for_source(watched: WatchedSource, since: float) -> float:
    """A wildcard adopts a new source, so the creation of that is no change."""
    usage, found = watched
    if since and found and usage.by_pattern and since <= found.meta.created:
        return found.meta.created + 1
    return since
