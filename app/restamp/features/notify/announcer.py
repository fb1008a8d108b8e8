"""Picks the Events to send as notifications, each once, even if the Event cannot be stored.

Usually the replica that stores an Event notifies. When an Event is not stored in time, the leader
notifies anyway, and notes the Event's id in the Lease so that the next leader does not repeat it.
"""

import asyncio
from collections.abc import Callable

from restamp.clock import Clock
from restamp.errors import ApiError
from restamp.features.notify.formats import Notification
from restamp.kube.events import Event, EventWriter, event_name
from restamp.kube.lease import Election
from restamp.model.conditions import EventReason

# During a mass rollout, the EventWriter delays an Event by up to 5 s.
_STORED_WITHIN = 7.0
_CHECK_EVERY, _LOOKUP_TIMEOUT = 1.0, 2.0
# About as many Events as the EventWriter's backlog holds.
_MOST_REMEMBERED = 20_000
# The Lease is written every 2 s, so keep it small: 500 ids take 6.5 KB.
_MOST_IN_LEASE, _ID_LENGTH = 500, 12


class Announcer:
    def __init__(
        self,
        events: EventWriter,
        election: Election,
        clock: Clock,
        send: Callable[[Notification], None],
    ) -> None:
        self._events, self._election, self._clock, self._send = events, election, clock, send
        # Events that are emitted but not yet stored, by id and oldest first, with their deadlines.
        self._awaited: dict[str, tuple[float, Event]] = {}
        self._sent_unstored: dict[str, None] = {}
        events.emit_listeners.append(self._emitted)
        events.listeners.append(self._stored)

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_CHECK_EVERY)
            now, is_reachable = self._clock.monotonic(), True
            for key, (due, event) in list(self._awaited.items()):
                if due > now:
                    break
                exists = await self._exists(event) if is_reachable else None
                is_reachable = exists is not None
                # If the lookup failed, skip an Event that an earlier leader has probably reported.
                # It is still sent if this replica stores it later.
                is_news = not (event.is_repeat if exists is None else exists)
                if self._awaited.pop(key, None) and is_news and self._election.is_leader:
                    self._send_unstored(key, event)

    def _emitted(self, event: Event) -> None:
        if _is_notable(event) and len(self._awaited) < _MOST_REMEMBERED:
            self._awaited.setdefault(_id(event), (self._clock.monotonic() + _STORED_WITHIN, event))

    def _stored(self, event: Event) -> None:
        if not _is_notable(event):
            return
        self._awaited.pop(key := _id(event), None)
        if self._was_sent(key):
            self._sent_unstored.pop(key, None)
            self._election.note = " ".join(k for k in self._election.note.split() if k != key)
        else:
            self._send(_notification(event))

    def _send_unstored(self, key: str, event: Event) -> None:
        if self._was_sent(key):
            return
        self._send(_notification(event))
        self._sent_unstored[key] = None
        if len(self._sent_unstored) > _MOST_REMEMBERED:
            del self._sent_unstored[next(iter(self._sent_unstored))]
        self._election.note = " ".join([*self._election.note.split(), key][-_MOST_IN_LEASE:])

    def _was_sent(self, key: str) -> bool:
        return key in self._sent_unstored or key in self._election.note

    async def _exists(self, event: Event) -> bool | None:
        """Whether the Event is stored. None if the lookup failed."""
        try:
            async with asyncio.timeout(_LOOKUP_TIMEOUT):
                return await self._events.exists(event._replace(is_repeat=True))
        except (ApiError, TimeoutError):
            return None


def _is_notable(event: Event) -> bool:
    if event.is_warning:
        return event.reason != EventReason.SETTING_IGNORED and not event.is_quiet
    return event.reason == EventReason.CONFIG_CHANGED


def _id(event: Event) -> str:
    return event_name(event)[-_ID_LENGTH:]


def _notification(event: Event) -> Notification:
    where = (event.about.kind_name, event.about.id.namespace, event.about.id.name)
    return Notification(*where, str(event.reason), event.message, event.is_warning)
