"""Searches etcd for a source that came and went in an outage, if the watch cache has lost it.

Nothing leads from an absence to the source before it, so that takes a request for each write in
the whole cluster. The search runs in the background, in a race with etcd's compaction.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from itertools import chain, count, islice, takewhile

from restamp.cache.cluster import Cluster
from restamp.errors import ApiError
from restamp.evidence.gaps import Absence
from restamp.evidence.history import MARGIN
from restamp.kube.queue import Pace
from restamp.model.pod import Pod
from restamp.model.source import Source, SourceId

_READS_A_SECOND = 50
# By default, etcd has compacted every version of the outage by then.
_GIVE_UP_AFTER = 600
_RETRY_AFTER = 1.0


class _Search:
    """Of the resourceVersions from `first` to just before `last`."""

    def __init__(self, first: int, last: int, deadline: float) -> None:
        self.first, self.deadline = first, deadline
        self.left = self._ever_finer(last)
        # The uid of each source that has been found, and whether it was immutable.
        self.found: set[tuple[str, bool]] = set()
        # Whether a container started in the absence. None until the pods are known.
        self.has_a_start: bool | None = None

    def _ever_finer(self, last: int) -> Iterator[int]:
        """So the sources that lasted longest are found first."""
        for power in reversed(range((last - self.first).bit_length())):
            yield from takewhile(lambda at: at >= self.first, count(last - 2**power, -2 * 2**power))


class AbsenceSearch:
    def __init__(
        self,
        cluster: Cluster,
        pods_reading: Callable[[SourceId], list[Pod]],
        tell: Callable[[Absence, Source], Awaitable[None]],
    ) -> None:
        self._sources, self._pods, self._clock = cluster.sources, cluster.pods, cluster.clock
        self._pods_reading, self._tell = pods_reading, tell
        self._pace = Pace(_READS_A_SECOND, cluster.clock)
        self._searches: dict[Absence, _Search] = {}
        self._has_work = asyncio.Event()

    def add(self, absence: Absence, first: int, last: int) -> None:
        self._searches[absence] = _Search(first, last, self._clock.monotonic() + _GIVE_UP_AFTER)
        self._has_work.set()

    async def run(self) -> None:
        while await self._has_work.wait():
            search = self._searches.pop(absence := await self._next())
            if self._clock.monotonic() < search.deadline and await self._go_on(absence, search):
                self._searches[absence] = search
            if not self._searches:
                self._has_work.clear()

    async def _next(self) -> Absence:
        """Those with no start go last: they matter only if a node has kept an immutable source."""
        for absence, search in [*self._searches.items()]:
            here = absence.source.namespace
            is_known = self._pods.is_known(here) and not self._pods.behind_since(here)
            if search.has_a_start is None and is_known:
                search.has_a_start = self._has_a_start(absence)
                await asyncio.sleep(0)  # a source may have thousands of pods
            if search.has_a_start is not False:
                return absence
        return next(iter(self._searches))

    def _has_a_start(self, absence: Absence) -> bool:
        return any(
            pod.created - MARGIN <= absence.ended and absence.began - MARGIN <= container.started
            for pod in self._pods_reading(absence.source)
            for container in pod.containers
            if container.started is not None
        )

    async def _go_on(self, absence: Absence, search: _Search) -> bool:
        """For a second. Returns whether there was anything left to read."""
        at = None
        for at in islice(search.left, _READS_A_SECOND):
            await self._pace.turn()
            try:
                found = await self._sources.as_of(absence.source, str(at))
                if found and (which := (found.meta.uid, found.meta.immutable)) not in search.found:
                    await self._tell(absence, found)
                    search.found.add(which)
            except ApiError as error:
                if error.status != 410:
                    search.left = chain([at], search.left)
                    await asyncio.sleep(max(_RETRY_AFTER, error.retry_after))
                    break
                search.first = at + 1
        return at is not None
