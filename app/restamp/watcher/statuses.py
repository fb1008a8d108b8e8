"""Writes and deletes the status objects of one kind. Only the leader does."""

import asyncio
from collections.abc import Callable, Hashable, Iterable
from sys import intern
from typing import NamedTuple

from restamp.cache.cluster import Cluster
from restamp.errors import ApiError, SuppressStatus
from restamp.kube.informer import Seen
from restamp.kube.queue import Controller, Pace
from restamp.kube.resources import Name, Resource, name_of, version_of
from restamp.model.names import API_VERSION
from restamp.model.objects import Json, entries, mapping, text
from restamp.model.times import timestamp
from restamp.model.versions import is_older

_WORKERS, _WRITES_A_SECOND = 4, 100
# In a mass rollout, a status costs the API server as much as the touch that it delays.
_MASS, _QUIET_AFTER_TOUCH, _MOST_DEFERRED = 50, 0.05, 5.0
# After someone else's write, so that two installations that overlap do not fight at full speed.
_REWRITE_AFTER = 5.0
# By a quota, a policy or validation, or since the namespace is terminating or gone.
_REFUSED = (400, 403, 404, 422)


class ObjectName(NamedTuple):
    namespace: str
    name: str


class Desired(NamedTuple):
    status: Json
    # The type of its one condition, whether that holds, its reason and its message.
    condition: tuple[str, bool | None, str, str]
    owner: Json | None = None


# The stored object is to stay as it is.
UNCHANGED = Desired({}, ("", None, "", ""))


class _Stored(NamedTuple):
    version: str
    checksum: int
    # The condition's status, and since when it has had that.
    holds: str
    since: str
    key_id: str


class StatusWriter:
    def __init__(
        self,
        cluster: Cluster,
        kind: str,
        resource: Resource,
        desired: Callable[[ObjectName], Desired | None],
        is_leader: Callable[[], bool],
    ) -> None:
        """`desired` is asked just before each write. None deletes the object."""
        self._cluster, self._kind, self._resource = cluster, kind, resource
        self._desired, self._is_leader = desired, is_leader
        self._stored: dict[ObjectName, _Stored] = {}
        # Those that do not exist, and whose creation was refused.
        self._refused: set[ObjectName] = set()
        self._pace = Pace(_WRITES_A_SECOND, cluster.clock)
        self._deferred_since: float | None = None
        self.controller: Controller[ObjectName] = Controller(
            "status", self._write, _WORKERS, _WORKERS, cluster.clock
        )
        self.is_enabled = False
        # Each is told of an object that someone else has written, and of its deletion with None.
        self.listeners: list[Callable[[ObjectName, Json | None], None]] = []

    def enable(self) -> None:
        """Call it before the caches start, if restamp has the permissions."""
        self.is_enabled = True
        self._cluster.watch(self._resource, self, is_crd=True)

    def enqueue(self, name: ObjectName) -> None:
        if self.is_enabled and self._is_leader():
            self.controller.queue.add(name)

    def stored_names(self, key_id: str = "") -> list[ObjectName]:
        """Those of all installations, or of the one with this key."""
        return [name for name, stored in self._stored.items() if key_id in ("", stored.key_id)]

    def stale_namespaces(self) -> set[str]:
        """Where a failed write may have left an object stale. A missing one misleads nobody."""
        self._refused &= self.controller.failures.keys() - self._stored.keys()
        return {name.namespace for name in self.controller.failures.keys() - self._refused}

    def put(self, obj: Json, seen: Seen) -> None:
        name = ObjectName(*map(intern, name_of(obj)))
        known = None if seen is Seen.RESTORED else self._stored.get(name)
        if known and not seen.is_listed and not is_older(known.version, version_of(obj)):
            return
        self._stored[name] = stored = _reduce(obj)
        # The watch may be ahead of the reply to our own write.
        is_own = not seen.is_listed and self.controller.queue.is_taken(name)
        if not (is_own or (known and known.checksum == stored.checksum)):
            self._changed_by_another(name, obj)

    def remove(self, name: Name, obj: Json | None) -> None:
        gone = ObjectName(*name)
        if self._stored.pop(gone, None) and not self.controller.queue.is_taken(gone):
            self._changed_by_another(gone, None)

    def names(self, namespace: str) -> Iterable[Name]:
        return [name for name in self._stored if namespace in ("", name.namespace)]

    def _changed_by_another(self, name: ObjectName, obj: Json | None) -> None:
        for listener in self.listeners:
            listener(name, obj)
        if self._is_leader() and self._cluster.namespaces.get(name.namespace).is_called:
            asyncio.get_running_loop().call_later(_REWRITE_AFTER, self.enqueue, name)

    async def _write(self, name: ObjectName) -> float | None:
        if not (self._is_leader() and await self._cluster.discovery.serves(self._resource)):
            return None
        await self._cluster.relisted()
        await self._let_touches_pass()
        desired, stored = self._desired(name), self._stored.get(name)
        if desired is UNCHANGED:
            return None
        obj = desired and self._object(name, desired, stored)
        wanted = _reduce(obj) if obj else None
        if (wanted and wanted.checksum) == (stored and stored.checksum):
            return None
        await self._pace.turn()
        client, path = self._cluster.client, self._resource.path(*name)
        if not self._is_leader():
            return None
        if obj is None or wanted is None:
            with SuppressStatus(404):
                await client.request("DELETE", path)
            self._stored.pop(name, None)
            return None
        try:
            if stored:
                written = await client.replace(path, obj)
            else:
                written = await client.create(self._resource.path(name.namespace), obj)
        except ApiError as error:
            if not stored and error.status in _REFUSED and not await client.get(path):
                self._refused.add(name)
            if error.status != 404 or not stored:
                raise
            written = None
        if written:
            self._stored[name] = wanted._replace(version=version_of(written))
            return None
        # On a conflict, find out what is there and try again.
        if found := await client.get(path):
            self._stored[name] = _reduce(found)
        else:
            self._stored.pop(name, None)
        return 0.1

    async def _let_touches_pass(self) -> None:
        client, now = self._cluster.client, self._cluster.clock.monotonic
        if len(self.controller.queue) < _MASS:
            self._deferred_since = None
            return
        self._deferred_since = self._deferred_since or now()
        # Another worker may reset that time while this one sleeps.
        latest = self._deferred_since + _MOST_DEFERRED
        while now() < min(client.last_touch + _QUIET_AFTER_TOUCH, latest):
            await asyncio.sleep(_QUIET_AFTER_TOUCH)

    def _object(self, name: ObjectName, desired: Desired, stored: _Stored | None) -> Json:
        kind, holds, reason, message = desired.condition
        status = "Unknown" if holds is None else str(holds)
        since = (
            stored.since
            if stored and stored.holds == status
            else timestamp(self._cluster.clock.now())
        )
        condition = {"type": kind, "status": status, "reason": reason, "message": message}
        metadata: Json = {"name": name.name}
        metadata |= {"resourceVersion": stored.version} if stored else {}
        metadata |= {"ownerReferences": [desired.owner]} if desired.owner else {}
        return {
            "apiVersion": API_VERSION,
            "kind": self._kind,
            "metadata": metadata,
            "status": desired.status | {"conditions": [condition | {"lastTransitionTime": since}]},
        }


def _reduce(obj: Json) -> _Stored:
    status = mapping(obj, "status")
    condition = next(iter(entries(status, "conditions")), {})
    return _Stored(
        version_of(obj),
        hash(_frozen(status)),
        intern(text(condition, "status")),
        intern(text(condition, "lastTransitionTime")),
        intern(text(status, "key")),
    )


def _frozen(value: object) -> Hashable:
    """Equal for equal JSON. The API server sorts the fields, and gives back 5.0 as 5."""
    if isinstance(value, dict):
        return frozenset(zip(value, map(_frozen, value.values()), strict=True))
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
