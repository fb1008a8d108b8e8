"""What a workload should carry after a write, and the patch that gives it that."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from restamp.model import names
from restamp.model.objects import (
    AnnotationsTooLargeError,
    Json,
    annotations,
    check_size,
    patched,
    set_annotations,
)
from restamp.stamp.record import Record
from restamp.stamp.request import WarningCode
from restamp.stamp.stored import encode_record
from restamp.stamp.write import Write, WriteKind

# Controllers add annotations of their own, over 2 KiB for a Deployment, and fail without room.
_HEADROOM = 4096


class Decision(NamedTuple):
    patch: list[Json]
    warnings: list[str]


class Outcome(NamedTuple):
    """The annotations that the workload should have. None is an absent one."""

    stamp: str | None
    # The text of a record that stays as it is stored, or a new one.
    record: str | Record | None = None
    cause: str | None = None
    copies: str | None = None
    restart: Sequence[Json] = ()
    warnings: tuple[str, ...] = ()


def keep_stored(write: Write) -> Outcome:
    """The outcome that leaves the stamp and the record as they are stored."""
    workload = write.workload
    if workload.has_controller and workload.stamp and write.old_record is None:
        # Its owner is a stamped workload, whose controller copied the template. Leave that stamp.
        return Outcome(workload.stamp, copies=workload.copies)
    if write.kind is WriteKind.CREATE and not (write.record and write.record.key_id):
        return Outcome(workload.stamp)
    is_ours = write.old_cause is not None and write.old_cause.startswith(names.CAUSE_PREFIX)
    # A new template is a new revision, which the last config rollout did not cause.
    cause = write.old_cause if is_ours and write.kind is not WriteKind.TEMPLATE else None
    # Old copies may lack keys that a new template uses, so its pods get the live sources.
    copies = None if write.kind is WriteKind.TEMPLATE else write.old_copies
    return Outcome(write.old_stamp, write.old_record, cause, copies)


def as_decision(write: Write, outcome: Outcome, warnings: list[str]) -> Decision:
    """Makes the patch, and leaves out what does not fit into the annotations.

    The stamp and the record move together or not at all, or a change would be lost or rolled twice.
    """
    with suppress(AnnotationsTooLargeError):
        return Decision(_patch(write, outcome), warnings)
    with suppress(AnnotationsTooLargeError):
        if isinstance(outcome.record, Record):
            shorter = replace(outcome.record, versions={}, unread={}, changed=())
            return Decision(_patch(write, outcome._replace(record=shorter)), warnings)
    unmoved = keep_stored(write)
    for attempt in (unmoved, unmoved._replace(record=None, cause=None)):
        with suppress(AnnotationsTooLargeError):
            return Decision(_patch(write, attempt), [WarningCode.TOO_LARGE])
    return Decision([], [WarningCode.TOO_LARGE])


def _patch(write: Write, outcome: Outcome) -> list[Json]:
    # The notes of release 0.2 go with the record that they were written beside.
    notes = write.old_notes if isinstance(outcome.record, str) else None
    own = {names.RECORD: _encoded(write, outcome), names.NOTES: notes}
    present = annotations(write.new)
    if present.get(names.CHANGE_CAUSE, names.CAUSE_PREFIX).startswith(names.CAUSE_PREFIX):
        own[names.CHANGE_CAUSE] = outcome.cause
    if not write.workload.id.kind.template_path:
        own.pop(names.CHANGE_CAUSE, None)
    if any(own.values()):
        check_size(present | own, _HEADROOM)
    patch = set_annotations(write.new, (), own)
    # An operator's pod gets no stamp, since nothing would replace it for one.
    if write.workload.has_template and (path := write.workload.id.kind.template_path):
        wanted = {names.STAMP: outcome.stamp, names.COPIES: outcome.copies}
        patch += set_annotations(write.new, path, wanted)
    patch += outcome.restart
    if patch:
        result = patched(write.new, patch)
        patch += write.workload.id.kind.keep_valid(write.old, result) if write.old else []
    return patch


def _encoded(write: Write, outcome: Outcome) -> str | None:
    if not isinstance(record := outcome.record, Record):
        return record
    kind, namespace, _ = write.workload.id
    if kind.template_path:
        return encode_record(record, namespace, outcome.stamp, write.key)
    # An operator's pods that are alike get the same record, so they are judged once.
    of_a_pod = Record(record.key_id, record.entries, record.key_lists, hidden=record.hidden)
    return encode_record(of_a_pod, namespace, None, write.key)
