"""The record: what a workload's sources were when it was last stamped."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

from pydantic import Field

from restamp.model.names import SOURCE_KINDS
from restamp.model.patterns import SOURCE_NAME
from restamp.model.source import KeyList, SourceId, WatchedKeys

# In place of a digest or a version: the source did not exist.
ABSENT = "absent"
# In place of a digest or a version: the pods cannot start until the source exists.
AWAITED = "awaited"
BY_UNDO, BY_FAILURE = "undo", "failure"

# The types of what is stored.
ShortName = Annotated[str, Field(pattern=f"^({'|'.join(SOURCE_KINDS)})(/{SOURCE_NAME}){{1,2}}$")]
# Also a SecretProviderClass, which no record holds.
AnyShortName = Annotated[str, Field(pattern=f"^[A-Za-z]+(/{SOURCE_NAME}){{1,2}}$")]
# A digest, or a digest and the only keys that count.
StoredEntry = str | Annotated[tuple[str, ...], Field(min_length=1)]
# A later time overflows a date.
Time = Annotated[float, Field(ge=0, lt=2**35)]
Whole = Annotated[int, Field(ge=0, lt=2**35)]


class Entry(NamedTuple):
    digest: str
    scope: WatchedKeys = None

    @classmethod
    def parse(cls, stored: StoredEntry) -> "Entry":
        return cls(stored) if isinstance(stored, str) else cls(stored[0], stored[1:])

    @property
    def stored(self) -> StoredEntry:
        return self.digest if self.scope is None else (self.digest, *self.scope)


@dataclass(frozen=True, slots=True)
class Rollout:
    """The last config rollout."""

    number: Whole
    time: Whole
    cause: str
    # The template has changed again since, so a rollout that is under way is not this one.
    superseded: bool = False
    # The watcher started it as part of a stage.
    staged: bool = False
    # The user who forced it past a freeze.
    forced: str = ""

    def was_for(self, source: SourceId, namespace: str) -> bool:
        """A cause that was cut short, or that hides a name, may mean any source."""
        named = self.cause.split(", ")
        is_vague = self.cause.endswith(" more") or f"{source.kind}/*" in named
        return is_vague or source.seen_from(namespace) in named


@dataclass(frozen=True, slots=True)
class Record:
    key_id: str = ""
    entries: Mapping[SourceId, Entry] = field(default_factory=dict)
    # The key list that chose an entry's keys. It tells a new match from an edited list.
    key_lists: Mapping[SourceId, KeyList] = field(default_factory=dict)
    rollout: Rollout | None = None
    # The entries of immutable sources. A node keeps their content after they are deleted.
    immutable: frozenset[SourceId] = frozenset()

    # When the pods were last replaced, and the sources whose changes they took then.
    replaced: float | None = None
    changed: tuple[SourceId, ...] = ()
    # The resourceVersions that the stamp was made on. An adopted source has none.
    versions: Mapping[SourceId, str] = field(default_factory=dict)
    # The cached resourceVersions, if the pods were replaced and the sources could not be read.
    unread: Mapping[SourceId, str] = field(default_factory=dict)
    # The pods took a change without a new stamp, so an earlier template must not get this one back.
    owes_stamp: bool = False

    # Set while the pods run on older config than the entries say: BY_UNDO or BY_FAILURE.
    pinned: str | None = None
    # The sources without a copy were as they are now in the revision that it is pinned to.
    pin_is_whole: bool = False
    # The hash of the list of copies that goes with the entries.
    listed: str | None = None

    # The sources that only a wildcard has found. They are stored sealed.
    hidden: frozenset[SourceId] = field(default=frozenset(), compare=False)
