"""Waits for a workload's sources to go quiet, so that one release rolls once."""

from typing import NamedTuple

# A source that never goes quiet must not starve its workloads.
PATIENCE = 15


class Burst(NamedTuple):
    """A run of changes to one workload's sources, none more than the settle time apart."""

    state: int
    began: float
    last: float

    def after(self, state: int, now: float, settle: float) -> "Burst":
        if state == self.state:
            return self
        return Burst(state, self.began if now - self.last < settle else now, now)

    def ends(self, settle: float) -> float:
        return min(self.last + settle, self.began + PATIENCE * settle)
