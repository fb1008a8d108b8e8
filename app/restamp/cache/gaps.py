"""Reads back the versions of a source that went by in an outage.

The API server has them in two places, and may have lost either. A watch replays those in its watch
cache, which a restart empties. A list at an exact version reads those in etcd, until a compaction.
"""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from restamp.cache.sources import SourceCache, Version
from restamp.errors import SuppressStatus
from restamp.evidence.gaps import Gap, after_outage, with_gap
from restamp.evidence.history import MARGIN, History, State, StateKind
from restamp.kube.client import JSON, METADATA, Client
from restamp.kube.informer import Outage
from restamp.kube.replay import replay
from restamp.kube.resources import SOURCES, version_of
from restamp.model.objects import Json
from restamp.model.source import Source
from restamp.model.versions import is_older
from restamp.stamp.digest import Key

# Each holds two versions while it waits for the next, and those may be large.
_AT_ONCE = 4
# An absence has no version that leads to the one before. So without the watch cache, an outage is
# searched for an earlier source in this many even steps.
_MOST_STEPS = 32


class GapReader:
    def __init__(self, client: Client, sources: SourceCache) -> None:
        self._client, self._sources = client, sources
        self._slots = asyncio.Semaphore(_AT_ONCE)

    async def with_unread(
        self, history: History, version: Version, found: Source | None, key: Key
    ) -> History:
        """Adds what went by unread before a version. A late watch or read is an outage too."""
        managers = found.meta.managers if found else ()
        if history.live.kind is StateKind.GAP:
            return after_outage(history, history.live.earliest, managers)
        if (outage := version.outage) and (found or not version.version):
            # After a restore of etcd, versions have been taken back.
            is_unbroken = not is_older(outage.last, outage.first)
            gap = Gap(version.earliest, version.since, found, found, is_unbroken=is_unbroken)
            gap = await self._replayed(history, gap, outage) or gap
            async with self._slots:
                await self._step_back(history, gap, outage)
            return with_gap(history, gap, key)
        is_late = self._client.clock.now() > version.earliest + MARGIN
        if outage or (version.follows_unread and is_late):
            return after_outage(history, version.earliest, managers)
        unread = State(StateKind.GAP, version.earliest, version.earliest)
        return history.then(unread) if version.follows_unread else history

    async def _replayed(self, history: History, unread: Gap, outage: Outage) -> Gap | None:
        """The gap as a watch gives it. None unless that reaches from its beginning to its end."""
        after = history.version if is_older(outage.first, history.version) else outage.first
        until = unread.last.meta.version if unread.last else outage.last
        if not (_number(after) and is_older(after, until)):
            return None
        gap = replace(unread, immutable=set(), is_replayed=True)
        with SuppressStatus(410):
            if gap.last is None:
                # Only a watch's end shows that no source is to come. That wait must hold no slot.
                events = self._events(history, after, until, METADATA)
                until = ([after] + [version_of(event["object"]) async for event in events])[-1]
            async with self._slots, aclosing(self._versions(history, gap, after, until)) as found:
                earlier = gap.first = await anext(found, None)
                async for later in found:
                    gap.step_on(earlier, later)
                    earlier = later
                    if gap.versions_left <= 0:
                        return None
            return gap if _version(earlier) == _version(gap.last) else None
        return None

    async def _versions(
        self, history: History, gap: Gap, after: str, until: str
    ) -> AsyncGenerator[Source | None]:
        async with aclosing(self._events(history, after, until, JSON)) as events:
            async for event in events:
                found = self._sources.reduced(history.source.kind, event["object"])
                steps = {"ADDED": [None, found], "DELETED": [found, None]}
                for step in steps.get(event["type"], [found]):
                    yield _unless_seen(step, history, gap)

    def _events(
        self, history: History, after: str, until: str, accept: str
    ) -> AsyncGenerator[Json]:
        kind, namespace, name = history.source
        return replay(self._client, SOURCES[kind].path(namespace), name, after, until, accept)

    async def _step_back(self, history: History, gap: Gap, outage: Outage) -> None:
        """To the history's last version, or else to the beginning of the outage."""
        # That may be the version of another resource. It ends the search, and proves nothing.
        first, at = _number(outage.first), _number(outage.last)
        known = history.version or outage.first
        step = 1 + (at - first) // _MOST_STEPS
        with SuppressStatus(410):
            while gap.versions_left > 0:
                if gap.first and is_older(known, gap.first.meta.version):
                    at = int(gap.first.meta.version) - 1
                elif not (gap.first or gap.is_replayed) and 0 < first < at:
                    at = max(first, at - step)
                else:
                    return
                found = await self._sources.as_of(history.source, str(at))
                gap.step_back(_unless_seen(found, history, gap))


def _unless_seen(found: Source | None, history: History, gap: Gap) -> Source | None:
    """A history may have been stored after the gap's beginning, and have the source's deletion."""
    is_known = found and history.is_absent and found.meta.uid in (s.uid for s in history.states)
    is_back = found and gap.last and found.meta.uid == gap.last.meta.uid  # by a restore of etcd
    return None if is_known and not is_back else found


def _version(found: Source | None) -> str:
    return found.meta.version if found else ""


def _number(version: str) -> int:
    return int(version) if version.isdecimal() else 0
