"""A WorkloadStatus for each workload in a managed namespace: its answer, and its state."""

import hashlib
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from sys import intern

from pydantic_core import from_json

from restamp.cache.cluster import Cluster
from restamp.evidence.history import History
from restamp.kube.resources import WORKLOAD_STATUSES
from restamp.model.conditions import Condition, StatusReason
from restamp.model.objects import Json, mapping
from restamp.model.source import SourceId, WatchedKeys
from restamp.model.status_names import workload_status_name
from restamp.model.times import timestamp
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.digest import Key
from restamp.stamp.legacy import read_legacy
from restamp.stamp.observation import Observation
from restamp.stamp.state import NO_STATE, WorkloadState
from restamp.watcher.evaluate import Verdict
from restamp.watcher.explanation import Explanation, explain
from restamp.watcher.holds import would_hold
from restamp.watcher.status import Status, WorkloadStatus, is_delivered, status_of
from restamp.watcher.statuses import UNCHANGED, Desired, ObjectName, StatusWriter
from restamp.watcher.stored_status import (
    About,
    Basis,
    StoredStatus,
    decode_status,
    encode_status,
    revision_of,
    settings_of,
    state_id,
)

# Replicas see the same event within so many seconds of each other.
_AT_ONCE = 5.0
_SAMPLE_BYTES = 4096
_UNDER_WAY = (StatusReason.ROLLING, StatusReason.BAKING)


@dataclass(slots=True)
class _Known:
    """What this replica knows of one workload."""

    uid: str
    sources: tuple[Basis, ...] = ()
    state: WorkloadState = NO_STATE
    # Of the key that made the digests in the state.
    key_id: str = ""
    # A leader has made the state. Until then a follower keeps its own.
    is_led: bool = False
    # Set once this process has reconciled the workload.
    key: WorkloadId | None = None
    # What the leader wants stored, compressed since it is kept for every workload.
    wanted: bytes = b""
    # What took the place of the leader's stored state, as by a restore of etcd.
    restored: WorkloadState | None = None


class WorkloadStatuses:
    def __init__(
        self, cluster: Cluster, key: Callable[[], Key], is_leader: Callable[[], bool]
    ) -> None:
        self._cluster, self._key, self._is_leader = cluster, key, is_leader
        self.writer = StatusWriter(
            cluster, "WorkloadStatus", WORKLOAD_STATUSES, self._desired, is_leader
        )
        self.writer.listeners.append(self._stored_changed)
        self._known: dict[ObjectName, _Known] = {}
        # The first status. The others are much like it, and compress to a third with its help.
        self._sample = b""

    def knows(self, workload: Workload) -> bool:
        """Whether any replica has seen it before."""
        return self.known_state(workload).seen is not None

    def state_of(self, workload: Workload) -> WorkloadState:
        known, key_id = self._of(workload), self._key().id
        if known.key_id != key_id:  # under another key, each of those digests would look changed
            known.state = replace(known.state, lapses=None)
        known.key_id = key_id
        stored = (workload.record, workload.notes, workload.stamp)
        if not known.is_led and (legacy := read_legacy(workload.id.namespace, *stored)):
            known.state = legacy.state
        return known.state

    def known_state(self, workload: Workload) -> WorkloadState:
        known = self._known.get(_name(workload.id))
        return known.state if known and known.uid == workload.uid else NO_STATE

    async def stored_state(self, workload: Workload) -> WorkloadState:
        """For the webhook, which may answer in another replica than the leader."""
        if self._is_leader() or not self.writer.is_enabled:
            return self.known_state(workload)
        obj = await self._cluster.client.get(WORKLOAD_STATUSES.path(*_name(workload.id)))
        stored = decode_status(mapping(obj, "status"))
        return stored.state if stored and stored.workload.uid == workload.uid else NO_STATE

    def take_restored(self, workload: Workload) -> WorkloadState | None:
        known = self._of(workload)
        restored, known.restored = known.restored, None
        return restored

    def keep(self, workload: Workload, state: WorkloadState) -> None:
        """A follower stays with what a leader has stored, to go on from there if it takes over."""
        known = self._of(workload)
        if self._is_leader():
            known.state, known.is_led = state, True
        elif not known.is_led:
            # It would never learn that the leader has started the Job.
            known.state = replace(state, owed_job=known.state.owed_job)

    def watches(
        self,
        workload: Workload,
        sources: Mapping[SourceId, tuple[WatchedKeys, History | None, float]],
    ) -> dict[SourceId, float]:
        """Takes note of what it watches now. Returns since when it has watched each.

        The time that comes with a source counts if the workload did not select those keys so far.
        """
        known = self._of(workload)
        before = {(each.source, each.keys): each.since for each in known.sources}
        known.sources = tuple(
            Basis(
                source,
                state_id(history, workload.id.namespace) if history else "",
                before.get((source, named)) or round(began, 3),
                named,
            )
            for source, (keys, history, began) in sorted(sources.items())
            for named in [
                "" if keys is None else hashlib.sha256(repr(keys).encode()).hexdigest()[:6]
            ]
        )
        return {each.source: each.since or 0 for each in known.sources}

    def watched_sources(self) -> Iterator[SourceId]:
        """With those that have stopped being watched, and may come back changed."""
        for known in self._known.values():
            if key := known.key:
                yield from (each.source for each in known.sources)
                yield from (SourceId.parse(s, key.namespace) for s in known.state.lapses or ())

    def report(self, observation: Observation, verdict: Verdict, notices: list[str]) -> None:
        if not self._is_writing(observation.workload):
            return
        edits = [
            found.meta.edited
            for source, (_, found) in observation.watched.items()
            if found and source in observation.changed
        ]
        since = min(filter(None, (*edits, observation.stale_since)), default=None)
        status = status_of(verdict, observation, timestamp(since) if since else None)
        holds = would_hold(observation, self._cluster.clock.now())
        inputs = [Basis(source, version) for source, version in sorted(observation.inputs.items())]
        explanation = explain(observation, notices, holds)
        self._set(observation.workload, status, _reasons(verdict, observation), explanation, inputs)

    def report_unread(self, workload: Workload, why: Condition) -> None:
        if self._is_writing(workload):
            # This answer holds whatever states the sources have reached.
            known = self._of(workload)
            known.sources = tuple(replace(each, state="") for each in known.sources)
            self._set(workload, Status(WorkloadStatus.UNKNOWN, why.message), [why], Explanation())

    def forget(self, key: WorkloadId) -> None:
        if (known := self._known.pop(name := _name(key), None)) and known.wanted:
            self.writer.enqueue(name)

    def sweep(self, others: Sequence[WorkloadId]) -> None:
        """Writes what is not stored, and deletes the objects of workloads that went.

        `others` are the present consumers that are not workloads.
        """
        present = chain((workload.id for workload in self._cluster.workloads.all()), others)
        stored = dict.fromkeys(self.writer.stored_names(self._key().id))
        for name, known in self._known.items():
            if known.wanted and name not in stored:
                self.writer.enqueue(name)
        for key in present:
            if self._cluster.namespaces.get(key.namespace).is_called:
                stored.pop(_name(key), None)
        # What is left has no workload, unless a watch has yet to bring that back after a restore.
        for name in () if self._cluster.is_behind() else stored:
            self._known.pop(name, None)
            self.writer.enqueue(name)

    def _of(self, workload: Workload) -> _Known:
        known = self._known.get(name := _name(workload.id))
        if known is None or known.uid != workload.uid:
            known = self._known[name] = _Known(workload.uid)
        known.key, known.uid = workload.id, workload.uid  # equal, and now one string
        return known

    def _is_writing(self, workload: Workload) -> bool:
        if not (is_writing := self.writer.is_enabled and self._is_leader()):
            self._of(workload).wanted = b""
        return is_writing

    def _set(
        self,
        workload: Workload,
        status: Status,
        reasons: Sequence[Condition],
        explanation: Explanation,
        inputs: Sequence[Basis] = (),
    ) -> None:
        cluster, known = self._cluster, self._of(workload)
        generation = int(workload.generation) if workload.generation.isdecimal() else 0
        # A change of phase raises no generation. With `workloadRef`, its phase is another's.
        is_own_phase = workload.own_options is None
        stored = StoredStatus(
            About(workload.kind_name, workload.id.name, workload.uid, generation),
            status.word,
            status.detail,
            revision_of(workload),
            settings_of(cluster.namespaces.get(workload.id.namespace)),
            workload.progress.phase.value if is_own_phase else "",
            self._key().id,
            cluster.install.own_namespace,
            (*known.sources, *inputs),
            status.sources,
            status.since,
            status.until,
            tuple(reasons),
            explanation,
            known.state,
        )
        encoded = encode_status(stored)
        self._sample = self._sample or encoded[:_SAMPLE_BYTES]
        packer = zlib.compressobj(1, memLevel=4, zdict=self._sample)
        if (wanted := packer.compress(encoded) + packer.flush()) != known.wanted:
            known.wanted = wanted
            self.writer.enqueue(_name(workload.id))

    def _stored_changed(self, name: ObjectName, obj: Json | None) -> None:
        if (stored := decode_status(mapping(obj, "status"))) is None:
            return
        known, state = self._known.get(name), _interned(stored.state)
        watched = tuple(
            replace(s, source=SourceId(*map(intern, s.source))) for s in stored.sources if s.since
        )
        if known is None or known.key is None:
            self._known[name] = _Known(stored.workload.uid, watched, state, stored.key, is_led=True)
        elif known.uid == stored.workload.uid and not known.wanted:
            # The leader's times, so that a failover rewrites nothing.
            times = {(each.source, each.keys): each.since or 0 for each in watched}
            known.sources = tuple(_same_event(own, times) for own in known.sources)
            known.state, known.key_id, known.is_led = state, stored.key, True
        elif (known.uid, known.key_id) == (stored.workload.uid, stored.key):
            known.restored = state

    def _desired(self, name: ObjectName) -> Desired | None:
        if (known := self._known.get(name)) is None:
            return None
        if not (known.key and known.wanted):
            return UNCHANGED
        status = from_json(zlib.decompressobj(zdict=self._sample).decompress(known.wanted))
        word, reasons = status["status"], [each["reason"] for each in status.get("reasons", ())]
        is_current = word != WorkloadStatus.UNMANAGED and is_delivered(map(Condition, reasons))
        holds = None if word == WorkloadStatus.UNKNOWN else is_current
        owner = {field: status["workload"][field] for field in ("kind", "name", "uid")}
        return Desired(
            status,
            ("Current", holds, next(iter(reasons), "Current"), status["detail"]),
            owner | {"apiVersion": known.key.kind.api_version},
        )


def _reasons(verdict: Verdict, observation: Observation) -> list[Condition]:
    """Without what changes at each step of a rollout, and would cost a write each time."""
    found = [c for c in verdict.conditions if c.reason != StatusReason.SETTLING]
    if any(condition.reason in _UNDER_WAY for condition in found):
        found = [condition for condition in found if condition is not observation.of_pods]
    return [replace(c, message="") if c.reason in _UNDER_WAY else c for c in found]


def _interned(state: WorkloadState) -> WorkloadState:
    """The cache of workloads holds the same record, which is the longest text in a state."""
    if not (state.seen and state.seen.record):
        return state
    return replace(state, seen=replace(state.seen, record=intern(state.seen.record)))


def _same_event(own: Basis, times: Mapping[tuple[SourceId, str], float]) -> Basis:
    since = times.get((own.source, own.keys), 0)
    return replace(own, since=since) if abs(since - (own.since or 0)) < _AT_ONCE else own


def _name(key: WorkloadId) -> ObjectName:
    return ObjectName(key.namespace, intern(workload_status_name(key)))
