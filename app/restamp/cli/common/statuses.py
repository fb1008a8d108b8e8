"""Each workload's status, as its WorkloadStatus has it. It is `unknown` unless that counts."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from restamp.cli.common.reader import WORTH_A_LIST, ClusterReader
from restamp.cli.common.report import Surroundings, WorkloadReport, explain_locally
from restamp.cli.common.stored import stored_of, up_to_date
from restamp.cli.common.targets import Target
from restamp.cli.common.templates import unobserved
from restamp.errors import SuppressStatus
from restamp.features.templates.graph import TemplateGraph
from restamp.kube.discovery import Discovery
from restamp.kube.resources import WORKLOAD_STATUSES, Resource
from restamp.model.conditions import Condition, StatusReason
from restamp.model.objects import Json
from restamp.model.options import Mode, NamespaceOptions
from restamp.model.source import SourceId, SourceMeta
from restamp.model.workload import Workload, WorkloadId, read_workload
from restamp.stamp.state import NO_STATE
from restamp.stamp.stored import is_sealed, record_or_empty
from restamp.watcher.explanation import Explanation
from restamp.watcher.status import Status, WorkloadStatus, is_delivered
from restamp.watcher.stored_status import StoredStatus

# The leader writes within a moment of a change.
_PATIENCE, _ASK_EVERY = 3.0, 0.1
NO_ACCESS = (
    "you may not read restamp's status objects; the view role may, and another role needs get, "
    "list and watch on workloadstatuses and sourcestatuses in the API group restamp.dev"
)
_NO_DEFINITIONS = (
    "the status definitions are not installed, so nothing proves what its pods have; "
    "run restamp doctor"
)
_OUT_OF_DATE = "restamp has not judged it since the last change; run restamp doctor"
_NO_LEADER = "restamp does not answer, so nothing is known to be current; run restamp doctor"

Found = Mapping[WorkloadId, tuple[Workload, Json]]


class Row(NamedTuple):
    report: WorkloadReport
    status: Status
    conditions: tuple[Condition, ...]

    def find(self, *reasons: str) -> Condition | None:
        return next((found for found in self.conditions if found.reason in reasons), None)


async def statuses(
    reader: ClusterReader,
    targets: Sequence[Target],
    templates: TemplateGraph | None = None,
    is_for_wait: bool = False,
) -> list[Row]:
    """Finds each target's status. Lists the ConfigTemplates unless the caller passes them."""
    # List templates first, so that an output read later is at least as new as its status says.
    templates = templates or TemplateGraph(await reader.templates(reader.namespace))
    rows = await rows_of(reader, await reader.find(targets), is_for_wait)
    return [_with_templates(row, templates) for row in rows]


async def rows_of(
    reader: ClusterReader, workloads: Sequence[tuple[Workload, Json]], is_for_wait: bool = False
) -> list[Row]:
    found = {workload.id: (workload, obj) for workload, obj in workloads}
    namespaces = await reader.read_namespaces({key.namespace for key in found})
    stored, why = await _stored(reader, found)
    # Its flags may leave out a namespace, and are not published since they name others.
    used = {key.namespace for key, (w, _) in found.items() if w.record or key in stored}
    covered = {
        name: namespace
        for name, namespace in namespaces.items()
        if (name in used if namespace is None or namespace.label is None else True)
        if namespace is None or namespace.is_called
    }
    rows: dict[WorkloadId, Row] = {}
    if why is None:
        pending = {k: v for k, v in found.items() if k.namespace in covered and not v[0].deleting}
        rows, is_hopeful = await _judged(reader, pending, stored, covered, is_for_wait)
        why = Condition(StatusReason.UNPROVEN, _OUT_OF_DATE if is_hopeful else _NO_LEADER)
    metas: dict[SourceId, SourceMeta] = {}
    for name in sorted(covered.keys() & {key.namespace for key in found if key not in rows}):
        metas |= await reader.source_metas(name)
    around = Surroundings(metas, (workload for workload, _ in workloads))
    return [
        rows.get(key) or _unknown(reader, *found[key], stored.get(key), covered, around, why)
        for key in found
    ]


async def _stored(
    reader: ClusterReader, found: Found
) -> tuple[dict[WorkloadId, StoredStatus], Condition | None]:
    """The statuses, or why there will never be any."""
    if not await Discovery(reader.client).serves(WORKLOAD_STATUSES):
        return {}, Condition(StatusReason.UNPROVEN, _NO_DEFINITIONS, is_stopped=True)
    with SuppressStatus(403):
        return await stored_of(reader, [workload for workload, _ in found.values()]), None
    reader.note(NO_ACCESS)
    return {}, Condition(StatusReason.UNPROVEN, NO_ACCESS, is_stopped=True)


async def _judged(
    reader: ClusterReader,
    pending: Found,
    stored: Mapping[WorkloadId, StoredStatus],
    namespaces: Mapping[str, NamespaceOptions | None],
    is_for_wait: bool,
) -> tuple[dict[WorkloadId, Row], bool]:
    """Gives the leader a moment to write those that are behind. Also returns whether it runs."""
    clock, rows = reader.client.clock, dict[WorkloadId, Row]()
    tries = round(_PATIENCE / _ASK_EVERY)
    while True:
        began, workloads = clock.monotonic(), [workload for workload, _ in pending.values()]
        caught_up = len(reader.caught_up)
        counted, is_hopeful = await up_to_date(reader, workloads, stored, namespaces, is_for_wait)
        rows |= {key: _row(*pending[key], stored[key]) for key in counted}
        pending = {k: v for k, v in pending.items() if k not in counted or _is_passing(rows[k])}
        if not (pending and is_hopeful and tries > 0):
            return rows, is_hopeful
        if caught_up == len(reader.caught_up):
            # With many workloads a look is costly, so sleep at least as long as it took.
            await asyncio.sleep(pause := max(_ASK_EVERY, clock.monotonic() - began))
            tries -= round(2 * pause / _ASK_EVERY) - 1
        # The leader may be ahead of the workload that was read, and would then never match it.
        pending = await _again(reader, pending)
        stored = await stored_of(reader, [workload for workload, _ in pending.values()])


async def _again(reader: ClusterReader, pending: Found) -> Found:
    """By lists, since a role that may list workloads need not be allowed to get one."""
    if len(pending) >= WORTH_A_LIST:
        found = await reader.find([Target(kind) for kind in {key.kind for key in pending}])
        return {w.id: (w, obj) for w, obj in found if w.id in pending}
    return {
        key: (read_workload(key.kind, key.namespace, obj, reader.install), obj)
        for key in pending
        for obj in await reader.client.list_all(
            Resource.of(key.kind).path(key.namespace),
            {"fieldSelector": f"metadata.name={key.name}"},
        )
    }


def _is_passing(row: Row) -> bool:
    """Whether it only lacks proof for now, as just after a namespace was labelled."""
    return any(c.reason == StatusReason.UNPROVEN and not c.is_stopped for c in row.conditions[:1])


def _row(workload: Workload, obj: Json, stored: StoredStatus) -> Row:
    if is_sealed(workload.record) and stored.state.seen:
        workload = replace(workload, record=stored.state.seen.record)
    report = WorkloadReport(workload, obj, stored.explanation, stored.state, is_verified=True)
    return Row(report, stored.word, stored.reasons)


def _unknown(
    reader: ClusterReader,
    workload: Workload,
    obj: Json,
    stored: StoredStatus | None,
    covered: Mapping[str, NamespaceOptions | None],
    around: Surroundings,
    why: Condition,
) -> Row:
    """What the workload's own annotations and record say."""
    state, record = stored.state if stored else NO_STATE, record_or_empty(workload)
    namespace = covered.get(workload.id.namespace, NamespaceOptions())
    namespace = namespace or NamespaceOptions(Mode.ALL if record.key_id else Mode.ANNOTATED, True)
    now = reader.client.clock.now()
    told = explain_locally(workload, namespace, around, reader.install, now, state)
    if workload.deleting:
        told = Explanation("it is being deleted")
    if record.key_id:  # it shows what restamp made of the sources that this user cannot see
        told.sources = [
            replace(source, watched=False, why="it is not in the record")
            if source.watched and source.id not in record.entries and not is_sealed(workload.record)
            else source
            for source in told.sources
        ]
    report = WorkloadReport(workload, obj, told, state)
    if told.unmanaged:
        why = Condition(StatusReason.UNMANAGED, told.unmanaged)
        return Row(report, Status(WorkloadStatus.UNMANAGED, why.message), (why,))
    return Row(report, Status(WorkloadStatus.UNKNOWN, why.message), (why,))


def _with_templates(row: Row, templates: TemplateGraph) -> Row:
    """An edit of a ConfigTemplate counts from the moment that it is stored."""
    if is_delivered(row.conditions) and (pending := unobserved(row.report, templates)):
        return Row(row.report, Status(WorkloadStatus.STALE, pending[0].message), tuple(pending))
    return row
