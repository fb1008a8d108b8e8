"""The one verdict on a workload. The watcher, `status`, `plan`, `wait` and `roll` all ask here."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from restamp.features.snapshots.rollback import rollback_due
from restamp.features.stages.consumers import verification_deadline
from restamp.model.conditions import HOLDS, REASONS, Condition, Reason, StatusReason
from restamp.model.kind import Phase
from restamp.model.text import listing
from restamp.stamp.compare import describe_missing
from restamp.stamp.observation import Action, Observation
from restamp.watcher.holds import frozen, held_by_hand, held_source, holds_on

# Timers run on the monotonic clock, and holds end by the wall clock.
_LONGEST_WAIT = 300.0


class Verdict(NamedTuple):
    # The most pressing first. None at all means that the pods run on their current config.
    conditions: tuple[Condition, ...]
    action: Action | None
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
    action, requeue_after = (
        (None, observation.settles_in) if is_settling else _step(observation, blocks, now)
    )
    action = action or _upkeep(observation, now)
    timers = (
        requeue_after,
        observation.bake_due_in,
        (verification_deadline(observation) or now) - now,
    )
    requeue_after = min((wait for wait in timers if wait and wait > 0), default=None)

    # A rollout that is settling again is still the one that failed.
    verifying = (action, Action.ROLL) if is_settling else (action,)
    failures = [failure for failed, failure in observation.failures.items() if failed in verifying]
    failures += [observation.eviction_trouble] if observation.eviction_trouble else []
    # What blocks it may be gone once the sources are quiet, so until then it is no news.
    obstacles = failures if is_settling else blocks + failures
    later = [Condition(StatusReason.SETTLING, until=now + observation.settles_in), *blocks]
    outcomes = [] if observation.unmanaged else list(_outcomes(observation))
    conditions = (*obstacles, *(later if is_settling else ()), *outcomes)

    event = next((_obstacle_event(observation, c) for c in obstacles if c.reason in REASONS), None)
    is_conclusive = bool(event) or not (is_settling or action)
    if is_conclusive and not event:
        event = next(filter(None, (_outcome_event(observation, c) for c in outcomes)), None)
    if action is None and (due_in := observation.notes_due_in) is not None:
        action, requeue_after = (
            (Action.NOTE, requeue_after)
            if due_in <= 0
            else (None, min(requeue_after or due_in, due_in))
        )
    return Verdict(conditions, action, requeue_after, event, is_conclusive)


def _blocks(observation: Observation, now: float) -> list[Condition]:
    holds = holds_on(observation, now) if observation.changed else _stopped_work(observation, now)
    if not observation.missing:
        return holds
    what = listing(describe_missing(observation.missing, observation.workload.id.namespace))
    waits = "; a config change waits for it" if observation.changed else ""
    message = f"{what} is missing, so new pods cannot start{waits}"
    return [Condition(Reason.SOURCE_MISSING, message, sources=tuple(observation.missing)), *holds]


def _step(
    observation: Observation, blocks: list[Condition], now: float
) -> tuple[Action | None, float | None]:
    if observation.pods_due_in is not None and observation.pods_due_in <= 0:
        return Action.CONFIRM, None
    if observation.owes_crash:
        return Action.BAKE, None
    if blocks:
        until = blocks[0].until
        return None, min(until - now, _LONGEST_WAIT) if until else observation.pods_due_in
    if observation.selection.observes:
        return None, None
    if observation.changed:
        return Action.ROLL, None
    if (due := rollback_due(observation)) is not None and due <= now:
        # It may never succeed, and no correction is noticed in a source that is not recorded.
        return Action.RECORD if observation.needs_recording else Action.ROLLBACK, None
    if observation.eviction_due_in is not None and observation.eviction_due_in <= 0:
        return Action.EVICT, None
    return None, min(filter(None, (due and due - now, observation.eviction_due_in)), default=None)


def _stopped_work(observation: Observation, now: float) -> list[Condition]:
    """A freeze stops all that restamp does to pods, and a hold also the next eviction."""
    hold, is_evicting = frozen(observation, now), observation.eviction_due_in is not None
    if is_evicting and not (hold or observation.record.pinned):
        hold = held_by_hand(observation, now) or held_source(
            replace(observation, changed=observation.verifying), now
        )
    if hold is None:
        return []
    due = rollback_due(observation)
    if due is not None and due <= now and hold.reason == Reason.FROZEN:
        return [replace(hold, message=f"its rollback is {hold.message}")]
    what = "its next eviction" if is_evicting else "its Job" * bool(observation.record.run)
    return [replace(hold, message=f"{what} is {hold.message}")] if what else []


def _upkeep(observation: Observation, now: float) -> Action | None:
    """Actions that replace no pod. No hold delays them, except that a freeze delays the Job."""
    if observation.bake_due_in is not None and observation.bake_due_in <= 0:
        return Action.BAKE
    if observation.needs_recording:
        return Action.RECORD
    may_run = not (
        observation.unmanaged
        or observation.selection.observes
        or observation.selection.is_frozen(now)
    )
    return Action.RUN if observation.record.run and may_run else None


def _outcomes(observation: Observation) -> Iterator[Condition]:
    """What is true of its pods, whatever stands in the way of a rollout."""
    if observation.changed:
        message = f"{observation.named(observation.changed)} changed"
        yield Condition(StatusReason.SOURCE_CHANGED, message, sources=tuple(observation.changed))
    if observation.pinned:
        yield Condition(Reason.PINNED, observation.pinned)
    if (
        not observation.is_verified
        and observation.last_event
        and observation.last_event.reason != Reason.PINNED
    ):
        yield observation.last_event
    phase = observation.progress.phase
    if phase not in (Phase.ROLLING, Phase.FAILED):
        yield from observation.unknown
    if phase in _PHASES and (
        phase is not Phase.EMPTY or observation.record.rollout or observation.changed
    ):
        reason = StatusReason.BAKING if observation.progress.is_baking else _PHASES[phase]
        yield Condition(reason, observation.progress.detail)
    for output, why in observation.unrendered.items():
        message = f"{observation.named([output])} waits for {why}"
        yield Condition(StatusReason.TEMPLATE_FAILING, message, sources=(output,))
    if not observation.is_verified:
        message = "restamp could not be asked whether its config is current; run restamp doctor"
        yield Condition(StatusReason.UNVERIFIED, message)
    if newer := observation.newer_than_pods:
        verb = "was" if len(newer) == 1 else "were"
        message = f"{observation.named(newer)} {verb} edited after its pods started"
        message += "; if they need that edit, run kubectl rollout restart"
        yield Condition(StatusReason.OLDER_PODS, message, sources=newer)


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
    # After a template change of the user's own, what is left to roll is theirs.
    if words and rollout and not rollout.superseded:
        return replace(outcome, message=words.format(rollout.cause, outcome.message))
    return outcome if outcome.reason in (Reason.PINNED, Reason.SOURCE_RECREATED) else None
