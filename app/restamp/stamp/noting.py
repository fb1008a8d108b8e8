"""What the notes should say of each source."""

from collections.abc import Mapping
from typing import Any

from restamp.features.csi.rotation import next_class_notes
from restamp.features.observe.rules import with_observation
from restamp.features.stages.verification import for_running_pods
from restamp.model.source import KeyList, Source, SourceId, covers
from restamp.model.writes import latest_changes
from restamp.stamp.compare import Compared, Comparison, State, WatchedSource
from restamp.stamp.notes import ANY_KEY, NO_NOTE, NO_NOTES, Notes, SourceNote
from restamp.stamp.observation import Observation, Unwatched
from restamp.stamp.record import AWAITED, Entry, Record
from restamp.stamp.request import Refresh

# Long enough for a tool to write a source without its mark and then with it, or for the replicas
# of an upgrade to be replaced. After that, what changed meanwhile is adopted.
SHORT_GAP = 300.0
_MOVING_TIMES: dict[str, Any] = {
    "sources": {"__all__": {"seen": True, "pending": {1}}},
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
            sources[name] = note.model_copy(update={"seen": None, "stamped": None, "changed": {}})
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
    update: dict[str, object] = {
        "digest": entry.stored,
        "key_list": listed if is_taken else note.key_list,
        "lapsed": None,
        "awaited": awaited,
        "version": None,
        "immutable": note.immutable
        or compared.is_recreated
        or bool(is_taken and found and found.meta.immutable),
        "recreated": note.recreated or (is_taken and compared.is_recreated),
    }
    is_steady = is_taken and has_been_steady(compared, found)
    update |= {
        "seen": note.seen if is_steady else round(now, 3) if is_taken else None,
        "stamped": note.stamped if is_steady else None,
        "changed": _changed_keys(compared, found, listed)
        if compared.differs or not is_steady
        else note.changed,
    }
    note = note.model_copy(update=update)
    if source.namespace != diff.workload.id.namespace:
        # No pod here can read it, and the names of its keys are for its own namespace to know.
        return note.model_copy(update={"changed": {}})
    return _with_removals(note, compared, found) if listed is not None and found else note


def _with_removals(note: SourceNote, compared: Compared, found: Source) -> SourceNote:
    """No time in managedFields shows that a key has gone, and the digest misses unwatched ones."""
    removed = {
        key: time
        for key, time in found.meta.changed.items()
        if key not in found.content and not covers(compared.live.scope, (key,))
    }
    return note.model_copy(update={"changed": latest_changes(note.changed | removed)})


def has_been_steady(compared: Compared, found: Source | None) -> bool:
    """Whether it has had the noted digest all the time since that was first seen."""
    note, scope = compared.note, compared.live.scope
    if note.seen is None or note.digest != compared.live.stored:
        return False
    changed = found.meta.changed.items() if found else ()
    return not any(time > note.seen for key, time in changed if covers(scope, (key,)))


def _changed_keys(
    compared: Compared, found: Source | None, listed: KeyList | None
) -> dict[str, float]:
    """Empty once it is back at the recorded content: the oldest pods have that again."""
    if not (compared.differs and compared.recorded and found):
        return {}
    note, scope = compared.note, compared.recorded.scope
    saw = {key: time for key, time in found.meta.changed.items() if covers(scope, (key,))}
    changed = {key: max(note.changed.get(key, 0), saw.get(key, 0)) for key in (*note.changed, *saw)}
    if listed is not None and listed == note.key_list and scope != compared.live.scope:
        # Keys have come or gone, and the others may be as they were.
        for key in {*(scope or ())} ^ {*(compared.live.scope or ())}:
            if time := found.meta.changed.get(key, note.seen):
                changed[key] = max(time, changed.get(key, 0))
    elif note.seen is not None and not any(time >= note.seen - 1 for time in saw.values()):
        time, keys = found.meta.sole_write or (0, None)
        is_ours = keys is not None and covers(scope, keys)
        changed[ANY_KEY] = max(note.seen, time if is_ours else 0)
    return latest_changes(changed)


def with_proof(notes: Notes, namespace: str, diff: Comparison | None) -> Notes:
    """Notes the versions that a new stamp was made on. None is a stamp that proves nothing."""
    taken = {
        source.seen_from(namespace): found.meta.version
        for source, (_, found) in (diff.watched.items() if diff else ())
        if found
    }
    sources = {
        name: note.model_copy(update={"stamped": taken.get(name) if note.seen else None})
        for name, note in notes.sources.items()
    }
    return notes.model_copy(update={"sources": sources})


def unproven(diff: Comparison, asked: Refresh) -> list[SourceId]:
    """The source that is asked about, if it is unchanged and the stamp does not prove it."""
    return [
        source
        for source, compared in diff.sources.items()
        if compared.state in (State.SAME, State.NEW) and Refresh.of(source) == asked
        if not _is_proven(compared, diff.watched[source])
    ]


def _is_proven(compared: Compared, observed: WatchedSource) -> bool:
    usage, found = observed
    # The pod may read keys that its list leaves out, and any write may have changed those.
    if usage.key_list is not None and found and compared.note.stamped != found.meta.version:
        return False
    return bool(compared.note.stamped) and has_been_steady(compared, found)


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
    notes = with_observation(notes, diff, diff.selection.observes, now)
    notes = notes.model_copy(update={"stamp": workload.stamp})
    # Replicas differ in which keys they saw change, so that alone is never worth a touch.
    unequal = {"sources": {"__all__": {"changed"}}}
    is_same = notes == record.notes or (
        notes.model_dump(exclude=unequal) == record.notes.model_dump(exclude=unequal)
    )
    return None if is_same else notes
