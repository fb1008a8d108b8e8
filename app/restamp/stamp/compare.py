"""Compares a record with the sources as they are now."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from restamp.model.names import PROVIDER_CLASS
from restamp.model.options import SourceOptions
from restamp.model.source import Content, Source, SourceId, SourceMeta, WatchedKeys, covers, widest
from restamp.model.text import listing
from restamp.model.times import parse_timestamp
from restamp.model.workload import Workload
from restamp.selection.matching import KeyMatcher
from restamp.selection.rules import Selection
from restamp.selection.sources import SourceUsage
from restamp.stamp.digest import Key
from restamp.stamp.notes import NO_NOTE, SourceNote
from restamp.stamp.record import ABSENT, AWAITED, Entry, Record


class WatchedSource(NamedTuple):
    usage: SourceUsage
    source: Source | None


class State(StrEnum):
    SAME = "same"
    NEW = "new"
    CHANGED = "changed"
    MISSING = "missing"
    # It matched only a pattern and is deleted. Its digest stays, in case it is created again.
    GONE = "gone"


class Compared(NamedTuple):
    state: State
    recorded: Entry | None
    live: Entry
    note: SourceNote
    missing_keys: tuple[str, ...] = ()
    # It was immutable and has other content now. A kubelet may go on serving the old.
    is_recreated: bool = False
    # Its content is not the recorded one, whether or not that calls for a rollout.
    differs: bool = False


class Comparison:
    """How each watched source stands against the record. Dropped ones are simply not here.

    With `doubt`, a source that this process saw arrive counts as changed all the same.
    """

    def __init__(
        self,
        workload: Workload,
        record: Record,
        selection: Selection,
        observed: Mapping[SourceId, WatchedSource],
        key: Key,
        doubt: bool = False,
    ) -> None:
        self.watched, self.key = observed, key
        self.workload, self.selection, self._doubt = workload, selection, doubt
        self._key_matcher = KeyMatcher()
        recorded = record.entries if record.key_id == key.id else {}
        notes = record.notes.sources if record.notes.key == key.id else {}
        self.sources = {}
        for source, seen in sorted(observed.items()):
            note = notes.get(source.seen_from(workload.id.namespace), NO_NOTE)
            self.sources[source] = self._compare(source, seen, recorded.get(source), note)
        self.changed = [s for s, c in self.sources.items() if c.state is State.CHANGED]
        # Unwatched sources are added to it while a change is pending: they stop new pods too.
        self.missing = {
            s: c.missing_keys for s, c in self.sources.items() if c.state is State.MISSING
        }
        # The sources whose recorded content a rollback took away from the pods.
        self.rejected: frozenset[SourceId] = frozenset()
        self.ends_pin = False

    @property
    def can_roll(self) -> bool:
        return bool(self.changed) and not self.missing

    @property
    def recreated(self) -> list[SourceId]:
        """Those that the pod reads, and whose earlier content a node may still hold."""
        found = [s for s, c in self.sources.items() if c.is_recreated or c.note.recreated]
        read = {reference.source for reference in self.workload.references} if found else ()
        return [source for source in found if source in read]

    def options_of(self, source: SourceId) -> SourceOptions:
        found = self.watched[source].source
        return found.meta.options if found else self.selection.source_defaults

    def cause(self, namespace: str) -> str:
        return listing(source.seen_from(namespace) for source in self.changed)

    def sources_hash(self) -> str:
        """Differs whenever a watched source does, and is the same in every process."""
        return self.key.stamp(None, self._digests())

    def state(self) -> int:
        """A cheaper `sources_hash`, which holds only within one process."""
        return hash(tuple(self._digests().items()))

    def digest(self, source: SourceId, content: Content | None, scope: WatchedKeys) -> str:
        return ABSENT if content is None else self.key.digest(source, content, scope)

    def has_other_listed_keys(self, source: SourceId, earlier: Content | None) -> bool:
        """Whether earlier content has a key that matches the list and has gone since."""
        usage, found = self.watched[source]
        if usage.key_list is None or earlier is None:
            return False
        gone = earlier.keys() - (found.content if found else ())
        return self._key_matcher.may_match(usage.key_list, gone)

    @property
    def listed_keys(self) -> dict[SourceId, WatchedKeys]:
        """The keys that count now, of the sources that have a key list."""
        return {
            s: usage.scope for s, (usage, _) in self.watched.items() if usage.key_list is not None
        }

    def override(self, state: State, sources: Sequence[SourceId]) -> None:
        """Sets their state by evidence that the record lacks, such as the pods' copies."""
        self.sources |= {source: self.sources[source]._replace(state=state) for source in sources}
        self.changed = [s for s, c in self.sources.items() if c.state is State.CHANGED]

    def for_running_pods(self) -> dict[SourceId, Entry]:
        """The entries while the pods stay: what they started on is not forgotten."""
        return {
            source: live if recorded is None or state in (State.SAME, State.NEW) else recorded
            for source, (state, recorded, live, *_) in self.sources.items()
            if (recorded or state is not State.GONE) and source.kind != PROVIDER_CLASS
        }

    def for_new_pods(self) -> dict[SourceId, Entry]:
        """The entries when the pods are replaced."""
        entries = {}
        for source, (state, recorded, live, *_) in self.sources.items():
            if source.kind == PROVIDER_CLASS:
                continue
            if state is State.MISSING:
                can_tell = recorded and _covers(recorded, live.scope)
                entries[source] = recorded if recorded and can_tell else Entry(AWAITED, live.scope)
            elif state is not State.GONE:
                entries[source] = live
        return entries

    def _digests(self) -> dict[SourceId, str]:
        """A SecretProviderClass counts only while it has rotated: new pods change its versions."""
        return {
            source: c.live.digest
            for source, c in self.sources.items()
            if source.kind != PROVIDER_CLASS or c.state is State.CHANGED
        }

    def _compare(
        self, name: SourceId, observed: WatchedSource, recorded: Entry | None, note: SourceNote
    ) -> Compared:
        usage, source = observed
        # An optional source that goes while it is not watched is no change.
        if recorded is None and note.digest and (source or usage.required):
            recorded = Entry.parse(note.digest)
        absent = Entry(ABSENT, usage.scope)
        if source is None:
            return Compared(_state_when_absent(usage, recorded), recorded, absent, note)
        if missing := tuple(k for k in usage.required_keys if k not in source.content):
            return Compared(State.MISSING, recorded, absent, note, missing)

        live = Entry(self.digest(name, source.content, usage.scope), usage.scope)
        if name.kind == PROVIDER_CLASS:
            return Compared(State.CHANGED if source.meta.rotation else State.SAME, None, live, note)
        if recorded is None:
            return Compared(State.NEW, recorded, live, note)
        if recorded == live or (
            recorded.scope != live.scope
            and recorded.digest == self.digest(name, source.content, recorded.scope)
            and not self._has_new_key(observed, recorded, note)
        ):
            return Compared(State.SAME, recorded, live, note)
        # With no note, a source that is immutable now is taken to have been so before.
        was_immutable = source.meta.immutable if note is NO_NOTE else note.immutable
        if was_immutable and (note.immutable or recorded.digest not in (ABSENT, AWAITED)):
            return Compared(State.CHANGED, recorded, live, note, is_recreated=True, differs=True)
        has_it = self._pods_started_on(source.meta, recorded, note)
        return Compared(State.NEW if has_it else State.CHANGED, recorded, live, note, differs=True)

    def _has_new_key(self, observed: WatchedSource, recorded: Entry, note: SourceNote) -> bool:
        """One that counts now, and that the noted list would have chosen had it been there."""
        usage, source = observed
        if note.key_list is None or recorded.scope is None or source is None:
            return False
        unrecorded = source.content.keys() - set(recorded.scope)
        new = [key for key in unrecorded if covers(usage.scope, (key,))]
        return self._key_matcher.may_match(note.key_list, new)

    def _pods_started_on(self, meta: SourceMeta, recorded: Entry, note: SourceNote) -> bool:
        """Whether the last new pods can have had no other content than this."""
        if self._doubt:
            return False
        if note.version == meta.version:
            # These two ask for more than new pods, and the write that could not read did not do it.
            return not (self.selection.restarts or self.selection.options.run_on_change)
        if note.awaited is not None:
            return meta.is_first_since(note.awaited)
        created = parse_timestamp(self.workload.created, 0)
        return recorded.digest == AWAITED and meta.is_first_since(created)


def describe_missing(missing: Mapping[SourceId, Sequence[str]], namespace: str) -> list[str]:
    described = []
    for source, keys in missing.items():
        name = source.seen_from(namespace)
        described += [f"key {key} of {name}" for key in keys] or [name]
    return described


def _covers(entry: Entry, scope: WatchedKeys) -> bool:
    """Whether the entry will tell if the keys in `scope` come back as they were."""
    return entry.digest not in (ABSENT, AWAITED) and widest(entry.scope, scope) == entry.scope


def _state_when_absent(usage: SourceUsage, recorded: Entry | None) -> State:
    if usage.required:
        return State.MISSING
    if usage.by_pattern:
        return State.GONE
    if recorded is None:
        return State.NEW
    return State.SAME if recorded.digest in (ABSENT, AWAITED) else State.CHANGED
