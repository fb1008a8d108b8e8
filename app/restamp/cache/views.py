"""Two ways to read a workload's sources: live, and from the cache."""

import asyncio
from bisect import bisect_left, insort
from collections.abc import Collection, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple, Protocol

from restamp.cache.cluster import Cluster
from restamp.model.patterns import Pattern
from restamp.model.source import Source, SourceId, SourceMeta
from restamp.model.workload import WorkloadId
from restamp.selection.sources import SourceBucket


class View(Protocol):
    async def bucket(
        self, bucket: SourceBucket, patterns: Sequence[Pattern]
    ) -> Mapping[str, SourceMeta]:
        """All its sources, of which the caller cares for those that match a pattern."""

    async def metas(self, ids: Collection[SourceId]) -> Mapping[SourceId, SourceMeta | None]: ...

    async def sources(self, ids: Collection[SourceId]) -> Mapping[SourceId, Source | None]: ...


class LiveView:
    """Reads each source once, after this view was made."""

    def __init__(self, cluster: Cluster) -> None:
        self.since = cluster.clock.monotonic()
        self._cache = cluster.sources
        self._read: dict[SourceId, Source | None] = {}

    async def bucket(
        self, bucket: SourceBucket, patterns: Sequence[Pattern]
    ) -> Mapping[str, SourceMeta]:
        return await self._cache.live_bucket(bucket, self.since)

    async def metas(self, ids: Collection[SourceId]) -> Mapping[SourceId, SourceMeta | None]:
        sources = await self.sources(ids)
        return {key: source.meta if source else None for key, source in sources.items()}

    async def sources(self, ids: Collection[SourceId]) -> Mapping[SourceId, Source | None]:
        unread = [source for source in ids if source not in self._read]
        if len(unread) == 1:
            self._read[unread[0]] = await self._cache.live(unread[0], self.since)
        elif unread:
            buckets: dict[SourceBucket, list[SourceId]] = {}
            for source in unread:
                buckets.setdefault((source.kind, source.namespace), []).append(source)
            reads = (self._cache.live_many(*entry, self.since) for entry in buckets.items())
            for found in await asyncio.gather(*reads):
                self._read |= found
        return {source: self._read[source] for source in ids}


class Search(NamedTuple):
    """Stands for every source that a pattern matches, present and future."""

    bucket: SourceBucket
    pattern: Pattern


Interest = SourceId | Search
_NAME = attrgetter("namespace", "name")


class ReverseIndex:
    def __init__(self) -> None:
        # Sorted lists, since most sources have one consumer and a dict takes twice the memory.
        self._consumers: dict[Interest, list[WorkloadId]] = {}
        self._searches: dict[SourceBucket, set[Search]] = {}
        self._interests: dict[WorkloadId, tuple[Interest, ...]] = {}

    def consumers(self, source: SourceId) -> set[WorkloadId]:
        searches = (
            search
            for search in self._searches.get((source.kind, source.namespace), ())
            if source.name.startswith(search.pattern.start)
            if search.pattern.matcher()(source.name)
        )
        interests: list[Interest] = [source, *searches]
        return {key for each in interests for key in self._consumers.get(each, ())}

    def is_used(self, source: SourceId) -> bool:
        return source in self._consumers

    def update(self, workload: WorkloadId, interests: tuple[Interest, ...]) -> None:
        if interests == self._interests.get(workload, ()):
            return
        for interest in self._interests.pop(workload, ()):
            consumers = self._consumers[interest]
            del consumers[
                consumers.index(workload, bisect_left(consumers, _NAME(workload), key=_NAME))
            ]
            if not consumers:
                self._drop(interest)
        if interests:
            self._interests[workload] = interests
        for interest in interests:
            insort(self._consumers.setdefault(interest, []), workload, key=_NAME)
            if isinstance(interest, Search):
                self._searches.setdefault(interest.bucket, set()).add(interest)

    def _drop(self, interest: Interest) -> None:
        del self._consumers[interest]
        if isinstance(interest, Search):
            self._searches[interest.bucket].remove(interest)
            if not self._searches[interest.bucket]:
                del self._searches[interest.bucket]


class CachedView:
    """Reads a workload's sources from the cache, and indexes them so that a change queues it."""

    def __init__(self, cluster: Cluster, index: ReverseIndex, workload: WorkloadId) -> None:
        self._cache, self._index, self._workload = cluster.sources, index, workload
        self._asked: dict[Interest, None] = {}

    @property
    def interests(self) -> tuple[Interest, ...]:
        return tuple(self._asked)

    async def bucket(
        self, bucket: SourceBucket, patterns: Sequence[Pattern]
    ) -> Mapping[str, SourceMeta]:
        self._asked |= dict.fromkeys(Search(bucket, pattern) for pattern in patterns)
        return self._cache.bucket(bucket)

    async def metas(self, ids: Collection[SourceId]) -> Mapping[SourceId, SourceMeta | None]:
        # Before anything is awaited, so that no change falls between reading and indexing.
        self._asked |= dict.fromkeys(ids)
        self._index.update(self._workload, self.interests)
        return {source: self._cache.meta(source) for source in ids}

    async def sources(self, ids: Collection[SourceId]) -> Mapping[SourceId, Source | None]:
        unread = [source for source in ids if not self._cache.has_content(source)]
        if len(unread) > 1:
            await asyncio.gather(*map(self._cache.cached, unread))
        return {source: await self._cache.cached(source) for source in ids}
