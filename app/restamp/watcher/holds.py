"""Holds delay a rolling touch. Each is a pure function; they rank in the order of this file."""

import math
from collections.abc import Callable

from restamp.features.csi.rotation import FLAPPING_ROLLOUTS
from restamp.model import names
from restamp.model.conditions import Condition, Reason, held
from restamp.model.options import SOURCE_PACING
from restamp.model.text import listing, quoted
from restamp.model.times import format_duration
from restamp.stamp.observation import Observation
from restamp.stamp.record import pause_after

_HoldRule = Callable[[Observation, float], Condition | None]
_LONGEST_REASON = 200
_RULES: list[_HoldRule] = []
_OWN = [names.PREFIX + n for n in ("hold", "settle", "min-interval", "window", "bake", "order")]


def holds_on(observation: Observation, now: float) -> list[Condition]:
    """Every hold that a config change meets now."""
    if observation.selection.observes:
        return [Condition(Reason.WOULD_ROLL, "restamp would roll it, but only observes it")]
    # A command may know of sources that the server has not seen: those in a plan's files.
    rules = (
        _RULES
        if observation.known_holds is None
        else [_unreadable, held_source, _brings_back_rejected]
    )
    return [
        *(observation.known_holds or ()),
        *filter(None, (rule(observation, now) for rule in rules)),
    ]


def written_by(writers: tuple[str, ...]) -> str:
    return f" (written by {listing(writers)})" if writers else ""


def _hold(rule: _HoldRule) -> _HoldRule:
    _RULES.append(rule)
    return rule


def _until(reason: Reason, why: str, until: float, now: float) -> Condition | None:
    return held(reason, why, until) if now < until else None


@_hold
def frozen(observation: Observation, now: float) -> Condition | None:
    if not ((freeze := observation.selection.freeze) and freeze.is_in_force(now)):
        return None
    why = f"by restamp.dev/freeze on namespace {freeze.namespace}"
    why += f" ({quoted(freeze.reason, _LONGEST_REASON)})" if freeze.reason else ""
    return held(Reason.FROZEN, why, None if freeze.until == math.inf else freeze.until)


@_hold
def _unreadable(observation: Observation, now: float) -> Condition | None:
    """Whoever wrote it wanted some limit, so rolling freely would be the worse guess."""
    problems = [observation.selection.options.problems.get(key) for key in _OWN]
    problems += [o.problems.get(key) for o in observation.changed.values() for key in SOURCE_PACING]
    if (period := observation.selection.pause_period) and period.problem:
        problems.append(f"pause-period: {period.problem}")
    problem = next(filter(None, problems), None)
    return held(Reason.UNREADABLE_HOLD, f"until this is put right: {problem}") if problem else None


@_hold
def held_by_hand(observation: Observation, now: float) -> Condition | None:
    if observation.hold_all or observation.selection.options.hold:
        return held(Reason.HELD, "by --hold" if observation.hold_all else "by restamp.dev/hold")
    return None


@_hold
def held_source(observation: Observation, now: float) -> Condition | None:
    """Also against a change of another source, whose rollout would deliver this one."""
    which = observation.named(
        source for source, options in observation.changed.items() if options.hold
    )
    return held(Reason.HELD, f"by restamp.dev/hold on {which}") if which else None


@_hold
def _canary(observation: Observation, now: float) -> Condition | None:
    """A new stamp would restart the steps, and send a rejected image back to traffic."""
    is_harmless = observation.selection.restarts or observation.record.differs_only_in_config
    if observation.progress.canary and not is_harmless:
        return held(Reason.CANARY, f"because {observation.progress.canary}")
    return None


@_hold
def _rejected(observation: Observation, now: float) -> Condition | None:
    if observation.is_rejected:
        return held(Reason.REJECTED, "because this content was rolled back before")
    return None


@_hold
def _brings_back_rejected(observation: Observation, now: float) -> Condition | None:
    """A change to any one of the sources that were rolled back from may be the correction."""
    if not observation.rejected or any(
        source in observation.changed for source in observation.rejected
    ):
        return None
    which = observation.named(sorted(observation.rejected))
    why = f"because a rollout would bring back {which}, which was"
    return held(Reason.REJECTED, f"{why} rolled back; correct that, or run restamp roll")


@_hold
def _restless(observation: Observation, now: float) -> Condition | None:
    """It has no end, since each new pod would only start the next round."""
    if not observation.flapping or len(observation.flapping) < len(observation.changed):
        return None
    which = observation.named(observation.flapping)
    why = (
        f"because {which} has rotated again soon after each of the last "
        f"{FLAPPING_ROLLOUTS} rollouts, as versions do that differ at every poll; run restamp "
        'roll, or set restamp.dev/csi to "false"'
    )
    return held(Reason.FLAPPING, why)


@_hold
def _flapping(observation: Observation, now: float) -> Condition | None:
    if (last := observation.record.rollout) and last.flaps:
        why = f"because its config keeps changing{written_by(observation.writers)}"
        return _until(Reason.FLAPPING, why, last.time + pause_after(last), now)
    return None


@_hold
def _pause_period(observation: Observation, now: float) -> Condition | None:
    if not (period := observation.selection.pause_period):
        return None
    why = f"for Reloader's pause-period of {period.written}"
    return _until(Reason.PAUSE_PERIOD, why, (observation.stale_since or now) + period.seconds, now)


@_hold
def _min_interval(observation: Observation, now: float) -> Condition | None:
    if not (
        observation.record.rollout and (interval := observation.selection.options.min_interval)
    ):
        return None
    why = f"by restamp.dev/min-interval of {format_duration(interval)}"
    # The record's time is rounded down to the second.
    return _until(Reason.MIN_INTERVAL, why, observation.record.rollout.time + 1 + interval, now)


@_hold
def _window(observation: Observation, now: float) -> Condition | None:
    window = observation.selection.options.window
    if window and ((opens := window.opens(now)) is None or opens > now):
        return held(Reason.OUTSIDE_WINDOW, "by restamp.dev/window", opens)
    return None


@_hold
def _scheduler(observation: Observation, now: float) -> Condition | None:
    return observation.waits_for_turn
