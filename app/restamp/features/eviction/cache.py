"""The cache of the pods that ask for eviction by their label, by their controller.

They have a watch of their own. Each is read whole, as its own template, and the scheduler must know
of them all before it answers, so a replica is not ready without them.
"""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from restamp.cache.cluster import Cluster
from restamp.kube.informer import Seen
from restamp.kube.resources import PODS, Name, name_of
from restamp.model import names
from restamp.model.kind import WorkloadKind
from restamp.model.kinds.table import POD, is_operators_pod
from restamp.model.objects import Json
from restamp.model.pod import Pod, reduce_pod
from restamp.model.workload import Workload, WorkloadId, read_workload

SELECTOR = f"{names.STRATEGY}={names.EVICT}"


class PodOwner(WorkloadKind):
    """A controller of which restamp knows only the pods."""


class Member(NamedTuple):
    as_workload: Workload
    health: Pod


class OperatorPodCache:
    def __init__(self, cluster: Cluster) -> None:
        self._install = cluster.install
        self._sets: dict[WorkloadId, dict[str, Member]] = {}
        self._owners: dict[Name, WorkloadId] = {}
        self.listeners: list[Callable[[WorkloadId], None]] = []
        if cluster.install.evict_pods:
            cluster.watch(PODS, self, params={"labelSelector": SELECTOR})

    def members(self, key: WorkloadId) -> Collection[Member]:
        return list(self._sets.get(key, {}).values())

    def owners(self, namespace: str = "") -> list[WorkloadId]:
        return [key for key in self._sets if namespace in ("", key.namespace)]

    def put(self, obj: Json, seen: Seen) -> None:
        namespace, name = name_of(obj)
        # Without its version, so that a write which changes nothing else causes no work.
        health = reduce_pod(obj)._replace(version="")
        api_version, kind, owner, _ = health.controller or ("v1", POD.name, name, "")
        key = WorkloadId(PodOwner(kind, *api_version.rpartition("/")[::2], ""), namespace, owner)
        if self._owners.get((namespace, name)) != key or not is_operators_pod(obj):
            self.remove((namespace, name), None)
        if not is_operators_pod(obj):
            return
        member = Member(read_workload(POD, namespace, obj, self._install), health)
        if self._sets.setdefault(key, {}).get(name) != member:
            self._sets[key][name], self._owners[namespace, name] = member, key
            self._changed(key)

    def remove(self, name: Name, obj: Json | None) -> None:
        if key := self._owners.pop(name, None):
            del self._sets[key][name[1]]
            if not self._sets[key]:
                del self._sets[key]
            self._changed(key)

    def names(self, namespace: str) -> Iterable[Name]:
        return (name for name in self._owners if namespace in ("", name[0]))

    def _changed(self, key: WorkloadId) -> None:
        for listener in self.listeners:
            listener(key)
