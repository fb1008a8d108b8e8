"""Keeps the history of each source in use. Every replica does, so a failover leaves no gap."""

import asyncio
import math
from collections import Counter
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, field, replace
from itertools import product

from restamp.cache.absences import AbsenceSearch
from restamp.cache.cluster import Cluster
from restamp.cache.gaps import GapReader
from restamp.cache.sources import Version
from restamp.errors import TooManyKeysError
from restamp.evidence.gaps import Absence, with_passing
from restamp.evidence.history import (
    MOST_KEY_SETS,
    NO_COPIES,
    History,
    State,
    StateKind,
    has_key_set,
    state_of,
    then_dated,
    with_key_sets,
    with_writers,
)
from restamp.evidence.merging import bounded
from restamp.evidence.nodes import (
    ran_on_earlier_source,
    shows_earlier_source,
    was_there,
    with_cached_nodes,
    with_nodes,
    with_unseen_source,
)
from restamp.evidence.readers import uses_by_source
from restamp.kube.informer import Outage
from restamp.kube.queue import Controller
from restamp.model import limits, names
from restamp.model.pod import Pod, earlier_start
from restamp.model.source import Source, SourceId, WatchedKeys
from restamp.stamp.copies import copy_name
from restamp.stamp.digest import Key

_WORKERS, _MOST_AT_ONCE = 8, 64
# Of a source that is written faster than it can be read, older versions become a gap.
_MOST_UNREAD = 64
_MOST_COPIES = 8
_ASK_AGAIN_AFTER = 2.0
# The other watches that an outage broke recover at about the same time.
_RELISTED_WITHIN = 60.0


@dataclass(slots=True)
class _Tracked:
    # None until the source has been read.
    history: History | None = None
    unread: tuple[Version, ...] = ()
    # The sets of keys that something reads.
    key_sets: tuple[WatchedKeys, ...] = ()
    # The names of the pods that read it. A set of five takes four times the memory of a dict.
    pods: dict[str, None] = field(default_factory=dict)
    # Held while its versions are being read.
    lock: asyncio.Lock | None = None


class Histories:
    def __init__(self, cluster: Cluster, key: Callable[[], Key]) -> None:
        self._cluster, self._sources, self._key = cluster, cluster.sources, key
        self._absences = AbsenceSearch(cluster, self.pods_reading, self._found_passing)
        self._gaps = GapReader(cluster, self._absences)
        self._tracked: dict[SourceId, _Tracked] = {}
        self._counts: Counter[str] = Counter()
        self.controller: Controller[SourceId] = Controller(
            "source", self._reconcile, _WORKERS, _MOST_AT_ONCE, cluster.clock
        )
        # Gives the history that an earlier leader stored, if there is one.
        self.stored: Callable[[SourceId], History | None] = lambda _: None
        # The time up to which that leader had stored them, and a resourceVersion from before it.
        self.stored_until: float | None = None
        self.stored_version = ""
        # From the Lease's last renewal until this replica had started. A new installation has none.
        self.outage = Outage()
        # Until each workload and pod has been looked at once, nothing follows their sources.
        self.is_starting = True
        # Each is told a source whose history, or whose pods, have changed.
        self.listeners: list[Callable[[SourceId], None]] = []
        # Each is told a source of which the same pods may now have another answer.
        self.evidence_listeners: list[Callable[[SourceId], None]] = []
        # Each is told a pod whose containers have only stopped, started, or changed their
        # readiness, and their `earlier_start`. That is most of what pods do, and seldom matters.
        self.run_listeners: list[Callable[[Pod, float], None]] = []
        # Each is told a pod that has changed in any other way, as it was and as it is.
        self.pod_listeners: list[Callable[[Pod], None]] = []
        cluster.sources.version_listeners.append(self._source_written)
        cluster.sources.with_history = self.sources
        cluster.pods.listeners.append(self._pod_changed)
        cluster.pods.listed_listeners.append(self._pods_listed)

    async def run(self) -> None:
        await self._cluster.synced()
        self.outage = self.outage._replace(ended=self._cluster.clock.now())
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._absences.run())
            await self.controller.run()

    def recent_outages(self, namespace: str) -> list[Outage]:
        """Those that restamp may still be catching up on, if the namespace was managed in them."""
        cluster, lately = self._cluster, self._cluster.clock.now() - _RELISTED_WITHIN
        broken = (self._sources.last_outage(k, namespace) for k in cluster.install.source_kinds)
        found = [self.outage] * self.is_starting + [each for each in broken if each.ended > lately]
        labelled = cluster.namespaces.labelled_since(namespace)
        return [each for each in found if labelled <= each.began < math.inf]

    def sources(self) -> Set[SourceId]:
        return self._tracked.keys()

    def get(self, source: SourceId) -> History | None:
        """As far as it has been read, which may be short of the live version."""
        return tracked.history if (tracked := self._tracked.get(source)) else None

    def has_unread(self, source: SourceId) -> bool:
        return (tracked := self._tracked.get(source)) is not None and bool(tracked.unread)

    def pod_count(self, source: SourceId) -> int:
        return len(tracked.pods) if (tracked := self._tracked.get(source)) else 0

    def pods_reading(self, source: SourceId) -> list[Pod]:
        names = tracked.pods if (tracked := self._tracked.get(source)) else ()
        return [pod for name in names if (pod := self._cluster.pods.get(source.namespace, name))]

    async def current(self, source: SourceId, *key_sets: WatchedKeys) -> History | None:
        """Up to date with the watch. None for a source that gets no history."""
        if (tracked := self._track(source, key_sets)) is None:
            return None
        if not self._is_current(tracked):
            await self._catch_up(source, tracked)
        return tracked.history

    def track(self, source: SourceId, *key_sets: WatchedKeys) -> None:
        """Starts a history, unless the source is the CA that every pod mounts."""
        if source.name == names.ROOT_CA and source not in self._tracked:
            return
        if (tracked := self._track(source, key_sets)) and not self._is_current(tracked):
            self.controller.queue.add(source)

    def adopt(self, stored: History) -> None:
        """Takes the leader's history if it is as recent, since it may have fewer gaps."""
        tracked = self._tracked.get(stored.source)
        if tracked and (own := tracked.history) and not (tracked.unread or tracked.lock):
            is_same = (own.version, own.key_id) == (stored.version, stored.key_id)
            if is_same and own.live.equals(stored.live, None):
                tracked.history = replace(stored, managers=own.managers)

    def note_recreated(self, source: SourceId) -> None:
        """A workload's record or state shows an earlier, immutable source. All must know of it."""
        tracked = self._tracked.get(source)
        if not (tracked and (history := tracked.history) and self._is_current(tracked)):
            return
        if not (history.other_immutable(history.live.uid) or history.holds_unseen):
            self._amend(tracked, with_unseen_source(history, self._cluster.clock.now()))

    async def _found_passing(self, absence: Absence, found: Source) -> None:
        if (tracked := self._tracked.get(absence.source)) is None:
            return
        await self._catch_up(absence.source, tracked)
        if history := tracked.history:
            longer = with_passing(history, absence, found, self._key())
            self._amend(tracked, bounded(longer, tracked.key_sets))

    def _amend(self, tracked: _Tracked, history: History) -> None:
        before, tracked.history = tracked.history, self._with_nodes(history)
        self.controller.queue.add(history.source)
        if tracked.history != before:
            for listener in (*self.listeners, *self.evidence_listeners):
                listener(history.source)

    def forget(self, source: SourceId) -> None:
        if self._tracked.pop(source, None):
            self._counts[source.namespace] -= 1

    def key_changed(self) -> None:
        for source in self._tracked:
            self.controller.queue.add(source)

    def _track(self, source: SourceId, key_sets: Iterable[WatchedKeys]) -> _Tracked | None:
        if (tracked := self._tracked.get(source)) is None:
            install, meta = self._cluster.install, self._sources.meta(source)
            is_covered = source.kind in install.source_kinds and install.can_read(source.namespace)
            is_full = self._counts[source.namespace] >= limits.HISTORIES.most
            if not is_covered or is_full or (meta and not meta.selected):
                return None
            tracked = self._tracked[source] = _Tracked()
            self._counts[source.namespace] += 1
            # From the version that stands now, whatever is written before it is read.
            earliest = since = meta.since if meta else self._sources.absent_since(source)
            if meta and meta.absent_since is not None:
                earliest = meta.absent_since
                tracked.unread += (Version("", earliest, earliest),)
            tracked.unread += (Version(meta.version if meta else "", earliest, since),)
        for keys in key_sets:
            if keys and keys not in tracked.key_sets and len(tracked.key_sets) < MOST_KEY_SETS:
                tracked.key_sets += (keys,)
        return tracked

    def _is_current(self, tracked: _Tracked) -> bool:
        history = tracked.history
        if history is None or tracked.unread or tracked.lock or history.key_id != self._key().id:
            return False
        return history.is_absent or all(has_key_set(history.live, k) for k in tracked.key_sets)

    def _source_written(self, source: SourceId, version: Version) -> None:
        if (tracked := self._tracked.get(source)) is None:
            return
        unread = [*tracked.unread, version]
        if len(unread) > _MOST_UNREAD:
            skipped = unread.pop(1)
            unread[1] = unread[1]._replace(earliest=skipped.earliest, follows_unread=True)
        tracked.unread = tuple(unread)
        self.controller.queue.add(source)

    def _pod_changed(self, before: Pod | None, after: Pod | None) -> None:
        started = earlier_start(before, after) if before and after else None
        if after and started is not None and not self._rereads_files(after):
            for told in self.run_listeners:
                told(after, started)
            return
        self._follow_sources(before, after)
        for pod, listener in product(filter(None, (before, after)), self.pod_listeners):
            listener(pod)

    def _follow_sources(self, before: Pod | None, after: Pod | None) -> None:
        used = uses_by_source(after) if after and not after.has_ended else {}
        for source, uses in used.items():
            self.track(source, *(reference.keys for _, reference in uses))
            if after and (tracked := self._tracked.get(source)):
                tracked.pods[after.name] = None
                self._join_node(source, tracked, after)
                if any(reference.source != source for _, reference in uses):
                    self.controller.queue.add(source)
                self._tell(source)
        for source in uses_by_source(before).keys() - used.keys() if before else ():
            if before and (tracked := self._tracked.get(source)):
                tracked.pods.pop(before.name, None)
                self._leave_node(source, tracked, before.node)
                self._tell(source)

    def _rereads_files(self, pod: Pod) -> bool:
        """Only for such a pod does the rule ask whether it is ready."""
        namespace = self._cluster.namespaces.get(pod.namespace)
        workloads = self._cluster.pods.workloads_of(pod)
        return any(workload.options_in(namespace).watch == "static" for workload in workloads)

    def _join_node(self, source: SourceId, tracked: _Tracked, pod: Pod) -> None:
        history, behind = tracked.history, self._cluster.pods.behind_since(source.namespace)
        if history and pod.node not in history.nodes and was_there(history, pod, behind):
            tracked.history = replace(history, nodes=history.nodes | {pod.node})
            for listener in self.evidence_listeners:
                listener(source)
            self.controller.queue.add(source)

    def _leave_node(self, source: SourceId, tracked: _Tracked, node: str) -> None:
        """A kubelet drops an immutable source's content when no pod of its node names it."""
        if (history := tracked.history) and node in history.nodes:
            tracked.history = self._with_nodes(history)
            for listener in self.evidence_listeners if not tracked.history.nodes else ():
                listener(source)

    def _with_nodes(self, history: History) -> History:
        """The pods that a broken watch has yet to bring may be on further nodes."""
        found = with_nodes(history, self.pods_reading(history.source))
        if history.pods_before and self._cluster.pods.behind_since(history.source.namespace):
            return replace(history, nodes=found.nodes)
        return found

    def _pods_listed(self, namespace: str) -> None:
        for source in self._tracked:
            if source.namespace == namespace:
                self.controller.queue.add(source)

    async def _reconcile(self, source: SourceId) -> float | None:
        if (tracked := self._tracked.get(source)) is None:
            return None
        await self._catch_up(source, tracked)
        # A list of the pods queues the source again, but a watch that resumes does not.
        lacks_nodes = tracked.history and tracked.history.pods_before is not None
        is_behind = self._cluster.pods.behind_since(source.namespace)
        return _ASK_AGAIN_AFTER if lacks_nodes and is_behind else None

    async def _catch_up(self, source: SourceId, tracked: _Tracked) -> None:
        while lock := tracked.lock:
            async with lock:
                pass
        lock = tracked.lock = asyncio.Lock()
        before = tracked.history
        try:
            async with lock:
                await self._read_versions(source, tracked)
                await self._complete(source, tracked)
        finally:
            tracked.lock = None
        self._tell(source)
        after = tracked.history
        if before and after and (before.nodes, before.copies) != (after.nodes, after.copies):
            for listener in self.evidence_listeners:
                listener(source)

    async def _read_versions(self, source: SourceId, tracked: _Tracked) -> None:
        key = self._key()
        if tracked.history and tracked.history.key_id != key.id:
            # Digests under another key say nothing, so the history begins again.
            now, meta = self._cluster.clock.now(), self._sources.meta(source)
            tracked.history = None
            tracked.unread = (Version(meta.version if meta else "", now, now),)
        while tracked.unread:
            history, version = tracked.history, tracked.unread[0]
            longer = await self._with_version(source, tracked, version, key)
            # A pod or a list may have changed either one during the reads.
            if tracked.history is history and tracked.unread[0] is version:
                tracked.history, tracked.unread = longer, tracked.unread[1:]

    async def _with_version(
        self, source: SourceId, tracked: _Tracked, version: Version, key: Key
    ) -> History:
        found = await self._read(source, version.version) if version.version else None
        state = State(StateKind.GAP if version.version else StateKind.ABSENT)
        state = state_of(source, found, key, tracked.key_sets) if found else state
        state = state._replace(earliest=version.earliest, since=version.since)
        if (history := tracked.history) is None:
            history, version = self._beginning(source, state, version)
        history = await self._gaps.with_unread(history, version, found, key)
        managers, created = (found.meta.managers, found.meta.created) if found else ((), 0)
        longer = then_dated(history, with_writers(state, history, managers), managers)
        return bounded(with_cached_nodes(history, longer, created), tracked.key_sets)

    def _beginning(self, source: SourceId, first: State, seen: Version) -> tuple[History, Version]:
        """What came before the first version that this process has seen, and any outage between."""
        stored, key_id = self.stored(source), self._key().id
        of_watch = self._sources.last_outage(source.kind, source.namespace)
        if stored and stored.key_id == key_id:
            stored = replace(stored, source=source)  # one object for all that name it
            *earlier, live = stored.states
            if first.version and first.version == stored.version and live.equals(first, None):
                if (live.uid, live.version) == (first.uid, first.version):
                    # The cache of sources holds these strings already.
                    live = live._replace(uid=first.uid, version=first.version)
                return replace(stored, states=(*earlier, live)), seen
            outage = Outage(first=self.stored_version or self.outage.first, last=of_watch.last)
            return stored, seen._replace(earliest=self.stored_until or live.since, outage=outage)
        # Digests under another key say nothing, but uids and versions do.
        unseen = stored is not None and shows_earlier_source(stored, first.uid)
        history = History(source, key_id=key_id, holds_unseen=unseen)
        if stored and (stored.version, stored.live.uid) == (first.version, first.uid):
            return history, seen
        # A write while restamp was down may have left behind a pod that was made meanwhile.
        written = min(first.since, self.outage.ended) if self.is_starting else first.since
        for missed in (self.outage._replace(last=of_watch.last), of_watch):
            if missed.covers(written):
                return history, seen._replace(earliest=missed.began, outage=missed)
        return history, seen

    async def _read(self, source: SourceId, version: str) -> Source | None:
        try:
            meta = self._sources.meta(source)
            found = await self._sources.cached(source) if meta and meta.version == version else None
            if found and found.meta.version == version:
                return found
            return await self._sources.at_version(source, version)
        except TooManyKeysError:
            return None

    async def _complete(self, source: SourceId, tracked: _Tracked) -> None:
        """Adds what the pods and the workloads that read the source need of its live state."""
        key, pods = self._key(), self.pods_reading(source)
        history = tracked.history
        lacking = [k for k in tracked.key_sets if history and not has_key_set(history.live, k)]
        found = None
        if history and lacking and history.live.kind is StateKind.CONTENT:
            found = await self._read(source, history.version)
        used = {r.source for pod in pods for _, r in uses_by_source(pod).get(source, ())} - {source}
        copies = {}
        for copy in sorted(used)[:_MOST_COPIES]:
            if history and copy.name in history.copies:
                copies[copy.name] = history.copies[copy.name]
            elif state := await self._copy_state(source, copy, tracked):
                copies[copy.name] = state
        if (history := tracked.history) is None:
            return
        if found:
            live = with_key_sets(history.live, source, found.content, key, lacking)
            history = replace(history, states=(*history.states[:-1], live))
        if self._cluster.pods.is_known(source.namespace):
            pods, meta = self.pods_reading(source), self._sources.meta(source)
            if meta and meta.uid == history.live.uid and ran_on_earlier_source(history, pods, meta):
                history = with_unseen_source(history, self._cluster.clock.now())
            history = replace(self._with_nodes(history), copies=copies or NO_COPIES)
        tracked.history = history

    async def _copy_state(
        self, source: SourceId, copy: SourceId, tracked: _Tracked
    ) -> State | None:
        if copy.name == copy_name(source, None, self._key()):
            return State(StateKind.ABSENT)
        found = await self._sources.live(copy, self._cluster.clock.monotonic())
        # One that is not immutable may have been edited since the pod read it.
        if found is None or not found.meta.immutable:
            return None
        return state_of(source, found, self._key(), tracked.key_sets)

    def _tell(self, source: SourceId) -> None:
        for listener in self.listeners:
            listener(source)
