"""A workload as the scheduler sees it: what it waits for, and how its last change went."""

from collections.abc import Collection

from restamp.features.stages.verification import has_pods, progress_of_stamp, stamp_replaces_pods
from restamp.model.conditions import Reason
from restamp.model.kind import PAST_DEADLINE, USUAL_DEADLINE, Phase
from restamp.model.options import SourceOptions
from restamp.model.pod import crash_detail
from restamp.model.source import SourceId
from restamp.stamp.observation import ROLL, Observation
from restamp.stamp.record import BY_FAILURE
from restamp.watcher.scheduling import NEVER, Consumer, Health, Result, SlotHolder, deadline_of

_BLOCKED = {Reason.EVICTION_BLOCKED, Reason.EVICTION_STOPPED}


def consumer_of(observation: Observation, is_held: bool, now: float) -> Consumer:
    workload, verification = observation.workload, observation.state.verification
    changed = {} if observation.selection.observes else observation.changed
    verifying, (result, failure) = observation.verifying, _result(observation, now)
    if changed and observation.is_rejected:
        verifying = {**verifying, **changed}
        result, failure = Result.FAILED, "it was rolled back before"
    keys = {**dict.fromkeys((*changed, *verifying)), **observation.keys}
    return Consumer(
        workload.id,
        changed,
        verifying,
        keys=keys,
        order=observation.selection.options.order or 0,
        health=_health(observation),
        result=result,
        began=verification.began if verification else 0,
        was_unhealthy=bool(verification and verification.was_unfit),
        failure=failure,
        holder=holder_of(observation),
        is_held=is_held,
        is_settling=observation.settles_in > 0,
        is_refused=ROLL in observation.failures,
        stale_since=observation.stale_since or 0,
        by_stage=bool(verification and verification.by_stage),
        has_crashed=bool(verification and verification.crash),
        rejections=observation.rejections if changed else {},
    )


def unread_consumer(
    observation: Observation, sources: Collection[SourceId], last: Consumer | None, now: float
) -> Consumer:
    """For a workload whose sources could not be read. Any of these may have changed."""
    workload, found = observation.workload, observation.state.verification
    names = found.sources if found and not found.is_good else ()
    verifying = {s: SourceOptions() for s in sources if s.seen_from(workload.id.namespace) in names}
    changed = {source: SourceOptions() for source in sources if source not in verifying}
    observation = observation._replace(
        progress=progress_of_stamp(workload, observation.record, observation.state),
        changed={**changed, **(last.changed if last else {})},
        verifying=verifying,
        keys=dict.fromkeys(sources),
        rejections=last.rejections if last else {},
    )
    return consumer_of(observation, True, now)


def verification_deadline(observation: Observation) -> float | None:
    """When a rollout that others wait for has failed, if its controller will never say so."""
    verification, progress = observation.state.verification, observation.progress
    if not (verification and verification.is_unproven and progress.phase is Phase.ROLLING):
        return None
    if progress.has_deadline or progress.is_lagging or observation.workload.id.kind.has_deadline:
        return None
    options = observation.selection.options
    return deadline_of(verification.began, options, observation.state, verification.bake)


def _health(observation: Observation) -> Health:
    progress = observation.progress
    if not has_pods(observation.workload, progress):
        return Health.IDLE
    if not stamp_replaces_pods(observation.workload, observation.selection, progress):
        return Health.NEEDS_MANUAL_UPDATE
    is_well = observation.workload.progress.phase is Phase.DONE or progress.is_lagging
    return Health.HEALTHY if is_well else Health.UNHEALTHY


def _result(observation: Observation, now: float) -> tuple[Result, str]:
    record, progress = observation.record, observation.progress
    verification = observation.state.verification
    if verification is None:
        return Result.NONE, ""
    if verification.is_good:
        return Result.GOOD, ""
    if record.pinned:
        why = "its rollout failed" if record.pinned == BY_FAILURE else "its rollout was undone"
        why = crash_detail(verification.crash) if verification.crash else why
        return Result.FAILED, why + ", so it was rolled back" * (record.pinned == BY_FAILURE)
    if verification.crash:
        return Result.FAILED, crash_detail(verification.crash)
    if progress.phase is Phase.FAILED:
        return Result.FAILED, progress.detail
    if (deadline := verification_deadline(observation)) and now >= deadline:
        return Result.FAILED, PAST_DEADLINE.detail
    # A verification whose end was not stored proves nothing for stages that are set up later.
    is_over = progress.was_complete and not verification.is_unproven
    is_open = not is_over and has_pods(observation.workload, progress)
    return Result.OPEN if is_open else Result.NONE, ""


def holder_of(observation: Observation) -> SlotHolder | None:
    workload, record = observation.workload, observation.record
    verification = observation.state.verification
    progress = progress_of_stamp(workload, record, observation.state)
    sources = tuple(observation.keys)
    if record.rollout and record.pinned == BY_FAILURE:
        # It is healthy again, but if that freed the slot, the bad value would reach every consumer
        # in turn.
        return SlotHolder(record.rollout.time, workload.id, sources, deadline=0)
    if record.rollout and progress.phase in (Phase.ROLLING, Phase.FAILED):
        # Evictions that a budget refuses can wait for ever, and no deadline of their own ends that.
        troubles = [step.trouble.reason for step in observation.steps if step.trouble]
        is_timed = progress.has_deadline and _BLOCKED.isdisjoint(troubles)
        deadline = NEVER if is_timed else record.rollout.time + USUAL_DEADLINE
        deadline = 0 if progress.phase is Phase.FAILED else deadline
        return SlotHolder(record.rollout.time, workload.id, sources, deadline, progress.is_lagging)
    if observation.pinned and verification and not verification.is_good and observation.verifying:
        # A person has undone the rollout, so its value must not go on to the next consumer.
        return SlotHolder(verification.began, workload.id, tuple(observation.verifying), deadline=0)
    return None
