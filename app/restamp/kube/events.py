"""Writes Events in the background, so that they never delay a rollout."""

import asyncio
import hashlib
import zlib
from collections import Counter, deque
from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, Protocol, TypeVar

from restamp.errors import ApiError
from restamp.kube.client import Client, backoff
from restamp.kube.resources import EVENTS
from restamp.log import log
from restamp.metrics import Metrics
from restamp.model.kind import Kind
from restamp.model.objects import Json
from restamp.model.text import one_line
from restamp.model.times import timestamp
from restamp.model.workload import Workload

# Room for over 20,000 typical Events: one for each workload of a very large cluster.
_BACKLOG_BYTES = 32 * 1024 * 1024
# The memory that a queued Event takes, besides its text.
_BYTES_AN_EVENT = 600
_ATTEMPTS = 8
_QUIET_AFTER_TOUCH, _MOST_DEFERRED = 0.1, 5.0
_LONGEST_MESSAGE = 1000
# The API server keeps an Event for an hour, so one renewal can be lost to a failover.
_RENEW_EVERY, _RENEWALS_KEPT = 1200, 3
_FRESH_FOR = 900
_CHECK_RENEWALS_EVERY = 60

T = TypeVar("T")


class ObjectId(Protocol):
    @property
    def kind(self) -> Kind | str: ...

    @property
    def namespace(self) -> str: ...

    @property
    def name(self) -> str: ...


class Subject(NamedTuple):
    """The little that a queued Event keeps of the object that it is about."""

    id: ObjectId
    uid: str
    kind_name: str


class Event(NamedTuple):
    about: Workload | Subject
    reason: str
    message: str
    is_warning: bool
    # Tells this occurrence from others. The Event's name derives from it, so no replica repeats it.
    occurrence: str
    # An earlier leader has probably written this Event, so check before writing.
    is_repeat: bool = False
    # The Event reports a state that lasts, and is renewed so that it does not expire.
    is_standing: bool = False
    # Set on a renewal: the number of the period that it is for.
    period: int | None = None
    # Write this Event only if that standing Event, from an earlier process, exists.
    only_after: "Event | None" = None
    # Send no notification, because another Event reports the same thing.
    is_quiet: bool = False


class EventWriter:
    def __init__(self, client: Client, metrics: Metrics, identity: str) -> None:
        self._client, self._metrics, self._identity = client, metrics, identity
        self._clock = client.clock
        self._queue: Backlog[tuple[float, Event]] = Backlog(_BACKLOG_BYTES)
        # Called for each Event except renewals: `emit_listeners` when it is emitted, and
        # `listeners` once this replica has stored it.
        self.emit_listeners: list[Callable[[Event], None]] = []
        self.listeners: list[Callable[[Event], None]] = []
        # Each callback returns the Events that still apply, and since when. On a follower, none.
        self.standing: list[Callable[[], Iterable[tuple[float, Event]]]] = []

    def emit(self, event: Event) -> None:
        event = event._replace(message=one_line(event.message[:_LONGEST_MESSAGE]))
        for listener in self.emit_listeners if event.period is None else ():
            listener(event)
        about = Subject(event.about.id, event.about.uid, event.about.kind_name)
        earlier = event.only_after and event.only_after._replace(about=about)
        entry = (self._clock.monotonic(), event._replace(about=about, only_after=earlier))
        size = _BYTES_AN_EVENT + len(event.message) + len(event.occurrence)
        self._metrics.events_dropped.inc(self._queue.put(about.id.namespace, entry, size))

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._renew())
            await self._write()

    async def _renew(self) -> None:
        """Renews standing Events by creating one each period, since the chart grants no update."""
        while True:
            before = self._clock.now()
            await asyncio.sleep(_CHECK_RENEWALS_EVERY)
            now = self._clock.now()
            for since, event in (entry for source in self.standing for entry in source()):
                period = _period(event, now)
                if period != _period(event, before) and now - since > _FRESH_FOR:
                    self.emit(event._replace(period=period))

    async def _write(self) -> None:
        while True:
            emitted, event = await self._queue.take()
            # In a mass rollout, an Event costs the API server as much as the touch that it delays.
            latest = emitted + _MOST_DEFERRED
            while self._clock.monotonic() < min(
                self._client.last_touch + _QUIET_AFTER_TOUCH, latest
            ):
                await asyncio.sleep(_QUIET_AFTER_TOUCH)
            await self._deliver(event)

    async def flush(self) -> None:
        await self._queue.join()

    async def _deliver(self, event: Event) -> None:
        body, namespace = self._body(event), event.about.id.namespace
        creates = 0
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                if event.only_after and not await self.exists(event.only_after):
                    return
                # If the Event exists after a failed create, this replica stored it and lost the
                # reply.
                is_ours = creates > 0
                if not await self.exists(event):
                    creates += 1
                    is_ours |= bool(await self._client.create(EVENTS.path(namespace), body))
                if is_ours:
                    for listener in self.listeners if event.period is None else ():
                        listener(event)
                return
            except ApiError as error:
                if attempt == _ATTEMPTS or error.status in (400, 403, 404, 422):
                    self._metrics.events_dropped.inc()
                    log.warning(
                        "cannot write Event", workload=str(event.about.id), error=str(error)
                    )
                    return
                await asyncio.sleep(backoff(attempt, at_least=error.retry_after))

    async def exists(self, event: Event) -> bool:
        """Whether the Event is stored already. Checks only repeats and standing warnings.

        A recent renewal counts too, because the first Event of a lasting state may have expired.
        """
        if event.period is not None:
            return False
        earlier = [event] if event.is_repeat else []
        if event.is_standing and (event.is_warning or event.is_repeat):
            period = _period(event, self._clock.now())
            earlier += [event._replace(period=period - age) for age in range(_RENEWALS_KEPT)]
        for written in earlier:
            if await self._client.get(EVENTS.path(event.about.id.namespace, event_name(written))):
                return True
        return False

    def _body(self, event: Event) -> Json:
        kind, namespace, name = event.about.id.kind, event.about.id.namespace, event.about.id.name
        now = timestamp(self._clock.now())
        return {
            "metadata": {"name": event_name(event)},
            "involvedObject": {
                "apiVersion": "v1" if isinstance(kind, str) else kind.api_version,
                "kind": event.about.kind_name,
                "namespace": namespace,
                "name": name,
                "uid": event.about.uid,
            },
            "type": "Warning" if event.is_warning else "Normal",
            "reason": event.reason,
            "message": event.message[:_LONGEST_MESSAGE],
            "source": {"component": "restamp"},
            "reportingComponent": "restamp",
            "reportingInstance": self._identity,
            "firstTimestamp": now,
            "lastTimestamp": now,
            "count": 1,
        }


def event_name(event: Event) -> str:
    renewal = "" if event.period is None else f" renewed {event.period}"
    identity = f"{event.about.uid} {event.reason} {event.occurrence}{renewal}"
    digest = hashlib.sha256(identity.encode()).hexdigest()
    return f"{event.about.id.name[:200].rstrip('.-')}.{digest[:16]}"


def _period(event: Event, now: float) -> int:
    """The renewal period's number: equal on all replicas, offset by object to spread the load."""
    return int((now + zlib.crc32(event.about.uid.encode())) // _RENEW_EVERY)


class Backlog(Generic[T]):
    """A queue that is bounded in bytes, and takes turns between namespaces."""

    def __init__(self, most_bytes: int) -> None:
        self._room = most_bytes
        # In the order in which the namespaces get their turns.
        self._lines: dict[str, deque[tuple[T, int]]] = {}
        self._sizes: Counter[str] = Counter()
        self._has_items, self._is_done = asyncio.Event(), asyncio.Event()
        self._is_done.set()

    def put(self, namespace: str, item: T, size: int) -> int:
        """Adds an item, and returns how many were dropped to make room.

        The newest items of the namespace that takes the most room are dropped first.
        """
        self._lines.setdefault(namespace, deque()).append((item, size))
        self._account(namespace, size)
        self._has_items.set()
        self._is_done.clear()
        dropped = 0
        while self._room < 0:
            ((largest, _),) = self._sizes.most_common(1)
            self._account(largest, -self._lines[largest].pop()[1])
            dropped += 1
        return dropped

    async def take(self) -> T:
        """Returns the next item. For a single caller: each call marks the previous item as done."""
        while not self._lines:
            self._is_done.set()
            self._has_items.clear()
            await self._has_items.wait()
        namespace = next(iter(self._lines))
        line = self._lines[namespace] = self._lines.pop(namespace)
        item, size = line.popleft()
        self._account(namespace, -size)
        return item

    async def join(self) -> None:
        await self._is_done.wait()

    def _account(self, namespace: str, size: int) -> None:
        self._room -= size
        self._sizes[namespace] += size
        if not self._lines[namespace]:
            del self._lines[namespace], self._sizes[namespace]
