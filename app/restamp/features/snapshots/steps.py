"""The part of snapshots in the watcher."""

from dataclasses import dataclass, replace

from restamp.cache.observe import Observer
from restamp.cache.views import LiveView, View
from restamp.features.snapshots.rollback import (
    ROLLBACK,
    recreated_conditions,
    refuses_again,
    rollback_steps,
    snapshot_status,
    true_pin_message,
)
from restamp.features.snapshots.store import CopyStore
from restamp.model.conditions import Condition, EventReason, Reason
from restamp.model.workload import WorkloadId
from restamp.stamp.observation import Observation, StandingWarning
from restamp.stamp.request import TouchRequest, WarningCode, warnings_with
from restamp.watcher.touch import touch

_NO_WAY_BACK = Condition(
    Reason.ROLLOUT_FAILED,
    "the rollout has failed and cannot be rolled back: the healthy revision or its copies are "
    "gone, or the webhook was not reached; correct the source to roll forward",
)


@dataclass(frozen=True)
class CopyCheck:
    """Tells the watcher what follows from the copies that a workload has, or lacks."""

    store: CopyStore

    async def complete(self, observation: Observation, view: View) -> Observation:
        if (diff := observation.diff) is None:
            return observation
        workload, options = observation.workload, observation.selection.options
        copies = await self.store.present(diff, view, LiveView(self.store.cluster))
        gaps = snapshot_status(workload, options, diff, copies).gaps
        return replace(
            observation,
            pinned=true_pin_message(observation, copies),
            standing_warnings=_about(gaps, observation),
            unknown=recreated_conditions(workload, diff, copies),
            is_rejected=refuses_again(observation.record, diff, options),
        )


class Rollbacks:
    """The watcher's step that takes a failed rollout back to the last good revision."""

    action = ROLLBACK

    def __init__(self, observer: Observer) -> None:
        self._observer, self._clock = observer, observer.cluster.clock

    def plan(self, observation: Observation) -> Observation:
        return observation.with_steps(rollback_steps(observation, self._clock.now()))

    async def run(self, observation: Observation) -> None:
        workload, request = observation.workload, TouchRequest.ROLLBACK
        await touch(self._observer, workload, ROLLBACK, request, if_unchanged=_NO_WAY_BACK)

    def forget(self, key: WorkloadId) -> None:
        """It remembers nothing."""


def _about(gaps: list[str], observation: Observation) -> list[StandingWarning]:
    if not gaps or observation.selection.observes:
        return []
    # The webhook's reply to the last touch says why a copy was refused.
    refusals = warnings_with(WarningCode.NO_SNAPSHOT, observation.touch_warnings)
    occurrence = str((observation.workload.stamp, gaps))
    return [StandingWarning(EventReason.NO_SNAPSHOT, ". ".join(refusals or gaps), occurrence)]
