"""The cache of workloads, reduced to what the rules read."""

from collections.abc import Callable, Iterable

from restamp.kube.informer import Seen
from restamp.kube.resources import Name, name_of, version_of
from restamp.model.installation import InstallSettings
from restamp.model.kind import WorkloadKind
from restamp.model.objects import Json
from restamp.model.versions import is_older
from restamp.model.workload import Workload, WorkloadId, read_workload, resolve_workload_ref

Listener = Callable[[WorkloadId, Workload | None, Workload | None], None]


class WorkloadCache:
    def __init__(self, install: InstallSettings) -> None:
        self._install = install
        self._by_namespace: dict[str, dict[WorkloadId, Workload]] = {}
        self._referrers: dict[WorkloadId, set[WorkloadId]] = {}
        self._kinds: dict[WorkloadKind, None] = {}
        # Each is told the id, what was there and what is there now.
        self.listeners: list[Listener] = []

    def get(self, key: WorkloadId) -> Workload | None:
        return self._by_namespace.get(key.namespace, {}).get(key)

    def effective(self, key: WorkloadId) -> Workload | None:
        workload = self.get(key)
        return workload and self.resolve(workload)

    def resolve(self, workload: Workload) -> Workload:
        """Adds the settings and progress of the workloads whose `workloadRef` names this one."""
        return resolve_workload_ref(workload, self.referrers(workload.id))

    def referrers(self, key: WorkloadId) -> Iterable[Workload]:
        return filter(None, map(self.get, self._referrers.get(key, ())))

    def named(self, namespace: str, name: str) -> Iterable[Workload]:
        """Those of any kind."""
        return filter(None, (self.get(WorkloadId(kind, namespace, name)) for kind in self._kinds))

    def within(self, namespace: str) -> Iterable[Workload]:
        return self._by_namespace.get(namespace, {}).values()

    def all(self) -> Iterable[Workload]:
        return (workload for held in self._by_namespace.values() for workload in held.values())

    def read(self, kind: WorkloadKind, obj: Json) -> Workload:
        return read_workload(kind, name_of(obj)[0], obj, self._install)

    def put(self, workload: Workload, seen: Seen) -> None:
        before = self.get(workload.id)
        # A touch's reply can be ahead of the watch. A list is always believed: it may follow a
        # restore from backup.
        if before and not seen.is_listed and is_older(workload.version, before.version):
            return
        self._by_namespace.setdefault(workload.id.namespace, {})[workload.id] = workload
        self._kinds[workload.id.kind] = None
        self._changed(workload.id, before, workload)

    def put_reply(self, workload: Workload, before: Workload) -> None:
        """Takes a reply without waiting for the watch, but never revives the deleted.

        `before` was cached when the request was sent. Only a restore of etcd gives an older reply.
        """
        known = self.get(workload.id)
        if known and known.uid == workload.uid and known.version != workload.version:
            is_restored = is_older(workload.version, before.version)
            self.put(workload, Seen.RESTORED if is_restored else Seen.MODIFIED)

    def remove(self, key: WorkloadId) -> None:
        held = self._by_namespace.get(key.namespace, {})
        before = held.pop(key, None)
        if not held:
            self._by_namespace.pop(key.namespace, None)
        self._changed(key, before, None)

    def _changed(self, key: WorkloadId, before: Workload | None, after: Workload | None) -> None:
        if before == after:
            return
        holders = [w.template_holder if w else None for w in (before, after)]
        if holder := holders[0]:
            self._referrers[holder].remove(key)
            if not self._referrers[holder]:
                del self._referrers[holder]
        if holder := holders[1]:
            self._referrers.setdefault(holder, set()).add(key)
        for listener in self.listeners:
            listener(key, before, after)
            for holder in filter(None, set(holders)):
                listener(holder, self.get(holder), self.get(holder))


class WorkloadStore:
    """One kind's share of the cache, as an informer sees it."""

    def __init__(self, cache: WorkloadCache, kind: WorkloadKind) -> None:
        self._cache, self._kind = cache, kind

    def put(self, obj: Json, seen: Seen) -> None:
        known = self._cache.get(WorkloadId(self._kind, *name_of(obj)))
        if known is None or seen.is_listed or known.version != version_of(obj):
            self._cache.put(self._cache.read(self._kind, obj), seen)

    def remove(self, name: Name, obj: Json | None) -> None:
        self._cache.remove(WorkloadId(self._kind, *name))

    def names(self, namespace: str) -> Iterable[Name]:
        held = self._cache.within(namespace) if namespace else self._cache.all()
        return (w.id[1:] for w in held if w.id.kind == self._kind)
