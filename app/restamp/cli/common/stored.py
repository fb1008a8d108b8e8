"""Reads WorkloadStatuses. One counts only if it is about what is live, and its leader is alive."""

from collections.abc import Collection, Mapping

from restamp.cli.common.histories import is_about
from restamp.cli.common.leader import has_caught_up, is_alive
from restamp.cli.common.reader import ClusterReader
from restamp.errors import SuppressStatus
from restamp.evidence.stored import decode_history
from restamp.kube.resources import (
    SOURCE_STATUSES,
    SOURCES,
    WORKLOAD_STATUSES,
    version_of,
)
from restamp.model.objects import Json, mapping
from restamp.model.options import NamespaceOptions
from restamp.model.source import SourceId
from restamp.model.status_names import source_status_name, workload_status_name
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.record import ABSENT
from restamp.watcher.status import is_delivered
from restamp.watcher.stored_status import (
    StoredStatus,
    decode_status,
    revision_of,
    settings_of,
    state_id,
)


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


async def up_to_date(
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
    live = await _live_states(reader, {s.source for found in about.values() for s in found.sources})
    counted, is_hopeful = set(), True
    for home in sorted({found.home for found in stored.values()}):
        own = {key: found for key, found in about.items() if found.home == home}
        is_unchecked = any(
            (is_for_wait and is_delivered(found.reasons))
            or any(s.source not in live for s in found.sources)
            for found in own.values()
        )
        if is_unchecked and home not in reader.caught_up:
            # What was read before the leader had caught up has to be read again.
            is_hopeful &= await has_caught_up(reader, home)
        elif await is_alive(reader, home):
            counted |= {key for key, found in own.items() if _rests_on(found, live)}
        else:
            is_hopeful = False
    return counted, is_hopeful


def _is_about(stored: StoredStatus, workload: Workload, namespace: NamespaceOptions | None) -> bool:
    is_same_phase = stored.phase in ("", workload.progress.phase.value)
    is_same_namespace = namespace is None or stored.settings == settings_of(namespace)
    return stored.revision == revision_of(workload) and is_same_phase and is_same_namespace


def _rests_on(stored: StoredStatus, live: Mapping[SourceId, set[str]]) -> bool:
    """With no state of a source, the answer itself says that it lacks proof."""
    return all(not s.state or s.state in live.get(s.source, {s.state}) for s in stored.sources)


async def _live_states(
    reader: ClusterReader, sources: Collection[SourceId]
) -> dict[SourceId, set[str]]:
    """Each one's version, and its `state_id`. Those that the caller may not read are left out."""
    live: dict[SourceId, Json | None] = {}
    for kind, resource in SOURCES.items():
        wanted = {s[1:]: s for s in sources if s.kind == kind}
        # Within one namespace, another's sources may be refused while its own are not.
        for namespace in {name[0] for name in wanted} if reader.namespace else [""]:
            some = {name: s for name, s in wanted.items() if namespace in ("", name[0])}
            with SuppressStatus(403):
                objects = await reader.objects(resource, some, is_metadata=True)
                live |= {source: objects.get(name) for name, source in some.items()}
    states = {source: {version_of(obj) if obj else ABSENT} for source, obj in live.items()}
    names = {(s.namespace, source_status_name(s)): s for s, obj in live.items() if obj}
    with SuppressStatus(403):
        for name, obj in (await reader.objects(SOURCE_STATUSES, names)).items():
            history = decode_history(names[name], mapping(obj, "status"))
            if history and is_about(history, live[names[name]] or {}):
                states[names[name]].add(state_id(history))
    return states
