"""Keeps a store in step with one resource: a paged list, then a watch."""

import asyncio
import math
import random
from collections import defaultdict
from collections.abc import AsyncGenerator, Callable, Iterable, Mapping
from contextlib import aclosing, suppress
from enum import Enum, auto
from typing import NamedTuple, Protocol

from restamp.errors import ApiError
from restamp.kube.client import JSON, METADATA, METADATA_LIST, Client, Params, backoff
from restamp.kube.discovery import Discovery
from restamp.kube.resources import Name, Resource, name_of, version_of
from restamp.log import log
from restamp.model.objects import Json, entries, mapping
from restamp.model.versions import is_older

# Short, because this is also how long a watch that hangs in a proxy goes unnoticed.
_WATCH_SECONDS = (40, 55)
_OPEN_IS_HEALTHY = 1.0
# The shortest watch that can be asked for.
PROBE_SECONDS = 1
# How long a write may take from etcd to a watch.
_IN_FLIGHT = 0.1
# No reply, or one from a gateway with no server behind it.
_UNREACHABLE = (0, 502, 503, 504)


class Seen(Enum):
    LISTED = auto()
    # Listed after etcd has gone back, so a known resourceVersion may stand for other content.
    RESTORED = auto()
    ADDED = auto()
    MODIFIED = auto()

    @property
    def is_listed(self) -> bool:
        return self in (Seen.LISTED, Seen.RESTORED)


class Outage(NamedTuple):
    """A time without a watch, and the resourceVersions at its two ends. A list ends it."""

    # Infinite before the first list, since nothing had been watched.
    began: float = math.inf
    ended: float = math.inf
    first: str = ""
    last: str = ""

    def covers(self, time: float) -> bool:
        """The time may have been rounded down to a whole second."""
        return self.began < time + 1 and time <= self.ended


class Store(Protocol):
    def put(self, obj: Json, seen: Seen) -> None: ...

    def remove(self, name: Name, obj: Json | None) -> None:
        """Drops an object. `obj` is None if the watch did not see the deletion."""

    def names(self, namespace: str) -> Iterable[Name]:
        """The stored names in a namespace, or in all for "".

        Used after a list to find deletions.
        """


class Informer:
    """Lists and watches one resource into a store.

    Pass `discovery` for a resource that a cluster may lack, gain or lose. Watches last `stretch`
    times as long as usual.
    """

    def __init__(
        self,
        client: Client,
        resource: Resource,
        store: Store,
        namespace: str = "",
        *,
        metadata_only: bool = False,
        params: Params | None = None,
        discovery: Discovery | None = None,
        stretch: float = 1,
    ) -> None:
        self.resource, self.discovery = resource, discovery
        self._client, self._store, self._namespace = client, store, namespace
        self._metadata_only, self._params = metadata_only, params or {}
        self._stretch = stretch
        self._list_slots = client.list_slots[str(resource)]
        self._version, self._must_list = "", True
        # The last watch did not run its full time, so the server may have been restarted.
        self._was_interrupted = False
        # The server was out of reach, and has not answered this informer's list since.
        self.awaits_relist = False
        self.synced = asyncio.Event()
        # Set at each failure. Whoever waits for it clears it.
        self.failed = asyncio.Event()
        self._failing_since: float | None = None
        self._open_since: float | None = None
        # By the wall clock, the last sign that the watch was keeping up.
        self._heard_at: float | None = None
        # After a broken watch: when what it missed will have arrived. Infinite until some has.
        self._caught_up_at = 0.0
        # By the wall clock, the time up to which the store is proved to have every change.
        self.known_until = 0.0
        self.last_outage = Outage()

    @property
    def behind_since(self) -> float | None:
        """After a broken watch, the time from which the changes that arrive now may be."""
        return self._heard_at if self._client.clock.monotonic() < self._caught_up_at else None

    @property
    def is_watching(self) -> bool:
        """Whether the watch is open, and has been for long enough to bring what it had missed."""
        open_for = self._client.clock.monotonic() - (self._open_since or math.inf)
        return self.behind_since is None or open_for > _OPEN_IS_HEALTHY

    @property
    def failing_for(self) -> float:
        """Seconds for which the watch has been failing, or 0.

        A watch has recovered only once it has stayed open, because an error can follow the 200.
        """
        now = self._client.clock.monotonic()
        if self._open_since is not None and now - self._open_since > _OPEN_IS_HEALTHY:
            self._failing_since = None
        return 0 if self._failing_since is None else now - self._failing_since

    async def run(self) -> None:
        failures = 0
        while True:
            began, self._open_since = self._client.clock.monotonic(), None
            try:
                await self._follow()
                failures, self._failing_since = 0, None
                # A server that ends every watch at once must not be asked in a tight loop.
                await asyncio.sleep(began + 1 - self._client.clock.monotonic())
            except ApiError as error:
                failures = failures + 1 if self.failing_for else 1
                self._failing_since = self._failing_since or self._client.clock.monotonic()
                self.failed.set()
                self._must_list = self._must_list or self._needs_relist(error)
                self.awaits_relist = self._must_list and error.status in _UNREACHABLE
                self._open_since, self._caught_up_at = None, math.inf
                if error.status != 410:
                    log.warning("cannot watch", resource=str(self.resource), error=str(error))
                if self.discovery:
                    self.synced.set()  # one broken extension must not stop the other kinds
                await asyncio.sleep(backoff(failures, longest=10, at_least=error.retry_after))

    async def probe(self) -> None:
        """Moves `known_until` on, if a second, short watch brings nothing that the store lacks.

        A watch that hangs looks like a quiet one. Only its end shows that nothing more was to come.
        """
        clock, version = self._client.clock, self._version
        asked, began = clock.now(), clock.monotonic()
        if self._must_list:
            if self.discovery and not self.failing_for:  # the cluster lacks the resource
                self.known_until = asked
            return
        with suppress(ApiError, TimeoutError):
            async with aclosing(self._events(PROBE_SECONDS, METADATA, lambda: None)) as events:
                async for event in events:
                    version = version_of(mapping(event, "object"))
            if clock.monotonic() - began >= PROBE_SECONDS:
                async with asyncio.timeout(PROBE_SECONDS):
                    while is_older(self._version, version):
                        await asyncio.sleep(_IN_FLIGHT)
                self.known_until = asked + PROBE_SECONDS - _IN_FLIGHT

    def _needs_relist(self, error: ApiError) -> bool:
        """Whether the error means that the last resourceVersion cannot be trusted.

        An unreachable server may mean a restore of etcd. By the time the server is back, etcd may
        have passed that version again, with a different history.
        """
        if error.status in _UNREACHABLE and self._open_since is None:
            return True
        # The version has expired or predates a restore of etcd, or the resource is gone.
        return error.status in (404, 410) or "Too large resource version" in str(error)

    async def _follow(self) -> None:
        if self._was_interrupted and not self._must_list:
            async with self._list_slots:
                self._must_list = await self._is_ahead_of_the_server()
        if self._must_list:
            if self.discovery and not await self.discovery.serves(self.resource):
                self._remove_all_but({})
                self.synced.set()
                self._failing_since, self.awaits_relist = None, False
                await self.discovery.wait_until_served(self.resource)
            async with self._list_slots:
                listed_at = self._client.clock.now()
                self._version, self._must_list = await self._list(), False
            self._heard_at, self._caught_up_at, self.awaits_relist = listed_at, 0, False
            self.known_until = listed_at
            self.synced.set()
        await self._watch()

    async def _is_ahead_of_the_server(self) -> bool:
        """Whether the last resourceVersion is newer than the server's, as after a restore of etcd.

        A watch from such a version answers 200 and stays silent.
        """
        path, query = self.resource.path(self._namespace), {**self._params, "limit": "1"}
        reply = await self._client.request("GET", path, params=query, accept=METADATA_LIST)
        return is_older(version_of(reply.body), self._version)

    async def _list(self) -> str:
        # By namespace, since a pair for each pod of a large cluster would raise the peak memory.
        listed, version = defaultdict[str, set[str]](set), ""
        path = self.resource.path(self._namespace)
        accept = METADATA_LIST if self._metadata_only else JSON
        async for page in self._client.pages(path, self._params, accept=accept):
            version = version_of(page)
            began = max(self.behind_since or math.inf, self.known_until)
            self.last_outage = Outage(began, math.inf, self._version, version)
            seen = Seen.RESTORED if is_older(version, self._version) else Seen.LISTED
            for obj in entries(page, "items"):
                name = name_of(obj)
                listed[name[0]].add(name[1])
                self._store.put(obj, seen)
                await asyncio.sleep(0)  # processing a whole page at once could time out a probe
        self._remove_all_but(listed)
        self.last_outage = self.last_outage._replace(ended=self._client.clock.now())
        if is_older(version, self._version):
            log.warning("listed again, since etcd has gone back", resource=str(self.resource))
        return version

    def _remove_all_but(self, listed: Mapping[str, set[str]]) -> None:
        held = self._store.names(self._namespace)
        for name in [name for name in held if name[1] not in listed.get(name[0], ())]:
            self._store.remove(name, None)

    async def _watch(self) -> None:
        seconds = int(random.randint(*_WATCH_SECONDS) * self._stretch)
        began = self._client.clock.monotonic()
        self._was_interrupted = True
        accept = METADATA if self._metadata_only else JSON
        events = self._events(seconds, accept, self._opened, allowWatchBookmarks="true")
        async with aclosing(events):
            async for event in events:
                obj = mapping(event, "object")
                if event["type"] == "DELETED":
                    self._store.remove(name_of(obj), obj)
                elif event["type"] in ("ADDED", "MODIFIED"):
                    self._store.put(obj, Seen[event["type"]])
                self._version = version_of(obj)
                self._heard()
        self._was_interrupted = self._client.clock.monotonic() - began < seconds - 1
        if self._was_interrupted:
            self._caught_up_at = math.inf
        else:
            self._heard_at, self._caught_up_at = self._client.clock.now(), 0

    def _events(
        self, seconds: int, accept: str, opened: Callable[[], None], **more: str
    ) -> AsyncGenerator[Json]:
        """A watch of all that the store has yet to get."""
        params = {**self._params, "resourceVersion": self._version, **more}
        path = self.resource.path(self._namespace)
        return self._client.watch(path, params, seconds, accept, opened)

    def _heard(self) -> None:
        clock = self._client.clock
        self._caught_up_at = min(self._caught_up_at, clock.monotonic() + _OPEN_IS_HEALTHY)
        if self.behind_since is None:
            self._heard_at = clock.now()

    def _opened(self) -> None:
        self._open_since = self._client.clock.monotonic()
