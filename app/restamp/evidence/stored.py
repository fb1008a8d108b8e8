"""A history as a SourceStatus stores it."""

from sys import intern
from typing import Annotated, Any

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from restamp.evidence.history import BEFORE, NO_COPIES, NO_NODES, History, State, StateKind
from restamp.model.objects import Json, mapping
from restamp.model.source import SourceId

# A later time overflows a date.
_Time = Annotated[float, Field(ge=0, lt=2**35)]


class _State(BaseModel):
    kind: StateKind
    earliest: _Time = 0
    since: _Time = 0
    version: str = ""
    uid: str = ""
    digests: dict[str, str] = {}
    has_every_key: bool = False
    is_immutable: bool = False
    was_absent: bool = False
    writers: dict[str, str] = {}
    writes: dict[str, FiniteFloat] = {}
    expires: _Time = 0

    @classmethod
    def of(cls, state: State) -> "_State":
        return cls.model_validate(state._asdict())

    def state(self) -> State:
        # Pydantic copies each empty default, and a large cluster has thousands.
        given: dict[str, Any] = {name: value for name, value in vars(self).items() if value}
        return State(**given)


class _History(BaseModel):
    key: str
    # Without the first, which is always the time before the history.
    states: list[_State]
    nodes: list[str] = []
    pods_before: FiniteFloat | None = None
    holds_unseen: bool | None = False
    copies: dict[str, _State] = {}


def encode_history(history: History) -> Json:
    """The fields of a SourceStatus's `status` that hold its history."""
    stored = _History(
        key=history.key_id,
        states=[_State.of(state) for state in history.states[1:]],
        nodes=sorted(history.nodes),
        pods_before=history.pods_before,
        holds_unseen=history.holds_unseen,
        copies={name: _State.of(state) for name, state in sorted(history.copies.items())},
    )
    return {
        "source": {"kind": history.source.kind, "name": history.source.name},
        "resourceVersion": history.version,
        "history": stored.model_dump(mode="json", exclude_defaults=True),
    }


def decode_history(source: SourceId, status: Json) -> History | None:
    """None if it is unreadable, is another source's, or does not end in a known state."""
    try:
        stored = _History.model_validate(status.get("history"))
    except ValidationError:
        return None
    if mapping(status, "source") != {"kind": source.kind, "name": source.name}:
        return None
    version, times = status.get("resourceVersion", ""), [state.since for state in stored.states]
    if not isinstance(version, str) or times != sorted(times):
        return None
    history = History(
        source,
        (BEFORE, *(state.state() for state in stored.states)),
        version,
        intern(stored.key),
        frozenset(stored.nodes) or NO_NODES,
        stored.pods_before,
        stored.holds_unseen,
        {name: state.state() for name, state in stored.copies.items()} or NO_COPIES,
    )
    return history if history.live.is_known else None
