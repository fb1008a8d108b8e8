"""Gathers what the rules need to know of one workload, live or from the caches."""

import asyncio
from collections.abc import Collection, Mapping
from typing import NamedTuple

from restamp.cache.cluster import Cluster
from restamp.cache.views import LiveView, View
from restamp.errors import SuppressStatus
from restamp.features.csi.cache import gather_classes
from restamp.features.snapshots.copies import CopyContents, compare_copies
from restamp.features.sync_files.rules import without_effect, without_permission
from restamp.kube.resources import Resource
from restamp.model import limits
from restamp.model.installation import InstallSettings
from restamp.model.limits import LimitError
from restamp.model.objects import entries
from restamp.model.options import NamespaceOptions
from restamp.model.source import Content, SourceId, SourceMeta
from restamp.model.workload import Workload, WorkloadId, resolve_workload_ref
from restamp.selection.rules import Selection, Unmanaged
from restamp.selection.select import select
from restamp.selection.sources import (
    Candidates,
    SourceChoice,
    buckets_to_list,
    watched,
    with_listed_keys,
)
from restamp.selection.warnings import (
    about_eviction,
    about_key_lists,
    about_selection,
    about_sources,
)
from restamp.stamp.compare import Comparison, WatchedSource
from restamp.stamp.copies import copy_name, decode_copies
from restamp.stamp.digest import Key
from restamp.stamp.noting import Unwatched
from restamp.stamp.record import Entry, Record


class Gathered(NamedTuple):
    # With `workloadRef` resolved.
    workload: Workload
    selection: Selection
    choices: Mapping[SourceId, SourceChoice]
    observed: Mapping[SourceId, WatchedSource]
    warnings: list[str]
    # Sources that it was watching, or would, but for their own annotations or our flags.
    lapsed: Collection[SourceId]

    @property
    def metas(self) -> dict[SourceId, SourceMeta]:
        return {name: seen.source.meta for name, seen in self.observed.items() if seen.source}


async def gather(
    workload: Workload,
    namespace: NamespaceOptions,
    record: Record,
    install: InstallSettings,
    view: View,
) -> Gathered | Unmanaged:
    """Raises LimitError. For too many sources, it does so before any is read."""
    selection = select(workload, namespace, install)
    if isinstance(selection, Unmanaged):
        return selection
    buckets = {
        bucket: await view.bucket(bucket)
        for bucket in buckets_to_list(selection, workload.id.namespace, install)
    }
    noted = (SourceId.parse(name, workload.id.namespace) for name in record.notes.sources)
    known = dict.fromkeys((*record.entries, *noted))
    candidates = Candidates(workload, selection, known, buckets, install)
    metas = await view.metas(candidates.to_read)
    choices = candidates.judge(metas)
    usages = watched(choices)
    sources = await view.sources(usages)
    usages = with_listed_keys(usages, sources)
    choices |= {
        s: choices[s]._replace(usage=u) for s, u in usages.items() if u.key_list is not None
    }
    observed = {source: WatchedSource(usage, sources[source]) for source, usage in usages.items()}
    if workload.store_volumes and install.follows_csi:
        classes, followed = await gather_classes(workload, selection, record, view.stores)
        choices, observed = choices | classes, observed | followed
        metas = {**metas, **{s: seen.source.meta for s, seen in followed.items() if seen.source}}
    return Gathered(
        workload,
        selection,
        choices,
        observed,
        about_selection(workload, selection, install)
        + about_eviction(workload, selection, install)
        + about_key_lists(usages, sources, workload.id.namespace)
        + about_sources(choices, metas, workload.id.namespace, install)
        + without_permission(workload, selection, usages, install)
        + without_effect(workload, selection, usages, install),
        [source for source, choice in choices.items() if choice.is_unwatched]
        + [
            s
            for s in known
            if s.kind not in install.source_kinds or not install.can_read(s.namespace)
        ],
    )


async def gather_live(
    workload: Workload, record: Record, cluster: Cluster, view: "LiveView"
) -> tuple[NamespaceOptions, Gathered | Unmanaged]:
    """Trusts no cache. The cached namespace is a guess that lets all reads start at once."""
    name = workload.id.namespace
    guess, alone = cluster.namespaces.get(name), workload
    workload = cluster.workloads.resolve(alone)
    namespace, gathered = await asyncio.gather(
        cluster.namespaces.live(name, view.since),
        gather(workload, guess, record, cluster.install, view),
        return_exceptions=True,
    )
    if isinstance(namespace, BaseException):
        raise namespace
    if namespace != guess:
        gathered = await gather(workload, namespace, record, cluster.install, view)
    if isinstance(gathered, BaseException):
        raise gathered
    if isinstance(gathered, Unmanaged) and record.key_id:
        # Before a record is dropped, make sure that no referrer unknown to the cache asks for it.
        workload = resolve_workload_ref(alone, await _live_referrers(cluster, alone.id))
        gathered = await gather(workload, namespace, record, cluster.install, view)
    return namespace, gathered


async def _live_referrers(cluster: Cluster, key: WorkloadId) -> list[Workload]:
    found = []
    with SuppressStatus(403, 404):
        for kind in (kind for kind in cluster.kinds if kind.refers_to == key.kind):
            async for page in cluster.client.pages(Resource.of(kind).path(key.namespace)):
                for obj in entries(page, "items"):
                    if (ref := kind.workload_ref(obj)) and ref.name == key.name:
                        found.append(cluster.workloads.read(kind, obj))
                        await asyncio.sleep(0)  # a page of slow objects would outlast a probe
        return found
    return []


async def compare(
    gathered: Gathered,
    record: Record,
    copies: str | None,
    key: Key,
    view: View,
    doubt: bool = False,
) -> Comparison:
    """`copies` is the list that the running pods use. It is None if they are being replaced."""
    workload = gathered.workload
    diff = Comparison(workload, record, gathered.selection, gathered.observed, key, doubt)
    if copies:
        contents = await _contents(gathered, copies, key, view)
        compare_copies(diff, workload, record, copies, contents)
    return diff


async def unwatched(gathered: Gathered, key: Key, view: View) -> Unwatched:
    usages = {s: choice.if_marked for s, choice in gathered.choices.items() if choice.if_marked}
    sources = await view.sources(usages) if usages else {}
    try:
        usages = with_listed_keys(usages, sources)
    except LimitError:  # they are not watched, so they block nothing
        usages = {s: usage for s, usage in usages.items() if usage.key_list is None}
    unmarked = {
        source: Entry(key.digest(source, found.content, usages[source].scope), usages[source].scope)
        for source, found in sources.items()
        if found and source in usages
    }
    return Unwatched(gathered.lapsed, unmarked, {s: u.key_list for s, u in usages.items()})


async def unwatched_missing(
    gathered: Gathered, kinds: Collection[str], view: View
) -> dict[SourceId, tuple[str, ...]]:
    """The required sources and keys that are absent, of those that it does not watch."""
    needed: dict[SourceId, set[str]] = {}
    for reference in gathered.workload.references:
        source = reference.source
        if reference.required and source.kind in kinds and source not in gathered.observed:
            needed.setdefault(source, set()).update(reference.required_keys)
    if not needed or len(needed) > limits.SOURCES.most:
        return {}
    metas = await view.metas(needed)
    missing: dict[SourceId, tuple[str, ...]] = {s: () for s, meta in metas.items() if meta is None}
    with_keys = await view.sources([s for s in needed if needed[s] and metas[s]])
    for source, found in with_keys.items():
        if found and (keys := needed[source] - found.content.keys()):
            missing[source] = tuple(sorted(keys))
    return missing


async def present_copies(
    gathered: Gathered, key: Key, view: View, live: LiveView
) -> dict[SourceId, str]:
    """Those in the workload's list that new pods get. A cache may not have seen a new one yet."""
    if not (copies := gathered.workload.copies) or not live.cluster.copy_kinds:
        return {}
    genuine = await _contents(gathered, copies, key, view)
    listed = {s: name for s, name in _listed(gathered, copies).items() if s in genuine}
    ids = [source._replace(name=name) for source, name in listed.items() if name]
    unseen = [copy for copy, meta in (await view.metas(ids)).items() if meta is None]
    gone = {copy for copy, meta in (await live.metas(unseen)).items() if meta is None}
    return {s: name for s, name in listed.items() if s._replace(name=name) not in gone}


def _listed(gathered: Gathered, copies: str | None) -> dict[SourceId, str]:
    listed = decode_copies(copies, gathered.workload.id.namespace)
    return {source: name for source, name in listed.items() if source in gathered.observed}


async def _contents(gathered: Gathered, copies: str, key: Key, view: View) -> CopyContents:
    contents: dict[SourceId, Content | None] = {}
    to_read = {}
    for source, name in _listed(gathered, copies).items():
        live = gathered.observed[source].source
        # A name follows from the content, so most copies need no read.
        if not name or (live and name == copy_name(source, live.content, key)):
            contents[source] = live.content if live and name else None
        else:
            to_read[source._replace(name=name)] = source
    await view.metas(to_read)
    for copy, found in (await view.sources(to_read)).items():
        if found and copy_name(to_read[copy], found.content, key) == copy.name:
            contents[to_read[copy]] = found.content
    return contents
