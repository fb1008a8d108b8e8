"""Holds delay a rolling touch. Each is a pure function; they rank in the order of this file."""

import math
from collections.abc import Callable

from restamp.features.csi.rotation import RESTLESS_ROLLOUTS
from restamp.model import names
from restamp.model.conditions import Condition, Reason, held
from restamp.model.options import SOURCE_PACING
from restamp.model.text import listing, quoted
from restamp.model.times import format_duration
from restamp.stamp.observation import Facts
from restamp.stamp.record import pause_after

_HoldRule = Callable[[Facts, float], Condition | None]
_LONGEST_REASON = 200
_RULES: list[_HoldRule] = []
_OWN = [names.PREFIX + n for n in ("hold", "settle", "min-interval", "window", "bake", "order")]


def holds_on(facts: Facts, now: float) -> list[Condition]:
    """Every hold that a config change meets now."""
    if facts.selection.observes:
        return [Condition(Reason.WOULD_ROLL, "restamp would roll it, but only observes it")]
    # A command may know of sources that the server has not seen: those in a plan's files.
    rules = (
        _RULES if facts.known_holds is None else [_unreadable, held_source, _brings_back_rejected]
    )
    return [*(facts.known_holds or ()), *filter(None, (rule(facts, now) for rule in rules))]


def written_by(writers: tuple[str, ...]) -> str:
    return f" (written by {listing(writers)})" if writers else ""


def _hold(rule: _HoldRule) -> _HoldRule:
    _RULES.append(rule)
    return rule


def _until(reason: Reason, why: str, until: float, now: float) -> Condition | None:
    return held(reason, why, until) if now < until else None


@_hold
def frozen(facts: Facts, now: float) -> Condition | None:
    if not ((freeze := facts.selection.freeze) and freeze.is_in_force(now)):
        return None
    why = f"by restamp.dev/freeze on namespace {freeze.namespace}"
    why += f" ({quoted(freeze.reason, _LONGEST_REASON)})" if freeze.reason else ""
    return held(Reason.FROZEN, why, None if freeze.until == math.inf else freeze.until)


@_hold
def _unreadable(facts: Facts, now: float) -> Condition | None:
    """Whoever wrote it wanted some limit, so rolling freely would be the worse guess."""
    problems = [facts.selection.options.problems.get(key) for key in _OWN]
    problems += [o.problems.get(key) for o in facts.changed.values() for key in SOURCE_PACING]
    if (period := facts.selection.pause_period) and period.problem:
        problems.append(f"pause-period: {period.problem}")
    problem = next(filter(None, problems), None)
    return held(Reason.UNREADABLE_HOLD, f"until this is put right: {problem}") if problem else None


@_hold
def held_by_hand(facts: Facts, now: float) -> Condition | None:
    if facts.hold_all or facts.selection.options.hold:
        return held(Reason.HELD, "by --hold" if facts.hold_all else "by restamp.dev/hold")
    return None


@_hold
def held_source(facts: Facts, now: float) -> Condition | None:
    """Also against a change of another source, whose rollout would deliver this one."""
    which = facts.named(source for source, options in facts.changed.items() if options.hold)
    return held(Reason.HELD, f"by restamp.dev/hold on {which}") if which else None


@_hold
def _canary(facts: Facts, now: float) -> Condition | None:
    """A new stamp would restart the steps, and send a rejected image back to traffic."""
    is_harmless = facts.selection.restarts or facts.record.differs_only_in_config
    if facts.progress.canary and not is_harmless:
        return held(Reason.CANARY, f"because {facts.progress.canary}")
    return None


@_hold
def _rejected(facts: Facts, now: float) -> Condition | None:
    if facts.is_rejected:
        return held(Reason.REJECTED, "because this content was rolled back before")
    return None


@_hold
def _brings_back_rejected(facts: Facts, now: float) -> Condition | None:
    """A change to any one of the sources that were rolled back from may be the correction."""
    if not facts.rejected or any(source in facts.changed for source in facts.rejected):
        return None
    why = f"because a rollout would bring back {facts.named(sorted(facts.rejected))}, which was"
    return held(Reason.REJECTED, f"{why} rolled back; correct that, or run restamp roll")


@_hold
def _restless(facts: Facts, now: float) -> Condition | None:
    """It has no end, since each new pod would only start the next round."""
    if not facts.restless or len(facts.restless) < len(facts.changed):
        return None
    why = (
        f"because {facts.named(facts.restless)} has rotated again soon after each of the last "
        f"{RESTLESS_ROLLOUTS} rollouts, as versions do that differ at every poll; run restamp "
        'roll, or set restamp.dev/csi to "false"'
    )
    return held(Reason.FLAPPING, why)


@_hold
def _flapping(facts: Facts, now: float) -> Condition | None:
    if (last := facts.record.rollout) and last.flaps:
        why = f"because its config keeps changing{written_by(facts.writers)}"
        return _until(Reason.FLAPPING, why, last.time + pause_after(last), now)
    return None


@_hold
def _pause_period(facts: Facts, now: float) -> Condition | None:
    if not (period := facts.selection.pause_period):
        return None
    why = f"for Reloader's pause-period of {period.written}"
    return _until(Reason.PAUSE_PERIOD, why, (facts.stale_since or now) + period.seconds, now)


@_hold
def _min_interval(facts: Facts, now: float) -> Condition | None:
    if not (facts.record.rollout and (interval := facts.selection.options.min_interval)):
        return None
    why = f"by restamp.dev/min-interval of {format_duration(interval)}"
    # The record's time is rounded down to the second.
    return _until(Reason.MIN_INTERVAL, why, facts.record.rollout.time + 1 + interval, now)


@_hold
def _window(facts: Facts, now: float) -> Condition | None:
    window = facts.selection.options.window
    if window and ((opens := window.opens(now)) is None or opens > now):
        return held(Reason.OUTSIDE_WINDOW, "by restamp.dev/window", opens)
    return None


@_hold
def _gate(facts: Facts, now: float) -> Condition | None:
    return facts.at_gate
