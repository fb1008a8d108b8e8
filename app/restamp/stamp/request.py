"""What a write asks of the webhook, and what the webhook answers. Both travel as text."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, StrEnum

from restamp.model.source import SourceId
from restamp.model.workload import Workload
from restamp.stamp.record import Record
from restamp.stamp.stored import record_or_empty

WARNING_PREFIX = "restamp: "
_DELIVERED, _STAGED, _ROLL_BACK = "restamp-has-", "restamp-stage-", "restamp-rollback-"
_REFRESH, _FORCED_REFRESH = "restamp-refresh-", "restamp-force-refresh-"
_LONGEST_MANAGER = 128


class TouchRequest(Enum):
    """The value is the field manager."""

    ROLL = "restamp-roll"
    # A rolling touch that passes a freeze.
    FORCE = "restamp-force"
    RECORD = "restamp"
    # In a dry run: show that the webhook is reached.
    PROBE = "restamp-probe"
    # `kubectl rollout undo` names no field manager.
    UNNAMED = ""


@dataclass(frozen=True)
class Refresh:
    """Roll although the record agrees, because the pods lack a change of this source."""

    # Names the stamp and the rollout that it replaces, so that a repeat rolls nothing.
    replaces: str
    source_hash: str
    # As in `Staged`, or empty.
    sources_hash: str = ""
    # The source's short name, which may be cut short.
    name: str = ""
    is_forced: bool = False

    @classmethod
    def of(cls, workload: Workload, source: SourceId, is_forced: bool = False) -> "Refresh":
        name = source.seen_from(workload.id.namespace)
        replaces = last_rollout_id(workload.stamp, record_or_empty(workload))
        return cls(replaces, _short_hash(*source), "", name, is_forced)

    @classmethod
    def parse(cls, rest: str, is_forced: bool) -> "Refresh":
        replaces, source_hash, sources_hash, name, *_ = (*rest.split(":", 3), "", "", "")
        return cls(replaces, source_hash, sources_hash, name, is_forced)

    def is_for(self, source: SourceId) -> bool:
        return self.source_hash == _short_hash(*source)

    @property
    def value(self) -> str:
        parts = ":".join((self.replaces, self.source_hash, self.sources_hash, self.name))
        return f"{_FORCED_REFRESH if self.is_forced else _REFRESH}{parts}"[:_LONGEST_MANAGER]


def last_rollout_id(stamp: str | None, record: Record) -> str:
    """Differs after every rollout, also one by `restartAt` or a new image, which move no stamp."""
    number = record.rollout and record.rollout.number
    return _short_hash(stamp or "", str(number), str(record.replaced))


def _short_hash(*parts: str) -> str:
    return hashlib.sha256("/".join(parts).encode()).hexdigest()[:10]


@dataclass(frozen=True)
class Delivered:
    """Every pod has the sources with this hash, although no write of the template showed it."""

    sources_hash: str

    @property
    def value(self) -> str:
        return _DELIVERED + self.sources_hash


@dataclass(frozen=True)
class Staged:
    """Roll only if the sources still have this hash: a later value has passed no stage."""

    sources_hash: str

    @property
    def value(self) -> str:
        return _STAGED + self.sources_hash


@dataclass(frozen=True)
class RollBack:
    """Go back to the revision with this stamp."""

    # As in `Refresh`.
    replaces: str
    stamp: str

    @property
    def value(self) -> str:
        return f"{_ROLL_BACK}{self.replaces}:{self.stamp}"[:_LONGEST_MANAGER]


AnyTouchRequest = TouchRequest | Refresh | Delivered | Staged | RollBack
_REQUESTS = {request.value: request for request in TouchRequest}
_BY_PREFIX: dict[str, Callable[[str], AnyTouchRequest]] = {
    _REFRESH: lambda rest: Refresh.parse(rest, is_forced=False),
    _FORCED_REFRESH: lambda rest: Refresh.parse(rest, is_forced=True),
    _DELIVERED: Delivered,
    _STAGED: Staged,
    _ROLL_BACK: lambda rest: RollBack(*rest.partition(":")[::2]),
}


def parse_request(field_manager: str) -> AnyTouchRequest | None:
    """The request in a field manager's name. None if the write is not restamp's."""
    for prefix, make in _BY_PREFIX.items():
        if field_manager.startswith(prefix):
            return make(field_manager.removeprefix(prefix))
    return _REQUESTS.get(field_manager)


def plain(request: AnyTouchRequest | None) -> AnyTouchRequest | None:
    """The basic request of which this one is a variant: ROLL, RECORD, or itself."""
    if request is TouchRequest.FORCE or isinstance(request, Refresh | Staged):
        return TouchRequest.ROLL
    return TouchRequest.RECORD if isinstance(request, Delivered) else request


def staged_hash(request: AnyTouchRequest | None) -> str:
    """For a touch that a stage sent: the hash that the sources must still have."""
    return request.sources_hash if isinstance(request, Staged | Refresh) else ""


class WarningCode(StrEnum):
    """The words that a warning begins with. The watcher and the commands go by them."""

    READ_FAILED = "could not read the config in time; restamp will catch up by itself"
    NO_SNAPSHOT = "no snapshot of"
    OBSERVED = "not rolled: restamp only observes this workload"
    FROZEN = "not rolled: restamp.dev/freeze is set; restamp roll --force passes it"
    SUPERSEDED = "not rolled: its config has changed again, and starts again at the first stage"
    TOO_LARGE = "not updated: the annotations would pass the 256 KiB that Kubernetes allows"


def warnings_with(code: WarningCode, warnings: Iterable[str]) -> list[str]:
    """Of the warnings in the API server's reply, restamp's with that code."""
    return [w.removeprefix(WARNING_PREFIX) for w in warnings if w.startswith(WARNING_PREFIX + code)]
