"""A WorkloadStatus's `status`, as the leader writes it and as replicas and commands read it."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cache

from pydantic import TypeAdapter, ValidationError

from restamp.evidence.history import History
from restamp.model.conditions import Condition
from restamp.model.objects import Json
from restamp.model.options import NamespaceOptions
from restamp.model.source import SourceId
from restamp.model.workload import Workload
from restamp.stamp.record import ABSENT
from restamp.stamp.state import NO_STATE, WorkloadState
from restamp.watcher.explanation import Explanation
from restamp.watcher.status import Status, WorkloadStatus

# Well below what etcd takes.
_MOST_BYTES = 900_000
_LONGEST_MESSAGE = 1024


@dataclass(frozen=True, slots=True)
class About:
    kind: str
    name: str
    uid: str
    generation: int


@dataclass(frozen=True, slots=True)
class Basis:
    """A source that the answer rests on."""

    source: SourceId
    # The live state of its history, by `state_id`, or its resourceVersion. Empty if not known.
    state: str = ""
    # If it is watched: since when, and a short hash of the keys that have counted since.
    since: float | None = None
    keys: str = ""


@dataclass(frozen=True, slots=True)
class StoredStatus:
    workload: About
    status: WorkloadStatus
    detail: str
    # What the answer is about, besides the generation: see `revision_of` and `settings_of`.
    revision: str
    settings: str
    phase: str
    # The installation that wrote it: the id of its key, and where its Lease is.
    key: str
    home: str
    sources: tuple[Basis, ...] = ()
    changed: tuple[str, ...] = ()
    since: str | None = None
    until: str | None = None
    reasons: tuple[Condition, ...] = ()
    explanation: Explanation = field(default_factory=Explanation)
    state: WorkloadState = NO_STATE

    @property
    def word(self) -> Status:
        return Status(self.status, self.detail, self.changed, self.since, self.until)


def state_id(history: History, namespace: str) -> str:
    """What the statuses in a namespace call the source's live state.

    It stays when only the source's labels change, so those cost a workload no write. A command then
    needs the SourceStatus to check it, and another namespace may have none.
    """
    is_near = history.source.namespace == namespace
    return (history.live.version if is_near else history.version) or ABSENT


def revision_of(workload: Workload) -> str:
    """Differs when a stored word may no longer hold. Not every such write raises the generation."""
    given = (workload.own_options or workload.options).given
    return _short_hash(workload.generation, workload.record, sorted(given.items()))


def settings_of(namespace: NamespaceOptions) -> str:
    return _short_hash(
        namespace.label, sorted({**namespace.defaults.given, **namespace.own.given}.items())
    )


def _short_hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:10]


def encode_status(stored: StoredStatus) -> bytes:
    reasons = tuple(replace(c, message=c.message[:_LONGEST_MESSAGE]) for c in stored.reasons)
    stored = replace(stored, detail=stored.detail[:_LONGEST_MESSAGE], reasons=reasons)
    if len(encoded := _schema().dump_json(stored, exclude_defaults=True)) <= _MOST_BYTES:
        return encoded
    sources = [replace(s, references=[]) for s in stored.explanation.sources if s.watched]
    cut = ["too many sources to list: only the watched ones are shown, without their references"]
    explanation = replace(stored.explanation, sources=sources, notices=cut)
    return _schema().dump_json(replace(stored, explanation=explanation), exclude_defaults=True)


def decode_status(status: Json) -> StoredStatus | None:
    try:
        return _schema().validate_python(status)
    except ValidationError:
        return None


@cache
def _schema() -> TypeAdapter[StoredStatus]:
    """Built on first use: that is slow, and not every command needs it."""
    return TypeAdapter(StoredStatus)
