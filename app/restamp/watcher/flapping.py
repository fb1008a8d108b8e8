"""The flap guard. After several rollouts in a row, it delays the next a little.

A loop's next change then comes later too, and an outside schedule's does not. The delay doubles
only for as long as the changes follow it.
"""

from dataclasses import replace
from itertools import pairwise
from statistics import median_low

from restamp.stamp.state import Flaps

# It begins after so many rollouts within so many seconds.
ROLLOUTS, WITHIN = 5, 3600
_FIRST_DELAY, _FIRST_PAUSE, _LONGEST_PAUSE = 6, 10, 600
# A source that never goes quiet is rolled for about this often, and up to this long after a hold.
_NEVER_QUIET = 32
# A change that comes this soon after a rollout gives no time to tell a schedule by.
_AT_ONCE = 5


def after_rollout(last: Flaps | None, now: int) -> Flaps:
    if last is None:
        return Flaps(now)
    gap, usual, pause = now - last.time, usual_gap(last), pause_after(last)
    slack = _NEVER_QUIET if usual <= _NEVER_QUIET else (pause - usual) / 2
    if last.count and pause - 1 <= gap <= pause + slack:
        return Flaps(now, last.earlier, last.count + 1)
    # Once a delay has shown that it is no loop, the count begins again.
    times = (*last.earlier, last.time) if last.count < 2 else ()
    earlier = tuple(t for t in times if now - t <= WITHIN)[1 - ROLLOUTS :]
    rollout = Flaps(now, earlier)
    is_regular = len(earlier) == ROLLOUTS - 1 and gap <= 2 * usual_gap(rollout) + _NEVER_QUIET
    return replace(rollout, count=int(is_regular))


def usual_gap(rollout: Flaps) -> int:
    """The seconds between its rollouts before the guard delayed any."""
    return median_low([max(b - a, 0) for a, b in pairwise(rollout.earlier)] or [0])


def pause_after(rollout: Flaps) -> int:
    """The seconds from this rollout to the next, if the guard delays that."""
    if not rollout.count:
        return 0
    usual, doublings = min(usual_gap(rollout), WITHIN), min(rollout.count - 1, 16)
    pause = max(_FIRST_PAUSE << doublings, usual + (_FIRST_DELAY << doublings))
    return min(pause, max(_LONGEST_PAUSE, 4 * usual))


def follows_delay(rollout: Flaps, changed: float, now: float) -> bool:
    """Whether a change, which is ready to roll now, came as long after the rollout as ever.

    A schedule's comes sooner, by as much as that rollout was delayed.
    """
    usual, lag = usual_gap(rollout), changed - rollout.time
    delay = max(pause_after(replace(rollout, count=rollout.count - 1)) - usual, _FIRST_DELAY)
    is_early = lag > _AT_ONCE and now - rollout.time < usual - delay / 2
    return not is_early and lag <= 1.25 * usual + _NEVER_QUIET


def is_only_a_probe(rollout: Flaps) -> bool:
    """Whether the next delay is the first, of changes that may well come by a schedule."""
    return rollout.count == 1 and usual_gap(rollout) > _FIRST_PAUSE
