"""What the watcher remembers of a workload between reconciles, and the waits that follow."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from restamp.stamp.compare import Comparison
from restamp.stamp.observation import Observation
from restamp.watcher.retries import Retries
from restamp.watcher.settle import Debounce, settle_between_waves

_POLL_FOR_WRITE_EVERY = 0.1
_TIME_TO_CREATE = 60.0
# A source that is always about to be rewritten must not keep a workload from ever rolling.
_LONGEST_WAIT_FOR_WRITE = 30.0


@dataclass(slots=True)
class ReconcileState:
    """Only timing. Losing it delays work and loses none."""

    debounce: Debounce | None = None
    # Its sources have not changed for the settle time.
    is_quiet: bool = True
    stale_since: float | None = None
    awaits_write_since: float | None = None
    retries: Retries = field(default_factory=Retries)
    touch_warnings: Sequence[str] = ()
    is_managed: bool = False
    # As in the last Observation. None unless the workload is current.
    same_since: float | None = None
    # Whether this replica was the leader at the last reconcile.
    was_led: bool = False
    # The scheduler let it start, and its touch failed. That may have been stored all the same.
    may_have_started: bool = False
    # Since when each entry of its lists has selected nothing.
    doubted_since: dict[str, float] | None = None

    def doubts_count_in(self, doubts: Sequence[str], now: float) -> float:
        """Seconds until the sources that these warnings miss have had time to be created."""
        before = self.doubted_since or {}
        self.doubted_since = {doubt: before.get(doubt, now) for doubt in doubts} or None
        return max(self.doubted_since.values()) + _TIME_TO_CREATE - now if self.doubted_since else 0

    def settles_in(
        self, observation: Observation, diff: Comparison, usual: float, now: float
    ) -> float:
        """Seconds until its sources count as quiet. `now` is by the monotonic clock."""
        content = hash((diff.state(), *observation.unrecorded))
        settle = _settle_time(observation, usual)
        debounce = self.debounce or Debounce(content, now, now)
        if content != debounce.state:
            self.retries.hurry()  # new content deserves a prompt try
        debounce = debounce.after(content, now, settle)
        wait = debounce.ends(settle) - now if observation.changed or observation.missing else 0
        self.debounce = debounce._replace(is_awaited=wait > 0)
        self.is_quiet = debounce.is_quiet(now, settle)
        if wait > 0 or not observation.changed:
            return wait
        self.awaits_write_since = (
            (self.awaits_write_since or now) if observation.expects_write else None
        )
        if self.awaits_write_since and now - self.awaits_write_since < _LONGEST_WAIT_FOR_WRITE:
            return _POLL_FOR_WRITE_EVERY
        return wait

    def rolled(self, now: float) -> None:
        """A change that comes right after a rollout gets the full settle time again."""
        if self.debounce:
            self.debounce, self.stale_since = self.debounce._replace(began=now), None


def _settle_time(observation: Observation, usual: float) -> float:
    if (settle := observation.selection.options.settle) is None:
        sources = [options.given for options in observation.changed.values()]
        own = observation.workload.options.given
        settle = max(usual, settle_between_waves(own, [*sources, *observation.made_from]))
    return max(settle, observation.least_settle)
