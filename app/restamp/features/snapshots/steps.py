"""The part of snapshots in the watcher."""

from dataclasses import dataclass

from restamp.cache.observe import Observer
from restamp.cache.views import LiveView, View
from restamp.features.snapshots.rollback import (
    ROLLBACK,
    recreated_conditions,
    refuses_again,
    rollback_steps,
    snapshot_status,
    true_pin_message,
    without_ended_rollout,
)
from restamp.features.snapshots.store import CopyStore
from restamp.model.conditions import Condition, EventReason, Reason
from restamp.stamp.observation import Observation, StandingWarning
from restamp.stamp.request import RollBack, WarningCode, last_rollout_id, warnings_with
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
        status = snapshot_status(observation, diff, copies)
        gaps, rollback = status.while_observed() if observation.selection.observes else status
        return observation._replace(
            pinned=true_pin_message(observation, copies),
            standing_warnings=_about(gaps, observation),
            copies=copies,
            rollback=rollback,
            notices=[*observation.notices, *gaps],
            unknown=recreated_conditions(workload, diff, copies),
            is_rejected=refuses_again(observation.state, diff, options),
        )


def plan_rollback(observation: Observation, now: float) -> Observation:
    observation = without_ended_rollout(observation)
    return observation.with_steps(rollback_steps(observation, now))


async def roll_back(observer: Observer, observation: Observation) -> None:
    """The watcher's step that takes a failed rollout back to the last good revision."""
    workload, to = observation.workload, observation.state.last_good_revision or ""
    request = RollBack(last_rollout_id(workload.stamp, observation.record), to)
    await touch(observer, workload, ROLLBACK, request, if_unchanged=_NO_WAY_BACK)


def _about(gaps: list[str], observation: Observation) -> list[StandingWarning]:
    if not gaps:
        return []
    # The webhook's reply to the last touch says why a copy was refused.
    refusals = warnings_with(WarningCode.NO_SNAPSHOT, observation.touch_warnings)
    occurrence = str((observation.workload.stamp, gaps))
    return [StandingWarning(EventReason.NO_SNAPSHOT, ". ".join(refusals or gaps), occurrence)]
