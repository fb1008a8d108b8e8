"""Holds delay the rollout for a config change. `server/features.py` ranks them."""

import math
from dataclasses import replace

from restamp.model import names
from restamp.model.conditions import Condition, Reason, StatusReason, held
from restamp.model.options import SOURCE_PACING
from restamp.model.text import listing, quoted
from restamp.model.times import format_duration
from restamp.stamp.observation import Observation
from restamp.watcher.flapping import follows_delay, is_only_a_probe, pause_after

_LONGEST_REASON = 200
# The settings by which a workload, or a source, may forbid a rollout or ask for care.
_OWN = [
    names.PREFIX + name
    for name in (
        *("enabled", "watch", "exclude-secrets", "exclude-configmaps"),
        *("hold", "settle", "min-interval", "window", "bake", "order"),
    )
]
_OF_SOURCES = [*SOURCE_PACING, names.PREFIX + "ignore"]


def holds_on(observation: Observation, now: float) -> list[Condition]:
    """Every hold that a config change meets now."""
    if observation.selection.observes:
        return [Condition(Reason.WOULD_ROLL, "restamp would roll it, but only observes it")]
    return [hold for rule in observation.holds if (hold := rule(observation, now))]


def hold_on(what: str, hold: Condition | None) -> Condition | None:
    """The same hold, said of other work than a rollout, such as "its Job"."""
    return hold and replace(hold, message=f"{what} is {hold.message}")


def written_by(writers: tuple[str, ...]) -> str:
    return f" (written by {listing(writers)})" if writers else ""


def _until(reason: Reason, why: str, until: float, now: float) -> Condition | None:
    return held(reason, why, until) if now < until else None


def frozen_after_rollout(observation: Observation, now: float) -> Condition | None:
    """For what follows a rollout. If that passed the freeze, so do its evictions and rollback."""
    return (
        frozen(observation, now)
        if observation.passing.isdisjoint(observation.record.changed)
        else None
    )


def frozen(observation: Observation, now: float) -> Condition | None:
    if not ((freeze := observation.selection.freeze) and freeze.is_in_force(now)):
        return None
    if not observation.passing.isdisjoint(observation.changed):
        return None
    why = f"by restamp.dev/freeze on namespace {freeze.namespace}"
    why += f" ({quoted(freeze.reason, _LONGEST_REASON)})" if freeze.reason else ""
    return held(Reason.FROZEN, why, None if freeze.until == math.inf else freeze.until)


def unreadable(observation: Observation, now: float) -> Condition | None:
    """What cannot be read is no consent to a rollout."""
    problems = [observation.selection.options.problems.get(key) for key in _OWN]
    problems += [o.problems.get(key) for o in observation.changed.values() for key in _OF_SOURCES]
    if (period := observation.selection.pause_period) and period.problem:
        problems.append(f"pause-period: {period.problem}")
    problem = next(filter(None, problems), None)
    return held(Reason.UNREADABLE_HOLD, f"until this is put right: {problem}") if problem else None


def held_by_hand(observation: Observation, now: float) -> Condition | None:
    if observation.hold_all or observation.selection.options.hold:
        return held(Reason.HELD, "by --hold" if observation.hold_all else "by restamp.dev/hold")
    return None


def held_source(observation: Observation, now: float) -> Condition | None:
    """A held source also holds the changes of others, since a rollout delivers them all."""
    which = observation.named(
        source for source, options in observation.changed.items() if options.hold
    )
    return held(Reason.HELD, f"by restamp.dev/hold on {which}") if which else None


def canary(observation: Observation, now: float) -> Condition | None:
    """During a canary, a new stamp would restart its steps and could revive an aborted image."""
    is_harmless = observation.selection.restarts or observation.differs_only_in_config
    if observation.progress.canary and not is_harmless:
        return held(Reason.CANARY, f"because {observation.progress.canary}")
    return None


def flapping(observation: Observation, now: float) -> Condition | None:
    last = observation.state.flaps
    if not (last and last.count and follows_delay(last, observation.stale_since or now, now)):
        return None
    until = last.time + pause_after(last)
    if is_only_a_probe(last):  # nothing is known to be wrong, so no Event reports it
        is_waiting = now < until and observation.changed
        return Condition(StatusReason.SETTLING, until=until) if is_waiting else None
    why = f"because its config keeps changing{written_by(observation.writers)}"
    return _until(Reason.FLAPPING, why, until, now)


def pause_period(observation: Observation, now: float) -> Condition | None:
    if not (period := observation.selection.pause_period):
        return None
    why = f"for Reloader's pause-period of {period.written}"
    if observation.stale_since is None:  # it would begin with a change
        return held(Reason.PAUSE_PERIOD, why) if period.seconds else None
    return _until(Reason.PAUSE_PERIOD, why, observation.stale_since + period.seconds, now)


def min_interval(observation: Observation, now: float) -> Condition | None:
    if not (
        observation.record.rollout and (interval := observation.selection.options.min_interval)
    ):
        return None
    why = f"by restamp.dev/min-interval of {format_duration(interval)}"
    # The record's time is rounded down to the second.
    return _until(Reason.MIN_INTERVAL, why, observation.record.rollout.time + 1 + interval, now)


def window(observation: Observation, now: float) -> Condition | None:
    window = observation.selection.options.window
    if window and ((opens := window.opens(now)) is None or opens > now):
        return held(Reason.OUTSIDE_WINDOW, "by restamp.dev/window", opens)
    return None


def waits_for_turn(observation: Observation, now: float) -> Condition | None:
    return observation.waits_for_turn


def would_hold(observation: Observation, now: float) -> list[Condition]:
    """What would hold a change that was made now, whichever source it came from."""
    if observation.changed or observation.is_rejected or observation.rejected:
        unchanged = observation._replace(changed={}, is_rejected=False, rejected=(), diff=None)
        observation = unchanged._replace(waits_for_turn=None)
    return holds_on(observation, now)


def could_delay(observation: Observation) -> bool:
    """Whether it, or a changed source, has a setting by which a change may have to wait."""
    selection, options = observation.selection, observation.selection.options
    own = (options.settle, options.min_interval, options.window, options.order)
    of_sources = (o.stages or o.max_concurrent for o in observation.changed.values())
    return bool(any(own) or any(of_sources) or selection.pause_period)
