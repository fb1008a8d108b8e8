"""What is known of a time in which nobody watched a source: which keys were written, and when."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from restamp.evidence.history import BEFORE, MARGIN, MOST_KEYS, History, State, StateKind
from restamp.evidence.rule import Use
from restamp.model.source import Source
from restamp.model.writes import ManagerEntry, differing_keys, last_written
from restamp.stamp.digest import Key

_MOST_WRITES = 4
# In place of the keys of a write. No key can have the name "*".
_ANY_KEY, _CREATION = frozenset[str](), frozenset("*")


@dataclass(slots=True)
class Gap:
    """A gap, as far as it has been read back from its end."""

    began: float
    ended: float
    # The source at the end, and at the earliest point that has been read. None is its absence.
    last: Source | None
    first: Source | None
    # The latest write of each set of keys between those two, latest first.
    writes: dict[frozenset[str], float] = field(default_factory=dict)
    # The uids of the immutable sources that had this name, and other content than `last`.
    immutable: set[str] = field(default_factory=set)
    # Every version between `first` and `last` has been read.
    is_unbroken: bool = True

    def step_back(self, earlier: Source | None) -> None:
        """Takes the version before `first`, or after an absence any earlier one."""
        later, self.first = self.first, earlier
        if earlier and later:
            if keys := differing_keys(earlier.content, later.content):
                self._note(keys, last_written(later.meta.managers, later.content.keys() & keys))
        elif later:
            self._note(_CREATION, later.meta.created)
        elif earlier:
            self._note(_ANY_KEY, None)  # any versions may lie between it and its deletion
        self.is_unbroken &= bool(earlier and later)
        last = self.last.content if self.last else None
        if earlier and earlier.meta.immutable and earlier.content != last:
            self.immutable.add(earlier.meta.uid)

    def _note(self, keys: Iterable[str], time: float | None) -> None:
        """A write with no date, such as the removal of a key, is as late as it can have been."""
        if time is None or time < int(self.began):
            time = min(self.writes.values(), default=self.ended)
        self.writes.setdefault(frozenset(keys), time)


def with_gap(history: History, gap: Gap, key: Key) -> History:
    """Adds the gap, unless every version in it has been read, and none changed the content."""
    is_whole = gap.is_unbroken and _ends_with(history, gap.first, key)
    writes = [ManagerEntry("", time, keys) for keys, time in gap.writes.items()]
    if gap.first and not is_whole:
        writes += _written_since(gap.began, gap.first.meta.managers)
    # A history that begins here takes all earlier time as unknown anyway.
    if not writes and (is_whole or history.live.kind is StateKind.BEFORE):
        return history
    history = history.then(State(StateKind.GAP, gap.began, gap.began, writes=_few(writes)))
    if gap.immutable - {state.uid for state in history.states if state.is_immutable}:
        return replace(history, holds_unseen=True, pods_before=gap.ended + MARGIN)
    return history


def _ends_with(history: History, found: Source | None, key: Key) -> bool:
    if not found or (found.meta.version, found.meta.uid) != (history.version, history.live.uid):
        return False
    # After a restore of etcd, a version may stand for other content.
    return history.live.digest(None) == key.digest(history.source, found.content, None)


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
        if keys == _CREATION
        else started <= time and (use.keys is None or not keys or not keys.isdisjoint(use.keys))
        for _, time, keys in gap.writes
    )


def without_arrivals(history: History) -> History:
    """Without the gaps in which an absent source was only created.

    That spares a rollout, and proves nothing: the search for an earlier source may miss one.
    """
    kept = (
        state
        for before, state in pairwise(history.states)
        if before.kind is not StateKind.ABSENT or [w.keys for w in state.writes] != [_CREATION]
    )
    return replace(history, states=(BEFORE, *kept))


def _written_since(time: float, managers: Sequence[ManagerEntry]) -> list[ManagerEntry]:
    return [entry for entry in managers if int(time) <= entry.time < math.inf]


def _few(writes: Iterable[ManagerEntry]) -> tuple[ManagerEntry, ...]:
    """Latest last. The earliest ones become one, of all their keys, to keep the history small."""
    kept: list[ManagerEntry] = []
    for _, time, keys in sorted(writes, key=lambda write: -write.time):
        if len(kept) == _MOST_WRITES:
            _, time, others = kept.pop()
            keys = _ANY_KEY if {keys, others} & {_ANY_KEY, _CREATION} else keys | others
        kept.append(ManagerEntry("", time, keys if len(keys) <= MOST_KEYS else _ANY_KEY))
    return tuple(reversed(kept))
