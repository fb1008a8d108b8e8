"""Tells from a workload's record what has happened to it since the watcher last looked.

The watcher learns of its own touches in this way too, so a failover changes nothing.
"""

from collections.abc import Callable
from dataclasses import replace

from restamp.evidence.causes import changed_keys
from restamp.evidence.history import History
from restamp.model.kind import Phase
from restamp.model.source import SourceId
from restamp.model.text import listing
from restamp.stamp.causes import ConfigRollout, described
from restamp.stamp.digest import Key
from restamp.stamp.observation import Observation
from restamp.stamp.record import BY_FAILURE, Record, Rollout
from restamp.stamp.state import Replacement, Seen, WorkloadState
from restamp.stamp.stored import load_record, unsealed
from restamp.watcher.flapping import after_rollout

# As many as a Deployment keeps revisions.
_KEPT = 10
# With nothing stored, a rollout older than this that is done is over, and later restarts are not
# its fault.
RECENT = 600


def with_replacement(observation: Observation, now: float) -> Observation:
    """Adds the write that has replaced the pods since the last look, if there has been one."""
    record, state = observation.record, observation.state
    if is_taken_back(observation):
        observation = observation.with_state(
            verification=None, last_good_revision=None, owed_job=None
        )
    elif seen := state.seen:
        earlier = _earlier(observation, seen)
        is_rollout = _order(record.rollout) > _order(earlier.rollout)
        if not (is_rollout or _moved(record, seen)):
            return observation
        found = _replacement(observation, is_rollout, seen, earlier)
        return _with_core_state(observation._replace(replacement=found), found)
    is_over = observation.workload.progress.phase is Phase.DONE and not record.pinned
    found = _replacement(observation, record.rollout is not None, None, Record())
    if (
        observation.state.verification
        or not found.changed
        or (is_over and now > found.time + RECENT)
    ):
        return observation
    return observation._replace(replacement=found)


def is_taken_back(observation: Observation) -> bool:
    """Whether the record is older than at the last look, by a restore or a saved manifest."""
    if (seen := observation.state.seen) is None:
        return False
    record, earlier = observation.record, _earlier(observation, seen)
    return (_order(record.rollout), _moved(record, seen)) < (_order(earlier.rollout), 0)


def _earlier(observation: Observation, seen: Seen) -> Record:
    return load_record(observation.workload.id.namespace, seen.record, None, None) or Record()


def _moved(record: Record, seen: Seen) -> float:
    return record.replaced - (seen.replaced or 0) if record.replaced else 0


def _order(rollout: Rollout | None) -> tuple[int, int]:
    return (rollout.time, rollout.number) if rollout else (0, 0)


def _replacement(
    observation: Observation, is_rollout: bool, before: Seen | None, earlier: Record
) -> Replacement:
    record, here = observation.record, observation.workload.id.namespace
    changed, time = {*record.changed}, record.replaced
    if is_rollout and (rollout := record.rollout):
        # A touch names one source at most of those that the record does not show as changed.
        pending = {SourceId.parse(name, here) for name in before.pending} if before else set()
        changed |= {
            source
            for source in pending
            if earlier.entries.get(source) == record.entries.get(source)
        }
        if rollout.superseded or not record.changed:
            changed |= {
                s for s in (*record.entries, *observation.watched) if rollout.was_for(s, here)
            }
        time = max(time or 0, rollout.time)
    return Replacement(time or 0, tuple(sorted(changed)), is_rollout, before, earlier)


def _with_core_state(observation: Observation, found: Replacement) -> Observation:
    record, state = observation.record, observation.state
    if found.is_rollout and record.rollout:
        was_only_config = (
            state.from_stable and not (found.earlier.rollout or record.rollout).superseded
        )
        was_stable = found.before is not None and found.before.is_stable
        flaps = after_rollout(state.flaps, record.rollout.time)
        observation = observation.with_state(flaps=flaps, from_stable=was_stable or was_only_config)
    else:
        observation = observation.with_state(from_stable=False)
    if record.pinned == BY_FAILURE and found.earlier.pinned != BY_FAILURE:
        observation = observation.with_state(rollbacks=(*state.rollbacks, int(found.time))[-_KEPT:])
    return observation


def with_cause(
    observation: Observation, history: Callable[[SourceId], History | None]
) -> Observation:
    """Adds a new rollout to those that are kept. Its cause gets the names that the record hides."""
    record, found, known = observation.record, observation.replacement, observation.state.rollouts
    if (last := record.rollout) is None:
        return observation
    if found and found.is_rollout and found.before:
        here = observation.workload.id.namespace
        cause = listing(source.seen_from(here) for source in found.changed) or last.cause
        keys = changed_keys(found.changed, found.earlier, record, here, history)
        known = (*known, ConfigRollout(last.number, last.time, cause, keys, last.forced))[-_KEPT:]
        observation = observation.with_state(rollouts=known)
    if (cause := described(last, known).cause) == last.cause:
        return observation
    return observation._replace(record=replace(record, rollout=replace(last, cause=cause)))


def as_seen(observation: Observation, key: Key) -> WorkloadState:
    """The state that the next look will start from."""
    workload, before = observation.workload, observation.state.seen
    progress, here = workload.progress, workload.id.namespace
    # A stable revision is `rolling` too while it scales, or while one of its pods is not ready.
    is_stable = progress.phase in (Phase.DONE, Phase.ROLLING) and not progress.canary
    health = progress.phase, progress.was_complete, is_stable
    # Any edit, such as lifting a hold, makes the status lag until the controller has seen it.
    if progress.is_lagging:
        just_begun = Seen(is_stable=observation.state.from_stable)
        last = before if before and not observation.replacement else just_begun
        health = last.phase, last.was_complete, last.is_stable
    seen = Seen(
        unsealed(workload.record, key),
        workload.stamp,
        workload.copies,
        observation.record.replaced or (before.replaced if before else None),
        *health,
        tuple(source.seen_from(here) for source in observation.unrecorded),
        workload.peer_marks,
    )
    return replace(observation.state, seen=seen)
