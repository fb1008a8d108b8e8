"""Changes that the record misses, because their source was not watched at that moment.

A tool may write a source without its mark and then with it, or bring mark and content at once.
"""

from collections.abc import Callable, Mapping

from restamp.evidence.history import History
from restamp.model.source import SourceId
from restamp.selection.sources import is_marked
from restamp.stamp.compare import Comparison, State, compare
from restamp.stamp.observation import Observation
from restamp.stamp.record import Entry, Record
from restamp.stamp.state import Lapse
from restamp.stamp.stored import load_record

# Long enough for such a tool, or for the replicas of an upgrade to be replaced. After that, what
# changed meanwhile is adopted.
SHORT_GAP = 300.0
# In place of a digest: any content differs from it.
_OTHER = "other"


def next_lapses(
    observation: Observation,
    diff: Comparison,
    history: Callable[[SourceId], History | None],
    now: float,
) -> dict[SourceId, Lapse]:
    """The unwatched sources to remember, and the watched ones that changed while they were not."""
    here, record = observation.workload.id.namespace, observation.record
    known = {
        SourceId.parse(k, here): lapse for k, lapse in (observation.state.lapses or {}).items()
    }
    if record.key_id and record.key_id != diff.key.id:  # their digests are under a lost key
        known = {}
    if observation.replacement:  # the new pods have the live content
        known = {
            s: lapse
            for s, lapse in known.items()
            if s.namespace != here and s not in record.entries
        }
    found = {}
    for source, choice in observation.choices.items():
        lapse = known.get(source) or _dropped(source, observation, diff, now)
        if source in diff.watched and lapse:
            # Until the record has it again, it may be watched only by a cache that lags.
            is_pending = lapse.since and source not in record.entries
            lapse = _missed(source, lapse, diff, history(source)) or (lapse if is_pending else None)
        elif choice.is_unwatched:
            lapse = _remembered(source, lapse, record, diff, now)
            lapse = lapse or (Lapse() if choice.lacks_mark else None)
        else:
            continue
        if lapse:
            found[source] = lapse
    return found


def unwatched_since(observation: Observation, source: SourceId) -> float | None:
    """A pod may have started on other content since then, even if the source has changed back."""
    lapses, here = observation.state.lapses or {}, observation.workload.id.namespace
    return lapse.since if (lapse := lapses.get(source.seen_from(here))) else None


def lapses_end(lapses: Mapping[SourceId, Lapse], namespace: str) -> float | None:
    near = (lapse for source, lapse in lapses.items() if source.namespace == namespace)
    return min((lapse.since + SHORT_GAP for lapse in near if lapse.since), default=None)


def _dropped(
    source: SourceId, observation: Observation, diff: Comparison, now: float
) -> Lapse | None:
    """The webhook reads live, so it can drop a source before the watcher finds it unwatched."""
    record, seen = observation.record, observation.state.seen
    here = observation.workload.id.namespace
    if (
        source in record.entries
        or not seen
        or (observation.replacement and source.namespace == here)
    ):
        return None
    earlier = load_record(here, seen.record, None, None) or Record()
    return _from_record(source, earlier, diff, now) if earlier.key_id == record.key_id else None


def _from_record(source: SourceId, record: Record, diff: Comparison, now: float) -> Lapse | None:
    if (entry := record.entries.get(source)) and record.key_id == diff.key.id:
        return Lapse(entry.stored, record.key_lists.get(source), round(now, 3))
    return None


def _remembered(
    source: SourceId, lapse: Lapse | None, record: Record, diff: Comparison, now: float
) -> Lapse | None:
    # A source of another namespace looks the same deleted as refused, and may come back late.
    is_near = source.namespace == diff.workload.id.namespace
    if lapse and lapse.entry:
        since = lapse.since or round(now, 3)
        is_over = is_near and now >= since + SHORT_GAP
        return None if is_over else Lapse(lapse.entry, lapse.key_list, since)
    return _from_record(source, record, diff, now)


def _missed(
    source: SourceId, lapse: Lapse, diff: Comparison, history: History | None
) -> Lapse | None:
    """For a source that is watched again: what the pods have, if that is not the live content."""
    if lapse.entry is None:
        return Lapse(_OTHER) if history and _came_with_mark(diff, history) else None
    lists = {} if lapse.key_list is None else {source: lapse.key_list}
    then = Record(diff.key.id, {source: Entry.parse(lapse.entry)}, lists)
    only = {source: diff.watched[source]}
    state = compare(diff.workload, then, diff.selection, only, diff.key).sources[source].state
    is_there = only[source].source is not None
    return Lapse(lapse.entry, lapse.key_list) if state is State.CHANGED and is_there else None


def _came_with_mark(diff: Comparison, history: History) -> bool:
    """Whether the last write of a source that has just got its mark also changed its content."""
    usage, found = diff.watched[history.source]
    marks = (rule.mark for rule in diff.selection.rules if rule.mark)
    if not (found and any(is_marked(found.meta.options, mark) for mark in marks)):
        return False
    known = [state for state in history.states[:-1] if state.is_known]
    is_by_last_write = history.live.version == found.meta.version
    return is_by_last_write and bool(known) and known[-1].equals(history.live, usage.scope) is False
