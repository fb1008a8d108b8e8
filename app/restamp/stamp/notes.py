"""The notes: what restamp keeps on a workload beside the record. Losing them rolls nothing."""

from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from restamp.model.memo import memoized
from restamp.model.names import PROVIDER_CLASS, SOURCE_KINDS
from restamp.model.patterns import SOURCE_NAME

ShortName = Annotated[str, Field(pattern=f"^({'|'.join(SOURCE_KINDS)})(/{SOURCE_NAME}){{1,2}}$")]
_ClassName = Annotated[str, Field(pattern=f"^{PROVIDER_CLASS}/{SOURCE_NAME}$")]
# A digest, or a digest and the only keys that count.
StoredEntry = str | Annotated[tuple[str, ...], Field(min_length=1)]
_Time = Annotated[float, Field(ge=0, lt=2**35)]


class SourceNote(BaseModel, strict=True, frozen=True):
    # As in the record. It stays here when the source is no longer watched, or a replica with other
    # settings drops it from the record.
    digest: StoredEntry | None = None
    # The key list that chose the digest's keys.
    key_list: tuple[str, ...] | None = None
    # Since when the source has not been watched.
    lapsed: _Time | None = None
    # When the pods were last replaced while it was missing.
    awaited: _Time | None = None
    # Its resourceVersion, by the cache, when the pods were replaced and it could not be read.
    version: str | None = None
    # When the pods were last replaced. They are never rolled for what it held before that.
    seen: _Time | None = None
    # Its resourceVersion when the stamp was made, or "absent". None if no stamp was made on it.
    stamped: str | None = None
    # It has been immutable, so kubelets may have stopped watching it.
    immutable: bool = False
    # Its content has changed since then.
    recreated: bool = False


class ClassNote(BaseModel, strict=True, frozen=True, extra="allow"):
    """Of a SecretProviderClass that is followed. It holds under any key and any stamp."""

    # Since when it has been followed.
    adopted: _Time
    # When the pods were last replaced, and the checksum of the template that did it.
    replaced: _Time | None = None
    template: str = ""
    # How many rollouts in a row were for a rotation that came quickly.
    streak: Annotated[int, Field(ge=0)] = 0
    # For a class that a pod mounts twice: the key's id and a digest of its versions.
    versions: str = ""


class Verification(BaseModel, strict=True, frozen=True, extra="allow"):
    """The last rollout that took a config change, and whether it has proved good."""

    began: _Time
    # The record's number of config rollouts by then.
    rollout: Annotated[int, Field(ge=0)] = 0
    # The changed sources. A source with stages has the digest of all its keys here.
    sources: dict[ShortName | _ClassName, str] = {}
    bake: _Time = 0
    # It was not running and healthy before, so a failure says nothing about the change.
    was_unfit: bool = False
    # The scheduler started it as part of a stage, and not a person.
    by_stage: bool = False
    # restamp replaces the pods, since their controller does not.
    evicts: bool = False
    is_good: bool = False
    # The restart that failed its bake.
    crash: str | None = None

    @property
    def is_staged(self) -> bool:
        return any(self.sources.values())

    @property
    def is_unproven(self) -> bool:
        """Whether it is still open and something depends on it. Only then is its end stored."""
        return bool(self.bake or self.evicts or self.is_staged) and not self.is_good

    @property
    def id(self) -> str:
        return str(round(self.began * 1000))


class ChangedKeys(BaseModel, strict=True, frozen=True, extra="allow"):
    # Each with the field manager that wrote it, which is empty if that is not known.
    keys: tuple[tuple[str, str], ...]
    # How many others changed.
    more: Annotated[int, Field(ge=0)] = 0


class Cause(BaseModel, strict=True, frozen=True, extra="allow"):
    """What is known of a config rollout beyond the record's list of sources."""

    # Its number and time in the record.
    rollout: int
    time: int
    sources: dict[ShortName, ChangedKeys]


class Notes(BaseModel, strict=True, frozen=True, extra="allow"):
    # Digests hold in one namespace and under one key, and these notes for one stamp.
    namespace: str = ""
    key: str = ""
    stamp: str | None = None
    sources: dict[ShortName, SourceNote] = {}
    # Only config has changed since its template was last stable and healthy.
    from_stable: bool = False
    # The pods took a change without a new stamp, so an earlier template must not get this one back.
    owes_stamp: bool = False
    # The sources without a copy were as they are now in the revision that it is pinned to.
    pin_is_whole: bool = False
    # It is observed, or a change has been pending since it was.
    observed: bool = False
    # How many rollouts by Reloader or Wave restamp would have spared it meanwhile.
    spared: Annotated[int, Field(ge=0)] = 0
    trial: Verification | None = None
    classes: dict[str, ClassNote] = {}
    cause: Cause | None = None
    # When restamp last rolled it back after a failure.
    rolled_back: Annotated[int, Field(ge=0, lt=2**35)] | None = None


NO_NOTE, NO_NOTES = SourceNote(), Notes()


def for_a_pod(notes: Notes) -> Notes:
    """Only what tells a new match of a key list from an edited list. Most pods so get none."""
    sources = {
        name: SourceNote(digest=note.digest, key_list=note.key_list, immutable=note.immutable)
        for name, note in notes.sources.items()
        if note.key_list is not None
    }
    return Notes(namespace=notes.namespace, key=notes.key, sources=sources) if sources else NO_NOTES


def encode_notes(notes: Notes) -> str | None:
    return notes.model_dump_json(exclude_defaults=True) if notes.namespace else None


@memoized(128 * 1024)  # the watcher, the webhook and the reporter read the same notes in a row
def decode_notes(encoded: str | None, stamp: str | None) -> Notes:
    """Anything unreadable is no notes."""
    try:
        notes = Notes.model_validate_json(encoded) if encoded else NO_NOTES
    except ValidationError:
        return NO_NOTES
    if notes is NO_NOTES or notes.stamp == stamp:
        return notes
    # The stamp moved in a write that missed the webhook. What nodes hold is still so.
    void = dict.fromkeys(("digest", "key_list", "lapsed", "awaited", "version", "seen", "stamped"))
    sources = {name: note.model_copy(update=void) for name, note in notes.sources.items()}
    flags = dict.fromkeys(("from_stable", "owes_stamp", "pin_is_whole"), False)
    return notes.model_copy(update={"sources": sources, **flags})
