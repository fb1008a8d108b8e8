"""A workload with its explanation, and the facts for `evaluate` that follow from them."""

from typing import NamedTuple

from restamp.core.model.conditions import HOLDS, Condition, Reason, StatusReason
from restamp.core.model.options import WorkloadOptions
from restamp.core.model.progress import Phase, Progress
from restamp.core.model.workload import Workload
from restamp.core.rollout.facts import Action, Facts
from restamp.core.selection.rules import Selection
from restamp.core.stamping.changes import State
from restamp.core.stamping.record import Rollout, record_or_empty
from restamp.core.status.explanation import Explanation
from restamp.core.util.objects import Json

# An answer from the webhook shows whether these apply, so an Event about one adds nothing.
_EVIDENT = HOLDS | {Reason.SOURCE_MISSING, Reason.STAMPED_NOT_ROLLED, Reason.ROLLOUT_FAILED}
_OF_EVICTIONS = (Reason.EVICTION_BLOCKED, Reason.EVICTION_STOPPED, Reason.HELD, Reason.FROZEN)


class WorkloadReport(NamedTuple):
    workload: Workload
    obj: Json
    explanation: Explanation

    @property
    def name(self) -> str:
        return self.workload.kubectl_name

    @property
    def last_rollout(self) -> Rollout | None:
        return record_or_empty(self.workload).rollout

    @property
    def spared(self) -> int:
        return record_or_empty(self.workload).notes.spared

    @property
    def freeze(self) -> Condition | None:
        holds = self.explanation.standing.would_hold
        return next((hold for hold in holds if hold.reason == Reason.FROZEN), None)

    def facts(self, last_event: Condition | None = None) -> Facts:
        explanation, standing = self.explanation, self.explanation.standing
        waiting, why_not = standing.waiting, explanation.unmanaged
        is_hold = waiting and waiting.reason in HOLDS
        # Only the leader knows why its touches fail. From a follower's answer, its Event says it.
        event = last_event if last_event and last_event.reason not in _EVIDENT else None
        failure = event if is_hold else waiting or event
        is_of_job = failure and failure.reason == Reason.JOB_NOT_STARTED
        failed = (Action.ROLL, Action.RECORD, *[Action.RUN] * bool(is_of_job))
        is_unfinished = explanation.phase is not Phase.DONE and not explanation.in_state(
            State.CHANGED
        )
        is_evicting = last_event and last_event.reason in _OF_EVICTIONS and is_unfinished
        options = WorkloadOptions(
            order=explanation.order, progress_deadline=explanation.progress_deadline
        )
        return Facts(
            self.workload,
            record_or_empty(self.workload),
            self._progress(),
            explanation.pinned,
            Condition(StatusReason.UNMANAGED, why_not) if why_not else None,
            Selection(options=options, evicts=explanation.evicts),
            changed={s.id: s.options for s in explanation.in_state(State.CHANGED)},
            tried={s.id: s.options for s in explanation.sources if s.is_tried},
            listed_keys={
                s.id: tuple(s.keys)
                for s in explanation.sources
                if s.key_list and s.keys is not None
            },
            missing={s.id: () for s in explanation.in_state(State.MISSING)},
            rejected=[source.id for source in explanation.sources if source.is_rejected],
            is_rejected=explanation.is_rejected,
            doubts=explanation.doubts,
            # No change to a source is noticed until it is recorded.
            needs_recording=bool(failure and explanation.in_state(State.NEW)),
            known_holds=[*standing.would_hold, *([waiting] if waiting and is_hold else [])],
            failures=dict.fromkeys(failed, failure) if failure else {},
            is_verified=explanation.is_verified,
            last_event=last_event,
            eviction_trouble=last_event if is_evicting and explanation.evicts else None,
        )

    def _progress(self) -> Progress:
        told = self.explanation
        return self.workload.progress._replace(
            phase=told.phase, detail=told.phase_detail, canary="", is_baking=told.is_baking
        )
