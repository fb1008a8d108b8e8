"""Keeps a history's size bounded, by merging the old states that matter least."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from restamp.evidence.history import MOST_KEY_SETS, MOST_KEYS, VARIED, History, State, StateKind
from restamp.model.source import WatchedKeys

MOST_STATES = 12
_NEVER_MERGED = 6


def bounded(history: History, key_sets: Collection[WatchedKeys]) -> History:
    """`key_sets` are the sets of keys that something reads."""
    states = history.states
    while len(states) > MOST_STATES:
        if place := _between_empty_gaps(states):
            states = (*states[:place], *states[place + 2 :])
            continue
        place = 1 + _most_outdated(states[1:], [None, *key_sets])
        states = (*states[:place], _merged(*states[place : place + 2]), *states[place + 2 :])
    return history if states is history.states else replace(history, states=states)


def _between_empty_gaps(states: Sequence[State]) -> int | None:
    """The place of an absence between two gaps that can become one, since neither shows a source.

    Each restart leaves such a gap, and merging those would make up a content.
    """
    is_empty = [
        gap.kind is StateKind.GAP
        and not gap.writes
        and before.kind is after.kind is StateKind.ABSENT
        for before, gap, after in zip(states, states[1:], states[2:], strict=False)
    ]
    return next((i for i in range(2, len(is_empty)) if is_empty[i - 2] and is_empty[i]), None)


def _most_outdated(states: Sequence[State], key_sets: Sequence[WatchedKeys]) -> int:
    """The place of the change whose keys have changed most often since.

    So frequent edits of one key do not push out the change of another, and with it the proof of
    what that key's readers have.
    """
    changes = [{keys for keys in key_sets if not a.equals(b, keys)} for a, b in pairwise(states)]

    def changes_since(place: int) -> float:
        later = (sum(keys in each for each in changes[place + 1 :]) for keys in changes[place])
        return min(later, default=math.inf)

    return max(range(len(changes) - _NEVER_MERGED), key=changes_since)


def _merged(first: State, second: State) -> State:
    """One state that keeps the digests which both share. It is never a gap."""
    parts = [state for state in (first, second) if state.kind is not StateKind.ABSENT]
    if not parts:
        return first
    one, other = parts[0], parts[-1]
    has_every_key = one.has_every_key and other.has_every_key
    names = {*one.digests, *other.digests}
    if len(names) > MOST_KEYS + MOST_KEY_SETS + 1:
        names, has_every_key = {*one.digests} & {*other.digests}, False
    return State(
        StateKind.CONTENT,
        first.earliest,
        first.since,
        one.version,
        other.uid,
        {name: _shared(one.digests.get(name), other.digests.get(name)) for name in sorted(names)},
        has_every_key,
        is_immutable=first.is_immutable or second.is_immutable,
        was_absent=len(parts) < 2 or first.was_absent or second.was_absent,
        expires=min(one.expires, other.expires),
    )


def _shared(first: str | None, second: str | None) -> str:
    return first if first is not None and first == second else VARIED
