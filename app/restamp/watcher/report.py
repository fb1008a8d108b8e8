"""Says what happened and what is stuck, in Events, logs and metrics. Only the leader speaks."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from restamp.cache.cluster import Cluster
from restamp.clock import Clock
from restamp.kube.events import Event, EventWriter
from restamp.log import log
from restamp.metrics import Metrics
from restamp.model.conditions import HOLDS, INTENDED, Condition, EventReason, Reason, ending
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.causes import ConfigRollout
from restamp.stamp.observation import StandingWarning


class Stale(NamedTuple):
    namespace: str
    reason: str
    since: float


def publish(metrics: Metrics, clock: Clock, stale: Callable[[str | None], Iterable[Stale]]) -> None:
    """Makes the gauges of stale workloads. `stale` gives those of one reason, or of all."""

    def oldest(starts: list[float]) -> float:
        return clock.now() - min(starts) if starts else 0

    def of(reason: Reason, measure: Callable[[list[float]], float]) -> float:
        return measure([each.since for each in stale(reason)])

    def by_namespace(measure: Callable[[list[float]], float]) -> dict[tuple[str, ...], float]:
        starts = defaultdict(list)
        for namespace, reason, since in stale(None):
            if reason != Reason.WOULD_ROLL:
                starts[metrics.label_for(namespace), reason].append(since)
        return {labels: measure(times) for labels, times in starts.items()}

    metrics.would_roll.set_function(partial(of, Reason.WOULD_ROLL, len))
    metrics.would_roll_oldest.set_function(partial(of, Reason.WOULD_ROLL, oldest))
    for reason in (reason for reason in Reason if reason is not Reason.WOULD_ROLL):
        metrics.stale.labels(reason).set_function(partial(of, reason, len))
        metrics.stale_oldest.labels(reason).set_function(partial(of, reason, oldest))
    metrics.namespace_stale.read = partial(by_namespace, len)
    metrics.namespace_stale_oldest.read = partial(by_namespace, oldest)


_FLAPPING_SAID_EVERY = 600
_MOST_FOUND = 50
_FROM_STATUS = (Reason.ROLLOUT_FAILED, Reason.STAMPED_NOT_ROLLED)


@dataclass(slots=True)
class _Report:
    workload: Workload
    condition: Condition | None = None
    since: float = 0.0
    # When its latest standing Event was first due.
    said: float = 0.0
    occurrence: str = ""
    # Another Event tells of the same failure, and is the one to notify of.
    is_quiet: bool = False
    # The reasons found since the record last moved. One that comes again gets a new Event.
    found: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # By occurrence.
    standing: dict[str, StandingWarning] = field(default_factory=dict)


class Reporter:
    def __init__(
        self, cluster: Cluster, events: EventWriter, is_leader: Callable[[], bool]
    ) -> None:
        self._clock, self._metrics = cluster.clock, cluster.metrics
        self._events, self.is_leader = events, is_leader
        self._reports: dict[WorkloadId, _Report] = {}
        events.standing.append(self._standing)
        self._observed: set[WorkloadId] = set()
        publish(cluster.metrics, cluster.clock, self._stale)

    def observing(self, key: WorkloadId, is_observed: bool) -> None:
        """Notes whether it is only observed. Nobody is to be paged for that time, even later."""
        if is_observed != self.is_observed(key):
            self._observed ^= {key}
            if report := self._reports.get(key):
                report.since = self._clock.now()

    def is_observed(self, key: WorkloadId) -> bool:
        return key in self._observed

    def report_condition(
        self, workload: Workload, condition: Condition | None, is_quiet: bool = False
    ) -> None:
        """One Event when a reason begins to apply, however often it is found again."""
        if condition is None and workload.id not in self._reports:
            return
        report = self._report_on(workload)
        before = report.condition
        # Any edit makes the status lag for a moment, and that does not end a rollout's condition.
        is_lagging = workload.progress.is_lagging
        if condition is None and is_lagging and before and before.reason in _FROM_STATUS:
            return
        report.condition, report.is_quiet = condition, is_quiet
        if (before and before.reason) == (condition and condition.reason):
            return
        if before is None:
            report.since = self._clock.now()
        elif before.reason in HOLDS and before.reason != Reason.WOULD_ROLL:
            message = ending(before.reason, condition)
            self.say(Event(workload, EventReason.HOLD_ENDED, message, False, report.occurrence))
        elif condition is None:
            message = ending(before.reason, None)
            self.say(Event(workload, EventReason.RESOLVED, message, False, report.occurrence))
        if condition:
            report.found = [*report.found[-_MOST_FOUND:], condition.reason]
            times = report.found.count(condition.reason)
            report.occurrence = _occurrence(workload, condition.reason, times)
            report.said = self._clock.now()
            self.say(_condition_event(report, condition))

    def end_earlier_hold(self, workload: Workload, following: Condition | None) -> None:
        """Ends an earlier leader's `Held` Event, if there is one: its `--hold` went with it."""
        report = self._reports.get(workload.id)
        if not (report and report.condition and report.condition.reason == Reason.HELD):
            which, message = _occurrence(workload, Reason.HELD, 1), ending(Reason.HELD, following)
            held = Event(workload, Reason.HELD, "", False, which, is_repeat=True, is_standing=True)
            ended = Event(workload, EventReason.HOLD_ENDED, message, False, which, is_repeat=True)
            self.say(ended._replace(only_after=held))

    def warnings(self, workload: Workload, warnings: list[str]) -> None:
        """Reports warnings as Events, for workloads whose author saw no warning on apply."""
        if warnings or workload.id in self._reports:
            report = self._report_on(workload)
            for warning in warnings:
                if warning not in report.warnings:
                    report.said = self._clock.now()
                    self.warning(workload, warning)
            report.warnings = warnings

    def standing_warnings(self, workload: Workload, warnings: Sequence[StandingWarning]) -> None:
        if warnings or workload.id in self._reports:
            report = self._report_on(workload)
            for warning in warnings:
                if warning.occurrence not in report.standing:
                    report.said = self._clock.now()
                    self.say(_standing_event(workload, warning))
            report.standing = {w.occurrence: report.standing.get(w.occurrence, w) for w in warnings}

    def flapping(self, workload: Workload, message: str) -> None:
        """Warns of a rollout whose sources are still changing, once in ten minutes."""
        period = f"flapping {self._clock.now() // _FLAPPING_SAID_EVERY}"
        self.say(Event(workload, Reason.FLAPPING, message, True, period, is_repeat=True))

    def forget(self, key: WorkloadId) -> None:
        self._reports.pop(key, None)
        self._observed.discard(key)

    def took_over(self) -> None:
        for report in self._reports.values():
            if report.condition:
                self.say(_condition_event(report, report.condition)._replace(is_repeat=True))
            for warning in report.warnings:
                self.warning(report.workload, warning)
            for standing in report.standing.values():
                self.say(_standing_event(report.workload, standing))

    def _report_on(self, workload: Workload) -> _Report:
        report = self._reports.setdefault(workload.id, _Report(workload))
        if workload.record != report.workload.record:
            report.found = []
        report.workload = workload
        return report

    def rollout(
        self, workload: Workload, rollout: ConfigRollout, is_repeat: bool, advice: str = ""
    ) -> None:
        if self.is_leader() and not is_repeat:
            self._metrics.rollouts.labels(workload.id.kind.name).inc()
            label = self._metrics.label_for(workload.id.namespace)
            self._metrics.namespace_rollouts.labels(label).inc()
        message, occurrence = rollout.message + f"; {advice}" * bool(advice), rollout.occurrence
        self.say(Event(workload, EventReason.CONFIG_CHANGED, message, False, occurrence, is_repeat))

    def warning(self, workload: Workload, warning: str) -> None:
        self.say(warning_event(workload, warning))

    def _standing(self) -> Iterator[tuple[float, Event]]:
        for report in self._reports.values() if self.is_leader() else ():
            events = [warning_event(report.workload, warning) for warning in report.warnings]
            events += [_standing_event(report.workload, w) for w in report.standing.values()]
            events += [_condition_event(report, report.condition)] if report.condition else []
            yield from ((report.said, event) for event in events)

    def say(self, event: Event) -> None:
        if not self.is_leader():
            return
        self._events.emit(event)
        if event.is_warning or not event.is_repeat:
            say = log.warning if event.is_warning else log.info
            say(event.message, reason=event.reason, workload=str(event.about.id))

    def _stale(self, only: str | None) -> Iterator[Stale]:
        for key, report in self._reports.items() if self.is_leader() else ():
            if not report.condition or only not in (None, reason := report.condition.reason):
                continue
            if reason == Reason.WOULD_ROLL or not self.is_observed(key):
                yield Stale(key.namespace, reason, report.since)


def _occurrence(workload: Workload, reason: str, times: int) -> str:
    return f"{workload.record} {reason} {times}"


def _condition_event(report: _Report, condition: Condition) -> Event:
    reason, is_warning = condition.reason, condition.reason not in INTENDED
    event = Event(report.workload, reason, condition.message, is_warning, report.occurrence)
    return event._replace(is_standing=True, is_quiet=report.is_quiet)


def _standing_event(workload: Workload, warning: StandingWarning) -> Event:
    reason, message, occurrence = warning
    return Event(workload, reason, message, True, occurrence, is_repeat=True, is_standing=True)


def warning_event(workload: Workload, warning: str) -> Event:
    return Event(workload, EventReason.SETTING_IGNORED, warning, True, warning, is_repeat=True)
