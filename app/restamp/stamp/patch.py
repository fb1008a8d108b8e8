"""What a workload should carry after a write, and the patch that gives it that."""

from collections.abc import Sequence
from contextlib import suppress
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
from restamp.stamp.notes import encode_notes, for_a_pod
from restamp.stamp.record import Record, encode_record
from restamp.stamp.request import WarningCode
from restamp.stamp.write import Write, WriteKind

# Controllers add annotations of their own, over 2 KiB for a Deployment, and fail without room.
_HEADROOM = 4096


class Decision(NamedTuple):
    patch: list[Json]
    warnings: list[str]


class Outcome(NamedTuple):
    """The annotations that the workload should have. None is an absent one."""

    stamp: str | None
    record: str | None = None
    notes: str | None = None
    cause: str | None = None
    copies: str | None = None
    restart: Sequence[Json] = ()
    warnings: tuple[str, ...] = ()

    def with_record(self, write: Write, record: Record) -> "Outcome":
        """Encodes the record. Set the stamp before this, since the notes name it."""
        key, notes = write.workload.id, record.notes.model_copy(update={"stamp": self.stamp})
        encoded = encode_notes(notes if key.kind.template_path else for_a_pod(notes))
        return self._replace(record=encode_record(record, key.namespace), notes=encoded)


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
    return Outcome(write.old_stamp, write.old_record, write.old_notes, cause, copies)


def as_decision(write: Write, outcome: Outcome, warnings: list[str]) -> Decision:
    """Makes the patch, and leaves out what does not fit into the annotations.

    The stamp and the record move together or not at all, or a change would be lost or rolled twice.
    """
    for attempt in (outcome, outcome._replace(notes=None)):
        with suppress(AnnotationsTooLargeError):
            return Decision(_patch(write, attempt), warnings)
    unmoved = keep_stored(write)._replace(notes=None)
    for attempt in (unmoved, unmoved._replace(record=None, cause=None)):
        with suppress(AnnotationsTooLargeError):
            return Decision(_patch(write, attempt), [WarningCode.TOO_LARGE])
    return Decision([], [WarningCode.TOO_LARGE])


def _patch(write: Write, outcome: Outcome) -> list[Json]:
    own = {names.RECORD: outcome.record, names.NOTES: outcome.notes}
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
