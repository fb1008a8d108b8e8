"""A workload as the gate sees it: what it waits for, and how its last change went."""

from restamp.features.stages.verification import has_pods, progress_of_stamp, stamp_replaces_pods
from restamp.model.kind import PAST_DEADLINE, USUAL_DEADLINE, Phase
from restamp.model.options import SourceOptions, WorkloadOptions
from restamp.model.pod import crash_detail
from restamp.model.source import SourceId
from restamp.model.workload import Workload
from restamp.selection.rules import Selection
from restamp.stamp.copies import pin_message
from restamp.stamp.observation import Action, Facts
from restamp.stamp.record import BY_FAILURE, record_or_empty
from restamp.watcher.scheduling import NEVER, Fitness, Result, SlotHolder, User, deadline_of


def user_of(facts: Facts, is_held: bool, now: float) -> User:
    workload, record, trial = facts.workload, facts.record, facts.record.notes.trial
    changed = {} if facts.selection.observes else facts.changed
    tried, (result, failure) = facts.tried, _result(facts, now)
    if changed and facts.is_rejected:
        tried, result, failure = {**tried, **changed}, Result.FAILED, "it was rolled back before"
    return User(
        workload.id,
        changed,
        tried,
        dict.fromkeys((*changed, *tried))
        | {s: entry.scope for s, entry in record.entries.items()}
        | dict(facts.listed_keys),
        facts.selection.options.order or 0,
        _fitness(facts),
        result,
        trial.began if trial else 0,
        bool(trial and trial.was_unfit),
        failure,
        holder_of(facts),
        is_held,
        facts.settles_in > 0,
        Action.ROLL in facts.failures,
        facts.stale_since or 0,
        bool(trial and trial.by_stage),
        bool(trial and trial.crash),
    )


def unread_user(
    workload: Workload, defaults: WorkloadOptions, last: User | None, now: float
) -> User:
    """Its sources could not be read. It still tries what it did, and may lack any other."""
    record, here = record_or_empty(workload), workload.id.namespace
    trial = record.notes.trial
    names = trial.sources if trial and not trial.is_good else ()
    tried = {SourceId.parse(name, here): SourceOptions() for name in names}
    changed = {s: SourceOptions() for s in record.sources_in(here) if s not in tried}
    facts = Facts(
        workload,
        record,
        progress_of_stamp(workload, record),
        pin_message(workload, record),
        selection=Selection(options=workload.options.over(defaults)),
        changed={} if record.notes.observed else {**changed, **(last.changed if last else {})},
        tried=tried,
    )
    return user_of(facts, True, now)


def trial_deadline(facts: Facts) -> float | None:
    """When a rollout that others wait for has failed, if its controller will never say so."""
    trial, progress = facts.record.notes.trial, facts.progress
    if not (trial and trial.is_unproven and progress.phase is Phase.ROLLING):
        return None
    if progress.has_deadline or progress.is_lagging or facts.workload.id.kind.has_deadline:
        return None
    return deadline_of(trial.began, facts.selection.options, trial)


def _fitness(facts: Facts) -> Fitness:
    progress = facts.progress
    if not has_pods(facts.workload, progress):
        return Fitness.IDLE
    if not stamp_replaces_pods(facts.workload, facts.selection, progress):
        return Fitness.PARKED
    is_well = facts.workload.progress.phase is Phase.DONE or progress.is_lagging
    return Fitness.HEALTHY if is_well else Fitness.UNHEALTHY


def _result(facts: Facts, now: float) -> tuple[Result, str]:
    record, trial, progress = facts.record, facts.record.notes.trial, facts.progress
    if trial is None:
        return Result.NONE, ""
    if trial.is_good:
        return Result.GOOD, ""
    if record.pinned:
        why = "its rollout failed" if record.pinned == BY_FAILURE else "its rollout was undone"
        why = crash_detail(trial.crash) if trial.crash else why
        return Result.FAILED, why + ", so it was rolled back" * (record.pinned == BY_FAILURE)
    if trial.crash:
        return Result.FAILED, crash_detail(trial.crash)
    if progress.phase is Phase.FAILED:
        return Result.FAILED, progress.detail
    if (deadline := trial_deadline(facts)) and now >= deadline:
        return Result.FAILED, PAST_DEADLINE.detail
    # An end that was not worth storing proves nothing for a stage that is set up later.
    is_over = progress.was_complete and not trial.is_unproven
    return Result.NONE if is_over or not has_pods(facts.workload, progress) else Result.OPEN, ""


def holder_of(facts: Facts) -> SlotHolder | None:
    workload, record, trial = facts.workload, facts.record, facts.record.notes.trial
    progress = progress_of_stamp(workload, record)
    sources = record.sources_in(workload.id.namespace)
    if record.rollout and record.pinned == BY_FAILURE:
        # Healthy again, but if that freed the slot, the bad value would visit every user in turn.
        return SlotHolder(record.rollout.time, workload.id, sources, deadline=0)
    if record.rollout and progress.phase in (Phase.ROLLING, Phase.FAILED):
        deadline = NEVER if progress.has_deadline else record.rollout.time + USUAL_DEADLINE
        deadline = 0 if progress.phase is Phase.FAILED else deadline
        return SlotHolder(record.rollout.time, workload.id, sources, deadline, progress.is_lagging)
    if facts.pinned and trial and not trial.is_good and facts.tried:
        # A person has taken the value back from it, so that value must not go on to the next user.
        return SlotHolder(trial.began, workload.id, tuple(facts.tried), deadline=0)
    return None
