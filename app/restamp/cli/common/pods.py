"""Finds out which content of some sources each pod has. Needs only read access."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from restamp.cli.common.reader import ClusterReader
from restamp.cli.common.report import WorkloadReport
from restamp.errors import ApiError
from restamp.evidence.history import Evidence, History, stored_evidence
from restamp.evidence.readers import Reader, earlier_nodes, readers_in, uses_by_source
from restamp.kube.client import JSON, METADATA
from restamp.kube.resources import PODS, name_of, source_path
from restamp.model import names
from restamp.model.objects import Json, annotations, entries, mapping
from restamp.model.options import NamespaceOptions
from restamp.model.owners import Owners
from restamp.model.pod import Pod, read_pod
from restamp.model.references import sites
from restamp.model.source import SourceId, fingerprints
from restamp.model.workload import Workload
from restamp.stamp.copies import decode_copies, origin_of
from restamp.stamp.record import record_or_empty
from restamp.webhook.explanation import Explanation

_AT_ONCE = 16

EvidenceBySource = Mapping[SourceId, Collection[Evidence]]


async def pods_reading(
    reader: ClusterReader, namespace: str, is_wanted: Callable[[SourceId], bool]
) -> AsyncIterator[Pod]:
    """Yields the pods that name a wanted source. Raises on 403: an empty list would look safe."""
    async for page in reader.client.pages(PODS.path(namespace)):
        for obj in entries(page, "items"):
            # Check the names first: most pods do not match, and `read_pod` costs far more.
            where = name_of(obj)[0]
            listed = decode_copies(annotations(obj).get(names.COPIES), where)
            ephemeral = {"spec": {"containers": mapping(obj, "spec").get("ephemeralContainers")}}
            named = (SourceId(s.kind, where, s.name) for o in (obj, ephemeral) for s in sites(o))
            if any(is_wanted(origin_of(name, listed)) for name in named) and (pod := read_pod(obj)):
                yield pod


async def ask_consumers(
    reader: ClusterReader, workloads: Iterable[Workload], sources: Collection[SourceId]
) -> list[WorkloadReport]:
    """Asks the webhook about the sources' managed consumers. No answer gives an empty one."""
    slots = asyncio.Semaphore(_AT_ONCE)

    async def ask(workload: Workload) -> WorkloadReport:
        async with slots:
            return WorkloadReport(workload, {}, await reader.ask(workload) or Explanation())

    consumers = [w for w in workloads if any(s in sources for s in record_or_empty(w).entries)]
    return await asyncio.gather(*map(ask, consumers))


def evidence_by_source(reports: Iterable[WorkloadReport]) -> EvidenceBySource:
    """Collects evidence from the webhook's answers, or else from each workload's notes."""
    return group_evidence(
        evidence_in(r.explanation) or stored_evidence(r.workload) for r in reports
    )


def evidence_in(explanation: Explanation) -> dict[SourceId, Evidence]:
    return {source.id: source.sighting for source in explanation.sources if source.sighting}


def group_evidence(found: Iterable[Mapping[SourceId, Evidence]]) -> EvidenceBySource:
    """Groups evidence by source without duplicates, because each is checked against every pod."""
    distinct: dict[SourceId, dict[object, Evidence]] = {}
    for source, evidence in (item for by_source in found for item in by_source.items()):
        alike = (
            evidence.keys,
            evidence.version,
            evidence.stamp,
            evidence.was_immutable,
            *evidence.changed,
        )
        known = distinct.setdefault(source, {}).get(alike)
        if known is None or (evidence.seen or 0) < (known.seen or 0):
            distinct[source][alike] = evidence
    return {source: list(evidence.values()) for source, evidence in distinct.items()}


async def histories_of(
    reader: ClusterReader,
    sources: Collection[SourceId],
    pods: Sequence[Pod],
    evidence: EvidenceBySource,
) -> dict[SourceId, History]:
    """Reads each source's history.

    Collect `evidence` first, so that any which predates a source's last write is recognised as
    outdated.
    """
    slots = asyncio.Semaphore(_AT_ONCE)
    pods_of = {source: list[Pod]() for source in sources}
    copies: dict[SourceId, set[SourceId]] = {source: set() for source in sources}
    for pod in pods:
        for source, uses in uses_by_source(pod).items():
            if source in pods_of:
                pods_of[source].append(pod)
                copies[source].update(r.source for _, r in uses if r.source != source)

    async def read(source: SourceId) -> History:
        async with slots:
            history = await _history(reader, source, copies[source])
        nodes = earlier_nodes(pods_of[source], source, history.created)
        return replace(history, evidence=evidence.get(source, ()), earlier_nodes=nodes)

    return dict(zip(sources, await asyncio.gather(*map(read, sources)), strict=True))


async def judge_pods(
    reader: ClusterReader,
    pods: Sequence[Pod],
    workloads: Iterable[Workload],
    reports: Iterable[WorkloadReport],
    histories: Mapping[SourceId, History],
    keys: Mapping[SourceId, Collection[str]],
    now: float,
) -> list[Reader]:
    """Judges which content each container has.

    Take `now` before listing the pods: a container that had not started by then starts later.
    """
    owners, defaults = Owners(workloads), {}
    for name in {pod.namespace for pod in pods}:
        defaults[name] = (await reader.read_namespace(name) or NamespaceOptions()).defaults
    frozen = {report.workload.id for report in reports if report.freeze}
    return [
        found._replace(is_frozen=True) if found.workload and found.workload.id in frozen else found
        for pod in pods
        for found in readers_in(pod, owners.of(pod), defaults[pod.namespace], histories, keys, now)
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
    evidence = group_evidence(evidence_in(report.explanation) for report in reports)
    histories = await histories_of(reader, read, pods, evidence)
    return await judge_pods(reader, pods, workloads, reports, histories, {}, now)


async def read_source(reader: ClusterReader, source: SourceId, accept: str = JSON) -> Json | None:
    return await reader.client.get(source_path(source), accept=accept)


async def _history(
    reader: ClusterReader, source: SourceId, copies: Collection[SourceId]
) -> History:
    """Reads one source's history. Fetches values only to fingerprint them against copies."""
    name = source.seen_from(source.namespace)
    try:
        if (obj := await read_source(reader, source, JSON if copies else METADATA)) is None:
            return History(source, f"{name} does not exist")
        found = {copy.name: await read_source(reader, copy) for copy in copies}
    except ApiError as error:
        if error.status != 403:
            raise
        return History(source, f"you may not get {name}")
    # A copy that is not immutable may have been edited since the pod read it.
    contents = {
        n: fingerprints(source.kind, c) for n, c in found.items() if c and c.get("immutable")
    }
    content = fingerprints(source.kind, obj) if copies else None
    return replace(History.of(source, obj), content=content, copies=contents)
