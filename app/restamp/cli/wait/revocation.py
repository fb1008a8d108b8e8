"""Whether a source's old value may be revoked, once every container that reads it is `new`."""

from collections.abc import Collection, Iterator

from restamp.cli.common.consumers import Findings
from restamp.cli.common.statuses import Row
from restamp.cli.common.targets import Question
from restamp.evidence.history import Change, History, State, StateKind, each_of
from restamp.evidence.rule import Has
from restamp.features.stages.verification import progress_of_stamp
from restamp.model.kind import Phase
from restamp.model.source import SourceId, WatchedKeys
from restamp.model.text import listing
from restamp.model.times import timestamp
from restamp.model.workload import Workload
from restamp.stamp.copies import decode_copies, is_pinned
from restamp.stamp.record import Record
from restamp.stamp.state import WorkloadState
from restamp.stamp.stored import record_or_empty


def unfinished(findings: Findings, ignored: Collection[str]) -> Iterator[tuple[Workload, str]]:
    """The consumers that may yet go back to the old value, or start on it, each with its state."""
    for row in findings.consumers:
        if row.report.name not in ignored and (state := _state_of(row, findings)):
            yield row.report.workload, state


def _state_of(row: Row, findings: Findings) -> str | None:
    workload, state = row.report.workload, row.report.state
    record, here = record_or_empty(workload), workload.id.namespace
    sources = record.entries.keys() & findings.all_histories.keys()
    on_copies = sources & decode_copies(workload.copies, here).keys()
    is_for_it = _was_rolled_for(sources, record, state, here)
    if is_pinned(workload.copies, record):
        return "pinned" if is_for_it or _was_undone(on_copies, findings) else None
    progress = progress_of_stamp(workload, record, state)
    if is_for_it and progress.phase in (Phase.ROLLING, Phase.FAILED):
        return "baking" if progress.is_baking else progress.phase.value
    # With pods, their answers show this. Without, nothing else does.
    if any(_is_behind(record, findings.all_histories[source]) for source in on_copies):
        return "on an old copy"
    # Its rollout may be baking, or may have failed its bake.
    return "unknown" if row.report.is_unknown and not row.conditions[0].is_stopped else None


def _was_rolled_for(
    sources: Collection[SourceId], record: Record, state: WorkloadState, here: str
) -> bool:
    verification, rollout = state.verification, record.rollout
    verified = verification.sources if verification and not verification.is_good else ()
    last = rollout if rollout and (record.pinned or not rollout.superseded) else None
    return any(s.seen_from(here) in verified or (last and last.was_for(s, here)) for s in sources)


def _was_undone(sources: Collection[SourceId], findings: Findings) -> bool:
    """An undo may go back past several rollouts, to a copy of any source that has ever changed."""
    return any(findings.all_histories[source].last_change(None) for source in sources)


def _is_behind(record: Record, history: History) -> bool:
    entry = record.entries[history.source]
    return bool(history.key_id) and history.live.digest(entry.scope) != entry.digest


def verdict_line(findings: Findings, question: Question, changed_after: float | None) -> str:
    """The last line of a wait that has ended well. It says "Safe to revoke" only on grounds."""
    pods = {(found.pod.namespace, found.pod.name) for found in findings.readers}
    if not pods:
        return f"No pod reads {question}, so this gives no grounds to revoke anything."
    ignored = {found.consumer for found in findings.readers if found.answer.has is not Has.NEW}
    delivered = f"pod that reads {question} ({len(pods)}) has its live content"
    if ignored:
        return f"Every {delivered}, but for {listing(sorted(ignored))}, which you ignore."
    changes = [
        _replacement(history, keys, changed_after)
        for history in findings.histories
        for keys in each_of(question.keys)
    ] or ["it does not exist"]
    why_not = next((found for found in changes if isinstance(found, str)), None)
    if why_not := why_not or _unseen_readers(findings):
        return f"Every {delivered}. That gives no grounds to revoke anything: {why_not}."
    last = timestamp(max(found.time for found in changes if isinstance(found, Change)))
    return f"Safe to revoke: every {delivered}, which replaced the old value at {last}."


def _replacement(history: History, keys: WatchedKeys, after: float | None) -> Change | str:
    """The change that replaced the value in question, or why there is none to vouch for."""
    change = history.last_change(keys)
    earlier = list(change.earlier if change else ())
    if change and after is not None:
        # The time has whole seconds, so anything that was live in that second is in question.
        places = history.between(int(after), int(after) + 1)
        earlier = [history.states[place] for place in places if place < len(change.earlier)]
    earlier = [state for state in earlier if _may_have_value(state, keys)]
    equal = [state.equals(history.live, keys) for state in earlier]
    if True in equal:
        return "it has had its live content before"
    if change is None or False not in equal or (after is not None and None in equal):
        return "it is not known to have had other content" + " at that time" * (after is not None)
    if keys is None and _has_only_gained_keys(earlier, history.live):
        return "it has only gained keys since; name the one that you mean with --key"
    return change


def _has_only_gained_keys(earlier: list[State], live: State) -> bool:
    last = next(state for state in reversed(earlier) if state.is_known)
    return last.has_every_key and last.equals(live, tuple(last.key_names())) is True


def _may_have_value(state: State, keys: WatchedKeys) -> bool:
    """A source that was absent, was empty or lacked the key had no value to revoke."""
    return state.equals(State(StateKind.ABSENT), keys) is not True


def _unseen_readers(findings: Findings) -> str | None:
    if findings.lacks_workloads:
        return "a workload that you may not list may name it"
    if findings.is_unchecked:
        return "you may not get it, so this command cannot see that it has not changed again"
    if unknown := next((row for row in findings.consumers if row.report.is_unknown), None):
        return f"for {unknown.report.name}, {unknown.status.detail}"
    if findings.is_shared:
        return "other namespaces may watch it; add -A"
    return None
