"""Reads the workloads' WorkloadStatuses. One counts only if it is about what is live now."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from restamp.cli.common.histories import is_about
from restamp.cli.common.reader import ClusterReader
from restamp.errors import ApiError, SuppressStatus
from restamp.evidence.stored import decode_history
from restamp.kube import lease
from restamp.kube.client import JSON, METADATA, METADATA_LIST
from restamp.kube.discovery import Discovery
from restamp.kube.resources import (
    LEASES,
    SOURCE_STATUSES,
    SOURCES,
    WORKLOAD_STATUSES,
    Name,
    Resource,
    name_of,
    path_of,
    version_of,
)
from restamp.model.conditions import Condition, StatusReason
from restamp.model.objects import Json, entries, mapping, text
from restamp.model.source import SourceId
from restamp.model.status_names import source_status_name, workload_status_name
from restamp.model.workload import Workload, WorkloadId, read_workload
from restamp.watcher.status import Status, WorkloadStatus
from restamp.watcher.workload_statuses import revision_of, state_id

# The leader writes within a moment of a change, and renews the Lease every 2 s.
_PATIENCE, _PATIENCE_FOR_LEASE, _ASK_EVERY = 3.0, 8.0, 0.1
# From so many objects on, one list is cheaper than a read of each.
_WORTH_A_LIST = 10


class StoredStatus(NamedTuple):
    status: Status
    conditions: tuple[Condition, ...]


def _unproven(why: str, is_lasting: bool = False) -> StoredStatus:
    condition = Condition(StatusReason.UNPROVEN, why, is_stopped=is_lasting)
    return StoredStatus(Status(WorkloadStatus.UNKNOWN, why), (condition,))


_NO_DEFINITIONS = _unproven(
    "the status definitions are not installed, so nothing proves what its pods have; "
    "run restamp doctor",
    is_lasting=True,
)
_NO_ACCESS = _unproven(
    "you may not list workloadstatuses and sourcestatuses in restamp.dev; the view role may",
    is_lasting=True,
)
_OUT_OF_DATE = _unproven(
    "restamp has not judged its pods since the last change; run restamp doctor"
)


async def stored_statuses(
    reader: ClusterReader, workloads: Sequence[Workload], is_verified: Collection[WorkloadId]
) -> dict[WorkloadId, StoredStatus]:
    """`is_verified` are those whose sources the webhook has just compared with their records."""
    keys = [workload.id for workload in workloads]
    if not keys or not await Discovery(reader.client).serves(WORKLOAD_STATUSES):
        return dict.fromkeys(keys, _NO_DEFINITIONS)
    with SuppressStatus(403):
        found = await _up_to_date(reader, {w.id: w for w in workloads}, is_verified)
        return dict.fromkeys(keys, _OUT_OF_DATE) | found
    return dict.fromkeys(keys, _NO_ACCESS)


async def _up_to_date(
    reader: ClusterReader, pending: dict[WorkloadId, Workload], is_verified: Collection[WorkloadId]
) -> dict[WorkloadId, StoredStatus]:
    clock, found = reader.client.clock, {}
    deadline = clock.monotonic() + _PATIENCE
    # Whether the leader has written all that happened before this command. None until asked.
    has_caught_up: bool | None = None
    while True:
        stored = await _of_these(reader, pending.values())
        named = {source for status in stored.values() for source in _states_in(status)}
        live = await _live_states(reader, named)
        unsure = {
            k for k, s in stored.items() if k not in is_verified or _states_in(s).keys() - live
        }
        if unsure and has_caught_up is None:
            namespace = text(stored[min(unsure, key=str)], "leaseNamespace")
            has_caught_up = await _leader_catches_up(reader, namespace)
            deadline = clock.monotonic() + _PATIENCE * has_caught_up
            continue
        for key, status in stored.items():
            is_live = all(
                state in ("", live.get(s, state)) for s, state in _states_in(status).items()
            )
            if is_live and (has_caught_up or key not in unsure):
                found[key] = _decoded(status, key.namespace)
                if not _is_passing(found[key]):
                    del pending[key]
        if not pending or clock.monotonic() >= deadline:
            return found
        await asyncio.sleep(_ASK_EVERY)
        # The leader may be ahead of the workload that was read, and would then never match it.
        for key in list(pending)[:_WORTH_A_LIST]:
            if obj := await reader.client.get(path_of(key)):
                pending[key] = read_workload(key.kind, key.namespace, obj, reader.install)


def _is_passing(stored: StoredStatus) -> bool:
    """Whether it only lacks proof for now, as just after a namespace was labelled."""
    return any(
        c.reason == StatusReason.UNPROVEN and not c.is_stopped for c in stored.conditions[:1]
    )


async def _of_these(
    reader: ClusterReader, workloads: Collection[Workload]
) -> dict[WorkloadId, Json]:
    """The statuses that are about these very revisions of the workloads."""
    names = {(w.id.namespace, workload_status_name(w.id)): w for w in workloads}
    found = {}
    for name, obj in (await _objects(reader, WORKLOAD_STATUSES, names)).items():
        workload, status = names[name], mapping(obj, "status")
        about = (text(mapping(status, "workload"), "uid"), text(status, "revision"))
        is_same_phase = text(status, "phase") in ("", workload.progress.phase.value)
        if about == (workload.uid, revision_of(workload)) and is_same_phase:
            found[workload.id] = status
    return found


def _states_in(status: Json) -> dict[SourceId, str]:
    return {
        SourceId(*(text(entry, part) for part in SourceId._fields)): text(entry, "state")
        for entry in entries(status, "sources")
    }


async def _live_states(reader: ClusterReader, sources: Collection[SourceId]) -> dict[SourceId, str]:
    """By `state_id`. Those that the caller may not read are left out."""
    live: dict[SourceId, Json | None] = {}
    for kind, resource in SOURCES.items():
        for namespace in {source.namespace for source in sources if source.kind == kind}:
            wanted = {s[1:]: s for s in sources if s[:2] == (kind, namespace)}
            with SuppressStatus(403):
                objects = await _objects(reader, resource, wanted, is_metadata=True)
                live |= {source: objects.get(name) for name, source in wanted.items()}
    names = {(s.namespace, source_status_name(s)): s for s, obj in live.items() if obj}
    stored = await _objects(reader, SOURCE_STATUSES, names)
    states = {source: "absent" for source, obj in live.items() if obj is None}
    for name, source in names.items():
        obj, history = (
            live[source] or {},
            decode_history(source, mapping(stored.get(name), "status")),
        )
        states[source] = (
            state_id(history) if history and is_about(history, obj) else version_of(obj)
        )
    return states


async def _objects(
    reader: ClusterReader, resource: Resource, names: Collection[Name], is_metadata: bool = False
) -> Mapping[Name, Json]:
    client, namespaces = reader.client, {namespace for namespace, _ in names}
    if len(names) < _WORTH_A_LIST:
        accept = METADATA if is_metadata else JSON
        reads = (client.get(resource.path(*name), accept=accept) for name in names)
        return {name_of(obj): obj for obj in await asyncio.gather(*reads) if obj}
    is_all = not reader.namespace and len(namespaces) > 1
    accept = METADATA_LIST if is_metadata else JSON
    return {
        name_of(obj): obj
        for namespace in ([""] if is_all else sorted(namespaces))
        async for page in client.pages(resource.path(namespace), accept=accept)
        for obj in entries(page, "items")
        if name_of(obj) in names
    }


async def _leader_catches_up(reader: ClusterReader, namespace: str) -> bool:
    """Waits until the leader has written all that happened before now.

    Clocks differ, so now is taken to be the leader's own time at its next renewal.
    """
    clock, renewals = reader.client.clock, list[float]()
    deadline = clock.monotonic() + _PATIENCE_FOR_LEASE
    while clock.monotonic() < deadline:
        try:
            obj = await reader.client.get(LEASES.path(namespace, lease.NAME))
        except ApiError as error:
            if error.status != 403:
                raise
            reader.note(
                f"you may not get the Lease {namespace}/{lease.NAME}, which would settle it"
            )
            return False
        renewed, written_until = lease.renewal_of(obj or {})
        renewals += [renewed] * (renewed not in renewals)
        if len(renewals) > 1 and (written_until or 0) >= renewals[1]:
            return True
        await asyncio.sleep(2 * _ASK_EVERY)
    return False


def _decoded(status: Json, namespace: str) -> StoredStatus:
    conditions = tuple(
        Condition(
            text(entry, "reason"),
            text(entry, "message"),
            sources=tuple(SourceId.parse(name, namespace) for name in entry.get("sources", ())),
            is_stopped=entry.get("isStopped") is True,
        )
        for entry in entries(status, "reasons")
    )
    word = next((w for w in WorkloadStatus if w == status.get("status")), WorkloadStatus.UNKNOWN)
    changed, since, until = (
        tuple(status.get("changed", ())),
        status.get("since"),
        status.get("until"),
    )
    return StoredStatus(Status(word, text(status, "detail"), changed, since, until), conditions)
