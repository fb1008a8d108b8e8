"""Reads back the versions of a source that went by in an outage.

The API server has them in two places, and may have lost either. A watch replays those in its watch
cache, which a restart empties. A list at an exact version reads those in etcd, until a compaction.
"""

import asyncio
import math
from collections import defaultdict
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from cachetools import TTLCache

from restamp.cache.absences import AbsenceSearch
from restamp.cache.cluster import Cluster
from restamp.cache.sources import Version
from restamp.errors import SuppressStatus
from restamp.evidence.gaps import Absence, Gap, after_outage, with_gap
from restamp.evidence.history import MARGIN, History, State, StateKind
from restamp.kube.client import JSON, METADATA
from restamp.kube.informer import Outage
from restamp.kube.replay import replay
from restamp.kube.resources import SOURCES, Name, name_of, version_of
from restamp.model.source import Source, SourceId
from restamp.model.versions import is_older
from restamp.stamp.digest import Key

# Each holds two versions while it waits for the next, and those may be large.
_AT_ONCE = 4
# An absence has no version that leads to the one before. So without the watch cache, the history
# waits for this many even steps through the outage, and the rest is searched in the background.
_MOST_STEPS = 32
_DELETIONS_KEPT_FOR = 600


class GapReader:
    def __init__(self, cluster: Cluster, absences: AbsenceSearch) -> None:
        self._client, self._sources, self._absences = cluster.client, cluster.sources, absences
        self._is_by_namespace = bool(cluster.install.namespaces)
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._locks = defaultdict[str, asyncio.Lock](asyncio.Lock)
        self._deletions: TTLCache[tuple[str, str, str], dict[Name, str]] = TTLCache(
            math.inf, _DELETIONS_KEPT_FOR, cluster.clock.monotonic
        )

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
        if not (_number(outage.first) and unread.is_unbroken):
            return None
        gap = replace(unread, immutable=set(), is_replayed=True)
        with SuppressStatus(410):
            until = _version(gap.last) or await self._deleted_at(history.source, outage)
            async with self._slots, aclosing(self._versions(history, gap, after, until)) as found:
                earlier = gap.first = await anext(found, None)
                async for later in found:
                    gap.step_on(earlier, later)
                    earlier = later
                    if gap.versions_left <= 0:
                        return replace(unread, versions_left=0)
            return gap if _version(earlier) == _version(gap.last) else None
        return None

    async def _deleted_at(self, source: SourceId, outage: Outage) -> str:
        """Its last deletion in the outage, if any. That takes a second, so one watch serves all."""
        path = SOURCES[source.kind].path(source.namespace if self._is_by_namespace else "")
        key = path, outage.first, outage.last
        async with self._locks[path]:
            if (deletions := self._deletions.get(key)) is None:
                deletions = self._deletions[key] = {
                    name_of(event["object"]): version_of(event["object"])
                    async for event in replay(self._client, path, {}, *key[1:], METADATA)
                    if event["type"] == "DELETED"
                }
        return deletions.get(source[1:], "")

    async def _versions(
        self, history: History, gap: Gap, after: str, until: str
    ) -> AsyncGenerator[Source | None]:
        kind, namespace, name = history.source
        path, selector = SOURCES[kind].path(namespace), {"fieldSelector": f"metadata.name={name}"}
        async with aclosing(replay(self._client, path, selector, after, until, JSON)) as events:
            async for event in events:
                found = self._sources.reduced(kind, event["object"])
                steps = {"ADDED": [None, found], "DELETED": [found, None]}
                for step in steps.get(event["type"], [found]):
                    yield _unless_seen(step, history, gap)

    async def _step_back(self, history: History, gap: Gap, outage: Outage) -> None:
        """To the history's last version, or else to the beginning of the outage."""
        # That may be the version of another resource. It ends the search, and proves nothing.
        first, at = _number(outage.first), _number(outage.last)
        known = history.version or outage.first
        step = 1 + (at - first) // _MOST_STEPS
        skips = step > 1
        with SuppressStatus(410):
            while gap.versions_left > 0:
                if gap.first and is_older(known, gap.first.meta.version):
                    at = int(gap.first.meta.version) - 1
                elif not (gap.first or gap.is_replayed) and 0 < first < at:
                    if skips:
                        absence = Absence(history.source, gap.began, gap.ended, gap.read_since)
                        self._absences.add(absence, first, at)
                    at, skips = max(first, at - step), False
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
