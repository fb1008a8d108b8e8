"""What one container has of one source. `new` needs proof: people revoke credentials on it."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from restamp.evidence.history import Bound, History
from restamp.model.pod import Container, Pod
from restamp.model.references import Reference
from restamp.model.source import WatchedKeys
from restamp.model.times import timestamp
from restamp.model.writes import last_written

# For clocks that differ, and for a kubelet whose cache of the source lags.
MARGIN = 5.0
# A kubelet refreshes mounted files every 60 to 90 s.
REFRESH_PERIOD = 90.0


class Has(StrEnum):
    """Of several answers for one container, the earliest here wins."""

    OLD = "old"
    UNKNOWN = "unknown"
    NEW = "new"


class UnknownReason(StrEnum):
    """What keeps an answer from being `new`, where that decides what to do about it."""

    UNREAD = "unread"
    UNDATED = "undated"
    IMMUTABLE = "immutable"
    FILE = "file"
    TEMPLATE = "template"


class Answer(NamedTuple):
    has: Has
    evidence: str
    unknown_reason: UnknownReason | None = None
    # It started before the last write of its keys, whether or not that changed them.
    is_older: bool = False


class Use(NamedTuple):
    """One way in which a container reads the source."""

    pod: Pod
    container: Container
    reference: Reference
    keys: WatchedKeys
    # Its owner says that the program reads its files again when they change.
    rereads_files: bool = False


def judge(uses: Sequence[Use], history: History, now: float) -> Answer:
    """The answer for one container, over all the ways in which it reads the source."""
    answers = [_judge(use, history, now) for use in uses]
    return min(answers, key=lambda answer: (list(Has).index(answer.has), not answer.is_older))


def _judge(use: Use, history: History, now: float) -> Answer:
    if history.unknown_because:
        return Answer(Has.UNKNOWN, history.unknown_because, UnknownReason.UNREAD)
    if use.reference.source != history.source:
        return _by_copy(use, history)
    answer = _by_stamp(use, history) or _by_time(use, history, now)
    if answer.has is Has.NEW and (why := _node_may_hold_it(use.pod, history)):
        return Answer(Has.UNKNOWN, why, UnknownReason.IMMUTABLE)
    return answer


def _by_copy(use: Use, history: History) -> Answer:
    copy = history.copies.get(use.reference.source.name)
    if copy is None or history.content is None:
        unread = f"it uses the copy {use.reference.source.name}, which cannot be read"
        return _by_stamp(use, history) or Answer(Has.UNKNOWN, unread, UnknownReason.UNREAD)
    keys = {*copy, *history.content} if use.keys is None else use.keys
    if all(copy.get(key) == history.content.get(key) for key in keys):
        return Answer(Has.NEW, "it uses a copy with the live content")
    return Answer(Has.OLD, "it uses a copy with other content", is_older=True)


def _by_stamp(use: Use, history: History) -> Answer | None:
    for proof in history.proofs(use.keys):
        # Anyone can put a stamp on a pod that is already running.
        if (
            proof.stamp
            and proof.stamp == use.pod.stamp
            and use.pod.created >= (proof.seen or 0) - MARGIN
        ):
            return Answer(Has.NEW, "its template was stamped with the live content")
    return None


def _by_time(use: Use, history: History, now: float) -> Answer:
    pod, container, form = use.pod, use.container, use.reference.form
    is_variable, bound = form in ("env", "envFrom"), history.bound(use.keys)
    pod_start = now if pod.started is None else pod.started
    # A subPath mount binds the pod's own copy of the volume, so a restart proves nothing for it.
    start, who = pod_start, "the pod"
    if is_variable and container.started is not None:
        start, who = container.started, "the container"
    if bound and start >= bound.time + MARGIN:
        return Answer(Has.NEW, f"{who} started after {_named(bound)}")
    # Times in a pod's status are rounded down to the second.
    differed = history.differed_before(use.keys)
    if (
        use.reference.static
        and container.started is not None
        and container.started + 1 + MARGIN <= differed
    ):
        return Answer(
            Has.OLD,
            f"the container started before the change at {timestamp(differed)}",
            is_older=True,
        )
    if bound is None:
        return Answer(Has.UNKNOWN, "nothing says when its keys last changed", UnknownReason.UNDATED)
    written = last_written(history.managers, use.keys)
    is_older = start < max(written or 0, differed)
    if not use.reference.static and _is_refreshed(use, history):
        if now >= bound.time + REFRESH_PERIOD + MARGIN:
            return Answer(Has.NEW, f"it rereads its files, refreshed since {_named(bound)}")
        return Answer(
            Has.UNKNOWN, "it rereads its files, and the kubelet may not have refreshed them"
        )
    when = f"{who} started {'before' if is_older else 'too close to'} {_named(bound)}"
    if use.reference.static or not is_older:
        return Answer(Has.UNKNOWN, when, is_older=is_older)
    why = f"{when}, and whether the program rereads its files cannot be seen"
    return Answer(Has.UNKNOWN, why, UnknownReason.FILE, is_older)


def _is_refreshed(use: Use, history: History) -> bool:
    is_live = use.container.is_running and not use.pod.is_terminating
    return use.rereads_files and is_live and history.source not in use.pod.projected_together


def _node_may_hold_it(pod: Pod, history: History) -> str | None:
    """A kubelet stops watching an immutable source, and keeps it while any of its pods names it."""
    if history.is_immutable or any(evidence.was_immutable for evidence in history.evidence):
        return "the source is or was immutable, so the node may have kept earlier content"
    if pod.node in history.earlier_nodes:
        return "the source was recreated; if it was immutable, the node has kept the old content"
    return None


def _named(bound: Bound) -> str:
    if bound.by_managed_fields:
        return f"the last write, at {timestamp(bound.time - 1)} by managedFields alone"
    return f"the live content was first seen, at {timestamp(bound.time)}"
