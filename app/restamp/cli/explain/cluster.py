"""`explain` in a cluster: of workloads, of a source, or of why a pod was made."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from restamp.cli.common.consumers import consumers_of
from restamp.cli.common.histories import histories_of
from restamp.cli.common.output import Format, print_data, say, table
from restamp.cli.common.pod_views import advice_on, reader_data
from restamp.cli.common.pods import judge_pods, pods_reading
from restamp.cli.common.reader import ClusterReader
from restamp.cli.common.report import WorkloadReport, with_inputs
from restamp.cli.common.session import Session
from restamp.cli.common.statuses import statuses
from restamp.cli.common.targets import Target
from restamp.cli.common.views import rollout_data, rollout_line, show_explained
from restamp.cli.explain.origin import (
    EvictionEvent,
    Origin,
    PodObservation,
    PodRevision,
    origin_of_pod,
)
from restamp.cli.history import events_of, states_of, time_of, with_causes
from restamp.errors import SuppressStatus, UserError
from restamp.evidence.readers import Reader, uses_by_source
from restamp.features.templates.graph import TemplateGraph
from restamp.kube.resources import PODS, name_of
from restamp.kube.revisions import revisions_of
from restamp.model import names
from restamp.model.conditions import EventReason
from restamp.model.objects import Json, mapping, number, text
from restamp.model.owners import Owners
from restamp.model.pod import Pod, read_pod, reduce_pod
from restamp.model.source import SourceId
from restamp.model.text import listing
from restamp.model.times import parse_timestamp, timestamp
from restamp.model.workload import Workload
from restamp.watcher.status import Status

_EVICTED = re.compile(r"pod/([-.a-z0-9]+)")
_REVISION_LABEL = "controller-revision-hash"


def explain_live(
    session: Session, wanted: Sequence[Target], source: Target | None, output: Format
) -> None:
    async def work(reader: ClusterReader) -> tuple[list[tuple[WorkloadReport, Status]], str]:
        templates = TemplateGraph(await reader.templates(reader.namespace))
        rows = await statuses(reader, [] if source else wanted, templates)
        if source:
            await note_other_readers(reader, source, [row.report.workload for row in rows])
        return [(with_inputs(row.report, templates), row.status) for row in rows], reader.namespace

    explained, namespace = session.run(work)
    show_explained(explained, source, namespace, output)


async def note_other_readers(
    reader: ClusterReader, source: Target, workloads: Sequence[Workload]
) -> None:
    """Names the containers that read a source and are in no workload's template."""
    owners, others = Owners(workloads), set()

    def is_meant(named: SourceId) -> bool:
        return (named.kind, named.name) == (source.kind, source.name)

    with SuppressStatus(403):
        async for pod in pods_reading(reader, reader.namespace, is_meant):
            own = workload.containers if (workload := owners.of(pod)) else ()
            uses = (uses for named, uses in uses_by_source(pod).items() if is_meant(named))
            containers = {container.name for each in uses for container, _ in each}
            others |= {f"{name} in pod/{pod.name}" for name in containers.difference(own)}
    if others:
        command = f"restamp status {str(source.kind).lower()}/{source.name}"
        reader.note(f"{listing(sorted(others))} reads it too; {command} says what each has")


class PodReport(NamedTuple):
    namespace: str
    pod: Pod
    workload: Workload | None
    origin: Origin
    # None if the pod has ended.
    readers: list[Reader] | None


async def explain_pods(reader: ClusterReader, name: str) -> list[PodReport]:
    """Explains the pod of that name, or with -A each such pod."""
    if not (found := await reader.named(PODS, reader.namespace, name)):
        where = f"namespace {reader.namespace}" if reader.namespace else "any namespace"
        raise UserError(
            f"pod/{name} is not in {where}; if it was replaced, try restamp history --since 1h"
        )
    return [await _explain(replace(reader, namespace=name_of(obj)[0]), obj) for obj in found]


async def _explain(reader: ClusterReader, obj: Json) -> PodReport:
    now, health = reader.client.clock.now(), reduce_pod(obj)
    workloads = {workload.id: (workload, found) for workload, found in await reader.find()}
    everyone = [workload for workload, _ in workloads.values()]
    # Drop the status: `read_pod` skips a pod that has ended, but its owner is still needed.
    made = read_pod(obj | {"status": {}})
    workload = Owners(everyone).of(made) if made else None
    observation = PodObservation(
        health,
        workload,
        evictions=await _evictions(reader, health),
        asks_for_eviction=text(mapping(obj, "metadata", "labels"), names.STRATEGY) == names.EVICT,
        grace_period=number(mapping(obj, "spec"), "terminationGracePeriodSeconds", 30),
    )
    if workload:
        observation = replace(observation, state=(await states_of(reader, [workload]))[workload.id])
        observation = await _with_revision(reader, observation, obj, *workloads[workload.id])
    readers = (
        await _readers(reader, pod, [*workloads.values()], now) if (pod := read_pod(obj)) else None
    )
    return PodReport(reader.namespace, health, workload, origin_of_pod(observation), readers)


async def _with_revision(
    reader: ClusterReader, observation: PodObservation, pod: Json, workload: Workload, obj: Json
) -> PodObservation:
    revisions = None
    with SuppressStatus(403):
        revisions = await revisions_of(reader.client, workload, obj)
    if revisions is None:
        reader.note("you may not list its workload's revisions, which tell more")
        return observation
    label = text(mapping(pod, "metadata", "labels"), _REVISION_LABEL)
    owner = observation.pod.controller
    named = {owner and owner.name, label, f"{workload.id.name}-{label}"}
    for place, (revision, cause, rollout) in enumerate(
        with_causes(workload, revisions, observation.state)
    ):
        if revision.name in named:
            newer = [r.created for r in revisions[:place] if r.created > revision.created]
            left = parse_timestamp(min(newer), 0) if newer else None
            is_present = revision is revisions[-1] and not workload.progress.is_lagging
            ended = workload.id.kind.rollout_ended(mapping(obj, "status")) if is_present else None
            found = PodRevision(revision.number, cause, rollout, left)
            return replace(observation, revision=found, rollout_ended=ended)
    return observation


async def _evictions(reader: ClusterReader, pod: Pod) -> list[EvictionEvent]:
    if pod.controller is None:
        return []
    about = f"involvedObject.uid={pod.controller.uid}"
    evicted = await events_of(reader, EventReason.EVICTING, about)
    changes = await events_of(reader, EventReason.CONFIG_CHANGED, about) if evicted else []
    return [
        EvictionEvent(time_of(event), match[1], _last_message(changes, time_of(event)))
        for event in evicted
        if (match := _EVICTED.search(text(event, "message")))
    ]


def _last_message(events: Sequence[Json], time: float) -> str:
    """The last message up to 1 s after `time`.

    An operator's pods get their `ConfigChanged` Event just after the first eviction.
    """
    earlier = (event for event in events if time_of(event) <= time + 1)
    return text(max(earlier, key=time_of, default={}), "message")


async def _readers(
    reader: ClusterReader, pod: Pod, workloads: Sequence[tuple[Workload, Json]], now: float
) -> list[Reader]:
    sources = uses_by_source(pod).keys() - {
        SourceId(names.CONFIG_MAP, pod.namespace, names.ROOT_CA)
    }
    reports = [row.report for row in await consumers_of(reader, workloads, sources.__contains__)]
    # Other pods show whether this pod's node still serves a recreated source's old content.
    others = [other async for other in pods_reading(reader, pod.namespace, sources.__contains__)]
    histories = await histories_of(reader, sources, [pod, *others])
    return await judge_pods(reader, [pod], [w for w, _ in workloads], reports, histories, {}, now)


def show_pods(reports: Sequence[PodReport], output: Format) -> None:
    if not print_data(output, {"items": [pod_data(report) for report in reports]}):
        for place, report in enumerate(reports):
            if place:
                say()
            _describe_pod(report)


def pod_data(report: PodReport) -> Json:
    pod, origin = report.pod, report.origin
    return {
        "kind": "Pod",
        "namespace": report.namespace,
        "name": pod.name,
        "created": timestamp(pod.created),
        "owner": _owner(report),
        "workload": report.workload and report.workload.kubectl_name,
        "madeBy": origin.made_by,
        "detail": origin.detail,
        "configRollout": rollout_data(origin.rollout),
        "restarts": [
            {"container": r.container, "count": r.times, "reason": r.reason} for r in pod.restarts
        ],
        "sources": [reader_data(found) for found in report.readers or ()],
    }


def _describe_pod(report: PodReport) -> None:
    pod, origin = report.pod, report.origin
    say(f"pod/{pod.name} in {report.namespace}")
    if report.workload:
        say(f"  Workload:        {report.workload.kubectl_name}")
    else:
        say(f"  Owner:           {_owner(report) or 'none'}")
    say(f"  Created:         {timestamp(pod.created)}")
    say(f"  Made by:         {origin.made_by} ({origin.detail})")
    if origin.rollout:
        say(f"  Config rollout:  {rollout_line(origin.rollout)}")
    for restart in pod.restarts:
        last = f", the last for {restart.reason}" if restart.reason else ""
        say(f"  Restarts:        {restart.times} of {restart.container} by the kubelet{last}")
    rows = [
        (r.source.seen_from(report.namespace), r.container, *r.answer[:2], advice_on(r))
        for r in report.readers or ()
    ]
    if rows:
        table(("SOURCE", "CONTAINER", "HAS", "EVIDENCE", "WHAT TO DO"), rows, indent="  ")
    else:
        say("  It has ended." if report.readers is None else "  It reads no Secret or ConfigMap.")


def _owner(report: PodReport) -> str | None:
    owner = report.pod.controller
    return f"{owner.kind.lower()}/{owner.name}" if owner else None
