"""The one verdict on a workload. The watcher acts on it, and `plan` predicts by it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from restamp.model.conditions import HOLDS, REASONS, Condition, Reason, StatusReason
from restamp.model.kind import Phase
from restamp.model.text import listing
from restamp.stamp.compare import describe_missing
from restamp.stamp.observation import RECORD, ROLL, Observation, Step, StepKind
from restamp.watcher.holds import holds_on

# Timers run on the monotonic clock, and holds end by the wall clock.
_LONGEST_WAIT = 300.0


class Verdict(NamedTuple):
    # The most pressing first. None at all means that the pods run on their current config.
    conditions: tuple[Condition, ...]
    action: str | None
    # Seconds until the verdict may change by itself.
    requeue_after: float | None
    # The condition that an Event should report, in the Event's words.
    event: Condition | None
    # False while it settles or acts with nothing in its way: the last Event then still stands.
    is_conclusive: bool

    def find(self, *reasons: str) -> Condition | None:
        return next((found for found in self.conditions if found.reason in reasons), None)


def evaluate(observation: Observation, now: float) -> Verdict:
    blocks = [observation.unmanaged] if observation.unmanaged else _blocks(observation, now)
    is_settling = observation.settles_in > 0
    steps = [step for step in _steps(observation) if _may_take(step, observation, blocks)]
    action = next((s.action for s in steps if s.due_in is not None and s.due_in <= 0), None)

    # A rollout that is settling again is still the one that failed.
    attempted = (action, ROLL) if is_settling else (action,)
    failures = [failure for failed, failure in observation.failures.items() if failed in attempted]
    failures += [step.trouble for step in observation.steps if step.trouble]
    # What blocks it may be gone once the sources are quiet, so until then no Event reports it.
    obstacles = failures if is_settling else blocks + failures
    later = [Condition(StatusReason.SETTLING, until=now + observation.settles_in), *blocks]
    outcomes = [] if observation.unmanaged else list(_outcomes(observation))
    conditions = (*obstacles, *(later if is_settling else ()), *outcomes)

    event = next((_obstacle_event(observation, c) for c in obstacles if c.reason in REASONS), None)
    is_conclusive = bool(event) or not (is_settling or action)
    if is_conclusive and not event:
        event = next(filter(None, (_outcome_event(observation, c) for c in outcomes)), None)

    timers = [observation.settles_in, observation.deadline_in, *(step.due_in for step in steps)]
    timers.append(observation.changes_at and observation.changes_at - now)
    if blocks and blocks[0].until and not is_settling:
        timers.append(min(blocks[0].until - now, _LONGEST_WAIT))
    requeue_after = min((timer for timer in timers if timer and timer > 0), default=None)
    return Verdict(conditions, action, requeue_after, event, is_conclusive)


def _blocks(observation: Observation, now: float) -> list[Condition]:
    """What keeps its pods from being replaced."""
    if observation.changed:
        holds = holds_on(observation, now)
    else:
        holds = [step.hold for step in observation.steps if step.hold][:1]
    if not observation.missing:
        return holds
    what = listing(describe_missing(observation.missing, observation.workload.id.namespace))
    waits = "; a config change waits for it" if observation.changed else ""
    message = f"{what} is missing, so new pods cannot start{waits}"
    return [Condition(Reason.SOURCE_MISSING, message, sources=tuple(observation.missing)), *holds]


def _steps(observation: Observation) -> list[Step]:
    """All that there is to do, the most pressing first."""
    steps = list(observation.steps)
    if observation.changed:
        steps.append(Step(ROLL, StepKind.ROLLOUT))
    if observation.needs_recording:
        steps.append(Step(RECORD, StepKind.RECORDING))
    return sorted(steps, key=lambda step: step.kind)


def _may_take(step: Step, observation: Observation, blocks: list[Condition]) -> bool:
    if step.kind is StepKind.BEFORE_HOLDS:
        return observation.settles_in <= 0
    if step.kind in (StepKind.ROLLOUT, StepKind.REPLACES_PODS):
        return observation.settles_in <= 0 and not (blocks or observation.selection.observes)
    return True


def _outcomes(observation: Observation) -> Iterator[Condition]:
    """What is true of its pods, whatever stands in the way of a rollout."""
    if observation.changed:
        message = f"{observation.named(observation.changed)} changed"
        yield Condition(StatusReason.SOURCE_CHANGED, message, sources=tuple(observation.changed))
    if observation.pinned:
        yield Condition(Reason.PINNED, observation.pinned)
    phase = observation.progress.phase
    if phase not in (Phase.ROLLING, Phase.FAILED, Phase.WAITING):
        yield from observation.unknown
    if phase in _PHASES and (
        phase is not Phase.EMPTY or observation.record.rollout or observation.changed
    ):
        reason = StatusReason.BAKING if observation.progress.is_baking else _PHASES[phase]
        yield Condition(reason, observation.progress.detail)
    if phase is Phase.WAITING:  # a person has to act on that first
        yield from observation.unknown
    if observation.of_pods and not observation.changed:
        yield observation.of_pods


_PHASES: dict[Phase, str] = {
    Phase.ROLLING: StatusReason.ROLLING,
    Phase.FAILED: Reason.ROLLOUT_FAILED,
    Phase.WAITING: Reason.STAMPED_NOT_ROLLED,
    Phase.EMPTY: StatusReason.NO_PODS,
}
_OUTCOME_EVENTS: dict[str, str] = {
    Reason.ROLLOUT_FAILED: "the rollout for {} has failed: {}; see why its new pods are not ready",
    Reason.STAMPED_NOT_ROLLED: "stamped for {}, not rolled: {}",
}


def _obstacle_event(observation: Observation, obstacle: Condition) -> Condition:
    if obstacle.reason not in HOLDS or not observation.changed:
        return obstacle
    return replace(
        obstacle, message=f"{observation.named(observation.changed)} changed; {obstacle.message}"
    )


def _outcome_event(observation: Observation, outcome: Condition) -> Condition | None:
    rollout, words = observation.record.rollout, _OUTCOME_EVENTS.get(outcome.reason)
    # Once its author has changed the template, the rollout under way is not restamp's to report.
    if words and rollout and not rollout.superseded:
        return replace(outcome, message=words.format(rollout.cause, outcome.message))
    return outcome if outcome.reason in (Reason.PINNED, Reason.SOURCE_RECREATED) else None
