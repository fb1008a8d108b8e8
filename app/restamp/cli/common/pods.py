"""Finds the pods that read some sources, and judges which content each container has."""

from collections.abc import (
    AsyncIterator,
    Callable,
    Collection,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
)

from restamp.cli.common.reader import ClusterReader
from restamp.cli.common.report import WorkloadReport
from restamp.evidence.history import History
from restamp.evidence.readers import Reader, readers_in
from restamp.kube.resources import PODS, name_of
from restamp.model import names
from restamp.model.objects import Json, annotations, entries, mapping, text
from restamp.model.options import NamespaceOptions
from restamp.model.owners import Owners
from restamp.model.pod import Pod, credentials, read_pod
from restamp.model.references import sites
from restamp.model.source import SourceId
from restamp.model.workload import Workload
from restamp.stamp.copies import decode_copies, origin_of


async def pods_reading(
    reader: ClusterReader,
    namespace: str,
    is_wanted: Callable[[SourceId], bool],
    workloads: Collection[Workload] = (),
) -> AsyncIterator[Pod]:
    """Yields the pods that name a wanted source, and all pods of these workloads.

    Raises on 403: an empty list would look safe.
    """
    owners = Owners(workloads)
    async for obj in reader.items(PODS, namespace):
        # Check the names first: most pods do not match, and `read_pod` costs far more.
        is_named = any(map(is_wanted, _named_by(obj)))
        if (is_named or workloads) and (pod := read_pod(obj)) and (is_named or owners.of(pod)):
            yield pod


def _named_by(pod: Json) -> Iterator[SourceId]:
    namespace, spec = name_of(pod)[0], mapping(pod, "spec")
    listed = decode_copies(annotations(pod).get(names.COPIES), namespace)
    for holder in (pod, {"spec": {"containers": spec.get("ephemeralContainers")}}):
        for site in sites(holder):
            yield origin_of(SourceId(site.kind, namespace, site.name), listed)
    yield from (reference.source for reference in credentials(spec, namespace))
    for secret in entries(spec, "imagePullSecrets"):
        yield SourceId(names.SECRET, namespace, text(secret, "name"))


async def judge_pods(
    reader: ClusterReader,
    pods: Sequence[Pod],
    workloads: Iterable[Workload],
    reports: Sequence[WorkloadReport],
    histories: Mapping[SourceId, History],
    keys: Mapping[SourceId, Collection[str]],
    now: float,
) -> list[Reader]:
    """Judges which content each container has.

    Take `now` before listing the pods: a container that had not started by then starts later.
    """
    # A report's workload has the record unsealed.
    owners = Owners({w.id: w for w in (*workloads, *(r.workload for r in reports))}.values())
    namespaces = await reader.read_namespaces({pod.namespace for pod in pods})
    frozen = {report.workload.id for report in reports if report.is_frozen}
    observed = {report.workload.id for report in reports if report.explanation.is_observed}
    return [
        found._replace(
            is_frozen=found.workload.id in frozen, is_observed=found.workload.id in observed
        )
        if found.workload
        else found
        for pod in pods
        for found in readers_in(
            pod,
            owners.of(pod),
            namespaces[pod.namespace] or NamespaceOptions(),
            histories,
            keys,
            now,
        )
    ]
