"""What is known of a time in which nobody watched a source: which keys were written, and when."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from restamp.evidence.history import BEFORE, MARGIN, MOST_KEYS, History, State, StateKind, state_of
from restamp.evidence.rule import Use
from restamp.model.source import Source, SourceId
from restamp.model.writes import ManagerEntry, differing_keys, last_written
from restamp.stamp.digest import Key

# The time of each key's latest write.
Writes = Mapping[str, float]
# No key can have these names.
_ANY_KEY, _CREATION = "*", "+"
_MOST_VERSIONS = 1000
# A larger version counts as several.
_KEYS_IN_A_VERSION = 1000


@dataclass(slots=True)
class Gap:
    """A gap, as far as its versions have been read."""

    began: float
    ended: float
    # The source at the end, and at the earliest point that has been read. None is its absence.
    last: Source | None
    first: Source | None
    # Those between `first` and `last`.
    writes: Writes = field(default_factory=dict)
    # The uids of the immutable sources that had this name, and other content than `last`.
    immutable: set[str] = field(default_factory=set)
    # Every version between `first` and `last` has been read.
    is_unbroken: bool = True
    # A watch has shown that the gap has no version before `first`.
    is_replayed: bool = False
    versions_left: float = _MOST_VERSIONS

    @property
    def read_since(self) -> float:
        """No write before `first` is later than this."""
        return min(self.writes.values(), default=self.ended)

    def step_back(self, earlier: Source | None) -> None:
        """Takes the version before `first`, or after an absence any earlier one."""
        later, self.first = self.first, earlier
        self.writes = _joined(self._write(earlier, later), self.writes)

    def step_on(self, earlier: Source | None, later: Source | None) -> None:
        """Takes the next write of a watch."""
        self.writes = _joined(self.writes, self._write(earlier, later))

    def _write(self, earlier: Source | None, later: Source | None) -> Writes:
        self.versions_left -= max(1, len(earlier.content) / _KEYS_IN_A_VERSION if earlier else 0)
        self.is_unbroken &= bool(earlier and later)
        if earlier is None:
            return {_CREATION: later.meta.created} if later else {}
        if earlier.meta.immutable and earlier.content != (self.last and self.last.content):
            self.immutable.add(earlier.meta.uid)
        if later is None:
            return {_ANY_KEY: self.ended}
        keys = differing_keys(earlier.content, later.content)
        time = last_written(later.meta.managers, later.content.keys() & keys) or 0
        # A write with no date, such as the removal of a key, is as late as it can have been.
        return dict.fromkeys(keys, time if time >= int(self.began) else self.ended)


class Absence(NamedTuple):
    """A gap that ends with no source, or with its creation. An earlier one may have been there."""

    source: SourceId
    began: float
    ended: float
    # An earlier source had gone by then.
    gone_by: float


def with_gap(history: History, gap: Gap, key: Key) -> History:
    """Adds the gap, unless every version in it has been read, and none changed the content."""
    writes, is_whole = gap.writes, False
    if found := gap.first:
        live, first = history.live, state_of(history.source, found, key, ())
        is_known = (first.version, first.uid) == (history.version, live.uid)
        # After a restore of etcd, a version may stand for other content.
        is_whole = gap.is_unbroken and is_known and bool(live.equals(first, None))
        unread = _written_since(gap.began, found.meta.managers)
        if is_known or gap.is_replayed:  # then their difference is all that was written before
            unread = {name: t for name, t in unread.items() if not _is_same(live, first, name)}
        writes = _few({**unread, **writes})
    if gap.versions_left <= 0 and not is_whole:  # a rollout is better than a missed change
        writes = {_ANY_KEY: gap.read_since, **writes}
    # A history that begins here takes all earlier time as unknown anyway.
    if not writes and (is_whole or history.live.kind is StateKind.BEFORE):
        return history
    history = history.then(State(StateKind.GAP, gap.began, gap.began, writes=writes))
    if gap.immutable - {state.uid for state in history.states if state.is_immutable}:
        return _with_unseen(history, gap.ended)
    return history


def with_passing(history: History, absence: Absence, found: Source, key: Key) -> History:
    """Adds a source that was there in an absence, and has been found only since."""
    states, meta = [*history.states], found.meta
    known = [state for state in states if state.uid == meta.uid]
    place = max(i for i, state in enumerate(states) if state.since < absence.ended)
    if not (known or place):
        states.insert(place := 1, State(StateKind.GAP, since=absence.began))
    if not known and (gap := states[place]).kind is StateKind.GAP:
        states[place] = gap._replace(writes={_ANY_KEY: absence.gone_by, **gap.writes})
    history = replace(history, states=tuple(states))
    is_other = not state_of(history.source, found, key, ()).equals(history.live, None)
    if meta.immutable and is_other and not any(state.is_immutable for state in known):
        return _with_unseen(history, absence.ended)
    return history


def _with_unseen(history: History, gone_by: float) -> History:
    return replace(history, holds_unseen=True, pods_before=gone_by + MARGIN)


def _is_same(one: State, other: State, name: str) -> bool | None:
    return one.equals(other, None if name == _ANY_KEY else (name,))


def after_outage(history: History, since: float, managers: Sequence[ManagerEntry]) -> History:
    """With a gap that cannot be read. `managers` are the source's at its end."""
    writes = _few(_written_since(since, managers))
    return history.then(State(StateKind.GAP, since, since, writes=writes))


def was_written_after(gap: State, use: Use) -> bool:
    """Whether a key that the container reads may have been written in the gap, after its start."""
    # The times have whole seconds, so a write in the same second may have been later.
    started = use.container.started or 0
    return any(
        # Not so the creation of a source without which it could not start.
        started + use.reference.required <= time
        if name == _CREATION
        else started <= time and (use.keys is None or name in (_ANY_KEY, *use.keys))
        for name, time in gap.writes.items()
    )


def without_arrivals(history: History) -> History:
    """With an absence in place of each gap in which an awaited source was only created.

    That spares a rollout, and proves nothing: the search for an earlier source may miss one.
    """
    states = (
        State(StateKind.ABSENT, before.earliest, before.since)
        if state.writes.keys() == {_CREATION} and before.kind is not StateKind.CONTENT
        else state
        for before, state in pairwise(history.states)
    )
    return replace(history, states=(BEFORE, *states))


def _written_since(time: float, managers: Sequence[ManagerEntry]) -> Writes:
    dated = (entry for entry in managers if int(time) <= entry.time < math.inf)
    return {name: entry.time for entry in dated for name in entry.keys or [_ANY_KEY]}


def _joined(earlier: Writes, later: Writes) -> Writes:
    """A write is no later than those that follow it, which dates one that has no time."""
    latest = min(later.values(), default=math.inf)
    return _few({name: min(time, latest) for name, time in earlier.items()} | dict(later))


def _few(writes: Writes) -> Writes:
    """Past the keys that a state keeps, the earliest count as a write of any key."""
    ordered = sorted((time, name) for name, time in writes.items())
    kept = {name: time for time, name in ordered[-MOST_KEYS:]}
    return {_ANY_KEY: ordered[-MOST_KEYS - 1][0]} | kept if len(ordered) > MOST_KEYS else kept
