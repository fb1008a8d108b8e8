"""The cache of Secrets and ConfigMaps: metadata for all, fingerprints for the ones in use."""

import asyncio
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from sys import intern
from typing import NamedTuple

from restamp.cache.shared_reads import SharedReads
from restamp.errors import SuppressStatus, TooManyKeysError
from restamp.evidence.history import MARGIN
from restamp.kube.client import METADATA, METADATA_LIST, Client
from restamp.kube.informer import Outage, Seen
from restamp.kube.resources import SOURCES, Name, name_of, source_path, version_of
from restamp.kube.write_times import WriteTimes
from restamp.model import limits
from restamp.model.certificates import expiry_of
from restamp.model.installation import InstallSettings
from restamp.model.labels import selects
from restamp.model.names import API_VERSION
from restamp.model.objects import Json, entries, mapping, strings, text
from restamp.model.source import Source, SourceId, SourceMeta, fingerprints
from restamp.model.times import parse_timestamp
from restamp.model.versions import is_older
from restamp.model.writes import manager_entries
from restamp.selection.sources import SourceBucket

_READ_TIMEOUT = 10.0
_READS_AT_ONCE = 64
# Well below that, so that filling the cache never makes an admission wait.
_BACKGROUND_READS_AT_ONCE = 8
# A listed item costs the API server about a third of a single read.
_WORTH_A_LIST, _LIST_AT_MOST_TIMES = 4, 3
_DELETIONS_REMEMBERED = 5000


class Version(NamedTuple):
    """One write of a source, as the watch reports it."""

    # Empty is its deletion.
    version: str
    # The write was made between these two times. They differ if the watch may have been late.
    earliest: float
    since: float
    # The list that ended this outage showed it, so other versions may have come and gone before.
    outage: Outage | None = None
    # Versions before it were dropped unread.
    follows_unread: bool = False


def read_meta(obj: Json, install: InstallSettings, with_labels: bool = False) -> SourceMeta:
    labels = strings(obj, "metadata", "labels")
    selected = selects(install.source_selector, labels)
    is_pending = labels.get("owner") == "helm" and labels.get("status", "").startswith("pending-")
    # A ConfigTemplate's output is always selected, since its author cannot label it.
    owners = entries(mapping(obj, "metadata"), "ownerReferences")
    selected = selected or any(owner.get("apiVersion") == API_VERSION for owner in owners)
    meta = SourceMeta(version_of(obj), install.read_source(obj), selected, is_pending)
    return meta._replace(labels=labels) if with_labels and labels else meta


class SourceCache:
    def __init__(self, client: Client, install: InstallSettings) -> None:
        self._client, self._install = client, install
        self._buckets: dict[SourceBucket, dict[str, SourceMeta]] = {}
        self._fetched: dict[SourceId, Source] = {}
        # How many fingerprints those hold, by namespace.
        self._keys: Counter[str] = Counter()
        # When each lately deleted source was seen to go.
        self._deleted: dict[SourceId, float] = {}
        # By kind: a source may have come and gone unseen before this time.
        self._watched_since: dict[str, float] = {}
        self._reads = SharedReads(self._read, client.clock)
        self._lists = SharedReads(self._list, client.clock)
        self._slots = asyncio.Semaphore(_READS_AT_ONCE)
        self._background_slots = asyncio.Semaphore(_BACKGROUND_READS_AT_ONCE)
        self.listeners: list[Callable[[SourceId], None]] = []
        # Told before those.
        self.version_listeners: list[Callable[[SourceId, Version], None]] = []
        self.with_history: Callable[[], Iterable[SourceId]] = tuple
        # Of the watch of a kind in a namespace.
        self.last_outage: Callable[[str, str], Outage] = lambda _kind, _namespace: Outage()
        namespaces = install.namespaces or (install.own_namespace,)
        self.write_times = {
            kind: WriteTimes(client, SOURCES[kind], namespaces) for kind in install.source_kinds
        }

    def meta(self, source: SourceId) -> SourceMeta | None:
        return self._buckets.get((source.kind, source.namespace), {}).get(source.name)

    def bucket(self, bucket: SourceBucket) -> Mapping[str, SourceMeta]:
        return self._buckets.get(bucket, {})

    def marked(self, annotation: str) -> list[SourceId]:
        return [
            SourceId(*bucket, name)
            for bucket, metas in self._buckets.items()
            for name, meta in metas.items()
            if annotation in meta.options.given
        ]

    def uid(self, source: SourceId) -> str | None:
        return fetched.meta.uid if (fetched := self._fetched.get(source)) else None

    def has_content(self, source: SourceId) -> bool:
        """Whether `cached` can answer without a request."""
        meta, fetched = self.meta(source), self._fetched.get(source)
        return meta is None or bool(fetched and _is_at_least(fetched.meta, meta))

    async def cached(self, source: SourceId) -> Source | None:
        """The source, at least as new as the watch has reported."""
        if self.meta(source) is None:
            return None
        if self.has_content(source):
            return self._fetched[source]
        since = self._client.clock.monotonic()
        async with self._background_slots:
            if self.has_content(source):
                return await self.cached(source)
            return await self.live(source, since)

    async def live(self, source: SourceId, since: float) -> Source | None:
        return await self._reads.read(source, since)

    async def at_version(self, source: SourceId, version: str) -> Source | None:
        """A version that may have gone by. None if the API server no longer has it."""
        with SuppressStatus(410):
            found = await self.as_of(source, version)
            return found if found and found.meta.version == version else None
        return None

    async def as_of(self, source: SourceId, version: str) -> Source | None:
        """The source when the store was at that version. Raises a 410 after a compaction."""
        params = {"resourceVersion": version, "resourceVersionMatch": "Exact"}
        params["fieldSelector"] = f"metadata.name={source.name}"
        path = SOURCES[source.kind].path(source.namespace)
        async with self._background_slots:
            reply = await self._client.request("GET", path, params=params)
        for obj in entries(reply.body, "items"):
            return self.reduced(source.kind, obj)
        return None

    def reduced(self, kind: str, obj: Json) -> Source:
        return Source(self._full_meta(obj), fingerprints(kind, obj))

    async def live_many(
        self, bucket: SourceBucket, ids: Collection[SourceId], since: float
    ) -> dict[SourceId, Source | None]:
        """Reads several sources, by one list of their versions where that is cheaper."""
        found: dict[SourceId, Source | None] = {}
        known = sum(source in self._fetched for source in ids)
        if known >= _WORTH_A_LIST and len(self.bucket(bucket)) <= known * _LIST_AT_MOST_TIMES:
            metas = await self.live_bucket(bucket, since)
            for source in ids:
                meta, fetched = metas.get(source.name), self._fetched.get(source)
                if meta is None:
                    found[source] = None
                elif fetched and meta.version == fetched.meta.version:
                    found[source] = fetched
        others = [source for source in ids if source not in found]
        read = await asyncio.gather(*(self.live(source, since) for source in others))
        return found | dict(zip(others, read, strict=True))

    async def live_bucket(self, bucket: SourceBucket, since: float) -> Mapping[str, SourceMeta]:
        return await self._lists.read(bucket, since)

    def keep_only(self, is_used: Callable[[SourceId], bool]) -> None:
        for source in [source for source in self._fetched if not is_used(source)]:
            self._forget(source)

    def absent_since(self, source: SourceId) -> float:
        """For a source that does not exist: a time since which it is known not to have."""
        return max(self._deleted.get(source, 0), self._watched_since.get(source.kind, 0))

    def put(self, source: SourceId, obj: Json, seen: Seen) -> None:
        meta, known = read_meta(obj, self._install), self.meta(source)
        if known and known.version == meta.version and seen is not Seen.RESTORED:
            return
        is_created = seen is Seen.ADDED and known is None
        absent_since = self.absent_since(source) if is_created else None
        meta = meta._replace(since=self._client.clock.now(), absent_since=absent_since)
        self._deleted.pop(source, None)
        if seen.is_listed:
            # After a restore from backup, versions no longer tell which content is newer.
            self._forget(source)
        self._buckets.setdefault((source.kind, source.namespace), {})[source.name] = meta
        self._written(source, meta.version, None if seen.is_listed else obj)

    def remove(self, source: SourceId, obj: Json | None) -> None:
        bucket = self._buckets.get((source.kind, source.namespace), {})
        bucket.pop(source.name, None)
        if not bucket:
            self._buckets.pop((source.kind, source.namespace), None)
        self._forget(source)
        self._deleted[source] = self._client.clock.now()
        if len(self._deleted) > _DELETIONS_REMEMBERED:
            forgotten = next(iter(self._deleted))
            since = max(self._deleted.pop(forgotten), self._watched_since.get(forgotten.kind, 0))
            self._watched_since[forgotten.kind] = since
        self._written(source, "", obj)

    def listed(self, kind: str, namespace: str) -> None:
        self._watched_since[kind] = self._client.clock.now()
        # An absence has no resourceVersion, so the source may have come and gone before the list.
        for source in [*self.with_history()] if self.last_outage(kind, namespace).first else ():
            is_listed = source.kind == kind and namespace in ("", source.namespace)
            if is_listed and self.meta(source) is None:
                self._written(source, "", None)

    def all_names(self, kind: str) -> Iterable[Name]:
        buckets = ((where, bucket) for (of, where), bucket in self._buckets.items() if of == kind)
        return ((namespace, name) for namespace, bucket in buckets for name in bucket)

    def _written(self, source: SourceId, version: str, event: Json | None) -> None:
        """`event` is the object as the watch has sent it. A list sends none."""
        earliest = since = now = self._client.clock.now()
        outage = None
        if event is None:
            outage = self.last_outage(source.kind, source.namespace)
            earliest = min(outage.began, now)
        else:
            listed = self._watched_since.get(source.kind, 0)
            times = self.write_times[source.kind].of(version_of(event), listed)
            if times[0] + MARGIN < now:
                earliest, since = times
        for listener in self.version_listeners:
            listener(source, Version(version, earliest, since, outage))
        self._changed(source)

    def _changed(self, source: SourceId) -> None:
        for listener in self.listeners:
            listener(source)

    async def _read(self, source: SourceId) -> Source | None:
        path = source_path(source)
        async with self._slots:
            if (known := self._fetched.get(source)) and self.has_content(source):
                obj = await self._client.get(path, accept=METADATA, timeout=_READ_TIMEOUT)
                if obj is None:
                    return None
                if version_of(obj) == known.meta.version:
                    return known
            obj = await self._client.get(path, timeout=_READ_TIMEOUT)
        if obj is None:
            return None
        self._forget(source)
        keys = len(mapping(obj, "data")) + len(mapping(obj, "binaryData"))
        keys += self._keys[source.namespace]
        if excess := limits.NAMESPACE_KEYS.excess(keys, f"namespace {source.namespace}"):
            del obj  # the error keeps this frame, and many such reads may fail together
            raise TooManyKeysError(excess)
        meta, watched = self._full_meta(obj), self.meta(source)
        if watched and watched.version == meta.version:  # then one object serves both
            meta = meta._replace(since=watched.since, absent_since=watched.absent_since)
            self._buckets[source.kind, source.namespace][source.name] = meta
        fetched = self._fetched[source] = Source(meta, fingerprints(source.kind, obj))
        self._keys[source.namespace] += len(fetched.content)
        if meta.options.stages and watched and is_older(watched.version, meta.version):
            # This read is ahead of the watch, and a stage must not open on what an earlier value
            # proved.
            self._changed(source)
        return fetched

    def _full_meta(self, obj: Json) -> SourceMeta:
        managers = manager_entries(obj)
        created = parse_timestamp(text(obj["metadata"], "creationTimestamp"), 0)
        is_dated = managers and managers[-1].time < math.inf
        return read_meta(obj, self._install, with_labels=True)._replace(
            expires=expiry_of(obj),
            uid=text(obj["metadata"], "uid"),
            created=created,
            edited=managers[-1].time if is_dated else created,
            immutable=obj.get("immutable") is True,
            managers=managers,
        )

    def _forget(self, source: SourceId) -> None:
        if fetched := self._fetched.pop(source, None):
            self._keys[source.namespace] -= len(fetched.content)
            if not self._keys[source.namespace]:
                del self._keys[source.namespace]

    async def _list(self, bucket: SourceBucket) -> dict[str, SourceMeta]:
        pages = self._client.pages(SOURCES[bucket[0]].path(bucket[1]), accept=METADATA_LIST)
        return {
            name_of(obj)[1]: read_meta(obj, self._install)
            async for page in pages
            for obj in entries(page, "items")
        }


class SourceStore:
    """One kind's share of the cache, as an informer sees it."""

    def __init__(self, cache: SourceCache, kind: str) -> None:
        self._cache, self._kind = cache, kind

    def put(self, obj: Json, seen: Seen) -> None:
        self._cache.put(SourceId(self._kind, *map(intern, name_of(obj))), obj, seen)

    def remove(self, name: Name, obj: Json | None) -> None:
        self._cache.remove(SourceId(self._kind, *name), obj)

    def names(self, namespace: str) -> Iterable[Name]:
        self._cache.listed(self._kind, namespace)
        if namespace:
            return ((namespace, name) for name in self._cache.bucket((self._kind, namespace)))
        return self._cache.all_names(self._kind)


def _is_at_least(meta: SourceMeta, other: SourceMeta) -> bool:
    return meta.version == other.version or is_older(other.version, meta.version)
