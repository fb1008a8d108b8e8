"""Finds out which content of some sources each pod has. Needs only read access."""

from collections.abc import (
    AsyncIterator,
    Callable,
    Collection,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
)
from dataclasses import replace

from restamp.cli.common.histories import histories_of
from restamp.cli.common.reader import ClusterReader
from restamp.cli.common.report import WorkloadReport
from restamp.cli.common.statuses import Row, rows_of
from restamp.errors import ApiError
from restamp.evidence.history import History
from restamp.evidence.readers import Reader, readers_in, uses_by_source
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
from restamp.stamp.stored import is_sealed, record_or_empty


async def pods_reading(
    reader: ClusterReader,
    namespace: str,
    is_wanted: Callable[[SourceId], bool],
    listing: Collection[Workload] = (),
) -> AsyncIterator[Pod]:
    """Yields the pods that name a wanted source, and those of the workloads in `listing`.

    Raises on 403: an empty list would look safe.
    """
    owners = Owners(listing)
    async for page in reader.client.pages(PODS.path(namespace)):
        for obj in entries(page, "items"):
            # Check the names first: most pods do not match, and `read_pod` costs far more.
            is_named = any(map(is_wanted, _named_by(obj)))
            if (is_named or listing) and (pod := read_pod(obj)) and (is_named or owners.of(pod)):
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


async def consumers_of(
    reader: ClusterReader,
    workloads: Iterable[tuple[Workload, Json]],
    is_wanted: Callable[[SourceId], bool],
) -> list[Row]:
    """The statuses of the workloads whose records have one of the sources, or may hide it."""

    def may_watch(workload: Workload) -> bool:
        return is_sealed(workload.record) or any(map(is_wanted, record_or_empty(workload).entries))

    # A status that counts has the record unsealed.
    rows = await rows_of(reader, [(w, obj) for w, obj in workloads if may_watch(w)])
    return [row for row in rows if may_watch(row.report.workload)]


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


async def readers_around(
    reader: ClusterReader, reports: Sequence[WorkloadReport], with_others: bool
) -> list[Reader]:
    """Judges the readers of the sources that these workloads watch. A 403 only adds a note."""
    now, pods = reader.client.clock.now(), list[Pod]()
    watched = {source for report in reports for source in report.explanation.watched}
    workloads = [report.workload for report in reports]
    try:
        for namespace in sorted({workload.id.namespace for workload in workloads}):
            pods += [pod async for pod in pods_reading(reader, namespace, watched.__contains__)]
            if with_others:
                workloads += [w for w, _ in await replace(reader, namespace=namespace).find()]
    except ApiError as error:
        if error.status != 403:
            raise
        reader.note("you may not list pods and workloads, so other pods are left out of account")
        return []
    read = watched & {source for pod in pods for source in uses_by_source(pod)}
    histories = await histories_of(reader, read, pods)
    return await judge_pods(reader, pods, workloads, reports, histories, {}, now)
