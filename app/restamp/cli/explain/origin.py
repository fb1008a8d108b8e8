"""Why a pod was made, as far as records, revisions and Events show."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from restamp.features.eviction.rules import MARGIN
from restamp.model.kind import USUAL_DEADLINE
from restamp.model.pod import Pod
from restamp.model.times import format_duration, timestamp
from restamp.model.workload import Workload
from restamp.stamp.causes import ConfigRollout, described
from restamp.stamp.record import BY_FAILURE, Record
from restamp.stamp.state import NO_STATE, WorkloadState
from restamp.stamp.stored import record_or_empty

# An Event may wait 5 s to be written, and a controller needs a moment once the old pod is gone.
_EVENT_LAG, _REPLACED_WITHIN = 10, 60


class MadeBy(StrEnum):
    CONFIG_ROLLOUT = "config-rollout"
    EVICTION = "eviction"
    ROLLBACK = "rollback"
    OTHERS = "not-restamp"
    UNKNOWN = "unknown"


class Origin(NamedTuple):
    made_by: MadeBy
    detail: str
    # The config rollout that made the pod's template, even if something else made the pod.
    rollout: ConfigRollout | None = None


class EvictionEvent(NamedTuple):
    time: float
    pod: str
    # The message of the last `ConfigChanged` Event up to the eviction.
    cause: str = ""


class PodRevision(NamedTuple):
    number: int
    cause: str
    rollout: ConfigRollout | None
    # If the workload returned to this revision: when it had first moved on to a newer one.
    left: float | None = None


@dataclass(frozen=True)
class PodObservation:
    pod: Pod
    workload: Workload | None = None
    state: WorkloadState = NO_STATE
    revision: PodRevision | None = None
    # When the current template's rollout ended: infinity if not yet, None if unknown.
    rollout_ended: float | None = None
    # The evictions of pods that have the same controller.
    evictions: Sequence[EvictionEvent] = ()
    asks_for_eviction: bool = False
    grace_period: float = 30


def origin_of_pod(observation: PodObservation) -> Origin:
    pod, workload = observation.pod, observation.workload
    if pod.controller is None:
        return Origin(MadeBy.OTHERS, "it has no controller, and restamp creates no pods")
    record = record_or_empty(workload) if workload else Record()
    revision = observation.revision
    rollout = revision.rollout if revision else _present_rollout(observation, record)
    if eviction := _eviction(observation):
        detail = f"restamp had pod/{eviction.pod} evicted at {timestamp(eviction.time)}"
        because = f", since {eviction.cause}" if eviction.cause and not rollout else ""
        return Origin(MadeBy.EVICTION, detail + because, rollout)
    is_on_delete = bool(
        workload and workload.outdated_pods and not workload.outdated_pods.only_broken
    )
    if workload is None or is_on_delete:
        return _without_rollouts(observation)._replace(rollout=rollout)
    if workload.id.kind.starts_jobs:
        return _of_job(pod, workload)._replace(rollout=rollout)
    if time := _rolled_back_to_it(observation, record):
        what = f"restamp's rollback of {timestamp(time)}"
        return _after(observation, time, what, MadeBy.ROLLBACK)
    if rollout is None:
        return _without_config_rollout(observation, record)
    found = _after(observation, rollout.time, "the config rollout", MadeBy.CONFIG_ROLLOUT)
    return found._replace(rollout=rollout)


def _present_rollout(observation: PodObservation, record: Record) -> ConfigRollout | None:
    pod, last = observation.pod, record.rollout
    is_present = observation.workload and pod.stamp == observation.workload.stamp
    if is_present and last and not last.superseded and pod.created >= last.time - MARGIN:
        return described(last, observation.state.rollouts)
    return None


def _eviction(observation: PodObservation) -> EvictionEvent | None:
    pod = observation.pod
    first = pod.created - observation.grace_period - _REPLACED_WITHIN
    last = pod.created + _EVENT_LAG
    near = [eviction for eviction in observation.evictions if first <= eviction.time <= last]
    named = [eviction for eviction in near if eviction.pod == pod.name]
    # A StatefulSet's pod takes the name of the one that it replaces.
    candidates = (
        named if named or (pod.controller and pod.controller.kind == "StatefulSet") else near
    )
    return min(
        candidates, key=lambda e: (e.time > pod.created, abs(e.time - pod.created)), default=None
    )


def _without_rollouts(observation: PodObservation) -> Origin:
    """The origin of a pod that no stamp is known to replace: OnDelete, or no known workload."""
    pod, verification = observation.pod, observation.state.verification
    if observation.asks_for_eviction or (verification and verification.evicts):
        detail = "restamp may evict such pods, and no Event tells of that; Events last an hour"
        return Origin(MadeBy.UNKNOWN, detail)
    if observation.workload:
        return Origin(MadeBy.OTHERS, "its controller replaces no pod for a new stamp")
    if pod.stamp and pod.controller and pod.controller.kind != "Job":
        return Origin(MadeBy.UNKNOWN, "it has a stamp, and its workload was not found")
    return Origin(MadeBy.OTHERS, "its controller is no workload that restamp rolls")


def _of_job(pod: Pod, workload: Workload) -> Origin:
    named = {"metadata": {"name": workload.id.name}}
    ours = pod.stamp and workload.id.kind.next_job(named, pod.stamp)
    if ours and pod.controller and pod.controller.name == ours.obj["metadata"]["name"]:
        return Origin(MadeBy.CONFIG_ROLLOUT, "restamp started its Job, for run-on-change")
    return Origin(MadeBy.OTHERS, "its Job was started by the schedule, or by hand")


def _rolled_back_to_it(observation: PodObservation, record: Record) -> int | None:
    """When restamp went back to the pod's template, if that was before the pod was made."""
    pod, time = observation.pod, max(observation.state.rollbacks, default=None)
    if time is None or pod.created < time - MARGIN:
        return None
    workload = observation.workload
    is_pinned = record.pinned == BY_FAILURE and workload and pod.stamp == workload.stamp
    left = observation.revision and observation.revision.left
    return time if is_pinned or (left and left <= time + MARGIN) else None


def _after(observation: PodObservation, began: float, what: str, made_by: MadeBy) -> Origin:
    """Attributes a pod to a rollout that started at `began`, unless the pod came too late."""
    pod, ended = observation.pod, observation.rollout_ended
    made = f"it was made {format_duration(max(pod.created - began, 0))} after {what} began"
    if ended is not None and pod.created > ended:
        detail = (
            f"it was made after {what} had ended, at {timestamp(ended)}: "
            "by scaling, or in place of a pod that was deleted or drained"
        )
        return Origin(MadeBy.OTHERS, detail)
    if ended is None and pod.created > began + USUAL_DEADLINE:
        return Origin(MadeBy.UNKNOWN, f"{made}, and nothing says when that ended")
    return Origin(made_by, made + ", which has not ended" * (ended == math.inf))


def _without_config_rollout(observation: PodObservation, record: Record) -> Origin:
    pod, revision, last = observation.pod, observation.revision, record.rollout
    if revision and revision.left is None:
        return Origin(MadeBy.OTHERS, f"it is of revision {revision.number}: {revision.cause}")
    if revision and revision.left and pod.created >= revision.left:
        detail = f"it is of revision {revision.number}, a return to an earlier template"
        return Origin(MadeBy.OTHERS, detail)
    if last is None:
        return Origin(MadeBy.OTHERS, "its workload has no config rollout on record")
    if last.number == 1 and pod.created < last.time - MARGIN:
        return Origin(MadeBy.OTHERS, "it is older than its workload's only config rollout")
    return Origin(MadeBy.UNKNOWN, "what made its template is no longer on record")
