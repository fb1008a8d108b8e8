"""The cache of the pods in managed namespaces, each reduced as it arrives."""

import asyncio
from collections.abc import Callable, Collection, Iterable
from typing import TypeVar

from restamp.cache.namespaces import NamespaceCache
from restamp.errors import ApiError, SuppressStatus
from restamp.kube.client import Client, backoff
from restamp.kube.informer import Informer, Seen
from restamp.kube.resources import PODS, Name, is_older, name_of, path_of, version_of
from restamp.log import log
from restamp.model.objects import Json, entries, strings
from restamp.model.pod import Pod, reduce_pod
from restamp.model.workload import Workload, WorkloadId

T = TypeVar("T")

# The kind of a pod's controller, and a name by which its workload finds it.
_OwnerKey = tuple[str, str]
# A watch that has been failing for longer may have missed a pod.
_HICCUP = 2.0


class _Namespace:
    __slots__ = ("by_owner", "deleted", "pods")

    def __init__(self) -> None:
        self.pods: dict[str, Pod] = {}
        self.by_owner: dict[_OwnerKey, dict[str, Pod]] = {}
        # Until its pods have been listed: the uids that the watch has seen deleted. Then None.
        self.deleted: set[str] | None = set()


class PodCache:
    """It fills on its own, so that the webhook is ready however many pods there are."""

    def __init__(self, client: Client, namespaces: NamespaceCache, scope: Collection[str]) -> None:
        """`scope` is the namespaces to watch. None at all is the whole cluster."""
        self._client, self._namespaces = client, namespaces
        self._held: dict[str, _Namespace] = {}
        self._informers = {name: Informer(client, PODS, self, name) for name in scope or ("",)}
        self._unlisted: asyncio.Queue[str] = asyncio.Queue()
        # False without the permission to watch pods. Set at start.
        self.is_enabled = False
        # Each is told what was there and what is there now.
        self.listeners: list[Callable[[Pod | None, Pod | None], None]] = []
        # Each is told a namespace whose pods have become known.
        self.listed_listeners: list[Callable[[str], None]] = []

    async def run(self) -> None:
        """Call it once the namespaces are known."""
        self._namespaces.listeners.append(self._namespace_changed)
        for name in self._namespaces.called():
            self._held[name] = _Namespace()
        async with asyncio.TaskGroup() as tasks:
            for name, informer in self._informers.items():
                tasks.create_task(informer.run())
                first = [held for held in self._held.items() if name in ("", held[0])]
                tasks.create_task(self._after_first_list(informer, first))
            while True:
                await self._list(await self._unlisted.get())

    def is_known(self, namespace: str) -> bool:
        """Whether the cache has all of the namespace's pods."""
        held, informer = self._held.get(namespace), self._informer_of(namespace)
        is_watched = informer is not None and informer.failing_for <= _HICCUP
        return is_watched and held is not None and held.deleted is None

    def within(self, namespace: str) -> Collection[Pod]:
        """Also those that have ended. It is all of them only if `is_known`."""
        return held.pods.values() if (held := self._held.get(namespace)) else ()

    def of(self, workload: Workload) -> list[Pod]:
        """The pods that the workload controls, itself or through its ReplicaSets or Jobs."""
        kind, namespace, name = workload.id
        if not (held := self._held.get(namespace)):
            return []
        return list(held.by_owner.get((kind.pod_owner or workload.kind_name, name), {}).values())

    def put(self, obj: Json, seen: Seen) -> None:
        namespace, name = name_of(obj)
        if held := self._held.get(namespace):
            known = held.pods.get(name)
            # A list is always believed: it may follow a restore from backup.
            if known is None or seen is Seen.LISTED or is_older(known.version, version_of(obj)):
                self._set(held, name, reduce_pod(obj))

    def remove(self, name: Name, obj: Json | None) -> None:
        if held := self._held.get(name[0]):
            if held.deleted is not None and obj:
                held.deleted.add(obj["metadata"]["uid"])
            self._set(held, name[1], None)

    def names(self, namespace: str) -> Iterable[Name]:
        held = [(n, h) for n, h in self._held.items() if namespace in ("", n)]
        return ((where, name) for where, each in held for name in each.pods)

    def _informer_of(self, namespace: str) -> Informer | None:
        return self._informers.get(namespace) or self._informers.get("")

    def _set(self, held: _Namespace, name: str, pod: Pod | None) -> None:
        before = held.pods.pop(name, None)
        if before and (key := _owner_key(before)):
            del held.by_owner[key][name]
            if not held.by_owner[key]:
                del held.by_owner[key]
        if pod:
            held.pods[pod.name] = pod
            if key := _owner_key(pod):
                held.by_owner.setdefault(key, {})[pod.name] = pod
        if (before and before._replace(version="")) != (pod and pod._replace(version="")):
            for listener in self.listeners:
                listener(before, pod)

    def _namespace_changed(self, name: str) -> None:
        is_called = self._namespaces.get(name).is_called
        if is_called and name not in self._held and self._informer_of(name):
            self._held[name] = _Namespace()
            self._unlisted.put_nowait(name)
        elif not is_called and (held := self._held.pop(name, None)):
            for pod in list(held.pods):
                self._set(held, pod, None)

    async def _after_first_list(
        self, informer: Informer, namespaces: list[tuple[str, _Namespace]]
    ) -> None:
        await informer.synced.wait()
        for name, held in namespaces:
            self._now_known(name, held)

    async def _list(self, name: str) -> None:
        """Fetches the pods of a newly labelled namespace, which the watch has passed over."""
        failures, informer = 0, self._informer_of(name)
        assert informer
        await informer.synced.wait()
        while (held := self._held.get(name)) and (deleted := held.deleted) is not None:
            try:
                async for page in self._client.pages(PODS.path(name)):
                    for obj in entries(page, "items"):
                        if obj["metadata"]["uid"] not in deleted:
                            self.put(obj, Seen.ADDED)
                        await asyncio.sleep(0)
                self._now_known(name, held)
            except ApiError as error:
                log.warning("cannot list pods", namespace=name, error=str(error))
                await asyncio.sleep(backoff(failures := failures + 1, at_least=error.retry_after))

    def _now_known(self, name: str, held: _Namespace) -> None:
        held.deleted = None
        for listener in self.listed_listeners:
            listener(name)


def _owner_key(pod: Pod) -> _OwnerKey | None:
    """A ReplicaSet, ReplicationController or Job is named after its workload, with a suffix."""
    if pod.owner is None:
        return None
    kind, name = pod.owner
    return kind, name.rpartition("-")[0] if kind in _BETWEEN else name


_BETWEEN = ("ReplicaSet", "ReplicationController", "Job")


async def pods_of(
    client: Client, workload: WorkloadId, read: Callable[[Json], T]
) -> list[T] | None:
    """Lists a workload's pods. None if they have no label to be found by, or may not be listed."""
    obj = await client.get(path_of(workload)) or {}
    labels = strings(obj, "spec", "selector", "matchLabels")
    if not (labels := labels or strings(workload.kind.template(obj), "metadata", "labels")):
        return None
    params = {"labelSelector": ",".join(map("=".join, labels.items()))}
    with SuppressStatus(403):
        pages = client.pages(PODS.path(workload.namespace), params)
        return [read(item) async for page in pages for item in entries(page, "items")]
    return None
