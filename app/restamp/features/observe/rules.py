"""Observe mode: counts the rollouts by Reloader or Wave that restamp would not have made."""

from restamp.stamp.observation import Observation


def is_spared(observation: Observation) -> bool:
    """Whether a peer has just rolled it, although nothing that restamp watches had changed."""
    found, marks = observation.replacement, observation.workload.peer_marks
    if not (observation.selection.observes and found and found.before and marks):
        return False
    if found.changed or found.earlier.pinned or found.earlier.key_id != observation.record.key_id:
        return False
    before = found.before.peer_marks
    return before is None or (before[0] != marks[0] and before[1] == marks[1])


def count_spared(observation: Observation, now: float) -> Observation:
    """The count lasts while it is observed, or a change has been pending since it was."""
    if not (observation.selection.observes or observation.changed):
        return observation.with_state(spared=0)
    return observation.with_state(spared=observation.state.spared + is_spared(observation))
