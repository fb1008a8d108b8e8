"""What the notes should say of each source."""

from collections.abc import Mapping
from typing import Any

from restamp.features.csi.rotation import next_class_notes
from restamp.features.observe.rules import with_observation
from restamp.features.stages.verification import for_running_pods
from restamp.model.source import SourceId
from restamp.stamp.compare import Comparison, State
from restamp.stamp.notes import NO_NOTE, NO_NOTES, Notes, SourceNote
from restamp.stamp.observation import Observation, Unwatched
from restamp.stamp.record import ABSENT, AWAITED, Entry, Record

# Long enough for a tool to write a source without its mark and then with it, or for the replicas
# of an upgrade to be replaced. After that, what changed meanwhile is adopted.
SHORT_GAP = 300.0
_MOVING_TIMES: dict[str, Any] = {
    "sources": {"__all__": {"seen"}},
    "classes": {"__all__": {"adopted", "replaced"}},
}


def next_notes(
    namespace: str,
    record: Record,
    diff: Comparison,
    unwatched: Unwatched,
    now: float,
    replaces_pods: bool,
) -> Notes:
    before, sources = record.notes, {}
    known = before.sources if before.key == diff.key.id else {}
    entries = diff.for_new_pods() if replaces_pods else diff.for_running_pods()
    for source, entry in entries.items():
        note = _watched(source, entry, diff, now, replaces_pods)
        sources[source.seen_from(namespace)] = note
    for source in unwatched.sources:
        name = source.seen_from(namespace)
        note = known.get(name, NO_NOTE)
        if record.key_id == diff.key.id and (last := record.entries.get(source)):
            digest = last.stored if note.key_list is None else note.digest
            note = note.model_copy(update={"digest": digest, "lapsed": round(now, 3)})
        # A source of another namespace looks the same deleted as refused, and may come back late.
        is_foreign = source.namespace != namespace
        if is_foreign:
            note = note.model_copy(update={"lapsed": None})
        elif replaces_pods or note.lapsed is None or now >= note.lapsed + SHORT_GAP:
            live, listed = unwatched.unmarked.get(source), unwatched.key_lists.get(source)
            note = note.model_copy(
                update={"digest": live and live.stored, "key_list": listed, "lapsed": None}
            )
        if note.digest:
            sources[name] = note.model_copy(update={"seen": None, "stamped": None})
    owes_stamp = before.owes_stamp or any(
        c.state is State.NEW and c.recorded and c.recorded.digest != AWAITED
        for c in diff.sources.values()
    )
    update = {"namespace": namespace, "key": diff.key.id, "sources": sources}
    classes = next_class_notes(before.classes, diff, round(now, 3), replaces_pods)
    verification = for_running_pods(record, diff, now)
    return before.model_copy(
        update=update | {"owes_stamp": owes_stamp, "trial": verification, "classes": classes}
    )


def gap_ends(notes: Notes) -> float | None:
    """When the notes will next need a write, because a source has been unwatched for too long."""
    lapses = (note.lapsed for note in notes.sources.values() if note.lapsed is not None)
    return min((lapsed + SHORT_GAP for lapsed in lapses), default=None)


def with_versions(record: Record, namespace: str, versions: Mapping[SourceId, str]) -> Notes:
    """Notes the cached versions of the sources, for new pods whose sources could not be read."""
    notes = record.notes if record.notes.key == record.key_id else NO_NOTES
    sources = dict(notes.sources)
    for source, version in versions.items():
        name = source.seen_from(namespace)
        if name in sources:
            sources[name] = sources[name].model_copy(update={"version": version})
    return notes.model_copy(update={"sources": sources, "from_stable": False})


def _watched(
    source: SourceId, entry: Entry, diff: Comparison, now: float, replaces_pods: bool
) -> SourceNote:
    compared, found = diff.sources[source], diff.watched[source].source
    note, is_taken = compared.note, entry == compared.live
    listed = diff.watched[source].usage.key_list
    awaited = None if is_taken else note.awaited
    if replaces_pods:
        awaited = round(now, 3) if compared.state is State.MISSING else None
    # The pods were replaced on this version, by a write for which the webhook could not read it.
    were_replaced = replaces_pods or bool(note.version and compared.differs and is_taken)
    update = {
        "digest": entry.stored,
        "key_list": listed if is_taken else note.key_list,
        "lapsed": None,
        "awaited": awaited,
        "version": None,
        "seen": round(now, 3) if were_replaced else note.seen,
        "immutable": note.immutable
        or compared.is_recreated
        or bool(is_taken and found and found.meta.immutable),
        "recreated": note.recreated or (is_taken and compared.is_recreated),
    }
    return note.model_copy(update=update)


def with_proof(notes: Notes, namespace: str, diff: Comparison | None) -> Notes:
    """Notes the versions that a new stamp was made on. None is a stamp that proves nothing."""
    taken = {
        source.seen_from(namespace): found.meta.version if found else ABSENT
        for source, (_, found) in (diff.watched.items() if diff else ())
    }
    sources = {
        name: note.model_copy(update={"stamped": taken.get(name)})
        for name, note in notes.sources.items()
    }
    return notes.model_copy(update={"sources": sources})


def identity_of(notes: Notes) -> int:
    """A hash of the notes, without the times that move at every reconcile until they are stored."""
    return hash(notes.model_dump_json(exclude=_MOVING_TIMES))


def notes_to_write(observation: Observation, now: float) -> Notes | None:
    """What a recording touch would put in the notes, or None if that is not worth a touch."""
    workload, record, diff = observation.workload, observation.record, observation.diff
    if diff is None:
        return NO_NOTES if workload.notes is not None and observation.is_opted_out else None
    namespace, unwatched = workload.id.namespace, observation.unwatched
    notes = next_notes(namespace, record, diff, unwatched, now, replaces_pods=False)
    notes = with_observation(notes, diff, diff.selection.observes)
    notes = notes.model_copy(update={"stamp": workload.stamp})
    return None if notes == record.notes else notes
