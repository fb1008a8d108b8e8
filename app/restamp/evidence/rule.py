"""What one container has of one source. `new` needs proof: people revoke credentials on it.

A container's *window* is the time in which the kubelet may have read the source for it. The
answer follows from the states that the source had during that window.
"""

import math
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from restamp.evidence.history import MARGIN, History, State, StateKind
from restamp.model.names import CERTIFICATE
from restamp.model.pod import Container, Pod
from restamp.model.references import Reference
from restamp.model.source import SourceId, WatchedKeys, covers
from restamp.model.times import timestamp
from restamp.model.versions import is_older
from restamp.model.workload import Workload
from restamp.model.writes import last_written
from restamp.stamp.record import ABSENT, AWAITED, Entry, Record

# A kubelet refreshes mounted files every 60 to 90 s.
REFRESH_PERIOD = 90.0

# The form of the reference that stands for a source which a workload only names in a list.
LISTED = "listed"
_READ_AT_EACH_START = ("env", "envFrom", LISTED)
_FROM_A_VOLUME = ("volume", "projected", "subPath")

# In `History.nodes`: there are too many to name.
EVERY_NODE = "*"


class Has(StrEnum):
    """Of several answers for one container, the earliest here wins."""

    OLD = "old"
    UNKNOWN = "unknown"
    NEW = "new"


class UnknownReason(StrEnum):
    """What keeps an answer from being `new`, where that decides what to do about it."""

    # The source or its copy cannot be read.
    UNREAD = "unread"
    # The container started before the history began, or in a gap.
    NO_HISTORY = "no history"
    IMMUTABLE = "immutable"
    # It has had a mounted file since before the change, and may or may not have read it again.
    FILE = "file"
    TEMPLATE = "template"


class Answer(NamedTuple):
    has: Has
    evidence: str
    unknown_reason: UnknownReason | None = None
    # It is old, or a write of its keys is known to have come after it started.
    is_older: bool = False
    # When the answer may change by itself.
    until: float | None = None
    # The earliest time at which a certificate expires that the container may have from the source.
    expires: float | None = None


_HELD_BY_NODE = Answer(
    Has.UNKNOWN,
    "its node may hold the content of an earlier, immutable source of this name",
    UnknownReason.IMMUTABLE,
)


class Stamp(NamedTuple):
    """A workload's stamp, and what its record says that the stamp was made on."""

    stamp: str
    entry: Entry
    # The source's resourceVersion then, or ABSENT or AWAITED.
    version: str
    time: float


class Use(NamedTuple):
    """One way in which a container reads the source."""

    pod: Pod
    container: Container
    reference: Reference
    keys: WatchedKeys
    # Its owner says that the program reads its files again when they change.
    rereads_files: bool = False
    stamp: Stamp | None = None


def stamp_of(workload: Workload, record: Record, source: SourceId) -> Stamp | None:
    entry, version = record.entries.get(source), record.versions.get(source)
    # An update in place gives a running pod the new stamp.
    if not (entry and version and workload.stamp) or workload.stamp_blocker:
        return None
    return Stamp(workload.stamp, entry, version, record.replaced or 0)


def stamped_place(stamp: Stamp | None, history: History) -> int:
    """The place of the state that the stamp was made on, or 0 if the history has no such state.

    A record may be forged or come from another cluster, so the version must be one that the source
    has reached, and the digest must be the state's.
    """
    if stamp is None:
        return 0
    if stamp.version in (ABSENT, AWAITED):
        return _place_of_absence(stamp, history)
    if not _has_reached(history, stamp.version):
        return 0
    for place, state in reversed(list(enumerate(history.states))):
        had_begun = state.kind is StateKind.CONTENT and state.earliest <= stamp.time + MARGIN
        if had_begun and not is_older(stamp.version, state.version):
            return place if state.digest(stamp.entry.scope) == stamp.entry.digest else 0
    return 0


def _has_reached(history: History, version: str) -> bool:
    """A source that has been deleted had reached the version of its last content."""
    reached = history.version or next((s.version for s in history.states[::-1] if s.version), "")
    return version == reached or is_older(version, reached)


def _is_behind(history: History, stamp: Stamp | None) -> bool:
    """Whether the stamp was made on content while the history has the source absent.

    An absence has no resourceVersion, so nothing else shows that it is not the live one.
    """
    if stamp is None or stamp.version in (ABSENT, AWAITED) or not history.is_absent:
        return False
    return history.live.since < stamp.time + MARGIN and not _has_reached(history, stamp.version)


def _place_of_absence(stamp: Stamp, history: History) -> int:
    """An absence has no version, so this is the first from then on: a watch may bring it late."""
    if stamp.entry.digest not in (ABSENT, AWAITED) or history.place_at(stamp.time) == 0:
        return 0
    for place in history.between(stamp.time - MARGIN, math.inf):
        state = history.states[place]
        is_unread = state.kind is StateKind.CONTENT and not state.digest(None)
        if state.kind in (StateKind.ABSENT, StateKind.GAP) or state.was_absent or is_unread:
            return place
    return 0


def judge(uses: Sequence[Use], history: History, now: float) -> Answer:
    """The answer for one container, over all the ways in which it reads the source."""
    answers = [_judge(use, history, now) for use in uses]
    worst = min(answers, key=lambda answer: (list(Has).index(answer.has), not answer.is_older))
    return worst._replace(expires=_expiry(uses, history, now)) if history.live.expires else worst


def _expiry(uses: Sequence[Use], history: History, now: float) -> float | None:
    """None if the container does not read the certificate, or may have one that is not known."""
    states: list[State | None] = []
    for use in (use for use in uses if covers(use.keys, (CERTIFICATE,))):
        if use.reference.source == history.source:
            states += [history.states[place] for place in states_read(use, history, now)]
        else:
            states.append(history.copies.get(use.reference.source.name))
    return min((state.expires if state else 0 for state in states), default=0) or None


def states_read(use: Use, history: History, now: float) -> list[int]:
    """The places of the states that the container may have been given."""
    start, end = _window(use, history, now)
    first = _first_by_stamp(use, history)
    return [
        place
        for place in history.between(start - MARGIN, end + MARGIN)
        if place >= first and not stops_a_start(use.reference, history.states[place])
    ]


def _judge(use: Use, history: History, now: float) -> Answer:
    if history.unknown_because:
        return Answer(Has.UNKNOWN, history.unknown_because, UnknownReason.UNREAD)
    if use.reference.source != history.source:
        return _by_copy(use, history)
    if _is_behind(history, use.stamp):
        why = "its workload was stamped on content that the history lacks"
        return Answer(Has.UNKNOWN, why, UnknownReason.UNREAD)
    states = [history.states[place] for place in states_read(use, history, now)]
    equal = {equals_live(state, use, history) for state in states}
    if _node_may_hold_another(use.pod, history):
        live, held = history.live, history.other_immutable(history.live.uid)
        earlier = {state.equals(live, use.keys) for state in held}
        if history.holds_unseen is False and were_all_the_same(history, use.keys):
            equal = equal or earlier  # the node starts a container while the source is deleted, too
        elif equal == {True}:
            return _HELD_BY_NODE
        if equal == {False} and earlier - {False}:
            return _HELD_BY_NODE
    if equal == {True}:
        return Answer(Has.NEW, _why_new(use, history))
    return _not_new(use, history, states, equal)._replace(until=_settles_at(use, history, now))


def _settles_at(use: Use, history: History, now: float) -> float | None:
    """When a window that moves with the time will have left the earlier states behind."""
    if _is_refreshed(use, history):
        time = max(history.live.since + MARGIN, use.pod.ready_since or 0) + REFRESH_PERIOD
    elif use.container.started is None:
        time = history.live.since + MARGIN
    else:
        return None
    return time + 0.001 if now <= time else None


def _not_new(use: Use, history: History, states: list[State], equal: set[bool | None]) -> Answer:
    started, change = use.container.started, history.last_change(use.keys)
    when = f"the change at {timestamp(change.time)}" if change else "the change"
    file = None if use.reference.static else UnknownReason.FILE
    if _is_refreshed(use, history):
        why = "it rereads its files, and the kubelet may not have refreshed them"
        return Answer(Has.UNKNOWN, why)
    # A program that rereads its files has whatever the kubelet last gave it.
    if equal == {False} and started is not None and not (use.rereads_files and file):
        return Answer(Has.OLD, f"the container started before {when}", file, is_older=True)
    if unseen := [state for state in states if not state.is_known]:
        return _without_history(use, history, unseen[-1])
    if started is None:
        return Answer(Has.UNKNOWN, "the container is not running, and may yet start on old content")
    if not states:
        return Answer(Has.UNKNOWN, "the history has no state that it can have started on")
    since = (history.states[place] for place in history.between(started, math.inf))
    is_older = any(
        state.equals(history.live, use.keys) is False and not stops_a_start(use.reference, state)
        for state in since
    )
    if None in equal:
        why = "the source has changed too often since the container started"
        return Answer(Has.UNKNOWN, why, is_older=is_older)
    return Answer(
        Has.UNKNOWN, f"the container started too close to {when} to be sure", file, is_older
    )


def _without_history(use: Use, history: History, unseen: State) -> Answer:
    """managedFields can show that a container is older than a write, and never that it is new."""
    started, who = use.pod.started, "the pod"
    if use.reference.form in _READ_AT_EACH_START and use.container.started is not None:
        started, who = use.container.started, "the container"
    reason = UnknownReason.NO_HISTORY if use.reference.static else UnknownReason.FILE
    change, written = history.last_change(use.keys), last_written(history.managers, use.keys)
    if change and started is not None and started < change.time:
        why = f"{who} may have started before the change at {timestamp(change.time)}"
        return Answer(Has.UNKNOWN, why, reason, is_older=True)
    if written is not None and started is not None and started < written:
        why = f"{who} started before the last write, at {timestamp(written)} by managedFields"
        return Answer(Has.UNKNOWN, why, reason, is_older=True)
    when = "before restamp kept a history of the source"
    if unseen.kind is StateKind.GAP:
        when = "while versions of the source went by unread"
    return Answer(Has.UNKNOWN, f"the pod started {when}", UnknownReason.NO_HISTORY)


def _window(use: Use, history: History, now: float) -> tuple[float, float]:
    pod, container = use.pod, use.container
    if pod.started is None and container.started is None:
        return now, now
    if use.rereads_files and not use.reference.static:
        # It has what the kubelet last gave it. A refresh that fails leaves the earlier files.
        refreshed = now - REFRESH_PERIOD if _was_refreshed_lately(use, history, now) else 0
        return max(pod.created, refreshed), now
    # A volume is filled once for the pod, so for a file a restart of the container proves nothing.
    is_read_again = use.reference.form in _READ_AT_EACH_START
    start = container.previous_end if is_read_again and container.previous_end else pod.created
    # A status has whole seconds, rounded down.
    return start, now if container.started is None else container.started + 1


def _first_by_stamp(use: Use, history: History) -> int:
    """The place of the earliest state that the pod's stamp allows."""
    if not (use.stamp and use.stamp.stamp == use.pod.stamp):
        return 0
    place = stamped_place(use.stamp, history)
    began = history.states[place].earliest
    if use.stamp.version == history.version and not history.states[place - 1].is_known:
        # The history does not say when this version was written, but managedFields may.
        began = max(began, last_written(history.managers, None) or 0)
    # Anyone can put a stamp on a running pod, so it counts only if the pod is not the older.
    return place if use.pod.created + 1 + MARGIN >= began else 0


def stops_a_start(reference: Reference, state: State) -> bool:
    """Whether the kubelet would not have started the container on that state."""
    if state.kind is StateKind.ABSENT:
        return reference.required
    return any(map(state.lacks, reference.required_keys))


def equals_live(state: State, use: Use, history: History) -> bool | None:
    if state.was_absent and not use.reference.required:
        return None
    return state.equals(history.live, use.keys)


def _is_refreshed(use: Use, history: History) -> bool:
    """Whether the program rereads the file, and the kubelet can keep that up to date."""
    pod = use.pod
    if not use.rereads_files or use.reference.static or history.source in pod.projected_together:
        return False
    is_live = pod.ready_since is not None and use.container.is_running and not pod.is_terminating
    return is_live and _allows_a_refresh(pod, history.source, history.live)


def _was_refreshed_lately(use: Use, history: History, now: float) -> bool:
    """Whether nothing has kept the kubelet from refreshing the file for a whole period."""
    pod, start = use.pod, now - REFRESH_PERIOD
    # A pod whose node was out of reach is ready again before its files are refreshed.
    if not _is_refreshed(use, history) or (pod.ready_since or 0) > start:
        return False
    states = (history.states[place] for place in history.between(start - MARGIN, now))
    return all(_allows_a_refresh(pod, history.source, state) for state in states)


def _allows_a_refresh(pod: Pod, source: SourceId, state: State) -> bool:
    """One missing key among a volume's `items` stops the refresh of all its files."""
    is_present = state.kind is StateKind.CONTENT and not state.was_absent
    return all(
        is_present and all(map(state.has, reference.required_keys))
        for container in pod.containers
        for reference in container.references
        if reference.source == source and reference.form in _FROM_A_VOLUME and reference.required
    )


def _node_may_hold_another(pod: Pod, history: History) -> bool:
    """Whether the pod's node may serve an earlier source. An unscheduled pod may get any node."""
    if history.pods_before is not None and history.was_immutable:
        return True
    return not history.nodes.isdisjoint((pod.node, EVERY_NODE)) if pod.node else bool(history.nodes)


def were_all_the_same(history: History, keys: WatchedKeys) -> bool:
    """Whether each immutable source in the history is known to have had the live content."""
    return all(state.equals(history.live, keys) for state in history.states if state.is_immutable)


def _by_copy(use: Use, history: History) -> Answer:
    name = use.reference.source.name
    copy = history.copies.get(name)
    if (is_equal := copy and copy.equals(history.live, use.keys)) is None:
        why = f"it uses the copy {name}, which cannot be read"
        return Answer(Has.UNKNOWN, why, UnknownReason.UNREAD)
    if is_equal:
        return Answer(Has.NEW, "it uses a copy with the live content")
    return Answer(Has.OLD, "it uses a copy with other content", is_older=True)


def _why_new(use: Use, history: History) -> str:
    if history.states[_first_by_stamp(use, history)].equals(history.live, use.keys):
        return "its template was stamped with the live content"
    if _is_refreshed(use, history):
        return "it rereads its files, which the kubelet has refreshed"
    if use.container.started is None:
        return "the container will start on the live content"
    return "the source had the live content when the container started"
