"""The watcher's step that rolls a failed rollout back, and its warning about lacking copies."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from restamp.cache.observe import Observer
from restamp.cache.views import LiveView, View
from restamp.features.snapshots.rollback import (
    ROLLBACK,
    recreated_conditions,
    refuses_again,
    rollback_steps,
    snapshot_status,
)
from restamp.features.snapshots.store import CopyStore
from restamp.kube.events import Event
from restamp.model.conditions import Condition, EventReason, Reason
from restamp.model.workload import WorkloadId
from restamp.stamp.observation import Observation
from restamp.stamp.request import TouchRequest, WarningCode, warnings_with
from restamp.watcher.report import Reporter
from restamp.watcher.touch import touch

_NO_WAY_BACK = Condition(
    Reason.ROLLOUT_FAILED,
    "the rollout has failed and cannot be rolled back: the healthy revision or its copies are "
    "gone, or the webhook was not reached; correct the source to roll forward",
)


class _Said(NamedTuple):
    time: float
    event: Event


class Rollbacks:
    action = ROLLBACK

    def __init__(self, observer: Observer, store: CopyStore, reporter: Reporter) -> None:
        self._observer, self._store, self._reporter = observer, store, reporter
        self._clock = observer.cluster.clock
        self._gaps: dict[WorkloadId, _Said] = {}

    async def complete(self, observation: Observation, view: View) -> Observation:
        if (diff := observation.diff) is None:
            return observation
        workload, options = observation.workload, observation.selection.options
        copies = await self._store.present(diff, view, LiveView(self._observer.cluster))
        gaps = snapshot_status(workload, options, diff, copies).gaps
        self._report_gaps(observation, [] if observation.selection.observes else gaps)
        return replace(
            observation,
            steps=(*observation.steps, *rollback_steps(observation, self._clock.now())),
            unknown=recreated_conditions(workload, diff, copies),
            is_rejected=refuses_again(observation.record, diff, options),
        )

    async def run(self, observation: Observation) -> None:
        workload, request = observation.workload, TouchRequest.ROLLBACK
        await touch(self._observer, workload, ROLLBACK, request, if_unchanged=_NO_WAY_BACK)

    def forget(self, key: WorkloadId) -> None:
        self._gaps.pop(key, None)

    def standing(self) -> Iterator[tuple[float, Event]]:
        """The Events that still apply, each with the time at which it was first due."""
        return iter(self._gaps.values())

    def _report_gaps(self, observation: Observation, gaps: list[str]) -> None:
        """One Event for each stamp and set of gaps."""
        workload = observation.workload
        if not gaps:
            self.forget(workload.id)
            return
        occurrence, said = str((workload.stamp, gaps)), self._gaps.get(workload.id)
        if said and (said.event.about.uid, said.event.occurrence) == (workload.uid, occurrence):
            return
        # The webhook's reply to the touch says why a copy was refused.
        refusals = warnings_with(WarningCode.NO_SNAPSHOT, observation.touch_warnings)
        event = Event(workload, EventReason.NO_SNAPSHOT, ". ".join(gaps), True, occurrence)
        event = event._replace(is_repeat=True, is_standing=True)
        self._gaps[workload.id] = _Said(self._clock.now(), event)
        self._reporter.say(event._replace(message=". ".join(refusals or gaps)))
