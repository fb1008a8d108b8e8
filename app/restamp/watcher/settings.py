"""The flags that bear on the watcher."""

from collections.abc import Sequence
from typing import NamedTuple

from restamp.stamp.observation import HoldRule


class WatcherSettings(NamedTuple):
    settle: float
    # Touches a second.
    rate: float
    hold_all: bool
    holds: Sequence[HoldRule]
