"""A source's history: its last few states, with a keyed digest of each key."""

import hashlib
import json
import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import takewhile
from typing import NamedTuple

from restamp.model.source import Content, Source, SourceId, WatchedKeys
from restamp.model.versions import is_older
from restamp.model.writes import ManagerEntry, last_written, writer_of
from restamp.stamp.digest import Key
from restamp.stamp.record import Entry

# For clocks that differ, and for a kubelet whose cache of the source lags.
MARGIN = 5.0
# A source with more keys has digests only of the whole and of the sets of keys that are read.
MOST_KEYS = 64
MOST_KEY_SETS = 32
_LAST_EDITS, _LONGEST_NAME = 4, 128

_WHOLE = "*"
_KEY_NAME = re.compile(r"[-._a-zA-Z0-9]{1,253}")
# Before the digest of one key: the source lacks that key. A record has a digest for that too.
_LACKING = "-"
# In place of a digest: the merged states do not share one.
VARIED = "?"


class StateKind(StrEnum):
    CONTENT = "content"
    ABSENT = "absent"
    # Versions went by unread.
    GAP = "gap"
    # All the time before the history began.
    BEFORE = "before"


class State(NamedTuple):
    kind: StateKind
    # It began between these two times. They differ if the watch was behind, or there was none.
    earliest: float = 0
    since: float = 0
    # The first resourceVersion with this content.
    version: str = ""
    uid: str = ""
    # By key, and by the name of a set of keys: the digest that a record would have for it.
    digests: Mapping[str, str] = {}
    # Every key that the source has is among the digests.
    has_every_key: bool = False
    is_immutable: bool = False
    # It stands for several states, and in one of them the source was absent.
    was_absent: bool = False
    # The field manager of each key that changed as this state began, where that is known.
    writers: Mapping[str, str] = {}
    # For a gap in which nobody watched: the time of each key's latest write in it.
    writes: Mapping[str, float] = {}
    # When its `tls.crt` expires, or 0.
    expires: float = 0

    @property
    def is_known(self) -> bool:
        return self.kind in (StateKind.CONTENT, StateKind.ABSENT)

    def digest(self, keys: WatchedKeys) -> str | None:
        """The digest that a record would have for these keys, if the state keeps it."""
        found = self.digests.get(_name_of(keys), VARIED)
        return None if found == VARIED else found.removeprefix(_LACKING)

    def has(self, key: str) -> bool:
        return self._of_key(key) not in (None, _LACKING)

    def lacks(self, key: str) -> bool:
        return self._of_key(key) == _LACKING

    def key_names(self) -> list[str]:
        """The keys that the source has, as far as the state keeps them."""
        return [name for name in self.digests if _is_key(name) and not self.lacks(name)]

    def equals(self, other: "State", keys: WatchedKeys) -> bool | None:
        """Whether both have the same content in these keys. None if that is not known."""
        if not (self.is_known and other.is_known):
            return None
        if (whole := self.digest(None)) and whole == other.digest(None):
            return True
        if (first := self.digest(keys)) and (second := other.digest(keys)):
            return first == second
        # Key by key. An absent source lacks every key, so it equals an empty one.
        names = {*self.key_names(), *other.key_names()} if keys is None else keys
        pairs = [(self._of_key(key), other._of_key(key)) for key in names]
        if any(None not in pair and pair[0] != pair[1] for pair in pairs):
            return False
        if keys is None and not (self._is_complete and other._is_complete):
            # A source with too many keys to keep is not empty.
            is_one_absent = StateKind.ABSENT in (self.kind, other.kind)
            return False if is_one_absent and (whole or other.digest(None)) else None
        return None if any(None in pair for pair in pairs) else True

    @property
    def _is_complete(self) -> bool:
        return self.has_every_key or self.kind is StateKind.ABSENT

    def _of_key(self, key: str) -> str | None:
        found = self.digests.get(_name_of((key,)), _LACKING if self._is_complete else VARIED)
        return _LACKING if found.startswith(_LACKING) else None if found == VARIED else found


BEFORE = State(StateKind.BEFORE)
# Shared, since most histories have none.
NO_COPIES: Mapping[str, State] = {}
NO_NODES = frozenset[str]()


def state_of(source: SourceId, found: Source, key: Key, key_sets: Iterable[WatchedKeys]) -> State:
    """The state of one version of a source. The caller gives it its times."""
    content, has_every_key = found.content, len(found.content) <= MOST_KEYS
    singles = [(name,) for name in content] if has_every_key else []
    state = State(
        StateKind.CONTENT,
        version=found.meta.version,
        uid=found.meta.uid,
        has_every_key=has_every_key,
        is_immutable=found.meta.immutable,
        expires=found.meta.expires,
    )
    return with_key_sets(state, source, content, key, [None, *singles, *key_sets])


def with_key_sets(
    state: State, source: SourceId, content: Content, key: Key, key_sets: Iterable[WatchedKeys]
) -> State:
    """Adds the digests of these sets of keys. `content` must be the state's."""
    digests = dict(state.digests)
    for keys in key_sets:
        if keys != () and (name := _name_of(keys)) not in digests:
            is_lacking = keys is not None and len(keys) == 1 and keys[0] not in content
            digests[name] = _LACKING * is_lacking + key.digest(source, content, keys)
    return state._replace(digests=digests)


def has_key_set(state: State, keys: WatchedKeys) -> bool:
    return keys == () or _name_of(keys) in state.digests


def _name_of(keys: WatchedKeys) -> str:
    """A digest's name. A `subPath` can be any text, so all but one valid key is hashed."""
    if keys is None:
        return _WHOLE
    if len(keys) == 1 and _is_key(keys[0]):
        return keys[0]
    return "," + hashlib.sha256(json.dumps(keys).encode()).hexdigest()[:12]


def _is_key(name: str) -> bool:
    return _KEY_NAME.fullmatch(name) is not None


class Change(NamedTuple):
    """The last change of some keys."""

    time: float
    # The states before it, oldest first.
    earlier: Sequence[State]


@dataclass(frozen=True, slots=True)
class History:
    source: SourceId
    # Oldest first. The first is BEFORE, and the last is the live one.
    states: tuple[State, ...] = (BEFORE,)
    # The resourceVersion that the last state was last read at. Empty if the source is absent.
    version: str = ""
    # Of the key that made the digests.
    key_id: str = ""
    # The nodes that may still hold the content of an earlier, immutable source of this name.
    nodes: frozenset[str] = NO_NODES
    # Set until the pods are known: so may the node of any pod from before this time.
    pods_before: float | None = None
    # Whether those nodes hold a source that is not among the states. None if they may.
    holds_unseen: bool | None = False
    # By name, the copies of the source that pods use.
    copies: Mapping[str, State] = field(default_factory=lambda: NO_COPIES)
    # The live managedFields, which are not stored.
    managers: Sequence[ManagerEntry] = ()
    # For a command: the source lets other namespaces watch it.
    is_shared: bool = False
    # Why a command knows nothing of the source.
    unknown_because: str = ""

    @property
    def live(self) -> State:
        return self.states[-1]

    @property
    def is_absent(self) -> bool:
        return self.live.kind is StateKind.ABSENT

    @property
    def is_of_one_source(self) -> bool:
        """Whether all its content is of one object, and not of several that had this name."""
        return len({state.uid for state in self.states} - {""}) <= 1

    @property
    def was_immutable(self) -> bool:
        return self.holds_unseen or any(state.is_immutable for state in self.states)

    def has_reached(self, found: Source | None) -> bool:
        """Whether its live state is of this version of the source, or of its absence."""
        return self.version == (found.meta.version if found else "")

    def other_immutable(self, uid: str) -> list[State]:
        """The states of the immutable sources that had this name, and not this uid."""
        return [state for state in self.states if state.is_immutable and state.uid != uid]

    @property
    def writers(self) -> list[str]:
        """The field managers of its last few edits: more than one, if controllers fight over it."""
        named = (
            name
            for state in self.states[: -_LAST_EDITS - 1 : -1]
            for name in state.writers.values()
        )
        return [*filter(None, named)] or [entry.manager for entry in self.managers[-1:]]

    def then(self, state: State) -> "History":
        """With a state that follows the live one. The same content is no new state."""
        live, version = self.live, state.version
        if state.kind is live.kind is StateKind.GAP:
            longer = live._replace(writes=state.writes or live.writes)
            return replace(self, states=(*self.states[:-1], longer))
        is_same = (state.kind, state.uid, state.is_immutable) == (
            live.kind,
            live.uid,
            live.is_immutable,
        )
        if is_same and live.equals(state, None):
            return replace(self, version=version)
        # Clocks may step, and a state that follows an unknown time may have begun during that.
        earliest = max(state.earliest, live.earliest) if live.is_known else live.earliest
        state = state._replace(earliest=earliest, since=max(state.since, live.since))
        return replace(self, states=(*self.states, state), version=version)

    def between(self, start: float, end: float) -> list[int]:
        """The places of the states that may have been live at some time between these two."""
        ends = [*(state.since for state in self.states[1:]), math.inf]
        return [i for i, s in enumerate(self.states) if s.earliest <= end and ends[i] >= start]

    def place_at(self, time: float) -> int:
        """The place of the last state that had begun by then."""
        return max(place for place, state in enumerate(self.states) if state.since <= time)

    def last_change(self, keys: WatchedKeys) -> Change | None:
        """When these keys got their live content, if they may have had another in the history.

        The state before it may be one that keeps no digest of these keys.
        """
        first = len(self.states) - 1
        for place in reversed(range(first)):
            is_equal = self.states[place].equals(self.live, keys)
            if is_equal is False or (is_equal is None and self.states[place].is_known):
                state, written = self.states[first], last_written(self.managers, keys) or 0
                # If the state was seen late, managedFields date it better.
                is_dated = int(state.earliest) <= written < state.since - 1
                return Change(written if is_dated else state.since, self.states[: place + 1])
            first = place if is_equal else first
        return None

    def is_unchanged_since(self, version: str, keys: WatchedKeys) -> bool:
        """Whether these keys have had their live content ever since that earlier version."""
        same = self._same_as_live(keys)
        reaches_back = any(s.version == version or is_older(s.version, version) for s in same)
        return reaches_back and is_older(version, self.version)

    def same_since(self, keys: WatchedKeys) -> float:
        """Since when these keys have had their live content.

        If a `new` container's window reaches that time, it is `new` after a restart too.
        """
        return min((state.since for state in self._same_as_live(keys)), default=math.inf)

    def _same_as_live(self, keys: WatchedKeys) -> Iterable[State]:
        return takewhile(
            lambda state: state.equals(self.live, keys) and not state.was_absent,
            reversed(self.states),
        )

    def has_changed_after(self, time: float, keys: Collection[str]) -> bool:
        """Whether each of these keys, or with none any key, has changed since that second."""
        return all(self._has_changed_after(int(time), one) for one in each_of(keys))

    def _has_changed_after(self, time: float, keys: WatchedKeys) -> bool:
        if change := self.last_change(keys):
            # A state that keeps no digest of the keys proves no change of them.
            return change.time >= time and change.earlier[-1].equals(self.live, keys) is False
        # Before the history began, a write by an owner of the keys is all there is to go by.
        began = self.states[1].since if len(self.states) > 1 else time
        return time <= (last_written(self.managers, keys) or 0) <= began

    def changed_keys(self, old: Entry, new: Entry, added: Collection[str]) -> dict[str, str] | None:
        """Who wrote each key that differs between the contents that two records have.

        `added` are keys that the old content is known to have lacked.
        """
        last = self._last_place_of(new, ())
        first = self._last_place_of(old, added, before=last or 0)
        if first is None or last is None:
            return None
        earlier, later = self.states[first], self.states[last]
        if not (earlier.has_every_key and later.has_every_key):
            return None
        between = self.states[first + 1 : last + 1]
        writers = {key: name for state in between for key, name in state.writers.items()}
        return {
            key: writers.get(key, "")
            for key in {*earlier.key_names(), *later.key_names()}
            if not earlier.equals(later, (key,))
        }

    def _last_place_of(
        self, entry: Entry, lacking: Collection[str], before: int | None = None
    ) -> int | None:
        places = (
            place
            for place, state in enumerate(self.states[:before])
            if state.digest(entry.scope) == entry.digest and all(map(state.lacks, lacking))
        )
        return max(places, default=None)


def then_dated(history: History, state: State, managers: Sequence[ManagerEntry]) -> History:
    """With a state that the watch has brought. If that was late, `managers` may date it better.

    They date most writes, but no deletion and no removal of a key.
    """
    known = {entry[:2] for entry in history.managers}
    written = (entry.time for entry in managers if entry[:2] not in known and entry.time < math.inf)
    earliest = min(max(state.earliest, min(written, default=0)), state.since)
    return replace(history.then(state._replace(earliest=earliest)), managers=managers)


def with_writers(state: State, history: History, managers: Sequence[ManagerEntry]) -> State:
    """Adds who wrote the keys in which a new state differs from the history's last content."""
    earlier = next((s for s in reversed(history.states) if s.kind is StateKind.CONTENT), None)
    if not (earlier and earlier.has_every_key and state.has_every_key):
        return state
    changed = (key for key in state.key_names() if not state.equals(earlier, (key,)))
    named = {key: writer_of(key, managers, history.managers, state.since) for key in changed}
    gone = dict.fromkeys(set(earlier.key_names()) - set(state.key_names()), "")
    return state._replace(
        writers={key: name[:_LONGEST_NAME] for key, name in (named | gone).items()}
    )


def each_of(keys: Collection[str]) -> list[WatchedKeys]:
    """Each key by itself, or with none the whole source."""
    return [(key,) for key in sorted(keys)] or [None]
