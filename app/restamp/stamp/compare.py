"""Compares a record with the sources as they are now."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from restamp.model.names import SOURCE_KINDS
from restamp.model.options import SourceOptions
from restamp.model.source import Content, KeyList, Source, SourceId, WatchedKeys, covers, widest
from restamp.model.text import listing
from restamp.model.workload import Workload
from restamp.selection.matching import KeyMatcher
from restamp.selection.rules import Selection
from restamp.selection.sources import SourceUsage, named_by
from restamp.stamp.copies import decode_copies
from restamp.stamp.digest import Key
from restamp.stamp.record import ABSENT, AWAITED, Entry, Record


class WatchedSource(NamedTuple):
    usage: SourceUsage
    # None if it does not exist.
    source: Source | None


class State(StrEnum):
    SAME = "same"
    # The record should take it as it is, with no rollout.
    NEW = "new"
    CHANGED = "changed"
    # It is required, and it or one of its required keys does not exist.
    MISSING = "missing"
    # It matched only a pattern and is deleted. Its digest stays, in case it is created again.
    GONE = "gone"


class Compared(NamedTuple):
    """One source against its entry in the record."""

    state: State
    recorded: Entry | None
    live: Entry
    missing_keys: tuple[str, ...] = ()
    # Its content is not the recorded one, whether or not that calls for a rollout.
    differs: bool = False
    # The recorded content was that of an immutable source.
    was_immutable: bool = False


@dataclass(frozen=True, eq=False)
class Comparison:
    """How each watched source stands against the record."""

    workload: Workload
    selection: Selection
    key: Key
    watched: Mapping[SourceId, WatchedSource]
    sources: Mapping[SourceId, Compared]
    # Required sources that are not watched and are absent, or lack these keys.
    unwatched_missing: Mapping[SourceId, tuple[str, ...]] = field(default_factory=dict)
    # The sources whose recorded content a rollback took away from the pods.
    rejected: frozenset[SourceId] = frozenset()
    # The sources have been reverted to what the pinned pods run on.
    ends_pin: bool = False
    # A source that the record does not hold, and that the pods are to be rolled for.
    unrecorded: str | None = None
    # The recreated immutable sources that the pod reads. A node may hold their old content.
    recreated: tuple[SourceId, ...] = ()
    # The sources whose changes pass a freeze.
    passing: frozenset[SourceId] = frozenset()
    # One for the whole comparison, since it bounds the work of matching key lists.
    matcher: KeyMatcher = field(default_factory=KeyMatcher)

    @cached_property
    def changed(self) -> list[SourceId]:
        return [source for source, c in self.sources.items() if c.state is State.CHANGED]

    @cached_property
    def missing(self) -> dict[SourceId, tuple[str, ...]]:
        """What keeps new pods from starting: sources, or these keys of them."""
        watched = {s: c.missing_keys for s, c in self.sources.items() if c.state is State.MISSING}
        return {**watched, **self.unwatched_missing}

    @property
    def can_roll(self) -> bool:
        return self.has_change and not self.missing

    @property
    def has_change(self) -> bool:
        return bool(self.changed or self.unrecorded)

    @property
    def may_be_spared(self) -> bool:
        """Whether pods can have the changes with no rollout. They cannot on a copy, for one."""
        copies = decode_copies(self.workload.copies, self.workload.id.namespace)
        on_copies = copies.keys() & self.changed
        is_recorded = all(source.kind in SOURCE_KINDS for source in self.changed)
        return self.can_roll and is_recorded and not (on_copies or self.recreated)

    def options_of(self, source: SourceId) -> SourceOptions:
        found = self.watched[source].source
        return found.meta.options if found else self.selection.source_defaults

    @cached_property
    def named(self) -> set[SourceId]:
        """The sources that the workload names itself, and not by a wildcard."""
        return named_by(self.workload, self.selection)

    def cause(self) -> str:
        """The changed sources, as anyone who can call the webhook may learn them."""
        here = self.workload.id.namespace
        shown = (s.seen_from(here) if s in self.named else f"{s.kind}/*" for s in self.changed)
        return listing(filter(None, dict.fromkeys((*shown, self.unrecorded))))

    def sources_hash(self) -> str:
        """Differs whenever a watched Secret or ConfigMap does, and is the same in every process."""
        digests = {s: c.live.digest for s, c in self.sources.items() if s.kind in SOURCE_KINDS}
        return self.key.stamp(None, digests)

    def state(self) -> int:
        """A cheaper hash, which holds only within one process.

        A kind that the record does not hold counts only while changed, since new pods alter it.
        """
        counted = (
            (source, c.live.digest)
            for source, c in self.sources.items()
            if source.kind in SOURCE_KINDS or c.state is State.CHANGED
        )
        return hash(tuple(counted))

    def digest(self, source: SourceId, content: Content | None, scope: WatchedKeys) -> str:
        return ABSENT if content is None else self.key.digest(source, content, scope)

    def has_other_listed_keys(self, source: SourceId, earlier: Iterable[str] | None) -> bool:
        """Whether earlier content has a key that matches the list and has gone since."""
        usage, found = self.watched[source]
        if usage.key_list is None or earlier is None:
            return False
        gone = set(earlier).difference(found.content if found else ())
        return self.matcher.may_match(usage.key_list, gone)

    @property
    def listed_keys(self) -> dict[SourceId, WatchedKeys]:
        """The keys that count now, of the sources that have a key list."""
        return {
            s: usage.scope for s, (usage, _) in self.watched.items() if usage.key_list is not None
        }

    def override(self, state: State, sources: Iterable[SourceId]) -> "Comparison":
        """A copy in which they have that state, for evidence that the record lacks."""
        overridden = {source: self.sources[source]._replace(state=state) for source in sources}
        return replace(self, sources={**self.sources, **overridden}) if overridden else self

    def for_running_pods(self) -> dict[SourceId, Entry]:
        """The record's entries if the pods stay: a changed source keeps its old digest."""
        return {
            source: live if recorded is None or state in (State.SAME, State.NEW) else recorded
            for source, (state, recorded, live, *_) in self.sources.items()
            if (recorded or state is not State.GONE) and source.kind in SOURCE_KINDS
        }

    def for_new_pods(self) -> dict[SourceId, Entry]:
        """The record's entries if the pods are replaced."""
        entries = {}
        for source, (state, recorded, live, *_) in self.sources.items():
            if source.kind not in SOURCE_KINDS:
                continue
            if state is State.MISSING:
                can_tell = recorded and _covers(recorded, live.scope)
                entries[source] = recorded if recorded and can_tell else Entry(AWAITED, live.scope)
            elif state is not State.GONE:
                entries[source] = live
        return entries


def compare(
    workload: Workload,
    record: Record,
    selection: Selection,
    watched: Mapping[SourceId, WatchedSource],
    key: Key,
) -> Comparison:
    """Compares the watched sources with the record. Digests under another key count as none."""
    diff = Comparison(workload, selection, key, watched, {})
    record = record if record.key_id == key.id else Record()
    return replace(diff, sources={s: _compare_one(diff, s, record) for s in sorted(watched)})


def _compare_one(diff: Comparison, name: SourceId, record: Record) -> Compared:
    (usage, source), recorded = diff.watched[name], record.entries.get(name)
    absent, was_immutable = Entry(ABSENT, usage.scope), name in record.immutable
    if source is None:
        state = _state_when_absent(usage, recorded)
        return Compared(state, recorded, absent, was_immutable=was_immutable)
    if missing := tuple(k for k in usage.required_keys if k not in source.content):
        return Compared(State.MISSING, recorded, absent, missing)
    live = Entry(diff.digest(name, source.content, usage.scope), usage.scope)
    if name.kind not in SOURCE_KINDS:  # the record has no digest of it, so it tells by itself
        return Compared(State.CHANGED if source.meta.rotation else State.SAME, None, live)
    if recorded is None:
        return Compared(State.NEW, recorded, live)
    if recorded == live or (
        recorded.scope != live.scope
        and recorded.digest == diff.digest(name, source.content, recorded.scope)
        and not _has_new_key(diff, name, recorded, record.key_lists.get(name))
    ):
        return Compared(State.SAME, recorded, live)
    # The pods were made on this version, by a write for which the webhook could not read it.
    # That write set no restartAt and owed no Job, so those two still need the change.
    needs_more = diff.selection.restarts or diff.selection.options.run_on_change
    has_it = record.unread.get(name) == source.meta.version and not needs_more
    state = State.NEW if has_it else State.CHANGED
    return Compared(state, recorded, live, differs=True, was_immutable=was_immutable)


def _has_new_key(diff: Comparison, name: SourceId, recorded: Entry, listed: KeyList | None) -> bool:
    """Whether a key was added that the earlier key list would have selected too."""
    usage, source = diff.watched[name]
    if listed is None or recorded.scope is None or source is None:
        return False
    unrecorded = source.content.keys() - set(recorded.scope)
    new = [key for key in unrecorded if covers(usage.scope, (key,))]
    return diff.matcher.may_match(listed, new)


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


def with_entries(record: Record, diff: Comparison, entries: Mapping[SourceId, Entry]) -> Record:
    """The record with these entries. One that takes the live digest takes what goes with that."""
    live = {s: diff.watched[s] for s, entry in entries.items() if entry == diff.sources[s].live}
    lists = {s: live[s].usage.key_list if s in live else record.key_lists.get(s) for s in entries}
    immutable = {s for s, (_, found) in live.items() if found and found.meta.immutable}
    is_same_key = record.key_id == diff.key.id
    return replace(
        record,
        key_id=diff.key.id,
        entries=entries,
        key_lists={source: listed for source, listed in lists.items() if listed is not None},
        immutable=record.immutable.intersection(entries).difference(live) | immutable,
        changed=tuple(source for source in record.changed if source in entries),
        # A version proves what the stamp was made on only beside the digest that it had.
        versions={
            source: version
            for source, version in record.versions.items()
            if is_same_key and source in entries and diff.sources[source].state is not State.NEW
        },
        unread={},
        hidden=frozenset(entries.keys() - diff.named),
    )
