"""Compares the objects in files with the live ones. It stores nothing."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from restamp.cli.common.reader import ClusterReader, left_out
from restamp.cli.common.report import WorkloadReport
from restamp.cli.common.statuses import rows_of
from restamp.cli.manifests.hidden import PRODUCERS, unbuilt
from restamp.cli.manifests.loading import Manifest, load_manifests, templates_in
from restamp.cli.plan.effects import PlannedChange, plan_changes
from restamp.cli.plan.files import check
from restamp.cli.plan.sources import DesiredSources, Edit
from restamp.cli.plan.workloads import DesiredWorkloads
from restamp.errors import SuppressStatus, UserError
from restamp.features.templates import template
from restamp.kube.client import METADATA_LIST
from restamp.kube.resources import SECRETS, Resource
from restamp.model.labels import parse_selector, selects
from restamp.model.objects import strings
from restamp.model.source import SourceId
from restamp.model.workload import WorkloadId
from restamp.stamp.write import WriteKind

_NO_SECRETS = (
    "you may not list secrets, so this plan does not know their own settings, or which of them "
    "exist"
)


class Plan(NamedTuple):
    edits: dict[SourceId, Edit]
    changes: list[tuple[WorkloadReport, PlannedChange]]
    # Notes on what the plan could not judge, and which may roll more workloads.
    gaps: Sequence[str] = ()


async def plan_files(
    reader: ClusterReader,
    files: Sequence[str],
    kustomize: Sequence[str],
    base: Sequence[str],
    recursive: bool,
) -> Plan:
    manifests = load_manifests(files, reader.default_namespace, recursive, kustomize)
    gaps = [*manifests.notes, *unbuilt(manifests.objects)]
    reader.note(*gaps)
    reader.note(*check(manifests.objects, reader.install, reader.kinds))
    earlier = load_manifests(base, reader.default_namespace, recursive).objects if base else []
    found = await plan(reader, manifests.objects, earlier)
    return found._replace(gaps=[*gaps, *found.gaps])


async def plan(
    reader: ClusterReader, manifests: Sequence[Manifest], base: Sequence[Manifest] = ()
) -> Plan:
    """Predicts what applying the manifests would do. `base` stands in for unreadable sources."""
    sources = DesiredSources(reader)
    earlier = {(m.kind, m.namespace, m.name): m.obj for m in base if m.is_source}
    for manifest in (manifest for manifest in manifests if manifest.is_source):
        await sources.apply(
            manifest, earlier.get((manifest.kind, manifest.namespace, manifest.name))
        )
    for manifest in manifests:
        if producer := PRODUCERS.get((manifest.group, manifest.kind)):
            await sources.produce(producer, manifest)
    await sources.render(templates_in(manifests))
    return await _plan(reader, sources, manifests)


async def plan_rotation(reader: ClusterReader, kind: str, name: str, keys: Collection[str]) -> Plan:
    """Predicts what new values for these keys would do. No keys means all keys."""
    if not (namespaces := await reader.namespaces_with(kind, name)):
        raise UserError(f"no namespace has {kind}/{name}")
    sources = DesiredSources(reader)
    for namespace in namespaces:
        await sources.assume_change(SourceId(kind, namespace, name), keys)
    sources.refuse_unknown(keys)
    await sources.render(())
    return await _plan(reader, sources, ())


async def _plan(
    reader: ClusterReader, sources: DesiredSources, manifests: Sequence[Manifest]
) -> Plan:
    written = _workloads_in(reader, manifests)
    namespaces = [manifest for manifest in manifests if manifest.is_namespace]
    touched = {source.namespace for source in sources.edits} | {key.namespace for key in written}
    touched |= {manifest.name for manifest in namespaces}
    is_shared = any(e.keys and reader.install.shares(e.options) for e in sources.edits.values())
    reaches_others = reader.namespace and (is_shared or reader.install.own_namespace in touched)
    gaps = ["this may also bear on other namespaces; -A shows them"] if reaches_others else []
    reader.note(*gaps)
    scoped = [replace(reader, namespace=n) for n in (sorted(touched) if reader.namespace else [""])]
    rows = [row for within in scoped for row in await rows_of(within, await within.find())]
    reports = [row.report for row in rows]
    for detail in (row.status.detail for row in rows if row.report.is_unknown):
        reader.note(f"this plan cannot see a change that is already waiting: {detail}")
    live = {report.workload.id for report in reports}
    # A workload hidden by a refused list or by the selector must not be taken for a new one.
    for key in [key for key in written if key not in live]:
        if await _exists(reader, key):
            reader.note(f"{key} is not among those listed, so this plan leaves it out")
            del written[key]

    desired = DesiredWorkloads(reader, reports, sources)
    for manifest in namespaces:
        await desired.apply_namespace(manifest)
    for key, manifest in written.items():
        desired.apply(key, manifest)
    outcomes, places = await desired.outcomes(), _places(manifests)
    rewrites = {
        report.workload.id: rewrite._replace(precedes=_later_sources(report, rewrite.kind, places))
        for report, rewrite in outcomes
    }
    if left_out(SECRETS) in reader.notes:
        reader.notes[_NO_SECRETS] = reader.notes.pop(left_out(SECRETS))
    now = reader.client.clock.now()
    found = plan_changes([report for report, _ in outcomes], sources.edits, now, rewrites)
    unlisted = (*reader.refused_workloads, *reader.refused & {Resource.of(template.KIND)})
    return Plan(sources.edits, found, [*gaps, *map(left_out, unlisted)])


async def _exists(reader: ClusterReader, key: WorkloadId) -> bool:
    """Whether a workload exists. Uses a list, so that the role needs no `get`. Raises on 403."""
    with SuppressStatus(404):  # its CRD may be among the files
        resource = Resource.of(key.kind)
        return bool(await reader.named(resource, key.namespace, key.name, METADATA_LIST))
    return False


def _workloads_in(
    reader: ClusterReader, manifests: Sequence[Manifest]
) -> dict[WorkloadId, Manifest]:
    found = {}
    try:
        selector = parse_selector(reader.selector)
    except ValueError as error:
        raise UserError(f"-l: {error}") from None
    for manifest in manifests:
        kind = next(filter(manifest.is_of, reader.kinds), None)
        if kind and selects(selector, strings(manifest.obj, "metadata", "labels")):
            found[WorkloadId(kind, manifest.namespace, manifest.name)] = manifest
    return found


def _places(manifests: Sequence[Manifest]) -> dict[tuple[str, str, str], int]:
    """Each object's position in the files, which is the order in which kubectl applies them."""
    return {
        (m.kind, "" if m.is_namespace else m.namespace, m.name): place
        for place, m in enumerate(manifests)
    }


def _later_sources(
    report: WorkloadReport, kind: WriteKind, places: Mapping[tuple[str, str, str], int]
) -> set[SourceId]:
    workload = report.workload
    writes = [(workload.kind_name, *workload.id[1:])]
    if kind is not WriteKind.TEMPLATE:  # its namespace bears on what it watches
        writes.append(("Namespace", "", workload.id.namespace))
    first = min((places[write] for write in writes if write in places), default=math.inf)
    return {s.id for s in report.explanation.sources if places.get(s.id, -1) > first}
