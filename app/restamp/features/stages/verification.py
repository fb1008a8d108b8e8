"""Whether the last rollout that took a config change is good."""

from collections.abc import Collection, Iterable, Sequence

from restamp.model import names
from restamp.model.kind import Phase, Progress
from restamp.model.pod import PodHealth, crash_detail
from restamp.model.source import SourceId
from restamp.model.times import format_duration
from restamp.model.workload import Workload
from restamp.selection.rules import Selection
from restamp.stamp.compare import Changes
from restamp.stamp.notes import Trial
from restamp.stamp.observation import reach_of_stamp
from restamp.stamp.record import Record, Rollout
from restamp.stamp.request import Judged

# An earlier rollout without notes is over, and the restarts since have nothing to do with it.
_RECENT = 600


def has_pods(workload: Workload, progress: Progress) -> bool:
    return progress.phase is not Phase.EMPTY and not workload.id.kind.starts_jobs


def is_evicted(workload: Workload, selection: Selection) -> bool:
    return selection.evicts and bool(workload.leftovers and not workload.leftovers.only_broken)


def stamp_replaces_pods(workload: Workload, selection: Selection, progress: Progress) -> bool:
    """Whether a new stamp would give it new pods with no one's help."""
    if is_evicted(workload, selection):
        return has_pods(workload, progress)
    is_parked = progress.phase is Phase.WAITING or progress.manual or workload.keeps_old_pods
    return has_pods(workload, progress) and not (is_parked or workload.stamp_blocker)


def release_of(source: SourceId, changes: Changes) -> str:
    """Names the live value of a source that has stages."""
    if changes.options_of(source).stages is None:
        return ""
    found = changes.observed[source].source
    return changes.key.release_digest(source, found.content if found else {})


def sources_of(trial: Trial, changes: Changes) -> dict[SourceId, str]:
    """The trial's sources that are still watched, each with its release digest, if any."""
    namespace = changes.workload.id.namespace
    named = ((SourceId.parse(name, namespace), value) for name, value in trial.sources.items())
    return {source: value for source, value in named if source in changes.observed}


def sources_in_verification(record: Record, changes: Changes) -> list[SourceId]:
    """The sources whose live value the record's trial is about."""
    if (trial := record.notes.trial) is None:
        return []
    return [
        source
        for source, value in sources_of(trial, changes).items()
        if source not in changes.changed
        # A failure counts for as long as the keys that it reads stay; a proof is for one value.
        if not trial.is_good or value == release_of(source, changes)
    ]


def for_new_pods(
    before: Record, rollout: Rollout | None, changes: Changes, progress: Progress, now: float
) -> Trial | None:
    """`progress` is from before the write. A trial that has not ended well starts again."""
    last = for_running_pods(before, changes, now)
    is_open = last and (last.is_unproven or not (last.is_good or progress.was_complete))
    if last and not is_open and not changes.changed:
        return last
    sources = {*changes.changed, *(sources_of(last, changes) if last and is_open else ())}
    if not (sources or last):
        return None
    is_fit = progress.phase is Phase.DONE or bool(last and is_open and not last.was_unfit)
    is_fit = is_fit and stamp_replaces_pods(changes.workload, changes.selection, progress)
    return _trial(round(now, 3), rollout, sorted(sources), changes, progress, not is_fit)


def for_running_pods(record: Record, changes: Changes, now: float) -> Trial | None:
    """The stored trial under today's settings, or one inferred for a rollout with no notes."""
    workload, trial, rollout = changes.workload, record.notes.trial, record.rollout
    if changes.selection.observes:
        return None
    if changes.ends_pin:  # an empty one, or the next look would make one up
        return trial and Trial(began=trial.began, rollout=rollout.number if rollout else 0)
    evicts = is_evicted(workload, changes.selection)
    if rollout and (trial is None or trial.rollout != rollout.number):
        is_unnoted = bool(record.notes.namespace) and record.notes.stamp != workload.stamp
        is_left = evicts and workload.progress.phase is Phase.WAITING and not rollout.superseded
        if not (is_unnoted or is_left or now < rollout.time + _RECENT):
            return None
        return _trial(rollout.time, rollout, _causes(rollout, changes), changes, workload.progress)
    if trial and trial.sources and not trial.is_good and trial.evicts != evicts:
        trial = trial.model_copy(update={"evicts": evicts})
    if trial is None or not trial.bake or trial.is_good:
        return trial
    sources = sources_of(trial, changes)
    bake = _bake(sources, changes)
    if bake == trial.bake or (bake < trial.bake and not _is_bake_known(sources, changes)):
        return trial
    return trial.model_copy(update={"bake": bake, "crash": trial.crash if bake else None})


def ended(trial: Trial | None, judged: Judged | None) -> Trial | None:
    if not (trial and judged and trial.id == judged.trial and trial.is_unproven) or trial.crash:
        return trial
    return trial.model_copy(update={"crash": judged.crash or None, "is_good": not judged.crash})


def _trial(
    began: float,
    rollout: Rollout | None,
    sources: list[SourceId],
    changes: Changes,
    progress: Progress,
    was_unfit: bool = False,
) -> Trial:
    namespace, can_prove = changes.workload.id.namespace, has_pods(changes.workload, progress)
    return Trial(
        began=began,
        rollout=rollout.number if rollout else 0,
        sources={s.seen_from(namespace): release_of(s, changes) * can_prove for s in sources},
        bake=_bake(sources, changes) if can_prove else 0,
        was_unfit=was_unfit,
        evicts=can_prove and bool(sources) and is_evicted(changes.workload, changes.selection),
    )


def _bake(sources: Iterable[SourceId], changes: Changes) -> float:
    asked = [changes.selection.options.bake, *(changes.options_of(s).bake for s in sources)]
    return max(filter(None, asked), default=0)


def _is_bake_known(sources: Collection[SourceId], changes: Changes) -> bool:
    """A source that is being recreated, or an unreadable setting, must not shorten a bake."""
    options = [changes.selection.options, *map(changes.options_of, sources)]
    is_readable = not any(names.PREFIX + "bake" in each.problems for each in options)
    return is_readable and all(changes.observed[source].source for source in sources)


def _causes(rollout: Rollout, changes: Changes) -> list[SourceId]:
    """A long cause is cut short, and may then mean any source."""
    named, namespace = rollout.cause.split(", "), changes.workload.id.namespace
    return [
        source
        for source in changes.sources
        if source.seen_from(namespace) in named or rollout.cause.endswith(" more")
        if source not in changes.changed
    ]


_EVICTING = Progress(Phase.ROLLING, "its old pods are being evicted", has_deadline=True)


def progress_of_stamp(workload: Workload, record: Record) -> Progress:
    """The controller's word, unless it calls done what has restarted nothing or is not baked."""
    progress = reach_of_stamp(workload, record)
    trial = record.notes.trial
    if trial and trial.evicts and progress.phase is Phase.WAITING and not record.pinned:
        progress = workload.progress if trial.is_good else _EVICTING
    if not (record.is_unbaked and trial) or progress.phase is Phase.EMPTY:
        return progress
    if trial.crash:
        return progress._replace(phase=Phase.FAILED, detail=crash_detail(trial.crash))
    if progress.phase is Phase.DONE and trial.bake:
        detail = f"it must stay healthy for {format_duration(trial.bake)}"
        return progress._replace(
            phase=Phase.ROLLING, detail=detail, has_deadline=True, is_baking=True
        )
    return progress


# For the API server's clock, which dates the pods.
_MARGIN = 2.0


def new_pods(pods: Iterable[PodHealth], trial: Trial, stamp: str | None) -> list[PodHealth]:
    return [pod for pod in pods if pod.stamp == stamp and pod.created >= trial.began - _MARGIN]


def healthy_since(pods: Sequence[PodHealth], first_done: float) -> float | None:
    """None if a pod is not ready. Later pods do not count, or autoscaling could prolong it."""
    staying = [pod for pod in pods if not pod.is_leaving]
    judged = [pod for pod in staying if pod.created <= first_done + _MARGIN] or staying
    times = [pod.ready_since for pod in judged if pod.ready_since is not None]
    # A status has whole seconds, rounded down.
    return max(times) + 1 if times and len(times) == len(judged) else None
