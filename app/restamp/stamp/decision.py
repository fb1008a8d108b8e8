"""The decision: from a write and its sources to a patch and warnings."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from restamp.features.observe.rules import after_rollout_by_others, with_observation
from restamp.features.stages.verification import ended, for_new_pods
from restamp.model.kind import Phase, Progress
from restamp.model.source import SourceId
from restamp.model.text import listing
from restamp.model.workload import Workload
from restamp.selection.rules import Selection, Unmanaged
from restamp.selection.select import opted_out
from restamp.stamp.causes import rolled_back, rolled_for, with_cause
from restamp.stamp.compare import Comparison, State, describe_missing
from restamp.stamp.copies import copies_hash, decode_copies
from restamp.stamp.notes import Notes
from restamp.stamp.noting import next_notes, with_proof, with_versions
from restamp.stamp.observation import Observation, Unwatched
from restamp.stamp.patch import Decision, Outcome, as_decision, keep_stored
from restamp.stamp.record import BY_FAILURE, BY_UNDO, Record, Rollout, next_rollout
from restamp.stamp.request import (
    Delivered,
    JobStarted,
    TouchRequest,
    VerificationResult,
    WarningCode,
    staged_hash,
)
from restamp.stamp.write import Write, WriteKind

UNDO_WARNING = (
    "rollout undo does not bring config back: pods keep using the current Secrets and ConfigMaps. "
    "Revert those instead, and the pods will roll"
)
_REJECTIONS_KEPT = 5


class Rollback(NamedTuple):
    """An earlier revision with the same template, whose copies all still exist."""

    stamp: str | None
    copies: str
    differs_from_live: bool
    # The sources that have no copy are known to be as they were in that revision.
    is_whole: bool


class AdmissionInputs(NamedTuple):
    """A managed workload's sources, read after its write arrived."""

    selection: Selection
    diff: Comparison
    unwatched: Unwatched
    # With `workloadRef` resolved.
    progress: Progress
    now: float
    # Only for a create: a hold would delay a config change.
    is_held: bool = False
    # The list of copies, should the write replace the pods.
    copies: str | None = None
    rollback: Rollback | None = None


class Unread(NamedTuple):
    """The sources could not be read. The cache had these versions of them."""

    versions: Mapping[SourceId, str]


def needs_inputs(write: Write) -> bool:
    is_routine = write.kind is WriteKind.OTHER and not write.may_roll_back
    return not is_routine and not opted_out(write.workload) and write.record is not None


def refusal(write: Write, inputs: AdmissionInputs) -> WarningCode | None:
    """Why a touch must not replace pods. The webhook checks, since the sender's cache may lag."""
    if write.kind is not WriteKind.ROLL and write.request is not TouchRequest.ROLLBACK:
        return None
    if inputs.selection.observes:
        return WarningCode.OBSERVED if write.kind is WriteKind.ROLL else None
    if inputs.selection.is_frozen(inputs.now) and not write.is_forced:
        return WarningCode.FROZEN
    if (staged := staged_hash(write.asked)) and staged != inputs.diff.sources_hash():
        return WarningCode.SUPERSEDED
    return None


def replaces_pods(write: Write, record: Record, inputs: AdmissionInputs) -> bool:
    """Whether the pods after this write will be new ones, which start on the live sources."""
    is_saved = write.kind is WriteKind.CREATE and record.key_id == inputs.diff.key.id
    if inputs.selection.observes:
        # A Rollout that rolls by `restartAt` may keep its stable pods through a template change.
        may_stay = is_saved or (inputs.selection.restarts and bool(inputs.diff.changed))
        return write.kind.has_new_template and not may_stay
    if is_saved:
        # A workload created from a saved manifest may adopt orphaned pods, so a held change stays
        # held.
        if not inputs.diff.changed:
            return not record.pinned
        # Unless it lists copies: a manifest that was saved long ago would bring back a revoked
        # Secret.
        return bool(write.old_copies) or not (inputs.is_held or inputs.selection.restarts)
    return write.kind.has_new_template or _rolls(write, inputs.diff)


def decide(write: Write, inputs: AdmissionInputs | Unmanaged | Unread | None) -> Decision:
    """The patch and the warnings for a write. `inputs` is None if no source was read."""
    is_routine = write.kind is WriteKind.OTHER and not isinstance(write.request, JobStarted)
    if is_routine and inputs is None and not opted_out(write.workload):
        # The commonest write by far, so its record is not even decoded.
        outcome = keep_stored(write)
    else:
        outcome = _outcome(write, inputs)
    warnings = list(outcome.warnings)
    has_lost_copies = outcome.record and write.old_copies and not outcome.copies
    if has_lost_copies and not isinstance(inputs, AdmissionInputs):
        warnings.append(f"{WarningCode.NO_SNAPSHOT} this revision: its pods get the live sources")
    if outcome.record is not None and _is_undo(write, outcome):
        warnings.append(UNDO_WARNING)
    return as_decision(write, outcome, warnings)


def _outcome(write: Write, inputs: AdmissionInputs | Unmanaged | Unread | None) -> Outcome:
    if (record := write.record) is None:
        return keep_stored(write)
    if opted_out(write.workload):
        return _without_record(write)
    if isinstance(inputs, Unmanaged):
        # Keep the record: during a change of flags, the leader may manage a workload that this
        # replica does not.
        return keep_stored(write) if write.request is TouchRequest.ROLL else _without_record(write)
    if isinstance(inputs, AdmissionInputs) and (refused := refusal(write, inputs)):
        return keep_stored(write)._replace(warnings=(refused,))
    if isinstance(inputs, AdmissionInputs) and inputs.rollback and not inputs.selection.observes:
        return _rolled_back(write, record, inputs, inputs.rollback)
    if isinstance(inputs, AdmissionInputs) and write.kind is not WriteKind.OTHER:
        return _managed(write, record, inputs)
    if isinstance(inputs, Unread) and write.kind is WriteKind.TEMPLATE and record.key_id:
        versions = {} if write.workload.keeps_old_pods else inputs.versions
        notes = with_versions(record, write.workload.id.namespace, versions)
        return keep_stored(write).with_record(write, replace(record, notes=notes))
    if record.run and write.request == JobStarted(record.run):
        return keep_stored(write).with_record(write, replace(record, run=None))
    return keep_stored(write)


def _without_record(write: Write) -> Outcome:
    """For an unmanaged workload. The stamp stays until the template changes, or pods would roll."""
    outcome = keep_stored(write)._replace(record=None, notes=None)
    is_owners = write.workload.has_controller and write.workload.stamp and not write.old_record
    if write.kind is WriteKind.TEMPLATE and not is_owners:
        return outcome._replace(stamp=None)
    return outcome


def _managed(write: Write, record: Record, inputs: AdmissionInputs) -> Outcome:
    namespace, diff, outcome = write.workload.id.namespace, inputs.diff, keep_stored(write)
    if missing := describe_missing(diff.missing, namespace):
        warning = f"{listing(missing)} is missing, so new pods cannot start until it exists"
        outcome = outcome._replace(warnings=(warning,))
    if write.kind is WriteKind.CREATE:
        record = replace(record, run=None) if record.key_id == diff.key.id else Record()
    observes = inputs.selection.observes
    # The watcher has found that every pod has the changes. The hash keeps a later one pending.
    if isinstance(write.asked, Delivered) and diff.may_be_spared:
        has_it = diff.changed if write.asked == Delivered(diff.sources_hash()) else ()
        diff = diff.override(State.NEW, has_it)
        inputs = inputs._replace(diff=diff)
    is_replacing = replaces_pods(write, record, inputs)
    notes = next_notes(namespace, record, diff, inputs.unwatched, inputs.now, is_replacing)
    notes = with_observation(notes, None if is_replacing else diff, observes)
    if is_replacing and observes:
        record = after_rollout_by_others(write, replace(record, notes=notes), diff)
        return outcome._replace(copies=None).with_record(write, record)
    if is_replacing:
        return _for_new_pods(write, replace(record, notes=notes), inputs, outcome)
    if write.request is TouchRequest.ROLL and record.entries.keys() - diff.sources.keys():
        return outcome  # the touch may be for a source that only the leader's flags cover
    record = replace(record, notes=notes)
    if isinstance(write.asked, VerificationResult):
        record = record.with_verification(ended(notes.trial, write.asked))
    record = update_record(record, diff, write.workload, write.old_copies)
    return outcome.with_record(write, record)


def needs_recording(observation: Observation) -> bool:
    """Whether a recording touch would change the stored workload's record."""
    workload, record, diff = observation.workload, observation.record, observation.diff
    if diff is None:
        return observation.is_opted_out and workload.record is not None
    return update_record(record, diff, workload, workload.copies) != record


def update_record(
    record: Record, diff: Comparison, workload: Workload, copies: str | None
) -> Record:
    """Brings the record up to date for a write that replaces no pod."""
    record = replace(record, key_id=diff.key.id, entries=diff.for_running_pods())
    if record.outlives_last_good_revision(workload.progress):
        record = replace(record, last_good_revision=None)
    return replace(record, pinned=None, listed=copies_hash(copies)) if diff.ends_pin else record


def _for_new_pods(
    write: Write, before: Record, inputs: AdmissionInputs, outcome: Outcome
) -> Outcome:
    (kind, namespace, _), diff = write.workload.id, inputs.diff
    rolls, is_create = _rolls(write, diff), write.kind is WriteKind.CREATE
    takes_change = diff.has_change and not is_create
    outcome = outcome._replace(copies=inputs.copies)
    last_good = _last_good_revision(write, before, diff) if rolls and inputs.copies else None
    record = replace(
        before,
        key_id=diff.key.id,
        entries=diff.for_new_pods(),
        rollout=_last_rollout(write, before, inputs),
        last_good_revision=last_good,
        listed=copies_hash(inputs.copies),
        pinned=None,
        notes=_with_flags(before.notes, from_stable=rolls and _is_from_stable(before, inputs)),
    )
    if record.rollout and record.rollout.number != (before.rollout and before.rollout.number):
        record = with_cause(record, diff)
    progress = write.last_progress if inputs.progress.is_lagging else inputs.progress
    verification = for_new_pods(before, record.rollout, diff, progress, inputs.now)
    if verification and staged_hash(write.asked):
        verification = verification.model_copy(update={"by_stage": True})
    record = record.with_verification(verification)
    if inputs.selection.restarts:
        # Restart even if the template changes too: a canary may keep the stable pods for long.
        if takes_change:
            outcome = outcome._replace(restart=kind.restart_patch(inputs.now))
            # Old pods and new ones carry the same stamp.
            record = replace(record, notes=with_proof(record.notes, namespace, None))
    elif (
        diff.has_change
        or before.pinned
        or before.notes.owes_stamp
        or _gets_first_stamp(write, before, record, inputs.progress)
    ):
        digests = {source: entry.digest for source, entry in record.entries.items()}
        outcome = outcome._replace(stamp=(stamp := diff.key.stamp(outcome.stamp, digests)))
        record = replace(record, notes=with_proof(record.notes, namespace, diff))
        if (
            takes_change
            and inputs.selection.options.run_on_change
            and kind.next_job(write.new, stamp)
        ):
            record = replace(record, run=stamp)
        if rolls:
            outcome = outcome._replace(cause=rolled_for(diff.cause(namespace)))
    return outcome.with_record(write, record)


def _rolls(write: Write, diff: Comparison) -> bool:
    # Go by the field manager, since another webhook may have changed the template in this touch.
    return write.request is TouchRequest.ROLL and diff.can_roll


def _gets_first_stamp(write: Write, before: Record, record: Record, progress: Progress) -> bool:
    """Whether to add a first stamp. Only a write that replaces the pods anyway may add it."""
    if write.old_stamp or not record.entries:
        return False
    if write.kind is WriteKind.CREATE:
        return not before.key_id
    return not (write.workload.id.kind.keeps_stable or progress.keeps_stable)


def _last_rollout(write: Write, record: Record, inputs: AdmissionInputs) -> Rollout | None:
    """The record's last config rollout after a write that replaces the pods.

    A template change is its author's rollout and is not counted, unless it leaves old pods that
    still lack a config change.
    """
    diff = inputs.diff
    needs_manual_update = write.kind is WriteKind.TEMPLATE and write.workload.keeps_old_pods
    if _rolls(write, diff) or (needs_manual_update and diff.changed):
        cause = diff.cause(write.workload.id.namespace)
        return next_rollout(record.rollout, int(inputs.now), cause)
    if record.rollout is None or (
        needs_manual_update and write.workload.progress.phase is not Phase.DONE
    ):
        return record.rollout
    return record.rollout._replace(superseded=True)


def _is_from_stable(record: Record, inputs: AdmissionInputs) -> bool:
    """Whether this rollout changes only config since a stable, healthy revision."""
    # A stable revision is `rolling` too while it scales, or while one of its pods is not ready.
    progress = inputs.progress
    is_running = progress.phase in (Phase.DONE, Phase.ROLLING)
    is_stable = is_running and not (progress.canary or progress.is_lagging)
    return is_stable or record.differs_only_in_config


def _with_flags(notes: Notes, from_stable: bool = False, pin_is_whole: bool = False) -> Notes:
    flags = {"from_stable": from_stable, "pin_is_whole": pin_is_whole, "owes_stamp": False}
    return notes.model_copy(update=flags)


def _last_good_revision(write: Write, record: Record, diff: Comparison) -> str | None:
    """The stamp to go back to if this rollout fails."""
    # Going back would not undo a change to a source that had no copy.
    if diff.changed - decode_copies(write.old_copies, write.workload.id.namespace).keys():
        return None
    if record.is_unbaked:
        return record.last_good_revision
    if write.workload.progress.was_complete or record.pinned == BY_FAILURE:
        return write.old_stamp
    # Any edit, such as lifting a hold, makes the status lag until the controller has seen it.
    return record.last_good_revision or (
        write.old_stamp if write.last_progress.was_complete else None
    )


def _rolled_back(write: Write, record: Record, inputs: AdmissionInputs, to: Rollback) -> Outcome:
    """Goes back to a revision. The record takes the live digests, so the rollback lasts."""
    diff, by, rejected = inputs.diff, BY_UNDO, record.rejected
    if write.request is TouchRequest.ROLLBACK:
        if diff.changed:  # a correction may have just arrived, and must still roll
            return keep_stored(write)
        by, rejected = BY_FAILURE, (*rejected, diff.sources_hash())[-_REJECTIONS_KEPT:]
    notes = next_notes(
        write.workload.id.namespace, record, diff, inputs.unwatched, inputs.now, True
    )
    if by == BY_FAILURE:
        notes = notes.model_copy(update={"rolled_back": int(inputs.now)})
    record = replace(
        record,
        key_id=diff.key.id,
        entries=diff.for_new_pods(),
        rollout=record.rollout and record.rollout._replace(superseded=True),
        last_good_revision=None,
        pinned=by if to.differs_from_live else None,
        rejected=rejected,
        listed=copies_hash(to.copies),
        notes=_with_flags(
            with_proof(notes, write.workload.id.namespace, None), pin_is_whole=to.is_whole
        ),
    )
    return Outcome(to.stamp, cause=rolled_back(by), copies=to.copies).with_record(write, record)


def _is_undo(write: Write, outcome: Outcome) -> bool:
    """Whether this is `kubectl rollout undo`: it names no field manager and brings an old stamp."""
    incoming = write.workload.stamp
    if write.request is not TouchRequest.UNNAMED or incoming in (write.old_stamp, outcome.stamp):
        return False
    # A revision from before adoption has no stamp, and neither has an operator's routine write.
    by_person = not write.user.startswith("system:serviceaccount:")
    return incoming is not None or (by_person and write.workload.record is not None)
