"""Waits for a workload's sources to go quiet, so that one deployment of several rolls once."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from restamp.model.names import HELM_HOOK, SYNC_HOOK, SYNC_WAVE

# A workload waits at most so many settle times for a source that never goes quiet.
PATIENCE = 15


class Debounce(NamedTuple):
    """A run of changes to one workload's sources, none more than the settle time apart."""

    state: int
    began: float
    last: float
    # A workload is waiting for it to end, so a reconcile that comes late must not restart it.
    is_awaited: bool = False

    def after(self, state: int, now: float, settle: float) -> "Debounce":
        if state == self.state:
            return self
        goes_on = self.is_awaited or now - self.last < settle
        return Debounce(state, self.began if goes_on else now, now, self.is_awaited)

    def is_quiet(self, now: float, settle: float) -> bool:
        return now >= self.last + settle

    def ends(self, settle: float) -> float:
        return min(self.last + settle, self.began + PATIENCE * settle)


# Argo CD pauses 2 s after each wave. This covers a few waves, and the time to apply them.
_BETWEEN_WAVES = 10.0


def settle_between_waves(
    workload: Mapping[str, str], changed: Iterable[Mapping[str, str]]
) -> float:
    """The least settle time, by the annotations of a workload and of its changed sources."""
    return _BETWEEN_WAVES if any(_order(source) < _order(workload) for source in changed) else 0


def _order(given: Mapping[str, str]) -> tuple[bool, int]:
    """What sorts lower is applied earlier. With no annotation, an object is in wave 0."""
    wave = given.get(SYNC_WAVE, "")
    is_number = re.fullmatch(r"[+-]?[0-9]{1,18}", wave)
    is_early = "PreSync" in given.get(SYNC_HOOK, "") or is_early_helm_hook(given)
    return not is_early, int(wave) if is_number else 0


def is_early_helm_hook(given: Mapping[str, str]) -> bool:
    """Whether Helm writes it before the rest of its release, as for `pre-upgrade`."""
    return "pre-" in given.get(HELM_HOOK, "")
