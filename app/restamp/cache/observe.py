"""Reads a workload's sources and compares them with its record, for admission and the watcher."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from restamp.cache.cluster import Cluster
from restamp.cache.views import LiveView, View
from restamp.errors import SuppressStatus
from restamp.evidence.history import History
from restamp.evidence.nodes import is_recreated
from restamp.kube.resources import Resource
from restamp.model import limits
from restamp.model.conditions import NEWER_RECORD, Condition, StatusReason
from restamp.model.installation import InstallSettings
from restamp.model.limits import LimitError
from restamp.model.objects import entries
from restamp.model.options import NamespaceOptions
from restamp.model.source import SourceId
from restamp.model.workload import Workload, WorkloadId, resolve_workload_ref
from restamp.selection.rules import Unmanaged
from restamp.selection.select import select
from restamp.selection.sources import (
    Candidates,
    SourceChoice,
    buckets_to_list,
    past_limit,
    watched,
    with_listed_keys,
)
from restamp.selection.unmatched import about_unmatched
from restamp.stamp.compare import Comparison, State, WatchedSource, compare
from restamp.stamp.copies import decode_copies, pin_message
from restamp.stamp.digest import Key
from restamp.stamp.observation import Observation, reach_of_stamp
from restamp.stamp.record import Record
from restamp.stamp.request import Refresh, TouchRequest
from restamp.stamp.state import NO_STATE, WorkloadState
from restamp.stamp.stored import record_of
from restamp.stamp.write import Write, WriteKind

_NOT_COVERED = SourceChoice(None, "the flags of this installation leave it out")

# For the watcher: adds the watched sources of a kind that is neither a Secret nor a ConfigMap.
SourceKind = Callable[[Observation, View], Awaitable[Observation]]
# Corrects a comparison by what the pods were given in place of the live sources. It gets the
# record, and the pod template's annotation that lists those.
Correction = Callable[[Comparison, Record, str, View], Awaitable[Comparison]]


@dataclass(frozen=True)
class Observer:
    cluster: Cluster
    key: Callable[[], Key]
    # Warnings about a workload by itself, and about a managed one with its sources.
    about_workload: Callable[[Workload, InstallSettings], list[str]]
    about_sources: Callable[[Observation, InstallSettings], list[str]]
    history: Callable[[SourceId], History | None] = lambda _: None
    source_kinds: Sequence[SourceKind] = ()
    corrections: Sequence[Correction] = ()

    async def observe_write(self, write: Write, view: LiveView) -> Observation:
        """For admission, which trusts no cache. Raises LimitError."""
        observation = await self._read_live(write.workload, write.record or Record(), view)
        # A source may be on a copy because it was recreated.
        copied = tuple(
            s.seen_from(s.namespace)
            for s in decode_copies(write.old_copies, write.workload.id.namespace)
        )
        is_helms, asked = write.kind is WriteKind.HELM, write.asked
        is_touch = is_helms or write.kind in (WriteKind.ROLL, WriteKind.RECORD)
        return await self._compare(
            observation.with_state(recreated=copied),
            view,
            write.old_copies if is_touch else None,
            may_roll=is_helms or write.request is TouchRequest.ROLL,
            refresh=asked if isinstance(asked, Refresh) and write.is_about_stored(asked) else None,
        )

    async def observe(
        self,
        workload: Workload,
        namespace: NamespaceOptions,
        view: View,
        state: WorkloadState = NO_STATE,
    ) -> Observation:
        """For the watcher: what the webhook would find if the stored workload were touched."""
        if (record := record_of(workload, self.key())) is None:
            return _unread(workload, Record(), namespace, NEWER_RECORD, state)
        try:
            observation = await self.read(workload, record, namespace, view, state)
            for add_sources in () if observation.unmanaged else self.source_kinds:
                observation = await add_sources(observation, view)
        except LimitError as error:
            return _unread(workload, record, namespace, past_limit(error), state)
        return await self._compare(observation, view, workload.copies)

    def warnings(self, observation: Observation) -> list[str]:
        """About the settings of a managed workload and of its sources."""
        if observation.unmanaged:
            return []
        return self.about_sources(observation, self.cluster.install)

    async def read(
        self,
        workload: Workload,
        record: Record,
        namespace: NamespaceOptions,
        view: View,
        state: WorkloadState = NO_STATE,
    ) -> Observation:
        """Selects the sources and reads them. Raises LimitError, for too many before any read."""
        install, here = self.cluster.install, workload.id.namespace
        selection = select(workload, namespace, install)
        if isinstance(selection, Unmanaged):
            why = Condition(StatusReason.UNMANAGED, selection.reason)
            return _unread(workload, record, namespace, why, state)
        searched = buckets_to_list(selection, here, install)
        buckets = {bucket: await view.bucket(bucket, searched[bucket]) for bucket in searched}
        lapsed = (SourceId.parse(name, here) for name in state.lapses or ())
        known = dict.fromkeys((*record.entries, *lapsed))
        candidates = Candidates(workload, selection, known, buckets, install)
        metas = await view.metas(candidates.to_read)
        choices = candidates.judge(metas)
        sources = await view.sources(watched(choices))
        # A read can be ahead of the watch, and that version may refuse to be watched.
        read = {source: found.meta for source, found in sources.items() if found}
        if any(meta.options != (metas.get(s) or meta).options for s, meta in read.items()):
            choices = candidates.judge(metas := {**metas, **read})
        usages = with_listed_keys(watched(choices), sources)
        choices |= {
            s: choices[s]._replace(usage=u) for s, u in usages.items() if u.key_list is not None
        }
        # A replica with other flags may watch these.
        for source in (source for source in known if not _is_covered(source, install)):
            choices[source] = choices.get(source, _NOT_COVERED)._replace(is_unwatched=True)
        return Observation(
            workload,
            record,
            reach_of_stamp(workload, record),
            pin_message(workload, record),
            selection=selection,
            state=state,
            namespace=namespace,
            choices=choices,
            metas=metas,
            watched={s: WatchedSource(usage, sources[s]) for s, usage in usages.items()},
            unmatched=about_unmatched(workload, candidates.unmatched(metas), usages),
        )

    async def _read_live(self, alone: Workload, record: Record, view: LiveView) -> Observation:
        """The cached namespace is a guess, which lets all the reads start at once."""
        cluster, name = self.cluster, alone.id.namespace
        workload, guess = cluster.workloads.resolve(alone), cluster.namespaces.get(name)
        namespace, observation = await asyncio.gather(
            cluster.namespaces.live(name, view.since),
            self.read(workload, record, guess, view),
            return_exceptions=True,
        )
        if isinstance(namespace, BaseException):
            raise namespace
        if namespace != guess:
            observation = await self.read(workload, record, namespace, view)
        if isinstance(observation, BaseException):
            raise observation
        if observation.unmanaged and record.key_id:
            # Its record is about to be dropped. A Rollout that the cache has not seen yet may
            # refer to it by `workloadRef`, and ask for it to be managed.
            workload = resolve_workload_ref(alone, await _live_referrers(cluster, alone.id))
            observation = await self.read(workload, record, namespace, view)
        return observation

    async def _compare(
        self,
        observation: Observation,
        view: View,
        copies: str | None,
        may_roll: bool = True,
        refresh: Refresh | None = None,
    ) -> Observation:
        if observation.unmanaged:
            return observation
        workload, record, key = observation.workload, observation.record, self.key()
        noted = self._with_later_versions(record, observation.watched)
        diff = compare(workload, noted, observation.selection, observation.watched, key)
        if copies:
            for correct in self.corrections:
                diff = await correct(diff, record, copies, view)
        if refresh:
            diff = _refreshed(diff, refresh, observation.choices)
        if may_roll and diff.has_change:
            missing = await unwatched_missing(diff, self.cluster.install.source_kinds, view)
            diff = replace(diff, unwatched_missing=missing)
        if recreated := self._recreated(diff, observation.state):
            diff = replace(diff, recreated=recreated)
        if observation.selection.freeze:
            metas = {s: found.meta for s, (_, found) in diff.watched.items() if found}
            diff = replace(diff, passing=diff.selection.passing(metas, self.cluster.clock.now()))
        return observation._replace(
            diff=diff,
            passing=diff.passing,
            changed={source: diff.options_of(source) for source in diff.changed},
            missing=diff.missing,
            keys={source: usage.scope for source, (usage, _) in diff.watched.items()},
            rejected=diff.rejected,
        )

    def _with_later_versions(
        self, record: Record, watched: Mapping[SourceId, WatchedSource]
    ) -> Record:
        """A version that was noted unread also stands for later ones with the same content."""
        later = {}
        for source in record.unread.keys() & watched.keys():
            (usage, found), history = watched[source], self.history(source)
            # A key list selects among the live keys, so it would not show one that has gone.
            keys = usage.scope if usage.key_list is None else None
            noted = record.unread[source]
            if history and history.has_reached(found) and history.is_unchanged_since(noted, keys):
                later[source] = history.version
        return replace(record, unread={**record.unread, **later}) if later else record

    def _recreated(self, diff: Comparison, state: WorkloadState) -> tuple[SourceId, ...]:
        found = []
        for source in (source for source in diff.watched if source not in diff.missing):
            live, compared = diff.watched[source].source, diff.sources[source]
            history, meta = self.history(source), live.meta if live else None
            earlier = history.other_immutable(meta.uid if meta else "") if history else ()
            # A key list selects among the live keys, and a node may still serve one that has gone.
            if any(diff.has_other_listed_keys(source, each.key_names()) for each in earlier):
                compared = compared._replace(live=compared.live._replace(scope=None))
            was = source.seen_from(diff.workload.id.namespace) in state.recreated
            if is_recreated(compared, meta, history, was):
                found.append(source)
        read = {reference.source for reference in diff.workload.references} if found else ()
        return tuple(source for source in sorted(found) if source in read)


def _refreshed(
    diff: Comparison, refresh: Refresh, choices: Mapping[SourceId, SourceChoice]
) -> Comparison:
    # The source may have withdrawn its consent or its mark since the sender looked.
    if any(choice.is_unwatched and refresh.is_for(source) for source, choice in choices.items()):
        return diff
    named = [source for source in diff.sources if refresh.is_for(source)]
    if not named:
        return replace(diff, unrecorded=refresh.name or None)
    unchanged = (s for s in named if diff.sources[s].state in (State.SAME, State.NEW))
    return diff.override(State.CHANGED, unchanged)


def _unread(
    workload: Workload,
    record: Record,
    namespace: NamespaceOptions,
    why: Condition,
    state: WorkloadState,
) -> Observation:
    progress, pinned = reach_of_stamp(workload, record), pin_message(workload, record)
    return Observation(workload, record, progress, pinned, why, state=state, namespace=namespace)


def _is_covered(source: SourceId, install: InstallSettings) -> bool:
    return source.kind in install.source_kinds and install.can_read(source.namespace)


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


async def unwatched_missing(
    diff: Comparison, kinds: Collection[str], view: View
) -> dict[SourceId, tuple[str, ...]]:
    """The absent sources and keys that new pods need, among those that are not watched."""
    needed: dict[SourceId, set[str]] = {}
    for reference in diff.workload.references:
        source = reference.source
        if reference.required and source.kind in kinds and source not in diff.watched:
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
