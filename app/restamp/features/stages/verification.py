"""Whether the last rollout that took a config change is good."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from restamp.model import names
from restamp.model.kind import Phase, Progress
from restamp.model.owners import of_latest_revision
from restamp.model.pod import Pod, crash_detail
from restamp.model.source import SourceId
from restamp.model.times import format_duration
from restamp.model.workload import Workload
from restamp.selection.rules import Selection
from restamp.stamp.compare import Comparison
from restamp.stamp.observation import Observation, reach_of_stamp
from restamp.stamp.record import Record, Rollout
from restamp.stamp.state import Replacement, Verification, WorkloadState

# In place of a value's digest.
_EARLIER = "earlier"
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


def sources_in_verification(verification: Verification, diff: Comparison) -> list[SourceId]:
    """The sources whose live value the verification is about."""
    return [
        source
        for source, value in sources_of(verification, diff).items()
        if source not in diff.changed
        # A failure holds while the keys that the workload reads stay. A success holds for one
        # value.
        if not verification.is_good or value == value_digest(source, diff)
    ]


def verify(observation: Observation, now: float) -> Observation:
    """Begins a verification when pods take a change, and keeps it in line with the settings."""
    diff, found, last = observation.diff, observation.replacement, observation.state.verification
    if diff is None:
        return observation
    if diff.selection.observes or diff.ends_pin:
        return observation.with_state(verification=None)
    last = last and _under_present_settings(last, diff)
    # A rollback leaves the failure as it is.
    if found and not (observation.record.pinned and found.before):
        last = _for_new_pods(last, found, observation.record, diff)
    return observation.with_state(verification=last)


def _for_new_pods(
    last: Verification | None, found: Replacement, record: Record, diff: Comparison
) -> Verification | None:
    """The sources of a verification that has not ended well are verified again."""
    workload, before = diff.workload, found.before
    # What was complete under a pin is an earlier revision.
    was_complete = before is not None and before.was_complete and not found.earlier.pinned
    again = last if last and (last.is_unproven or not (last.is_good or was_complete)) else None
    sources = diff.watched.keys() & {*found.changed, *(sources_of(again, diff) if again else ())}
    if not (sources or again):
        return last
    progress = workload.progress._replace(phase=before.phase) if before else workload.progress
    was_healthy = progress.phase is Phase.DONE or bool(again and not again.was_unfit)
    was_healthy = was_healthy and stamp_replaces_pods(workload, diff.selection, progress)
    can_verify, rollout = has_pods(workload, workload.progress), record.rollout
    return Verification(
        found.time,
        {
            s.seen_from(workload.id.namespace): _value(s, record, diff) * can_verify
            for s in sorted(sources)
        },
        _bake(sources, diff) if can_verify else 0,
        # With nothing known, a failure counts.
        was_unfit=before is not None and not was_healthy,
        by_stage=found.is_rollout and rollout is not None and rollout.staged,
        evicts=can_verify and bool(sources) and is_evicted(workload, diff.selection),
    )


def _value(source: SourceId, record: Record, diff: Comparison) -> str:
    """The value that the new pods got. If the source has been written since, it is not known."""
    live, found = value_digest(source, diff), diff.watched[source].source
    version = record.versions.get(source) if source in record.changed else None
    is_live = version is None or found is None or version == found.meta.version
    return live if is_live or not live else _EARLIER


def _under_present_settings(verification: Verification, diff: Comparison) -> Verification:
    if verification.is_good or not verification.sources:
        return verification
    verification = replace(verification, evicts=is_evicted(diff.workload, diff.selection))
    sources = sources_of(verification, diff)
    bake = _bake(sources, diff)
    if not verification.bake or (bake < verification.bake and not _is_bake_known(sources, diff)):
        return verification
    return replace(verification, bake=bake, crash=verification.crash if bake else None)


def _bake(sources: Iterable[SourceId], diff: Comparison) -> float:
    asked = [diff.selection.options.bake, *(diff.options_of(s).bake for s in sources)]
    return max(filter(None, asked), default=0)


def _is_bake_known(sources: Collection[SourceId], diff: Comparison) -> bool:
    """Whether every bake setting can be read. If not, a bake must not be shortened."""
    options = [diff.selection.options, *map(diff.options_of, sources)]
    is_readable = not any(names.PREFIX + "bake" in each.problems for each in options)
    return is_readable and all(diff.watched[source].source for source in sources)


def progress_of_stamp(workload: Workload, record: Record, state: WorkloadState) -> Progress:
    """The progress of the last stamp. A rollout is not done until it has baked."""
    progress = reach_of_stamp(workload, record)
    verification = state.verification
    is_waiting = progress.phase is Phase.WAITING and not record.pinned
    if verification and verification.evicts and is_waiting:
        progress = workload.progress if verification.is_good else _EVICTING
    if not (state.is_unbaked(record) and verification) or progress.phase is Phase.EMPTY:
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
    """Those of a workload's pods that the verified rollout has made."""
    stamped, since = [pod for pod in pods if pod.stamp == stamp], verification.began - _MARGIN
    stamped = of_latest_revision(stamped, since) or stamped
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
