"""Flagger serves from `NAME-primary`, a copy of its target that reads copies of the sources.

restamp stamps the target, which mostly has no pods. The primary gets that stamp and the sources'
content only when Flagger promotes the canary.
"""

from collections.abc import Iterable

from restamp.evidence.readers import uses_by_source
from restamp.model.conditions import Condition, StatusReason
from restamp.model.kind import Phase
from restamp.model.owners import Owners
from restamp.model.pod import Pod
from restamp.model.source import SourceId
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.observation import CONFIRM, Observation

_SUFFIX = "-primary"


def is_primary(workload: Workload) -> bool:
    owner = workload.controller
    return bool(workload.copied_from and owner and owner.kind == "Canary")


def primary_of(target: WorkloadId) -> WorkloadId:
    return target._replace(name=target.name + _SUFFIX)


def target_of(primary: WorkloadId) -> WorkloadId:
    return primary._replace(name=primary.name.removesuffix(_SUFFIX))


def with_primary(observation: Observation, primary: Workload) -> Observation:
    """The target's own pods cannot spare it a stamp, since only a stamp reaches the primary."""
    steps = [step for step in observation.steps if step.action != CONFIRM]
    is_done = primary.progress.phase in (Phase.DONE, Phase.EMPTY)
    if primary.stamp == observation.workload.stamp and is_done:
        return observation._replace(steps=steps)
    message = f"Flagger has not finished promoting it to {primary.kubectl_name}"
    waits = Condition(StatusReason.OUTDATED_PODS, message)
    return observation._replace(steps=steps, unknown=[*observation.unknown, waits])


def original_of(copy: SourceId) -> SourceId:
    return copy._replace(name=copy.name.removesuffix(_SUFFIX))


def primary_copies(workloads: Iterable[Workload], pods: Iterable[Pod]) -> dict[SourceId, SourceId]:
    """Each of Flagger's copies that a primary or its pods read, with the source that it copies."""
    primaries = list(filter(is_primary, workloads))
    named = [reference.source for primary in primaries for reference in primary.references]
    named += [s for pod in filter(Owners(primaries).of, pods) for s in uses_by_source(pod)]
    return {source: original_of(source) for source in named if source.name.endswith(_SUFFIX)}
