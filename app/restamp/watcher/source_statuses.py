"""A SourceStatus for each source in use: its history, and how many pods have its live content."""

import asyncio
import math
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from sys import intern
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from restamp.cache.cluster import Cluster
from restamp.cache.histories import Histories
from restamp.evidence.history import MARGIN, History
from restamp.evidence.readers import readers_in, uses_by_source
from restamp.evidence.rule import Has
from restamp.evidence.stored import decode_history, encode_history
from restamp.kube.resources import SOURCE_STATUSES
from restamp.model.objects import Json, mapping, text
from restamp.model.pod import Pod
from restamp.model.references import keys_read
from restamp.model.source import SourceId
from restamp.model.status_names import source_status_name
from restamp.model.times import timestamp
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.digest import Key
from restamp.stamp.rejections import Rejection, Rejections
from restamp.stamp.stored import is_sealed, unsealed
from restamp.watcher.statuses import UNCHANGED, Desired, ObjectName, StatusWriter

# Between two writes of one object: for news in its history, for its pods' counts, and for counts
# that leave its condition as it is.
_HISTORY_EVERY, _COUNTS_EVERY, _PROGRESS_EVERY = 0.5, 5.0, 30.0
# Counting costs in proportion to the pods, so a source of many is counted less often.
_SECONDS_A_POD = 0.005
_KEPT_UNUSED = 3600.0
# The reason of the condition if every pod is new.
_DELIVERED = "Delivered"
_REJECTIONS = TypeAdapter(tuple[Rejection, ...])


class _Delayed(NamedTuple):
    """A write that waits for its turn. The times are the event loop's."""

    due: float
    # None if only the pods' counts have changed.
    asked: float | None
    timer: asyncio.Handle


class _Written(NamedTuple):
    """The times are the event loop's."""

    # When its status was last made, and when it was last stored.
    looked: float = -math.inf
    stored: float = -math.inf
    history: History | None = None
    reason: str = ""
    stage: str | None = None
    rejections: tuple[Rejection, ...] = ()


class SourceStatuses:
    def __init__(
        self,
        cluster: Cluster,
        histories: Histories,
        key: Callable[[], Key],
        is_leader: Callable[[], bool],
    ) -> None:
        self._cluster, self._histories, self._key = cluster, histories, key
        self._clock, self._is_leader = cluster.clock, is_leader
        self.writer = StatusWriter(
            cluster, "SourceStatus", SOURCE_STATUSES, self._desired, is_leader
        )
        self.writer.listeners.append(self._stored_changed)
        histories.stored = lambda source: self._stored.get(source)
        histories.listeners.append(self.changed)
        histories.run_listeners.append(self._run_changed)
        cluster.workloads.listeners.append(self._workload_changed)
        # Each source that has a history, here or in a stored object, by that object's name.
        self._sources: dict[ObjectName, SourceId] = {}
        # What earlier leaders stored of the sources that this process has no history of.
        self._stored: dict[SourceId, History | None] = {}
        self._written: dict[SourceId, _Written] = {}
        self._waiting: dict[SourceId, _Delayed] = {}
        self._unused_since: dict[SourceId, float] = {}
        self._stages: dict[SourceId, str] = {}
        self.rejections = Rejections()
        self.rejections.listeners.append(self.changed)

    def changed(self, source: SourceId) -> None:
        """Its history or its pods have changed."""
        if history := self._histories.get(source):
            self._stored.pop(source, None)
        if not (history and self.writer.is_enabled and self._is_leader()):
            return
        if not self._cluster.namespaces.get(source.namespace).is_called:
            return
        last, _, written, *_, rejections = self._written.get(source, _Written())
        pause, now = _HISTORY_EVERY, asyncio.get_running_loop().time()
        if is_count := written == history and rejections == self.rejections.of(source):
            pause = max(_COUNTS_EVERY, self._histories.pod_count(source) * _SECONDS_A_POD)
        self._write_in(source, last + pause - now, None if is_count else now)

    def show_stages(self, stages: dict[SourceId, str]) -> None:
        before, self._stages = self._stages, stages
        for source, _ in before.items() ^ stages.items():
            self.changed(source)

    def oldest_unwritten(self) -> float:
        """By the event loop's time, since when a history has been waiting to be written."""
        asked = [each.asked for each in self._waiting.values() if each.asked is not None]
        return min([*asked, self.writer.controller.queue.oldest()])

    def continue_stored(self) -> None:
        """Also the histories that nothing names now, since the Lease vouches for all of them."""
        for source, history in self._stored.items():
            is_own = history is not None and history.key_id == self._key().id
            if is_own and self._cluster.namespaces.get(source.namespace).is_called:
                self._histories.track(source)

    def sweep(self, named: Iterable[SourceId]) -> None:
        """Ends the history of each source that nothing has named for an hour."""
        now, used = self._clock.monotonic(), dict.fromkeys(named)
        known = chain(self._histories.sources(), self._stored)
        unused = (s for s in known if s not in used and not self._histories.pod_count(s))
        self._unused_since = {source: self._unused_since.get(source, now) for source in unused}
        for source, since in self._unused_since.items():
            if now - since >= _KEPT_UNUSED:
                self._histories.forget(source)
                self.rejections.set(source, ())
                self._stored.pop(source, None)
                self._written.pop(source, None)
                self._sources.pop(_name(source), None)
        self.write_all()

    def write_all(self) -> None:
        """Writes what no leader has yet, and deletes what is no longer this installation's."""
        for name in self.writer.stored_names():
            if self._cluster.namespaces.get(name.namespace).is_called and name not in self._sources:
                self.writer.enqueue(name)
        for name in self.writer.stored_names(self._key().id):
            if not self._cluster.namespaces.get(name.namespace).is_called:
                self.writer.enqueue(name)
        for source in self._histories.sources():
            if source not in self._written:
                self.changed(source)

    def leadership_changed(self) -> None:
        self._written.clear()
        self.write_all()

    def _run_changed(self, pod: Pod, earlier_start: float) -> None:
        """Counts again, unless every pod was new and this one stays so."""
        for source, uses in uses_by_source(pod).items() if earlier_start < math.inf else ():
            last, keys = self._written.get(source), keys_read([reference for _, reference in uses])
            history = last.history if last and last.reason == _DELIVERED else None
            if not (history and history.same_since(keys) < earlier_start + MARGIN):
                self.changed(source)

    def _workload_changed(
        self, _: WorkloadId, before: Workload | None, after: Workload | None
    ) -> None:
        """A pod may have been counted before the stamp that vouches for it was known."""
        if after and after.stamp != (before and before.stamp):
            stamped = (pod for pod in self._cluster.pods.of(after) if pod.stamp == after.stamp)
            for source in sorted({source for pod in stamped for source in uses_by_source(pod)}):
                self.changed(source)

    def _write_in(self, source: SourceId, seconds: float, asked: float | None) -> None:
        loop = asyncio.get_running_loop()
        due = loop.time() + max(seconds, 0)
        if waiting := self._waiting.get(source):
            if waiting.due <= due:
                self._waiting[source] = waiting._replace(asked=waiting.asked or asked)
                return
            asked = waiting.asked or asked
            waiting.timer.cancel()
        if seconds <= 0:  # after a start, a timer for every source would raise the peak memory
            self._enqueue(source)
        else:
            self._waiting[source] = _Delayed(due, asked, loop.call_at(due, self._enqueue, source))

    def _enqueue(self, source: SourceId) -> None:
        self._waiting.pop(source, None)
        self._sources[name := _name(source)] = source
        self.writer.enqueue(name)

    def _stored_changed(self, name: ObjectName, obj: Json | None) -> None:
        status = mapping(obj, "status")
        named = mapping(status, "source")
        source = SourceId(intern(text(named, "kind")), name.namespace, intern(text(named, "name")))
        if known := self._sources.get(name):
            self._written.pop(known, None)
        if obj is None or _name(source) != name:
            return
        source = self._sources.setdefault(name, source)
        # For the leader, a restore of etcd may have brought back a value that had failed.
        if not (self._is_leader() and self.rejections.of(source)):
            with suppress(ValidationError):
                self.rejections.set(source, _REJECTIONS.validate_python(status.get("rejected", ())))
        if self._histories.get(source) is None:
            self._stored[source] = decode_history(source, status)
        elif not self._is_leader() and (history := decode_history(source, status)):
            self._histories.adopt(history)

    def _desired(self, name: ObjectName) -> Desired | None:
        source = self._sources.get(name)
        history = source and self._histories.get(source)
        if not (source and history and self._cluster.namespaces.get(name.namespace).is_called):
            self._sources.pop(name, None)
            return None
        desired, now = self._status(history), asyncio.get_running_loop().time()
        last = self._written.get(source, _Written())
        stage, rejections = self._stages.get(source), self.rejections.of(source)
        written = _Written(now, now, history, desired.condition[2], stage, rejections)
        is_retry = name in self.writer.controller.failures
        if (
            last[2:] == written[2:]
            and not is_retry
            and (wait := last.stored + _PROGRESS_EVERY - now) > 0
        ):
            self._written[source] = last._replace(looked=now)
            self._write_in(source, wait, None)
            return UNCHANGED
        self._written[source] = written
        return desired

    def _status(self, history: History) -> Desired:
        source = history.source
        status = encode_history(history) | {"key": history.key_id}
        if change := history.last_change(None):
            status["changed"] = timestamp(change.time)
        if stage := self._stages.get(source):
            status["stage"] = stage
        if rejections := self.rejections.of(source):
            status["rejected"] = _REJECTIONS.dump_python(rejections, mode="json")
        if not self._cluster.pods.is_known(source.namespace):
            return Desired(status, ("Delivered", None, "PodsUnknown", "its pods are not known"))
        counts = self._count(history)
        status["pods"] = {has.value: counts[has] for has in Has}
        message = f"{counts[Has.NEW]} of {counts.total()} pods have its live content"
        if counts[Has.OLD]:
            return Desired(status, ("Delivered", False, "OldPods", message))
        if counts[Has.UNKNOWN]:
            return Desired(status, ("Delivered", None, "Unproven", message))
        return Desired(status, ("Delivered", True, _DELIVERED, message))

    def _count(self, history: History) -> Counter[Has]:
        source, now, counts = history.source, self._clock.now(), Counter[Has]()
        namespace, changes = self._cluster.namespaces.get(source.namespace), []
        for pod in self._histories.pods_reading(source):
            owner = next(iter(self._cluster.pods.workloads_of(pod)), None)
            if owner and is_sealed(owner.record):
                owner = replace(owner, record=unsealed(owner.record, self._key()))
            answers = [
                r.answer for r in readers_in(pod, owner, namespace, {source: history}, {}, now)
            ]
            changes += [answer.until for answer in answers if answer.until]
            counts.update(sorted((answer.has for answer in answers), key=list(Has).index)[:1])
        if changes:
            self._write_in(source, max(min(changes) - now, _COUNTS_EVERY), None)
        return counts


def _name(source: SourceId) -> ObjectName:
    return ObjectName(source.namespace, intern(source_status_name(source)))
