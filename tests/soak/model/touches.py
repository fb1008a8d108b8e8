"""When restamp's writes to workloads were on their way, as the network shows it."""

import math
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Lock

# The API server may go on with a request whose sender has gone.
_LONGEST_REQUEST = 60


@dataclass
class _Touch:
    name: str
    # A revision that the store had reached when it was sent.
    revision: int
    ended: float = math.inf


class Touches:
    """The webhook reads live, so a touch cannot take content that had gone before it was sent."""

    def __init__(self):
        self._revision, self._open, self._lock = 0, [], Lock()

    def stored(self, revision):
        self._revision = max(self._revision, revision)

    @contextmanager
    def sending(self, name, now):
        """Yields a function to call once the API server has answered."""
        with self._lock:
            self._open.append(touch := _Touch(name, self._revision))
        answered = []
        try:
            yield lambda: answered.append(True)
        finally:
            touch.ended = now() + (0 if answered else _LONGEST_REQUEST)

    def forget_until(self, time):
        """The model has seen all that was stored by then."""
        with self._lock:
            self._open = [touch for touch in self._open if touch.ended >= time]

    def rewind(self, revision):
        self._revision = revision
        for touch in self._open:
            touch.revision = min(touch.revision, revision)

    def earliest_read(self, name):
        return min((touch.revision for touch in self._open if touch.name == name), default=0)
