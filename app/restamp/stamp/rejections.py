"""A consumer's failure on a source's value. A SourceStatus keeps it until the value changes."""

from collections.abc import Callable
from dataclasses import dataclass

from restamp.model.source import SourceId, WatchedKeys
from restamp.stamp.record import Time


@dataclass(frozen=True, slots=True)
class Rejection:
    # The consumer, which may be gone by now.
    kind: str
    namespace: str
    name: str
    # The keys that it read, and their digest.
    keys: WatchedKeys
    digest: str
    failure: str
    began: Time
    order: int = 0
    was_unhealthy: bool = False


class Rejections:
    """Those of every source."""

    def __init__(self) -> None:
        self._by_source: dict[SourceId, tuple[Rejection, ...]] = {}
        self.listeners: list[Callable[[SourceId], None]] = []

    def of(self, source: SourceId) -> tuple[Rejection, ...]:
        return self._by_source.get(source, ())

    def set(self, source: SourceId, rejections: tuple[Rejection, ...]) -> None:
        if rejections == self.of(source):
            return
        self._by_source[source] = rejections
        if not rejections:
            del self._by_source[source]
        for listener in self.listeners:
            listener(source)
