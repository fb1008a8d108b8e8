"""The one verdict on a workload. The watcher, `status`, `plan`, `wait` and `roll` all ask here."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from restamp.features.snapshots.rollback import rollback_due
from restamp.features.stages.consumers import trial_deadline
from restamp.model.conditions import HOLDS, REASONS, Condition, Reason, StatusReason
from restamp.model.kind import Phase
from restamp.model.text import listing
from restamp.stamp.compare import describe_missing
from restamp.stamp.observation import Action, Facts
from restamp.watcher.holds import frozen, held_by_hand, held_source, holds_on

# Timers run on the monotonic clock, and holds end by the wall clock.
_LONGEST_WAIT = 300.0


class Verdict(NamedTuple):
    # The most pressing first. None at all means that the pods run on their current config.
    conditions: tuple[Condition, ...]
    action: Action | None
    # Seconds until the verdict may change by itself.
    again_in: float | None
    # The condition that an Event should report, in the Event's words.
    event: Condition | None
    # False while it settles or acts with nothing in its way: the last Event then still stands.
    is_conclusive: bool

    def find(self, *reasons: str) -> Condition | None:
        return next((found for found in self.conditions if found.reason in reasons), None)


def evaluate(facts: Facts, now: float) -> Verdict:
    blocks = [facts.unmanaged] if facts.unmanaged else _blocks(facts, now)
    is_settling = facts.settles_in > 0
    action, again_in = (None, facts.settles_in) if is_settling else _step(facts, blocks, now)
    action = action or _upkeep(facts, now)
    timers = (again_in, facts.bake_due_in, (trial_deadline(facts) or now) - now)
    again_in = min((wait for wait in timers if wait and wait > 0), default=None)

    # A rollout that is settling again is still the one that failed.
    tried = (action, Action.ROLL) if is_settling else (action,)
    failures = [failure for failed, failure in facts.failures.items() if failed in tried]
    failures += [facts.eviction_trouble] if facts.eviction_trouble else []
    # What blocks it may be gone once the sources are quiet, so until then it is no news.
    obstacles = failures if is_settling else blocks + failures
    later = [Condition(StatusReason.SETTLING, until=now + facts.settles_in), *blocks]
    outcomes = [] if facts.unmanaged else list(_outcomes(facts))
    conditions = (*obstacles, *(later if is_settling else ()), *outcomes)

    event = next((_obstacle_event(facts, c) for c in obstacles if c.reason in REASONS), None)
    is_conclusive = bool(event) or not (is_settling or action)
    if is_conclusive and not event:
        event = next(filter(None, (_outcome_event(facts, c) for c in outcomes)), None)
    if action is None and (due_in := facts.notes_due_in) is not None:
        action, again_in = (
            (Action.NOTE, again_in) if due_in <= 0 else (None, min(again_in or due_in, due_in))
        )
    return Verdict(conditions, action, again_in, event, is_conclusive)


def _blocks(facts: Facts, now: float) -> list[Condition]:
    holds = holds_on(facts, now) if facts.changed else _stopped_work(facts, now)
    if not facts.missing:
        return holds
    what = listing(describe_missing(facts.missing, facts.workload.id.namespace))
    waits = "; a config change waits for it" if facts.changed else ""
    message = f"{what} is missing, so new pods cannot start{waits}"
    return [Condition(Reason.SOURCE_MISSING, message, sources=tuple(facts.missing)), *holds]


def _step(facts: Facts, blocks: list[Condition], now: float) -> tuple[Action | None, float | None]:
    if facts.pods_due_in is not None and facts.pods_due_in <= 0:
        return Action.CONFIRM, None
    if facts.owes_crash:
        return Action.BAKE, None
    if blocks:
        until = blocks[0].until
        return None, min(until - now, _LONGEST_WAIT) if until else facts.pods_due_in
    if facts.selection.observes:
        return None, None
    if facts.changed:
        return Action.ROLL, None
    if (due := rollback_due(facts)) is not None and due <= now:
        # It may never succeed, and no correction is noticed in a source that is not recorded.
        return Action.RECORD if facts.needs_recording else Action.ROLLBACK, None
    if facts.eviction_due_in is not None and facts.eviction_due_in <= 0:
        return Action.EVICT, None
    return None, min(filter(None, (due and due - now, facts.eviction_due_in)), default=None)


def _stopped_work(facts: Facts, now: float) -> list[Condition]:
    """A freeze stops all that restamp does to pods, and a hold also the next eviction."""
    hold, is_evicting = frozen(facts, now), facts.eviction_due_in is not None
    if is_evicting and not (hold or facts.record.pinned):
        hold = held_by_hand(facts, now) or held_source(replace(facts, changed=facts.tried), now)
    if hold is None:
        return []
    due = rollback_due(facts)
    if due is not None and due <= now and hold.reason == Reason.FROZEN:
        return [replace(hold, message=f"its rollback is {hold.message}")]
    what = "its next eviction" if is_evicting else "its Job" * bool(facts.record.run)
    return [replace(hold, message=f"{what} is {hold.message}")] if what else []


def _upkeep(facts: Facts, now: float) -> Action | None:
    """Actions that replace no pod. No hold delays them, except that a freeze delays the Job."""
    if facts.bake_due_in is not None and facts.bake_due_in <= 0:
        return Action.BAKE
    if facts.needs_recording:
        return Action.RECORD
    may_run = not (facts.unmanaged or facts.selection.observes or facts.selection.is_frozen(now))
    return Action.RUN if facts.record.run and may_run else None


def _outcomes(facts: Facts) -> Iterator[Condition]:
    """What is true of its pods, whatever stands in the way of a rollout."""
    if facts.changed:
        message = f"{facts.named(facts.changed)} changed"
        yield Condition(StatusReason.SOURCE_CHANGED, message, sources=tuple(facts.changed))
    if facts.pinned:
        yield Condition(Reason.PINNED, facts.pinned)
    if not facts.is_verified and facts.last_event and facts.last_event.reason != Reason.PINNED:
        yield facts.last_event
    phase = facts.progress.phase
    if phase not in (Phase.ROLLING, Phase.FAILED):
        yield from facts.doubts
    if phase in _PHASES and (phase is not Phase.EMPTY or facts.record.rollout or facts.changed):
        reason = StatusReason.BAKING if facts.progress.is_baking else _PHASES[phase]
        yield Condition(reason, facts.progress.detail)
    for output, why in facts.unrendered.items():
        message = f"{facts.named([output])} waits for {why}"
        yield Condition(StatusReason.TEMPLATE_FAILING, message, sources=(output,))
    if not facts.is_verified:
        message = "restamp could not be asked whether its config is current; run restamp doctor"
        yield Condition(StatusReason.UNVERIFIED, message)
    if newer := facts.newer_than_pods:
        verb = "was" if len(newer) == 1 else "were"
        message = f"{facts.named(newer)} {verb} edited after its pods started"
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


def _obstacle_event(facts: Facts, obstacle: Condition) -> Condition:
    if obstacle.reason not in HOLDS or not facts.changed:
        return obstacle
    return replace(obstacle, message=f"{facts.named(facts.changed)} changed; {obstacle.message}")


def _outcome_event(facts: Facts, outcome: Condition) -> Condition | None:
    rollout, words = facts.record.rollout, _OUTCOME_EVENTS.get(outcome.reason)
    # After a template change of the user's own, what is left to roll is theirs.
    if words and rollout and not rollout.superseded:
        return replace(outcome, message=words.format(rollout.cause, outcome.message))
    return outcome if outcome.reason in (Reason.PINNED, Reason.SOURCE_RECREATED) else None
