"""The decision: from a write and its sources to a patch and warnings."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from restamp.model.kind import Phase, Progress
from restamp.model.pod import Pod
from restamp.model.source import SourceId
from restamp.model.text import listing
from restamp.selection.rules import Selection, Unmanaged
from restamp.selection.select import opted_out
from restamp.stamp.causes import rolled_back, rolled_for
from restamp.stamp.compare import Comparison, State, describe_missing, with_entries
from restamp.stamp.copies import copies_hash
from restamp.stamp.patch import Decision, Outcome, as_decision, keep_stored
from restamp.stamp.record import ABSENT, AWAITED, BY_FAILURE, BY_UNDO, Record, Rollout
from restamp.stamp.request import Delivered, RollBack, TouchRequest, WarningCode, staged_hash
from restamp.stamp.write import Write, WriteKind

_LONGEST_USER = 128
UNDO_WARNING = (
    "rollout undo does not bring config back: pods keep using the current Secrets and ConfigMaps. "
    "Revert those instead, and the pods will roll"
)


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
    # With `workloadRef` resolved.
    progress: Progress
    now: float
    # Only for a create or Helm's write: something would delay a config change.
    is_held: bool = False
    # The list of copies, should the write replace the pods.
    copies: str | None = None
    rollback: Rollback | None = None
    # Only for a create that brings no stamp: a pod that it adopts, and that need not be replaced.
    orphan: Pod | None = None


class Unread(NamedTuple):
    """The sources could not be read. The cache had these versions of them."""

    versions: Mapping[SourceId, str]
    now: float


def _outcome(write: Write, inputs: AdmissionInputs | Unmanaged | Unread | None) -> Outcome:
    """The decision itself. The stamp and the record are the stored ones, never the incoming."""
    stored = keep_stored(write)
    if inputs is None and not opted_out(write.workload):
        return stored  # the commonest write by far, so its record is not even decoded
    if (record := write.record) is None:  # a later release wrote it
        return stored
    if inputs is None or isinstance(inputs, Unmanaged):
        return _released(write, stored)
    if isinstance(inputs, Unread):
        return _unread(write, stored, record, inputs)
    if refused := refusal(write, inputs):
        return stored._replace(warnings=(refused,))
    if inputs.rollback:
        return _rolled_back(write, record, inputs, inputs.rollback)
    if write.kind is WriteKind.OTHER:
        return stored
    if write.kind is WriteKind.CREATE and record.key_id != write.key.id:
        record = Record()
    if not replaces_pods(write, record, inputs):
        return _tracking(write, stored, record, inputs.diff)
    return _delivered(write, stored, record, inputs)


def decide(write: Write, inputs: AdmissionInputs | Unmanaged | Unread | None) -> Decision:
    """The patch and the warnings for a write. `inputs` is None if no source was read."""
    outcome = _outcome(write, inputs)
    warnings = list(outcome.warnings)
    if not isinstance(inputs, AdmissionInputs):
        if outcome.record and write.old_copies and not outcome.copies:
            warnings.append(
                f"{WarningCode.NO_SNAPSHOT} this revision: its pods get the live sources"
            )
    elif missing := describe_missing(inputs.diff.missing, write.workload.id.namespace):
        warnings.append(f"{listing(missing)} is missing, so new pods cannot start until it exists")
    if outcome.record is not None and _is_undo(write, outcome):
        warnings.append(UNDO_WARNING)
    return as_decision(write, outcome, warnings)


def needs_inputs(write: Write) -> bool:
    is_routine = write.kind is WriteKind.OTHER and not write.may_roll_back
    return not is_routine and not opted_out(write.workload) and write.record is not None


def refusal(write: Write, inputs: AdmissionInputs) -> WarningCode | None:
    """Why a touch must not replace pods. The webhook checks, since the sender's cache may lag."""
    is_rollback = isinstance(write.asked, RollBack) and write.kind is WriteKind.OTHER
    if write.kind is not WriteKind.ROLL and not is_rollback:
        return None
    if inputs.selection.observes:
        return WarningCode.OBSERVED
    # A rollback undoes the changes of the last rollout.
    sources = write.record.changed if is_rollback and write.record else inputs.diff.changed
    is_frozen = inputs.selection.is_frozen(inputs.now) and inputs.diff.passing.isdisjoint(sources)
    if is_frozen and not write.is_forced:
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
    return write.kind.has_new_template or _rolls(write, inputs)


def _rolls(write: Write, inputs: AdmissionInputs) -> bool:
    # Go by the field manager, since another webhook may have changed the template in this touch.
    is_asked = write.request is TouchRequest.ROLL
    # Helm then waits for the rollout, and fails with it.
    is_taken_along = write.kind is WriteKind.HELM and not inputs.is_held
    return (is_asked or is_taken_along) and inputs.diff.can_roll


def _released(write: Write, stored: Outcome) -> Outcome:
    """For an unmanaged workload. The stamp stays until the template changes, or pods would roll."""
    # During a change of flags, the leader may manage a workload that this replica does not.
    if write.request is TouchRequest.ROLL and not opted_out(write.workload):
        return stored
    is_owners = write.workload.has_controller and write.workload.stamp and not write.old_record
    drops_stamp = write.kind is WriteKind.TEMPLATE and not is_owners
    return stored._replace(record=None, stamp=None if drops_stamp else stored.stamp)


def _unread(write: Write, stored: Outcome, record: Record, inputs: Unread) -> Outcome:
    """New pods get at least the cached versions, so those need not roll them again."""
    replaces_all = write.kind is WriteKind.TEMPLATE and not write.workload.keeps_old_pods
    if not replaces_all or record.key_id != write.key.id:
        return stored
    record = replace(
        record, unread=inputs.versions, replaced=_later(record, inputs.now), changed=()
    )
    return stored._replace(record=record)


def _tracking(write: Write, stored: Outcome, record: Record, diff: Comparison) -> Outcome:
    """The pods stay. Sources come and go, and a changed source keeps its old digest."""
    if write.request is TouchRequest.ROLL and record.entries.keys() - diff.sources.keys():
        return stored  # the touch may be for a source that only the leader's flags cover
    # The watcher has found that every pod has the changes. The hash keeps a later one pending.
    if isinstance(write.asked, Delivered) and diff.may_be_spared:
        has_them = write.asked.sources_hash == diff.sources_hash()
        diff = diff.override(State.NEW, diff.changed if has_them else ())
    return stored._replace(record=for_running_pods(record, diff, write.old_copies))


def for_running_pods(record: Record, diff: Comparison, copies: str | None) -> Record:
    """Brings the record up to date for a write that replaces no pod."""
    taken = (c.recorded for c in diff.sources.values() if c.state is State.NEW and c.recorded)
    owes_stamp = record.owes_stamp or any(entry.digest != AWAITED for entry in taken)
    record = replace(with_entries(record, diff, diff.for_running_pods()), owes_stamp=owes_stamp)
    return replace(record, pinned=None, listed=copies_hash(copies)) if diff.ends_pin else record


def _delivered(write: Write, stored: Outcome, before: Record, inputs: AdmissionInputs) -> Outcome:
    """The pods are replaced. The record takes the live sources, and a change moves the stamp."""
    stamp = inputs.orphan.stamp if inputs.orphan else stored.stamp
    diff, outcome = inputs.diff, stored._replace(stamp=stamp, copies=inputs.copies)
    record = _for_new_pods(before, inputs, inputs.copies, _last_rollout(write, before, inputs))
    if write.kind is WriteKind.CREATE:  # a second call for it could not tell what has changed
        record = replace(record, changed=())
    is_owed = before.pinned or for_running_pods(before, diff, None).owes_stamp
    if inputs.selection.observes:
        return outcome._replace(record=replace(record, owes_stamp=bool(is_owed or diff.changed)))
    if inputs.selection.restarts:
        # Restart even if the template changes too: a canary may keep the stable pods for long.
        if diff.has_change and write.kind is not WriteKind.CREATE:
            outcome = outcome._replace(restart=write.workload.id.kind.restart_patch(inputs.now))
            record = replace(record, versions={})  # old pods and new ones carry the same stamp
    elif diff.has_change or is_owed or _gets_first_stamp(write, before, record, inputs):
        digests = {source: entry.digest for source, entry in record.entries.items()}
        cause = rolled_for(diff.cause()) if _rolls(write, inputs) else stored.cause
        outcome = outcome._replace(stamp=diff.key.stamp(stored.stamp, digests), cause=cause)
        record = replace(record, versions={s: _version(s, diff) for s in record.entries})
    return outcome._replace(record=record)


def _rolled_back(write: Write, before: Record, inputs: AdmissionInputs, to: Rollback) -> Outcome:
    """Goes back to a revision. The record takes the live digests, so the rollback lasts."""
    by = BY_FAILURE if isinstance(write.asked, RollBack) else BY_UNDO
    if by == BY_FAILURE and inputs.diff.changed:  # a correction has arrived, and must still roll
        return keep_stored(write)
    rollout = before.rollout and replace(before.rollout, superseded=True)
    record = replace(
        _for_new_pods(before, inputs, to.copies, rollout),
        changed=(),
        versions={},
        pinned=by if to.differs_from_live else None,
        pin_is_whole=to.is_whole,
    )
    return Outcome(to.stamp, record, rolled_back(by), to.copies)


def _for_new_pods(
    before: Record, inputs: AdmissionInputs, copies: str | None, rollout: Rollout | None
) -> Record:
    record = with_entries(before, inputs.diff, inputs.diff.for_new_pods())
    # A source that is missing now may arrive with other content than the stamp was made on.
    awaited = dict.fromkeys(inputs.diff.missing.keys() & record.entries.keys(), AWAITED)
    return replace(
        record,
        rollout=rollout,
        replaced=_later(before, inputs.now),
        changed=tuple(inputs.diff.changed),
        versions={s: v for s, v in record.versions.items() if v != AWAITED} | awaited,
        owes_stamp=False,
        pinned=None,
        pin_is_whole=False,
        listed=copies_hash(copies),
    )


def _later(record: Record, now: float) -> float:
    """The watcher tells one write from the next by its time, also if replicas' clocks differ."""
    return round(max(now, (record.replaced or 0) + 0.001), 3)


def _version(source: SourceId, diff: Comparison) -> str:
    found = diff.watched[source].source
    return AWAITED if source in diff.missing else found.meta.version if found else ABSENT


def _gets_first_stamp(
    write: Write, before: Record, record: Record, inputs: AdmissionInputs
) -> bool:
    """Whether to add a first stamp. Only a write that replaces the pods anyway may add it."""
    if write.old_stamp or not record.entries:
        return False
    if write.kind is WriteKind.CREATE:
        return not (before.key_id or inputs.orphan)
    return not (write.workload.id.kind.keeps_stable or inputs.progress.keeps_stable)


def _last_rollout(write: Write, record: Record, inputs: AdmissionInputs) -> Rollout | None:
    """The record's last config rollout after a write that replaces the pods.

    A template change is its author's rollout and is not counted, unless it only moves a checksum
    of the config, or leaves old pods that still lack a config change.
    """
    diff, last = inputs.diff, record.rollout
    leaves_pods = write.kind is WriteKind.TEMPLATE and write.workload.keeps_old_pods
    if inputs.selection.observes:
        return last and replace(last, superseded=True)
    if _rolls(write, inputs) or (diff.changed and (leaves_pods or write.changes_only_checksums)):
        number, is_staged = last.number + 1 if last else 1, bool(staged_hash(write.asked))
        is_forced = write.is_forced and inputs.selection.is_frozen(inputs.now)
        forced_by = write.user[:_LONGEST_USER] if is_forced else ""
        return Rollout(number, int(inputs.now), diff.cause(), False, is_staged, forced_by)
    is_unfinished = leaves_pods and write.workload.progress.phase is not Phase.DONE
    if is_unfinished or write.changes_only_checksums:
        return last
    return last and replace(last, superseded=True)


def _is_undo(write: Write, outcome: Outcome) -> bool:
    """Whether this is `kubectl rollout undo`: it names no field manager and brings an old stamp."""
    incoming = write.workload.stamp
    if write.request is not TouchRequest.UNNAMED or incoming in (write.old_stamp, outcome.stamp):
        return False
    # A revision from before adoption has no stamp, and neither has an operator's routine write.
    by_person = not write.user.startswith("system:serviceaccount:")
    return incoming is not None or (by_person and write.workload.record is not None)
