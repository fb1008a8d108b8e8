"""The cache of the pods in managed namespaces, each reduced as it arrives."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterable
from functools import partial

from restamp.cache.namespaces import NamespaceCache
from restamp.cache.packed_pod import PackedPod, sharing_references
from restamp.cache.shared_reads import SharedReads
from restamp.cache.workloads import WorkloadCache
from restamp.errors import ApiError
from restamp.kube.client import Client, backoff
from restamp.kube.informer import PROBE_SECONDS, Informer, Seen
from restamp.kube.resources import PODS, Name, name_of, version_of
from restamp.log import log
from restamp.model.conditions import Condition, Reason
from restamp.model.kinds.table import POD, is_operators_pod
from restamp.model.objects import Json, entries
from restamp.model.owners import controls, hands_down, owner_names, workloads_of
from restamp.model.pod import Pod, reduce_pod
from restamp.model.versions import is_older
from restamp.model.workload import Workload

# A watch that has been failing for longer may have missed a pod.
_HICCUP = 2.0
_LOOK_EVERY = 0.5
_UNWATCHED = Condition(Reason.READ_FAILED, "cannot watch its pods, and will try again")


class _Namespace:
    __slots__ = ("by_owner", "deleted", "pods")

    def __init__(self) -> None:
        self.pods: dict[str, PackedPod] = {}
        # By each of `owner_names`.
        self.by_owner: dict[str, dict[str, PackedPod]] = {}
        # Until its pods have been listed: the uids that the watch has seen deleted. Then None.
        self.deleted: set[str] | None = set()

    def get(self, name: str) -> Pod | None:
        return packed.unpack(name) if (packed := self.pods.get(name)) else None

    def under(self, owner: str) -> list[Pod]:
        return [packed.unpack(name) for name, packed in self.by_owner.get(owner, {}).items()]

    def replace(self, name: str, before: Pod | None, pod: Pod | None) -> None:
        owners = owner_names(pod) if pod else []
        for key in {*owner_names(before)} - {*owners} if before else ():
            del self.by_owner[key][name]
            if not self.by_owner[key]:
                del self.by_owner[key]
        if pod is None:
            self.pods.pop(name, None)
            return
        siblings = [self.by_owner.setdefault(key, {}) for key in owners]
        latest = next(reversed(siblings[0].values()), None) if siblings else None
        packed = PackedPod.of(pod, self.pods.get(name, latest))
        for each in (self.pods, *siblings):
            each[pod.name] = packed


class PodCache:
    """It fills on its own, so that the webhook is ready however many pods there are."""

    def __init__(
        self,
        client: Client,
        namespaces: NamespaceCache,
        workloads: WorkloadCache,
        scope: Collection[str],
        stretch: float = 1,
    ) -> None:
        """`scope` is the namespaces to watch. None at all is the whole cluster."""
        self._client, self._namespaces, self._workloads = client, namespaces, workloads
        self._held: dict[str, _Namespace] = {}
        self._informers = {
            name: Informer(client, PODS, self, name, stretch=stretch) for name in scope or ("",)
        }
        self._unlisted: asyncio.Queue[tuple[str, _Namespace]] = asyncio.Queue()
        self._probes = SharedReads(Informer.probe, client.clock)
        # False without the permission to watch pods. Set at start.
        self.is_enabled = False
        # Each is told what was there and what is there now.
        self.listeners: list[Callable[[Pod | None, Pod | None], None]] = []
        # Each is told a namespace whose pods have become known, also after a broken watch.
        self.listed_listeners: list[Callable[[str], None]] = []
        # Each is told a namespace whose pods are no longer known, because the watch is broken.
        self.lost_listeners: list[Callable[[str], None]] = []

    async def run(self) -> None:
        """Call it once the namespaces are known."""
        self._namespaces.listeners.append(self._namespace_changed)
        for name in self._namespaces.called():
            self._held[name] = _Namespace()
        async with asyncio.TaskGroup() as tasks:
            for name, informer in self._informers.items():
                tasks.create_task(informer.run())
                tasks.create_task(self._tell_of_outages(name, informer))
                first = [held for held in self._held.items() if name in ("", held[0])]
                tasks.create_task(self._after_first_list(informer, first))
            while True:
                tasks.create_task(self._list(*await self._unlisted.get()))

    def is_known(self, namespace: str) -> bool:
        """Whether the cache has all of the namespace's pods."""
        held = self._held.get(namespace)
        return held is not None and held.deleted is None and not self.is_failing(namespace)

    async def has_all_until(self, namespace: str, time: float) -> bool:
        """Whether the cache has all that the namespace's pods had reported by that time."""
        if (informer := self._informer_of(namespace)) and informer.known_until < time:
            await self._probe(informer)
        return informer is not None and informer.known_until >= time

    def known_until(self, namespace: str) -> float:
        """The time up to which it has all that the pods reported. Asking begins the next probe."""
        if (informer := self._informer_of(namespace)) is None:
            return 0
        self._probe(informer)
        return informer.known_until

    def is_failing(self, namespace: str) -> bool:
        """Whether the watch that covers the namespace is broken."""
        informer = self._informer_of(namespace)
        return informer is not None and informer.failing_for > _HICCUP

    def behind_since(self, namespace: str) -> float | None:
        """After a broken watch, the time from which the changes that arrive now may be."""
        return informer.behind_since if (informer := self._informer_of(namespace)) else None

    def trouble(self, namespace: str) -> Condition | None:
        """What to report of work that waits for the namespace's pods."""
        return _UNWATCHED if self.is_failing(namespace) else None

    @property
    def informers(self) -> Collection[Informer]:
        return self._informers.values() if self.is_enabled else ()

    def get(self, namespace: str, name: str) -> Pod | None:
        return held.get(name) if (held := self._held.get(namespace)) else None

    def of(self, workload: Workload) -> list[Pod]:
        """The pods that the workload controls, or that run its template for another workload."""
        if not (held := self._held.get(namespace := workload.id.namespace)):
            return []
        owners = [workload, *self._workloads.referrers(workload.id)]
        if workload.id.kind.is_extra:
            owners += (w for w in self._workloads.within(namespace) if hands_down(workload, w))
        found = {
            pod.name: pod
            for owner in owners
            for pod in held.under(owner.id.name)
            if controls(owner, pod)
        }
        return list(found.values())

    def orphans_for(self, workload: Workload) -> list[Pod]:
        """The running pods that an earlier workload of this name has left to a new one."""
        held = self._held.get(workload.id.namespace)
        left = (pod for pod in held.under(workload.id.name) if not pod.is_leaving) if held else ()
        return [pod for pod in left if pod.controller is None or controls(workload, pod)]

    def workloads_of(self, pod: Pod) -> list[Workload]:
        """Those among whose pods `of` finds it. The first is the one whose template it runs."""
        return workloads_of(pod, partial(self._workloads.named, pod.namespace))

    def put(self, obj: Json, seen: Seen) -> None:
        namespace, name = name_of(obj)
        if held := self._held.get(namespace):
            known = held.get(name)
            # A list is always believed: it may follow a restore from backup.
            if known is None or seen.is_listed or is_older(known.version, version_of(obj)):
                pod = reduce_pod(obj, known)
                pod = pod if known else sharing_references(pod, self.workloads_of(pod))
                if is_operators_pod(obj):
                    pod = pod._replace(as_workload=self._workloads.read(POD, obj))
                self._set(held, name, known, pod)

    def remove(self, name: Name, obj: Json | None) -> None:
        if held := self._held.get(name[0]):
            if held.deleted is not None and obj:
                held.deleted.add(obj["metadata"]["uid"])
            self._set(held, name[1], held.get(name[1]), None)

    def names(self, namespace: str) -> Iterable[Name]:
        held = [(n, h) for n, h in self._held.items() if namespace in ("", n)]
        return ((where, name) for where, each in held for name in each.pods)

    def _probe(self, informer: Informer) -> Awaitable[None]:
        """One that has only just begun will cover the present too."""
        return self._probes.read(informer, self._client.clock.monotonic() - PROBE_SECONDS / 2)

    def _informer_of(self, namespace: str) -> Informer | None:
        return self._informers.get(namespace) or self._informers.get("")

    def _set(self, held: _Namespace, name: str, before: Pod | None, pod: Pod | None) -> None:
        held.replace(name, before, pod)
        if (before and before._replace(version="")) != (pod and pod._replace(version="")):
            for listener in self.listeners:
                listener(before, pod)

    def _namespace_changed(self, name: str) -> None:
        is_called = self._namespaces.get(name).is_called
        if is_called and name not in self._held and self._informer_of(name):
            self._held[name] = _Namespace()
            self._unlisted.put_nowait((name, self._held[name]))
        elif not is_called and (held := self._held.pop(name, None)):
            for pod in list(held.pods):
                self._set(held, pod, held.get(pod), None)

    async def _after_first_list(
        self, informer: Informer, namespaces: list[tuple[str, _Namespace]]
    ) -> None:
        await informer.synced.wait()
        for name, held in namespaces:
            self._now_known(name, held)

    async def _tell_of_outages(self, scope: str, informer: Informer) -> None:
        def tell(listeners: list[Callable[[str], None]], is_known: bool) -> None:
            for name in [name for name in self._held if scope in ("", name)]:
                for listener in listeners if self.is_known(name) == is_known else ():
                    listener(name)

        while await informer.failed.wait():
            await asyncio.sleep(_HICCUP + _LOOK_EVERY)
            if informer.failing_for:
                tell(self.lost_listeners, is_known=False)
            while informer.failing_for:
                await asyncio.sleep(_LOOK_EVERY)
            informer.failed.clear()
            tell(self.listed_listeners, is_known=True)

    async def _list(self, name: str, held: _Namespace) -> None:
        """Fetches the pods of a newly labelled namespace, which the watch has passed over."""
        failures, informer = 0, self._informer_of(name)
        assert informer
        await informer.synced.wait()
        while self._held.get(name) is held and (deleted := held.deleted) is not None:
            try:
                async with self._client.list_slots[str(PODS)]:
                    async for page in self._client.pages(PODS.path(name)):
                        for obj in entries(page, "items"):
                            # The label may have gone and come back, which starts another list.
                            if (
                                self._held.get(name) is held
                                and obj["metadata"]["uid"] not in deleted
                            ):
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
