"""When a config rollout is rolled back, and what keeps that from working."""

from collections.abc import Mapping
from typing import NamedTuple

from restamp.features.snapshots.copies import asked_kinds
from restamp.model.conditions import Condition, Reason, held
from restamp.model.kind import ROLLING, Phase
from restamp.model.options import WorkloadOptions
from restamp.model.source import SourceId, covers
from restamp.model.text import listing
from restamp.model.workload import Workload
from restamp.stamp.compare import Comparison
from restamp.stamp.copies import decode_copies
from restamp.stamp.observation import RECORD, Observation, Step, StepKind
from restamp.stamp.record import BY_FAILURE, Record
from restamp.stamp.request import WarningCode
from restamp.stamp.state import Replacement, WorkloadState
from restamp.watcher.holds import frozen_after_rollout, hold_on
from restamp.watcher.scheduling import deadline_of

ROLLBACK = "rollback"
_REJECTIONS_KEPT = 5


def track_revisions(observation: Observation, now: float) -> Observation:
    """Notes the revision to go back to if a rollout fails, and what a rollback has rejected."""
    record, state, found = observation.record, observation.state, observation.replacement
    if found and found.before:
        stamp, copies = _last_good(observation, found)
        # Listed copies are not collected, so they are listed only where a rollback may need them.
        copies = copies if observation.selection.options.on_failure == "rollback" else None
        observation = observation.with_state(last_good_revision=stamp, last_good_copies=copies)
    if found and record.pinned == BY_FAILURE and (diff := observation.diff):
        # A rollback leaves the digests of the failed rollout in the record.
        failed = diff.key.stamp(None, {s: entry.digest for s, entry in record.entries.items()})
        rejected = (*(each for each in state.rejected if each != failed), failed)
        observation = observation.with_state(rejected=rejected[-_REJECTIONS_KEPT:])
    return observation


def _last_good(observation: Observation, found: Replacement) -> tuple[str | None, str | None]:
    """The stamp and the list of copies to go back to, after a write that has replaced the pods."""
    workload, state, before = observation.workload, observation.state, found.before
    rollout = observation.record.rollout
    if not (before and rollout and workload.copies) or rollout.superseded:
        return None, None
    # Going back would not undo a change to a source that had no copy.
    if {*found.changed} - decode_copies(before.copies, workload.id.namespace).keys():
        return None, None
    if found.is_rollout and _is_good(before.was_complete, state, found.earlier):
        return before.stamp, before.copies
    return state.last_good_revision, state.last_good_copies


def _is_good(was_complete: bool, state: WorkloadState, record: Record) -> bool:
    return (was_complete and not state.is_unbaked(record)) or record.pinned == BY_FAILURE


def without_ended_rollout(observation: Observation) -> Observation:
    """Once a rollout has ended, a later failure must not roll it back."""
    state, phase = observation.state, observation.workload.progress.phase
    is_evicting = state.verification and state.verification.evicts and phase is Phase.WAITING
    is_baking = state.is_unbaked(observation.record) and (is_evicting or phase is Phase.DONE)
    is_under_way = is_baking or phase in (Phase.ROLLING, Phase.FAILED)
    if is_under_way:
        return observation
    return observation.with_state(last_good_revision=None, last_good_copies=None)


def rollback_steps(observation: Observation, now: float) -> list[Step]:
    """Only a freeze holds a rollback, since it puts back what ran before."""
    if (due := rollback_due(observation)) is None:
        return []
    hold = hold_on("its rollback", frozen_after_rollout(observation, now)) if due <= now else None
    # A rollback may never succeed, and until a source is recorded its correction goes unnoticed.
    action = RECORD if observation.needs_recording else ROLLBACK
    return [Step(action, StepKind.REPLACES_PODS, due - now, hold)]


def rollback_due(observation: Observation) -> float | None:
    """The time from which a rollback is due, if things stay as they are."""
    workload, record = observation.workload, observation.record
    options, state = observation.selection.options, observation.state
    if options.on_failure != "rollback" or record.pinned:
        return None
    if not (state.last_good_revision and record.rollout):
        return None
    verification = state.verification if state.is_unbaked(record) else None
    is_aborted = observation.is_aborted and state.verification and state.verification.by_stage
    if (
        workload.progress.phase is Phase.FAILED
        or (verification and verification.crash)
        or is_aborted
    ):
        return 0
    if workload.progress != ROLLING or workload.id.kind.has_deadline:
        return None
    return deadline_of(
        record.rollout.time, options, state, verification.bake if verification else 0
    )


def refuses_again(state: WorkloadState, diff: Comparison, options: WorkloadOptions) -> bool:
    """Whether the sources are as they were in a rollout that was rolled back."""
    rolls_back = options.on_failure == "rollback" and bool(state.rejected)
    return rolls_back and diff.sources_hash() in state.rejected


def rejected_before(observation: Observation, now: float) -> Condition | None:
    if observation.is_rejected:
        return held(Reason.REJECTED, "because this content was rolled back before")
    return None


def brings_back_rejected(observation: Observation, now: float) -> Condition | None:
    """Holds a change that would redeliver a rejected source. A change of that may be its fix."""
    if not observation.rejected or any(
        source in observation.changed for source in observation.rejected
    ):
        return None
    which = observation.named(sorted(observation.rejected))
    why = f"because a rollout would bring back {which}, which was"
    return held(Reason.REJECTED, f"{why} rolled back; correct that")


class SnapshotStatus(NamedTuple):
    # Each is something that the workload asks for and does not have.
    gaps: list[str]
    # Whether automatic rollback is armed, in words. None if it asks for none.
    rollback: str | None

    def while_observed(self) -> "SnapshotStatus":
        """An observed workload gets no copies, so it lacks none."""
        return SnapshotStatus([], self.rollback and "not armed: it is only observed")


def snapshot_status(
    observation: Observation, diff: Comparison, copies: Mapping[SourceId, str]
) -> SnapshotStatus:
    """What its snapshots lack, and whether it can roll back. `copies` are those that exist."""
    workload, options = observation.workload, observation.selection.options
    if not workload.id.kind.revisions or not (options.snapshot or options.on_failure):
        return SnapshotStatus([], None)
    namespace, asked = workload.id.namespace, asked_kinds(options)
    read = {reference.source for reference in workload.references}
    wanted = [
        source
        for source, (_, found) in diff.watched.items()
        if source in read and source.kind in asked and source not in copies
        if found and not found.meta.options.refuses_copies
    ]
    listed, gaps = decode_copies(workload.copies, namespace), []
    scopes = diff.listed_keys
    partial = {
        r.source for r in workload.references if not covers(scopes.get(r.source), r.keys)
    }.intersection(wanted)
    if partial:
        wanted = [source for source in wanted if source not in partial]
        which = listing(source.seen_from(namespace) for source in sorted(partial))
        gaps.append(
            f"{WarningCode.NO_SNAPSHOT} {which}: "
            "the pod reads keys that a key list leaves out, so it gets the live source"
        )
    for is_listed, why in ((True, "its copy is gone"), (False, "this revision has no copy")):
        if lacking := [s.seen_from(namespace) for s in wanted if (s in listed) == is_listed]:
            gaps.append(
                f"{WarningCode.NO_SNAPSHOT} {listing(lacking)}: {why}, so pods get the live source "
                "and its next change cannot be rolled back; "
                "kubectl rollout restart tries to make one"
            )
    if options.on_failure != "rollback":
        return SnapshotStatus(gaps, None)
    if not asked:
        gaps.append("rollback is not armed: restamp.dev/on-failure needs restamp.dev/snapshot")
    uncovered = listing(s.seen_from(namespace) for s in diff.sources if s not in copies)
    if obstacle := _why_not_armed(observation) if copies else "no source has a copy":
        return SnapshotStatus(gaps, f"not armed: {obstacle}")
    return SnapshotStatus(gaps, f"armed, but not for {uncovered}" if uncovered else "armed")


def _why_not_armed(observation: Observation) -> str | None:
    """What would keep a failed config rollout from ending on healthy pods, besides its copies."""
    workload, record, state = observation.workload, observation.record, observation.state
    if not observation.selection.evicts:
        if workload.keeps_old_pods:
            return "it is paused, partitioned or OnDelete, so going back would replace no pod"
        if workload.outdated_pods:
            return (
                "its template would go back, but Kubernetes replaces no broken pod of an ordered "
                "StatefulSet; set restamp.dev/strategy: evict"
            )
    progress = workload.progress
    was_complete = (
        state.seen.was_complete if progress.is_lagging and state.seen else progress.was_complete
    )
    has_way_back = state.last_good_revision or _is_good(was_complete, state, record)
    return None if has_way_back else "it has no revision that has been healthy to go back to"


def recreated_conditions(
    workload: Workload, diff: Comparison, copies: Mapping[SourceId, str]
) -> list[Condition]:
    if not (held_by_nodes := tuple(source for source in diff.recreated if source not in copies)):
        return []
    which = listing(source.seen_from(workload.id.namespace) for source in held_by_nodes)
    message = (
        f"{which} has been recreated, and if it was immutable, a node whose pods still name it "
        "gives new pods the old content; use a new name, or switch snapshots on and restart it"
    )
    return [Condition(Reason.SOURCE_RECREATED, message, sources=held_by_nodes)]


def true_pin_message(observation: Observation, copies: Mapping[SourceId, str]) -> str | None:
    """Says so if a pin no longer holds for new pods. `copies` are those that exist."""
    workload, pinned = observation.workload, observation.pinned
    listed = decode_copies(workload.copies, workload.id.namespace) if pinned else {}
    if not (
        pinned and (lost := sorted(listed.keys() & observation.watched.keys() - copies.keys()))
    ):
        return pinned
    why = "as the copy is gone or was made under another key"
    return f"{pinned.partition(';')[0]}, but new pods get the live {observation.named(lost)}, {why}"
