"""A namespace's freeze: no config rollout starts there, whatever its workloads say."""

import math
from contextlib import suppress
from typing import NamedTuple

from restamp.core.model.values import BadValueError, boolean
from restamp.core.util.durations import parse_rfc3339
from restamp.core.util.objects import quoted


class Freeze(NamedTuple):
    until: float
    # Whose annotation it is.
    namespace: str
    reason: str = ""

    def is_in_force(self, now: float) -> bool:
        return now < self.until


def parse_end(value: str) -> float:
    with suppress(BadValueError):
        return math.inf if boolean(value) else 0
    try:
        return parse_rfc3339(value)
    except ValueError:
        # Whoever wrote it wanted something stopped.
        raise BadValueError(
            f'{quoted(value)} counts as "true"; write true, false, or an RFC 3339 end such as '
            "2030-01-31T02:00:00Z",
            usable=math.inf,
        ) from None


def longest(*freezes: Freeze | None) -> Freeze | None:
    return max(filter(None, freezes), default=None)
