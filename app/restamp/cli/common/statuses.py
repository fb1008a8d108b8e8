"""Each workload's status, as its WorkloadStatus has it. It is `unknown` unless that counts."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from restamp.cli.common.histories import live_metadata, stored_histories
from restamp.cli.common.leader import has_caught_up, is_alive
from restamp.cli.common.reader import WORTH_A_LIST, ClusterReader
from restamp.cli.common.report import Surroundings, WorkloadReport, explain_locally
from restamp.cli.common.targets import Target
from restamp.errors import SuppressStatus
from restamp.features.templates.graph import TemplateGraph
from restamp.features.templates.template import PENDING, waits_for
from restamp.kube.resources import WORKLOAD_STATUSES, Resource, version_of
from restamp.model.conditions import Condition, StatusReason
from restamp.model.objects import Json, mapping
from restamp.model.options import Mode, NamespaceOptions
from restamp.model.source import SourceId, SourceMeta
from restamp.model.status_names import workload_status_name
from restamp.model.workload import Workload, WorkloadId, read_workload
from restamp.stamp.record import ABSENT
from restamp.stamp.state import NO_STATE
from restamp.stamp.stored import is_sealed, record_or_empty
from restamp.watcher.explanation import Explanation
from restamp.watcher.status import Status, WorkloadStatus, is_delivered
from restamp.watcher.stored_status import (
    StoredStatus,
    decode_status,
    revision_of,
    settings_of,
    state_id,
)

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
    stored = None
    with SuppressStatus(403, 404):
        stored = await stored_of(reader, [workload for workload, _ in found.values()])
    if not (stored or await reader.discovery.serves(WORKLOAD_STATUSES)):
        return {}, Condition(StatusReason.UNPROVEN, _NO_DEFINITIONS, is_stopped=True)
    if stored is not None:
        return stored, None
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
        caught_up = dict(reader.caught_up)
        counted, is_hopeful = await _up_to_date(reader, workloads, stored, namespaces, is_for_wait)
        rows |= {key: _row(*pending[key], stored[key]) for key in counted}
        pending = {k: v for k, v in pending.items() if k not in counted or _is_passing(rows[k])}
        if not (pending and is_hopeful and tries > 0):
            return rows, is_hopeful
        if caught_up == reader.caught_up:
            # With many workloads a check is costly, so sleep at least as long as it took.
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
        for obj in await reader.named(Resource.of(key.kind), key.namespace, key.name)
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
    watched = row.report.explanation.watched if is_delivered(row.conditions) else []
    for output, template in templates.upstream_of(watched):
        if not (template.is_observed or template.deleting):
            pending = waits_for(output, template, PENDING, row.report.workload.id.namespace)
            return Row(row.report, Status(WorkloadStatus.STALE, pending.message), (pending,))
    return row


async def stored_of(
    reader: ClusterReader, workloads: Collection[Workload]
) -> dict[WorkloadId, StoredStatus]:
    """The statuses of these workloads, however old. Raises ApiError if they may not be read."""
    names = {(w.id.namespace, workload_status_name(w.id)): w for w in workloads}
    return {
        names[name].id: stored
        for name, obj in (await reader.objects(WORKLOAD_STATUSES, names)).items()
        if (stored := decode_status(mapping(obj, "status")))
        if stored.workload.uid == names[name].uid
    }


async def _up_to_date(
    reader: ClusterReader,
    workloads: Collection[Workload],
    stored: Mapping[WorkloadId, StoredStatus],
    namespaces: Mapping[str, NamespaceOptions | None],
    is_for_wait: bool,
) -> tuple[set[WorkloadId], bool]:
    """Those whose statuses count, and whether it is worth asking again about the others.

    Where the caller cannot check a source, and for every all-clear of `wait`, the leader must have
    written all that came before the command.
    """
    about = {
        w.id: found
        for w in workloads
        if (found := stored.get(w.id)) and _is_about(found, w, namespaces[w.id.namespace])
    }
    metadata = await live_metadata(reader, {b.source for s in about.values() for b in s.sources})
    # What a status may call each source's live state.
    live = {source: {version_of(obj) if obj else ABSENT} for source, obj in metadata.items()}
    for source, history in (await stored_histories(reader, metadata)).items():
        live[source].add(state_id(history, source.namespace))
    counted, is_hopeful = set[WorkloadId](), True
    for home in sorted({found.home for found in stored.values()}):
        own = {key: s for key, s in about.items() if s.home == home and _rests_on(s, live)}
        is_unchecked = any(
            (is_delivered(found.reasons) and (is_for_wait or _may_hide_a_change(found)))
            or any(s.source not in live for s in found.sources)
            for found in own.values()
        )
        asked = {key.namespace for key in own}
        if is_unchecked and not reader.is_caught_up(home, asked):
            # What was read before the leader had caught up has to be read again.
            is_hopeful &= await has_caught_up(reader, home, asked)
        elif await is_alive(reader, home):
            counted |= own.keys()
        else:
            is_hopeful = False
    return counted, is_hopeful


def _may_hide_a_change(stored: StoredStatus) -> bool:
    """Whether something may have happened that the versions of its sources do not show.

    An absent source may have come and gone, and an unwatched one may have got its mark.
    """
    is_absent = any(source.state == ABSENT for source in stored.sources)
    return is_absent or any(source.is_unwatched for source in stored.explanation.sources)


def _is_about(stored: StoredStatus, workload: Workload, namespace: NamespaceOptions | None) -> bool:
    is_same_phase = stored.phase in ("", workload.progress.phase.value)
    is_same_namespace = namespace is None or stored.settings == settings_of(namespace)
    return stored.revision == revision_of(workload) and is_same_phase and is_same_namespace


def _rests_on(stored: StoredStatus, live: Mapping[SourceId, set[str]]) -> bool:
    """With no state of a source, the answer itself says that it lacks proof."""
    return all(not s.state or s.state in live.get(s.source, {s.state}) for s in stored.sources)
