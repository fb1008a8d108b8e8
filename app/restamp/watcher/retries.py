"""Back-off for each thing that the watcher does to a workload. One failing never delays another."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from restamp.errors import ApiError
from restamp.kube.client import backoff
from restamp.model.conditions import Condition, Reason

# One failure is usually a race with another writer, and not worth anyone's attention.
_REPORT_AFTER = 2


class RetryError(Exception):
    """An action has failed. With no condition, the cause is only a cache that is behind."""

    def __init__(
        self, condition: Condition | None, at_least: float = 0, longest: float = 30
    ) -> None:
        self.condition, self.at_least, self.longest = condition, at_least, longest


@contextmanager
def retried(reason: Reason, what: str) -> Iterator[None]:
    """Turns the API's refusal into a retry, reported as "cannot `what`"."""
    try:
        yield
    except ApiError as error:
        raise RetryError(cannot(reason, what, error), error.retry_after) from None


def cannot(reason: Reason, what: str, error: ApiError) -> Condition:
    return Condition(reason, f"cannot {what}, and will try again: {error}")


class _Failures(NamedTuple):
    times: int
    retry_at: float
    # The API server's own Retry-After, which nothing cuts short.
    not_before: float
    condition: Condition | None


class Retries:
    __slots__ = ("_failing",)

    def __init__(self) -> None:
        self._failing: dict[str, _Failures] = {}

    def failed(self, action: str, error: RetryError, now: float) -> float:
        times = self.count(action) + 1
        delay = backoff(times, longest=error.longest, at_least=error.at_least)
        self._failing[action] = _Failures(times, now + delay, now + error.at_least, error.condition)
        return delay

    def count(self, action: str) -> int:
        return self._failing[action].times if action in self._failing else 0

    def wait(self, action: str, now: float) -> float:
        return self._failing[action].retry_at - now if action in self._failing else 0

    def hurry(self) -> None:
        self._failing = {a: f._replace(retry_at=f.not_before) for a, f in self._failing.items()}

    def keep_only(self, actions: Collection[str | None]) -> None:
        if self._failing:
            self._failing = {a: f for a, f in self._failing.items() if a in actions}

    def conditions(self) -> dict[str, Condition]:
        failing = self._failing.items()
        return {a: f.condition for a, f in failing if f.condition and f.times >= _REPORT_AFTER}
