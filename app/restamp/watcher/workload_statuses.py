"""A WorkloadStatus for each workload in a managed namespace: its word, and what that rests on."""

import hashlib
from collections.abc import Callable, Mapping
from typing import NamedTuple

from restamp.cache.cluster import Cluster
from restamp.evidence.history import History
from restamp.kube.resources import WORKLOAD_STATUSES
from restamp.model.conditions import Condition, StatusReason
from restamp.model.objects import Json, entries, mapping, text
from restamp.model.source import SourceId, WatchedKeys
from restamp.model.status_names import workload_status_name
from restamp.model.times import timestamp
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.digest import Key
from restamp.stamp.observation import Observation
from restamp.watcher.evaluate import Verdict
from restamp.watcher.status import Status, WorkloadStatus, is_delivered, status_of
from restamp.watcher.statuses import Desired, ObjectName, StatusWriter

# Replicas see the same event within so many seconds of each other.
_AT_ONCE = 5.0
_LONGEST_MESSAGE = 1024


class Watched(NamedTuple):
    """One source that a workload watches."""

    # A short hash of the keys that count, and since when they have.
    keys: str
    since: float
    # The live state of the source's history, by `state_id`. None if that is not known.
    state: str | None = None

    @classmethod
    def of(cls, keys: WatchedKeys, since: float, history: History | None) -> "Watched":
        named = "" if keys is None else hashlib.sha256(repr(keys).encode()).hexdigest()[:6]
        return cls(named, round(since, 3), state_id(history) if history else None)


def state_id(history: History) -> str:
    """It stays when only the source's labels change, so those cost a workload no write."""
    return history.live.version or "absent"


def revision_of(workload: Workload) -> str:
    """Differs when a stored word may no longer hold. Not every such write raises the generation."""
    parts = (workload.generation, workload.record, sorted(workload.options.given.items()))
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:10]


class _Known(NamedTuple):
    uid: str
    sources: Mapping[SourceId, Watched]


class _Word(NamedTuple):
    workload: Workload
    status: Status
    conditions: tuple[Condition, ...]
    is_current: bool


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
        self._words: dict[ObjectName, _Word] = {}
        # The workloads that this process has reconciled.
        self._seen: set[ObjectName] = set()

    def knows(self, workload: Workload) -> bool:
        """Whether any replica has seen it before."""
        known = self._known.get(_name(workload.id))
        return known is not None and known.uid == workload.uid

    def is_current(self, key: WorkloadId) -> bool:
        word = self._words.get(_name(key))
        return word is not None and word.status.word is WorkloadStatus.CURRENT

    def watches(
        self, workload: Workload, sources: Mapping[SourceId, Watched]
    ) -> dict[SourceId, float]:
        """Takes note of what it watches now. Returns since when it has watched each."""
        name = _name(workload.id)
        before = self._known[name].sources if self.knows(workload) else {}
        now = {
            s: watched._replace(since=before[s].since)
            if s in before and before[s].keys == watched.keys
            else watched
            for s, watched in sources.items()
        }
        self._known[name] = _Known(workload.uid, now)
        self._seen.add(name)
        return {source: watched.since for source, watched in now.items()}

    def watched_sources(self) -> list[SourceId]:
        return [source for name in self._seen for source in self._known[name].sources]

    def report(self, observation: Observation, verdict: Verdict) -> None:
        edits = [
            found.meta.edited
            for source, (_, found) in observation.watched.items()
            if found and found.meta.edited and source in observation.changed
        ]
        edits += [timestamp(observation.stale_since)] if observation.stale_since else []
        since = min(edits, default=None)
        status = status_of(verdict, observation, observation.selection.observes, since)
        conditions = tuple(c for c in verdict.conditions if c.reason != StatusReason.SETTLING)
        is_current = is_delivered(verdict) and status.word is not WorkloadStatus.UNMANAGED
        self._set(_Word(observation.workload, status, conditions, is_current))

    def report_unread(self, workload: Workload, why: Condition) -> None:
        self._set(_Word(workload, Status(WorkloadStatus.UNKNOWN, why.message), (why,), False))

    def forget(self, key: WorkloadId) -> None:
        name = _name(key)
        self._known.pop(name, None)
        self._seen.discard(name)
        if self._words.pop(name, None):
            self.writer.enqueue(name)

    def sweep(self) -> None:
        """Writes all that a new leader knows, and deletes the objects of workloads that went."""
        present = {_name(workload.id) for workload in self._cluster.workloads.all()}
        for name in (*self._words, *self.writer.stored_names(self._key().id)):
            is_managed = self._cluster.namespaces.get(name.namespace).is_called
            if name in self._words or name not in present or not is_managed:
                self.writer.enqueue(name)

    def _set(self, word: _Word) -> None:
        self._words[name := _name(word.workload.id)] = word
        self.writer.enqueue(name)

    def _own_phase(self, workload: Workload) -> str:
        """A change of phase raises no generation. Empty if `workloadRef` gives it another's."""
        return (
            "" if self._cluster.workloads.referrers(workload.id) else workload.progress.phase.value
        )

    def _stored_changed(self, name: ObjectName, obj: Json | None) -> None:
        if obj is None:
            return
        status, known = mapping(obj, "status"), self._known.get(name)
        stored = {}
        for entry in entries(status, "sources"):
            if isinstance(since := entry.get("watchedSince"), int | float):
                source = SourceId(*(text(entry, part) for part in SourceId._fields))
                stored[source] = Watched(text(entry, "keys"), since)
        uid = text(mapping(status, "workload"), "uid")
        if name not in self._seen:
            self._known[name] = _Known(uid, stored)
        elif known and known.uid == uid:
            # The leader's times, so that a failover rewrites nothing.
            sources = {
                s: own._replace(since=stored[s].since)
                if s in stored and _is_same_event(stored[s], own)
                else own
                for s, own in known.sources.items()
            }
            self._known[name] = _Known(uid, sources)

    def _desired(self, name: ObjectName) -> Desired | None:
        if (word := self._words.get(name)) is None:
            return None
        workload, status, conditions, is_current = word
        kind, known = workload.id.kind, self._known.get(name)
        sources = known.sources if known else {}
        detail = status.detail[:_LONGEST_MESSAGE]
        about = {"kind": workload.kind_name, "name": workload.id.name, "uid": workload.uid}
        generation = int(workload.generation) if workload.generation.isdecimal() else 0
        stored = {
            "workload": about | {"generation": generation},
            "revision": revision_of(workload),
            "phase": self._own_phase(workload),
            "key": self._key().id,
            "leaseNamespace": self._cluster.install.own_namespace,
            "status": status.word.value,
            "detail": detail,
            "changed": list(status.sources),
            "since": status.since,
            "until": status.until,
            "reasons": [_reason(condition, workload) for condition in conditions],
            "sources": [
                source._asdict() | {"keys": w.keys, "watchedSince": w.since, "state": w.state or ""}
                for source, w in sorted(sources.items())
            ],
        }
        holds = None if status.word is WorkloadStatus.UNKNOWN else is_current
        reason = str(conditions[0].reason) if conditions else "Current"
        return Desired(
            {field: value for field, value in stored.items() if value is not None},
            ("Current", holds, reason, detail),
            about | {"apiVersion": kind.api_version},
        )


def _is_same_event(first: Watched, second: Watched) -> bool:
    return first.keys == second.keys and abs(first.since - second.since) < _AT_ONCE


def _name(key: WorkloadId) -> ObjectName:
    return ObjectName(key.namespace, workload_status_name(key))


def _reason(condition: Condition, workload: Workload) -> Json:
    return {
        "reason": str(condition.reason),
        "message": condition.message[:_LONGEST_MESSAGE],
        "sources": [source.seen_from(workload.id.namespace) for source in condition.sources],
        "isStopped": condition.is_stopped,
    }
