"""The decision: from a write and its sources to a patch and warnings."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from restamp.core import names
from restamp.core.annotations import RUN_ON_CHANGE
from restamp.core.changes import Changes, Observed
from restamp.core.digest import Key
from restamp.core.durations import timestamp
from restamp.core.flap import next_rollout
from restamp.core.objects import Json, annotations, listing, mapping
from restamp.core.patch import AnnotationsTooLargeError, patched, set_annotations
from restamp.core.record import (
    Record,
    encode_record,
    readable_record,
)
from restamp.core.rules import Selection, Unmanaged
from restamp.core.selection import opted_out
from restamp.core.sources import SourceId
from restamp.core.write import Write, WriteKind

UNDO_WARNING = (
    "rollout undo does not bring config back: pods keep using the current Secrets and ConfigMaps. "
    "Revert those instead, and the pods will roll"
)
READ_FAILED_WARNING = "could not read the config in time; restamp will catch up by itself"
TOO_LARGE_WARNING = "not updated: the annotations would pass the 256 KiB that Kubernetes allows"


class Reading(NamedTuple):
    """A managed workload's sources, read after its write arrived."""

    selection: Selection
    observed: Mapping[SourceId, Observed]
    key: Key
    now: float


class Decision(NamedTuple):
    patch: list[Json]
    warnings: list[str]


class _Outcome(NamedTuple):
    """What the stored object should have. None is no such annotation."""

    stamp: str | None
    record: str | None
    cause: str | None
    restart_at: str | None = None
    warnings: tuple[str, ...] = ()


def needs_reading(write: Write) -> bool:
    return (
        write.kind is not WriteKind.OTHER
        and not opted_out(write.workload)
        and _old_record(write) is not None
    )


def decide(write: Write, reading: Reading | Unmanaged | None) -> Decision:
    """`reading` is None where nothing was read, because there was no need or no way."""
    record = _old_record(write)
    if record is None:
        outcome = _kept(write)
    elif opted_out(write.workload) or isinstance(reading, Unmanaged):
        outcome = _let_go(write)
    elif reading is not None and write.kind is not WriteKind.OTHER:
        outcome = _managed(write, record, reading)
    elif record.run and write.manager == names.RAN_MANAGER + record.run:
        outcome = _kept(write)._replace(record=_encode(write, replace(record, run=None)))
    else:
        outcome = _kept(write)

    warnings = list(outcome.warnings)
    if outcome.record is not None and _rewinds(write, outcome):
        warnings.append(UNDO_WARNING)
    # Stamp and record move together or not at all, or a change would be lost or rolled twice.
    kept = _kept(write)
    for attempt in (outcome, kept, kept._replace(record=None, cause=None)):
        try:
            return Decision(_patch(write, attempt), warnings)
        except AnnotationsTooLargeError:
            warnings = [TOO_LARGE_WARNING]
    return Decision([], warnings)


def _old_record(write: Write) -> Record | None:
    return readable_record(write.old_record, write.workload.id.namespace)


def _kept(write: Write) -> _Outcome:
    if write.kind is WriteKind.CREATE:
        return _Outcome(write.workload.stamp, None, None)
    is_ours = write.old_cause is not None and write.old_cause.startswith(names.CAUSE_PREFIX)
    # A new template is a new revision, which the last config rollout did not cause.
    cause = write.old_cause if is_ours and write.kind is not WriteKind.TEMPLATE else None
    return _Outcome(write.old_stamp, write.old_record, cause)


def _let_go(write: Write) -> _Outcome:
    outcome = _kept(write)._replace(record=None)
    return outcome._replace(stamp=None) if write.kind is WriteKind.TEMPLATE else outcome


def _managed(write: Write, record: Record, reading: Reading) -> _Outcome:
    workload, key = write.workload, reading.key
    changes = Changes(record, reading.observed, key, workload.created)
    outcome = _kept(write)
    if missing := changes.describe_missing(workload.id.namespace):
        warning = f"{listing(missing)} is missing, so new pods cannot start until it exists"
        outcome = outcome._replace(warnings=(warning,))

    # By manager, since another webhook may have turned the touch into a template change.
    rolls = write.manager == names.ROLL_MANAGER and changes.can_roll
    if not rolls and write.kind not in (WriteKind.CREATE, WriteKind.TEMPLATE):
        record = replace(record, key_id=key.id, entries=changes.for_running_pods())
        return outcome._replace(record=_encode(write, record))

    record = replace(record, key_id=key.id, entries=changes.for_new_pods())
    if reading.selection.restarts:
        if rolls:
            # Rounded up: Argo restarts only pods that are older, by whole seconds.
            outcome = outcome._replace(restart_at=timestamp(int(reading.now) + 1))
    elif changes.changed or (outcome.stamp is None and record.entries):
        digests = {source: entry.digest for source, entry in record.entries.items()}
        outcome = outcome._replace(stamp=key.stamp(outcome.stamp, digests))
        if changes.changed and _runs_on_change(write, reading.selection):
            record = replace(record, run=outcome.stamp)
    if not rolls and record.rollout:
        record = replace(record, rollout=record.rollout._replace(superseded=True))
    if rolls:
        cause = changes.cause(workload.id.namespace)
        record = replace(record, rollout=next_rollout(record.rollout, int(reading.now), cause))
        if not reading.selection.restarts:
            outcome = outcome._replace(cause=f"{names.CAUSE_PREFIX}{cause} changed")
    return outcome._replace(record=_encode(write, record))


def _runs_on_change(write: Write, selection: Selection) -> bool:
    return (
        write.workload.id.kind.is_cron_job
        and bool(RUN_ON_CHANGE.read(selection.settings))
        and not mapping(write.new, "spec").get("suspend")
    )


def _rewinds(write: Write, outcome: _Outcome) -> bool:
    """`rollout undo` names no field manager, and brings an earlier revision's stamp."""
    incoming = write.workload.stamp
    if write.manager or incoming in (write.old_stamp, outcome.stamp):
        return False
    # A revision from before adoption has no stamp, and neither has an operator's routine write.
    by_person = not write.user.startswith("system:serviceaccount:")
    return incoming is not None or (by_person and write.workload.record is not None)


def _encode(write: Write, record: Record) -> str:
    return encode_record(record, write.workload.id.namespace)


def _patch(write: Write, outcome: _Outcome) -> list[Json]:
    own = {names.RECORD: outcome.record}
    incoming_cause = annotations(write.new).get(names.CHANGE_CAUSE, names.CAUSE_PREFIX)
    if incoming_cause.startswith(names.CAUSE_PREFIX):
        own[names.CHANGE_CAUSE] = outcome.cause
    patch = set_annotations(write.new, (), own)
    if write.workload.has_template:
        path = write.workload.id.kind.template_path
        patch += set_annotations(write.new, path, {names.STAMP: outcome.stamp})
    if outcome.restart_at:
        patch.append({"op": "add", "path": "/spec/restartAt", "value": outcome.restart_at})
    if patch:
        patched(write.new, patch)
    return patch
