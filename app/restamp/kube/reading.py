"""Gathers what the rules need to know of one workload, live or from the caches."""

import asyncio
import time
from collections.abc import Collection, Mapping
from typing import NamedTuple, Protocol

from restamp.core import notices
from restamp.core.changes import Observed
from restamp.core.lending import as_lent
from restamp.core.objects import entries
from restamp.core.policy import Namespace, Policy
from restamp.core.record import Record
from restamp.core.rules import Selection, Unmanaged
from restamp.core.selection import select
from restamp.core.sources import Source, SourceId, SourceMeta
from restamp.core.watching import Candidates, Shelf, Verdict, shelves_to_list, watched
from restamp.core.workload import Workload
from restamp.kube.client import ApiError
from restamp.kube.cluster import Cluster
from restamp.kube.kinds import DEPLOYMENT
from restamp.kube.resources import Resource


class View(Protocol):
    async def shelf(self, shelf: Shelf) -> Mapping[str, SourceMeta]: ...

    async def metas(self, ids: Collection[SourceId]) -> Mapping[SourceId, SourceMeta | None]: ...

    async def sources(self, ids: Collection[SourceId]) -> Mapping[SourceId, Source | None]: ...


class Gathered(NamedTuple):
    selection: Selection
    verdicts: Mapping[SourceId, Verdict]
    observed: Mapping[SourceId, Observed]
    notices: list[str]

    @property
    def metas(self) -> dict[SourceId, SourceMeta]:
        return {name: seen.source.meta for name, seen in self.observed.items() if seen.source}

    def settings_of(self, source: SourceId) -> Mapping[str, str]:
        found = self.observed[source].source
        return found.meta.settings if found else {}


async def gather(
    workload: Workload, namespace: Namespace, record: Record, policy: Policy, view: View
) -> Gathered | Unmanaged:
    """Raises TooManySourcesError before any source is read."""
    selection = select(workload, namespace, policy)
    if isinstance(selection, Unmanaged):
        return selection
    shelves = {
        shelf: await view.shelf(shelf)
        for shelf in shelves_to_list(selection, workload.id.namespace, policy)
    }
    candidates = Candidates(workload, selection, record, shelves, policy)
    metas = await view.metas(candidates.to_read)
    verdicts = candidates.judge(metas)
    watches = watched(verdicts)
    sources = await view.sources(watches)
    return Gathered(
        selection,
        verdicts,
        {source: Observed(watch, sources[source]) for source, watch in watches.items()},
        notices.about_sources(verdicts, metas, workload.id.namespace),
    )


async def gather_live(
    workload: Workload, record: Record, cluster: Cluster
) -> tuple[Namespace, Gathered | Unmanaged]:
    """Trusts no cache. The cached namespace is a guess that lets all reads start at once."""
    view, name = LiveView(cluster), workload.id.namespace
    guess, alone = cluster.namespaces.get(name), workload
    workload = as_lent(alone, cluster.workloads.borrowers(alone.id))
    namespace, gathered = await asyncio.gather(
        cluster.namespaces.live(name, view.since),
        gather(workload, guess, record, cluster.policy, view),
        return_exceptions=True,
    )
    if isinstance(namespace, BaseException):
        raise namespace
    if namespace != guess:
        gathered = await gather(workload, namespace, record, cluster.policy, view)
    if isinstance(gathered, BaseException):
        raise gathered
    if isinstance(gathered, Unmanaged) and record.key_id and alone.id.kind == DEPLOYMENT:
        # Before a record is dropped, make sure that no Rollout unknown to the cache asks for it.
        workload = as_lent(alone, await _live_rollouts(cluster, name))
        gathered = await gather(workload, namespace, record, cluster.policy, view)
    return namespace, gathered


async def _live_rollouts(cluster: Cluster, namespace: str) -> list[Workload]:
    try:
        return [
            cluster.workloads.read(kind, obj)
            for kind in cluster.kinds
            if kind.is_argo_rollout
            async for page in cluster.client.pages(Resource.of(kind).path(namespace))
            for obj in entries(page, "items")
        ]
    except ApiError as error:
        if error.status in (403, 404):
            return []
        raise


class LiveView:
    """Reads each source once, after this view was made."""

    def __init__(self, cluster: Cluster) -> None:
        self.since = time.monotonic()
        self._cache = cluster.sources
        self._read: dict[SourceId, Source | None] = {}

    async def shelf(self, shelf: Shelf) -> Mapping[str, SourceMeta]:
        return await self._cache.live_shelf(shelf, self.since)

    async def metas(self, ids: Collection[SourceId]) -> Mapping[SourceId, SourceMeta | None]:
        sources = await self.sources(ids)
        return {key: source.meta if source else None for key, source in sources.items()}

    async def sources(self, ids: Collection[SourceId]) -> Mapping[SourceId, Source | None]:
        unread = [source for source in ids if source not in self._read]
        if len(unread) == 1:
            self._read[unread[0]] = await self._cache.live(unread[0], self.since)
        elif unread:
            shelves: dict[Shelf, list[SourceId]] = {}
            for source in unread:
                shelves.setdefault((source.kind, source.namespace), []).append(source)
            reads = (self._cache.live_many(*entry, self.since) for entry in shelves.items())
            for found in await asyncio.gather(*reads):
                self._read |= found
        return {source: self._read[source] for source in ids}
