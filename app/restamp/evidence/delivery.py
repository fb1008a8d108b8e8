"""What a workload's pods have of its sources, and whether it must roll for that."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from restamp.evidence.gaps import was_written_after, without_arrivals
from restamp.evidence.history import MARGIN, History, State, StateKind
from restamp.evidence.readers import uses_by_source, uses_of_watched
from restamp.evidence.rule import (
    Answer,
    Has,
    UnknownReason,
    Use,
    equals_live,
    judge,
    stamp_of,
    stamped_place,
    states_read,
    stops_a_start,
)
from restamp.model.conditions import Condition, StatusReason
from restamp.model.kind import Phase
from restamp.model.owners import of_latest_revision
from restamp.model.pod import Pod
from restamp.model.references import Reference
from restamp.model.source import SourceId, WatchedKeys, widest
from restamp.model.text import listing
from restamp.model.workload import Workload
from restamp.stamp.compare import Comparison
from restamp.stamp.record import AWAITED, Record

_DELETED = [StateKind.CONTENT, StateKind.ABSENT]


class Watch(NamedTuple):
    """A source that a workload watches."""

    history: History
    keys: WatchedKeys
    # Since when the workload has watched these keys. Earlier changes roll nothing.
    since: float


class Judged(NamedTuple):
    """One container, and what it has of one watched source."""

    uses: Sequence[Use]
    watch: Watch
    answer: Answer

    @property
    def pod(self) -> Pod:
        return self.uses[0].pod

    @property
    def source(self) -> SourceId:
        return self.watch.history.source

    @property
    def has_started(self) -> bool:
        return self.uses[0].container.started is not None


def watched_keys(diff: Comparison, history: History) -> WatchedKeys:
    """With the keys that a key list matches and that have gone, since a pod may have them."""
    source, usage = history.source, diff.watched[history.source].usage
    if usage.key_list is None or not (history.live.has_every_key or history.is_absent):
        return usage.scope
    earlier = {key for state in history.states for key in state.key_names()}
    gone = (key for key in earlier if diff.has_other_listed_keys(source, [key]))
    return widest(usage.scope, tuple(gone))


def not_new(
    workload: Workload, record: Record, pods: Sequence[Pod], watches: Sequence[Watch], now: float
) -> list[Judged]:
    """The containers that are not known to have the live content of a watched source."""
    stamps = [stamp_of(workload, record, watch.history.source) for watch in watches]
    found = []
    for pod in pods:
        references = uses_by_source(pod)
        for watch, stamp in zip(watches, stamps, strict=True):
            source = watch.history.source
            for uses in uses_of_watched(pod, source, references.get(source, ()), watch.keys, stamp):
                if (answer := judge(uses, watch.history, now)).has is not Has.NEW:
                    found.append(Judged(uses, watch, answer))
    return found


def due_states(
    workload: Workload,
    record: Record,
    pods: Sequence[Pod],
    judged: Sequence[Judged],
    earlier: Collection[SourceId],
    now: float,
) -> list[tuple[SourceId, State]]:
    """The states with other content that running containers of the present template may have.

    A source that was due `earlier` stays so when the states that showed it have merged.
    """
    if workload.id.kind.starts_jobs or record.pinned or not judged:
        return []
    staying = {pod.name for pod in _staying(workload, record, pods)}
    return [
        (each.source, state)
        for each in judged
        if each.pod.name in staying and _started_since_replaced(each, record)
        for use in each.uses
        for state in _other_states_read(use, each.watch, record, each.source in earlier, now)
    ]


def _is_present(pod: Pod, workload: Workload) -> bool:
    is_job = workload.id.kind.starts_jobs
    return pod.stamp == workload.stamp and not (pod.is_terminating or is_job)


def _staying(workload: Workload, record: Record, pods: Sequence[Pod]) -> list[Pod]:
    """The pods that the workload's controller is not about to replace anyway."""
    stamped = [pod for pod in pods if pod.stamp == workload.stamp]
    if workload.progress.phase in (Phase.ROLLING, Phase.FAILED) and not workload.keeps_old_pods:
        stamped = of_latest_revision(stamped, int(record.replaced or 0))
    return [pod for pod in stamped if not pod.is_terminating]


def _started_since_replaced(each: Judged, record: Record) -> bool:
    """A container that has outlasted one rollout must not cause another. Clocks may differ."""
    started, replaced = each.uses[0].container.started, record.replaced or 0
    return started is not None and (started > replaced or each.pod.created + MARGIN > replaced)


def _other_states_read(
    use: Use, watch: Watch, record: Record, was_due: bool, now: float
) -> Iterator[State]:
    history = watch.history
    if use.reference.source != history.source:
        return  # a copy never changes, and the record answers for it
    # The pods were replaced for all that had ended by then, so each state rolls them once at most.
    replaced = record.replaced or (record.rollout.time + 1 if record.rollout else 0)
    stamped = stamped_place(use.stamp, history)
    states, since = history.states, watch.since
    # A stamp that was made on the live content shows that it was watched before the watcher saw so.
    if use.stamp and stamped and states[stamped].equals(history.live, use.keys) is not False:
        since = min(since, use.stamp.time)
    # A stamp on an absence in a gap shows that the content before the gap had gone.
    stamped += states[stamped].kind is StateKind.GAP
    first = max(_first_since(history, max(replaced, since)), stamped)
    for place in states_read(use, history, now):
        if states[place].kind is StateKind.BEFORE:
            # It is taken to have had the first content that is known, as adoption takes it.
            place = next((i for i, state in enumerate(states) if state.is_known), place)
            if stops_a_start(use.reference, states[place]):
                continue
        if place >= first and _differs(use, history, place, was_due):
            yield states[place]


def _first_since(history: History, time: float) -> int:
    """The place of the state at that time, or of the next if managedFields date that earlier."""
    states, place = history.states, history.place_at(time)
    if states[place] is history.live:
        return place
    before, after, times = states[place], states[place + 1], [*states[place].writes.values()]
    if before.kind is StateKind.GAP:
        before = states[place - 1]
    elif after is history.live:  # the watch may have brought it late
        times = [entry.time for entry in history.managers if entry.time >= int(after.earliest)]
    # The removal of a key leaves no time, and the times have whole seconds.
    has_all_keys = after.has_every_key and not any(map(after.lacks, before.key_names()))
    return place + bool(has_all_keys and times and max(times) + 1 <= time)


def _differs(use: Use, history: History, place: int, was_due: bool) -> bool:
    def is_other(state: State) -> bool:
        is_equal = equals_live(state, use, history)
        return was_due and state.is_known if is_equal is None else not is_equal

    state, states = history.states[place], history.states
    if state.kind is not StateKind.GAP:
        return is_other(state)
    if any(
        is_other(s) for s in states[place - 1 : place + 2] if not stops_a_start(use.reference, s)
    ):
        return True
    # A gap that begins the history overlaps all earlier windows, and those count as adopted.
    if place == 1 and (use.container.started or 0) + 1 < state.since:
        return False
    # A deletion takes the managedFields with it, so any write may have come before it.
    sides = states[place - 1 : place + 2 : 2]
    if [each.kind for each in sides] == _DELETED and not sides[0].was_absent:
        return True
    # The content may have changed and changed back. That takes a write after the container's start.
    return was_written_after(state, use)


def last_reversal(pods: Sequence[Pod], watches: Sequence[Watch]) -> float:
    """When other content last went by on which a running container may have started again.

    Until the pods are known up to that time, such a container may look newer than it is.
    """
    ends = [0.0]
    for history, keys, _ in watches:
        for state, after in pairwise(history.states):
            if state.equals(history.live, keys) is False and any(
                _may_restart_on(pod, history.source, state) for pod in pods
            ):
                ends.append(after.since)
    return max(ends)


def _may_restart_on(pod: Pod, source: SourceId, state: State) -> bool:
    if not any(c.started is not None and c.started <= state.since for c in pod.containers):
        return False
    references = [reference for _, reference in uses_by_source(pod).get(source, ())]
    # With none, its program fetches the source by itself.
    return not references or any(
        r.source == source and not stops_a_start(r, state) for r in references
    )


def is_spared(
    diff: Comparison,
    record: Record,
    pods: Sequence[Pod] | None,
    histories: Mapping[SourceId, History],
    is_unproven: bool,
    now: float,
) -> bool:
    """Whether the pods have the pending changes already. `pods` is None if they are not known.

    A rollout that `is_unproven` has failed or is being verified, and needs the next one to end it.
    """
    workload = diff.workload
    if not (diff.may_be_spared and histories.keys() >= {*diff.changed}) or record.pinned:
        return False
    watches = [Watch(histories[s], _keys_that_count(diff, histories[s]), 0) for s in diff.changed]
    staying = [pod for pod in pods or () if not pod.is_terminating]
    arrived = [watch._replace(history=without_arrivals(watch.history)) for watch in watches]
    if all(_has_arrived(diff, record, watch.history, now) for watch in arrived):
        blocked = _staying(workload, record, staying)
        return not any(
            each.has_started for each in not_new(workload, record, blocked, arrived, now)
        )
    if not staying or workload.id.kind.starts_jobs or is_unproven:
        return False
    has_started = all(c.started is not None for pod in staying for c in pod.containers)
    return has_started and not not_new(workload, record, staying, watches, now)


def _keys_that_count(diff: Comparison, history: History) -> WatchedKeys:
    """The watched keys. If one has gone that its key list matches, the recorded ones too."""
    _, recorded, live, *_ = diff.sources[history.source]
    earlier, states = recorded.scope if recorded else (), list(_contents(history))
    if earlier is None and all(state.has_every_key for state in states):
        earlier = tuple(key for state in states for key in state.key_names())
    if earlier is None or diff.has_other_listed_keys(history.source, earlier):
        return widest(live.scope, earlier)
    return live.scope


def _has_arrived(diff: Comparison, record: Record, history: History, now: float) -> bool:
    """Whether the source was missing when the pods were made, and has had one content since."""
    compared, usage = diff.sources[history.source], diff.watched[history.source].usage
    since = record.replaced if record.versions.get(history.source) == AWAITED else None
    if since is None and compared.recorded and compared.recorded.digest == AWAITED:
        since = diff.workload.created
    if since is None:
        return False
    needed = Reference(history.source, "", None, True, True, tuple(usage.required_keys))
    usable = [
        i for i in history.between(since, now) if not stops_a_start(needed, history.states[i])
    ]
    return all(history.states[i].equals(history.live, usage.scope) for i in usable)


def condition_of_pods(
    workload: Workload, record: Record, judged: Sequence[Judged]
) -> Condition | None:
    """What keeps a workload whose record agrees from being `current`. None if every pod is new."""
    by_reason: dict[StatusReason, list[Judged]] = {}
    for each in judged:
        by_reason.setdefault(_reason_for(each, workload, record), []).append(each)
    for reason, words in _WORDS.items():
        if found := by_reason.get(reason):
            sources = tuple(sorted({each.source for each in found}))
            message = words.format(
                pods=listing(sorted({f"pod/{each.pod.name}" for each in found})),
                sources=listing(source.seen_from(workload.id.namespace) for source in sources),
                why=found[0].answer.evidence,
                roll=f"restamp roll -n {sources[0].namespace} --users-of {_target(sources[0])}",
            )
            return Condition(reason, message, sources=sources)
    return None


# The most pressing first.
_WORDS = {
    StatusReason.OUTDATED_PODS: "{pods} may still have old content of {sources}",
    StatusReason.UNPROVEN: "{pods} may have old content of {sources}: {why}",
    StatusReason.OLDER_PODS: (
        "its pods started before an edit of {sources}; if they need that edit, run {roll}"
    ),
    StatusReason.ADOPTED: "its pods are not known to have the live {sources}, nor to lack it",
}


def _target(source: SourceId) -> str:
    return f"{source.kind.lower()}/{source.name}"


def _reason_for(each: Judged, workload: Workload, record: Record) -> StatusReason:
    answer, history = each.answer, each.watch.history
    is_older = answer.is_older and not _was_stamped_on_first(each, workload, record)
    has_no_history = answer.unknown_reason in (UnknownReason.NO_HISTORY, UnknownReason.FILE)
    if answer.has is Has.UNKNOWN and has_no_history and not is_older:
        return StatusReason.ADOPTED
    if not _is_present(each.pod, workload):
        return StatusReason.OUTDATED_PODS
    if is_older:
        return StatusReason.OLDER_PODS
    if answer.unknown_reason is UnknownReason.IMMUTABLE:
        is_recreated = history.holds_unseen or not history.is_of_one_source
        return StatusReason.UNPROVEN if is_recreated else StatusReason.ADOPTED
    is_unread = answer.unknown_reason is UnknownReason.UNREAD
    return StatusReason.UNPROVEN if is_unread or not each.has_started else StatusReason.ADOPTED


def _was_stamped_on_first(each: Judged, workload: Workload, record: Record) -> bool:
    """Whether the pod's stamp was made on the content with which the history begins."""
    source, entry = each.source, record.entries.get(each.source)
    if not (entry and each.pod.stamp and each.pod.stamp == workload.stamp):
        return False
    first = next(_contents(each.watch.history), None)
    # Release 0.1 stored no time or version, and a source that was adopted under a stamp has none.
    was_adopted = record.replaced is not None and source not in record.versions
    is_first = first is not None and first.digest(entry.scope) == entry.digest
    return is_first and not was_adopted and not each.watch.history.last_change(entry.scope)


def _contents(history: History) -> Iterator[State]:
    return (state for state in history.states if state.kind is StateKind.CONTENT)
