"""Whether the last rollout that took a config change is good."""

from collections.abc import Collection, Iterable, Sequence

from restamp.model import names
from restamp.model.kind import Phase, Progress
from restamp.model.pod import Pod, crash_detail
from restamp.model.source import SourceId
from restamp.model.times import format_duration
from restamp.model.workload import Workload
from restamp.selection.rules import Selection
from restamp.stamp.compare import Comparison
from restamp.stamp.notes import Verification
from restamp.stamp.observation import reach_of_stamp
from restamp.stamp.record import Record, Rollout
from restamp.stamp.request import VerificationResult

# A rollout with no verification that is older than this is over, and later restarts are not its
# fault.
_RECENT = 600
# For the API server's clock, which dates the pods.
_MARGIN = 2.0
_EVICTING = Progress(Phase.ROLLING, "its old pods are being evicted", has_deadline=True)


def has_pods(workload: Workload, progress: Progress) -> bool:
    return progress.phase is not Phase.EMPTY and not workload.id.kind.starts_jobs


def is_evicted(workload: Workload, selection: Selection) -> bool:
    return selection.evicts and bool(
        workload.outdated_pods and not workload.outdated_pods.only_broken
    )


def stamp_replaces_pods(workload: Workload, selection: Selection, progress: Progress) -> bool:
    """Whether a new stamp would give it new pods with no one's help."""
    if is_evicted(workload, selection):
        return has_pods(workload, progress)
    needs_manual_update = (
        progress.phase is Phase.WAITING or progress.manual or workload.keeps_old_pods
    )
    return has_pods(workload, progress) and not (needs_manual_update or workload.stamp_blocker)


def value_digest(source: SourceId, diff: Comparison) -> str:
    """Names the live value of a source that has stages."""
    if diff.options_of(source).stages is None:
        return ""
    found = diff.watched[source].source
    return diff.key.value_digest(source, found.content if found else {})


def sources_of(verification: Verification, diff: Comparison) -> dict[SourceId, str]:
    """The verification's sources that are still watched, each with its value's digest, if any."""
    namespace = diff.workload.id.namespace
    named = (
        (SourceId.parse(name, namespace), value) for name, value in verification.sources.items()
    )
    return {source: value for source, value in named if source in diff.watched}


def sources_in_verification(record: Record, diff: Comparison) -> list[SourceId]:
    """The sources whose live value the record's verification is about."""
    if (verification := record.verification) is None:
        return []
    return [
        source
        for source, value in sources_of(verification, diff).items()
        if source not in diff.changed
        # A failure holds while the keys that the workload reads stay. A success holds for one
        # value.
        if not verification.is_good or value == value_digest(source, diff)
    ]


def for_new_pods(
    before: Record, rollout: Rollout | None, diff: Comparison, progress: Progress, now: float
) -> Verification | None:
    """The verification for a write that replaces the pods. `progress` is from before it.

    The sources of a verification that has not ended well are verified again.
    """
    last = for_running_pods(before, diff, now)
    is_open = last and (last.is_unproven or not (last.is_good or progress.was_complete))
    if last and not is_open and not diff.changed:
        return last
    sources = {*diff.changed, *(sources_of(last, diff) if last and is_open else ())}
    if not (sources or last):
        return None
    was_healthy = progress.phase is Phase.DONE or bool(last and is_open and not last.was_unfit)
    was_healthy = was_healthy and stamp_replaces_pods(diff.workload, diff.selection, progress)
    return _new_verification(
        round(now, 3), rollout, sorted(sources), diff, progress, not was_healthy
    )


def for_running_pods(record: Record, diff: Comparison, now: float) -> Verification | None:
    """The stored verification under today's settings, or one for a rollout that has none."""
    workload, verification, rollout = diff.workload, record.verification, record.rollout
    if diff.selection.observes:
        return None
    if diff.ends_pin:  # an empty one, or the next reconcile would infer one
        return verification and Verification(
            began=verification.began, rollout=rollout.number if rollout else 0
        )
    evicts = is_evicted(workload, diff.selection)
    if rollout and (verification is None or verification.rollout != rollout.number):
        is_unnoted = bool(record.notes.namespace) and record.notes.stamp != workload.stamp
        is_left = evicts and workload.progress.phase is Phase.WAITING and not rollout.superseded
        if not (is_unnoted or is_left or now < rollout.time + _RECENT):
            return None
        return _new_verification(
            rollout.time, rollout, _causes(rollout, diff), diff, workload.progress
        )
    is_open = verification and verification.sources and not verification.is_good
    if verification and is_open and verification.evicts != evicts:
        verification = verification.model_copy(update={"evicts": evicts})
    if verification is None or not verification.bake or verification.is_good:
        return verification
    sources = sources_of(verification, diff)
    bake = _bake(sources, diff)
    if bake == verification.bake or (
        bake < verification.bake and not _is_bake_known(sources, diff)
    ):
        return verification
    return verification.model_copy(
        update={"bake": bake, "crash": verification.crash if bake else None}
    )


def ended(
    verification: Verification | None, result: VerificationResult | None
) -> Verification | None:
    """The verification with its result, if that is about it and it is still open."""
    if not (verification and result and verification.id == result.verification):
        return verification
    if verification.crash or not verification.is_unproven:
        return verification
    return verification.model_copy(
        update={"crash": result.crash or None, "is_good": not result.crash}
    )


def _new_verification(
    began: float,
    rollout: Rollout | None,
    sources: list[SourceId],
    diff: Comparison,
    progress: Progress,
    was_unhealthy: bool = False,
) -> Verification:
    namespace, can_verify = diff.workload.id.namespace, has_pods(diff.workload, progress)
    return Verification(
        began=began,
        rollout=rollout.number if rollout else 0,
        sources={s.seen_from(namespace): value_digest(s, diff) * can_verify for s in sources},
        bake=_bake(sources, diff) if can_verify else 0,
        was_unfit=was_unhealthy,
        evicts=can_verify and bool(sources) and is_evicted(diff.workload, diff.selection),
    )


def _bake(sources: Iterable[SourceId], diff: Comparison) -> float:
    asked = [diff.selection.options.bake, *(diff.options_of(s).bake for s in sources)]
    return max(filter(None, asked), default=0)


def _is_bake_known(sources: Collection[SourceId], diff: Comparison) -> bool:
    """Whether every bake setting can be read. If not, a bake must not be shortened."""
    options = [diff.selection.options, *map(diff.options_of, sources)]
    is_readable = not any(names.PREFIX + "bake" in each.problems for each in options)
    return is_readable and all(diff.watched[source].source for source in sources)


def _causes(rollout: Rollout, diff: Comparison) -> list[SourceId]:
    """The sources that a rollout was for. A cause that was cut short may mean any source."""
    named, namespace = rollout.cause.split(", "), diff.workload.id.namespace
    return [
        source
        for source in diff.sources
        if source.seen_from(namespace) in named or rollout.cause.endswith(" more")
        if source not in diff.changed
    ]


def progress_of_stamp(workload: Workload, record: Record) -> Progress:
    """The progress of the last stamp. A rollout is not done until it has baked."""
    progress = reach_of_stamp(workload, record)
    verification = record.verification
    is_waiting = progress.phase is Phase.WAITING and not record.pinned
    if verification and verification.evicts and is_waiting:
        progress = workload.progress if verification.is_good else _EVICTING
    if not (record.is_unbaked and verification) or progress.phase is Phase.EMPTY:
        return progress
    if verification.crash:
        return progress._replace(phase=Phase.FAILED, detail=crash_detail(verification.crash))
    if progress.phase is Phase.DONE and verification.bake:
        detail = f"it must stay healthy for {format_duration(verification.bake)}"
        return progress._replace(
            phase=Phase.ROLLING, detail=detail, has_deadline=True, is_baking=True
        )
    return progress


def new_pods(
    pods: Iterable[Pod],
    verification: Verification,
    stamp: str | None,
    rollout: Rollout | None,
    progress: Progress,
) -> list[Pod]:
    """Those of a workload's pods that the verified rollout has made.

    An edit of the template can keep the stamp, and no status names a Deployment's revision. So
    the revisions are told apart by which had pods first.
    """
    stamped, since = [pod for pod in pods if pod.stamp == stamp], verification.began - _MARGIN
    first: dict[str, float] = {}
    for pod in stamped:
        first[pod.revision] = min(pod.created, first.get(pod.revision, pod.created))
    if (latest := max(first.values(), default=0)) >= since:
        stamped = [pod for pod in stamped if first[pod.revision] == latest]
    # The new revision may have no pod yet. Until the old pods have gone, allow no clock to lag.
    if (rollout is None or rollout.superseded) and progress.phase is not Phase.DONE:
        since = int(verification.began)
    return [pod for pod in stamped if pod.created >= since]


def healthy_since(pods: Sequence[Pod], first_done: float) -> float | None:
    """Since when all pods have been ready. Later pods are left out, or scaling would prolong it."""
    staying = [pod for pod in pods if not pod.is_leaving]
    counted = [pod for pod in staying if pod.created <= first_done + _MARGIN] or staying
    times = [pod.ready_since for pod in counted if pod.ready_since is not None]
    # A status has whole seconds, rounded down.
    return max(times) + 1 if times and len(times) == len(counted) else None
