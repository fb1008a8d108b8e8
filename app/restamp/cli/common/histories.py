"""The history of a source as a command gets it: from its SourceStatus, or else from one read."""

import asyncio
import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from restamp.cli.common.leader import has_caught_up
from restamp.cli.common.reader import WORTH_A_LIST, ClusterReader
from restamp.errors import ApiError, SuppressStatus
from restamp.evidence.history import History, State, StateKind, state_of
from restamp.evidence.nodes import with_cached_nodes, with_nodes
from restamp.evidence.readers import uses_by_source
from restamp.evidence.stored import decode_history
from restamp.kube.client import JSON, METADATA
from restamp.kube.resources import SOURCE_STATUSES, SOURCES, source_path, version_of
from restamp.model.objects import Json, entries, mapping, text
from restamp.model.pod import Pod
from restamp.model.source import Source, SourceId, SourceMeta, fingerprints
from restamp.model.status_names import source_status_name
from restamp.model.times import parse_timestamp
from restamp.model.writes import manager_entries
from restamp.stamp.digest import KEY_BYTES, Key

_AT_ONCE = 16
# The leader writes a new version's history within a second.
_PATIENCE, _ASK_EVERY = 2.0, 0.1

# The ends of two reasons that may pass.
DOES_NOT_EXIST, LATELY = "does not exist", "lately"
_NO_ACCESS = (
    "you may not get sourcestatuses.restamp.dev, so only containers that start from now on can be "
    "proved new; the view role has that permission"
)


async def histories_of(
    reader: ClusterReader, sources: Collection[SourceId], pods: Sequence[Pod]
) -> dict[SourceId, History]:
    """Each is about the version that was live after the pods were listed."""
    slots, reading = asyncio.Semaphore(_AT_ONCE), {source: list[Pod]() for source in sources}
    for pod in pods:
        for source in uses_by_source(pod).keys() & reading.keys():
            reading[source].append(pod)

    # Lists settle most of many sources. The rest are asked for one by one.
    live = await live_metadata(reader, sources) if len(sources) >= WORTH_A_LIST else {}
    stored = await stored_histories(reader, live)

    async def read(source: SourceId) -> History:
        if source in stored and _has_copies(stored[source], _copies(source, reading[source])):
            return _with_live(reader, stored[source], live[source])
        async with slots:
            return await _history(reader, source, reading[source])

    return dict(zip(sources, await asyncio.gather(*map(read, sources)), strict=True))


async def live_metadata(
    reader: ClusterReader, sources: Collection[SourceId]
) -> dict[SourceId, Json]:
    """Empty for a source that does not exist. Those that the caller may not read are left out."""
    live: dict[SourceId, Json] = {}
    for kind, resource in SOURCES.items():
        wanted = {s[1:]: s for s in sources if s.kind == kind}
        # Within one namespace, another's sources may be refused while its own are not.
        for namespace in {name[0] for name in wanted} if reader.namespace else [""]:
            some = {name: s for name, s in wanted.items() if namespace in ("", name[0])}
            with SuppressStatus(403):
                objects = await reader.objects(resource, some, is_metadata=True)
                live |= {source: objects.get(name, {}) for name, source in some.items()}
    return live


async def stored_histories(
    reader: ClusterReader, live: Mapping[SourceId, Json]
) -> dict[SourceId, History]:
    """The stored histories that are about these versions of the sources."""
    sources = {(s.namespace, source_status_name(s)): s for s, obj in live.items() if obj}
    with SuppressStatus(403, 404):
        statuses = await reader.objects(SOURCE_STATUSES, sources)
        found = (decode_history(sources[n], mapping(obj, "status")) for n, obj in statuses.items())
        return {h.source: h for h in found if h and is_about(h, live[h.source])}
    return {}


def _copies(source: SourceId, pods: Sequence[Pod]) -> set[SourceId]:
    return {r.source for pod in pods for _, r in uses_by_source(pod)[source]} - {source}


def _has_copies(history: History, copies: Collection[SourceId]) -> bool:
    return all(copy.name in history.copies for copy in copies)


def _with_live(reader: ClusterReader, stored: History, obj: Json) -> History:
    is_shared = reader.install.shares(reader.install.read_source(obj))
    return replace(stored, managers=manager_entries(obj), is_shared=is_shared)


async def read_source(reader: ClusterReader, source: SourceId, accept: str = JSON) -> Json | None:
    return await reader.client.get(source_path(source), accept=accept)


async def _history(reader: ClusterReader, source: SourceId, pods: Sequence[Pod]) -> History:
    name = source.seen_from(source.namespace)
    copies = _copies(source, pods)
    try:
        if (obj := await read_source(reader, source, METADATA)) is None:
            return History(source, unknown_because=f"{name} {DOES_NOT_EXIST}")
        if stored := await _stored(reader, source, obj, copies):
            return _with_live(reader, stored, obj)
        history = await _with_copies(reader, source, copies) if copies else None
    except ApiError as error:
        if error.status != 403:
            raise
        reader.refused_sources.add(source)
        return await _by_the_leader(reader, source)
    # The earliest that this command has read this very version.
    now = reader.client.clock.now()
    since = reader.first_reads.setdefault((source, version_of(obj)), now)
    return with_nodes(from_one_read(source, obj, since, history), pods)


async def _by_the_leader(reader: ClusterReader, source: SourceId) -> History:
    """For a source that the caller may not read, once the leader has caught up with the caller."""
    name = source.seen_from(source.namespace)
    path = SOURCE_STATUSES.path(source.namespace, source_status_name(source))
    with SuppressStatus(403):
        if await reader.client.get(path, accept=METADATA):
            if not await has_caught_up(reader, reader.install.own_namespace, [source.namespace]):
                return History(source, unknown_because=f"restamp has not judged {name} {LATELY}")
            history = decode_history(source, mapping(await reader.client.get(path), "status"))
            if history and history.is_absent:
                return History(source, unknown_because=f"{name} {DOES_NOT_EXIST}")
            if history:
                return history
    return History(source, unknown_because=f"you may not get {name}")


def from_one_read(
    source: SourceId, obj: Json, since: float, read: History | None = None
) -> History:
    """With no stored history, all that is known is that this version has stood since that time.

    `obj` need hold only the source's metadata. `read` has digests, if its values were read too.
    """
    metadata, version = mapping(obj, "metadata"), version_of(obj)
    owned = (mapping(entry, "fieldsV1") for entry in entries(metadata, "managedFields"))
    read = read if read and read.version == version else None
    state = read.live if read else State(StateKind.CONTENT, version=version, digests={"*": version})
    state = state._replace(since=since, is_immutable=any("f:immutable" in each for each in owned))
    empty = History(source, managers=manager_entries(obj), copies=read.copies if read else {})
    created = parse_timestamp(text(metadata, "creationTimestamp"), 0)
    return with_cached_nodes(empty, empty.then(state), created)


async def _stored(
    reader: ClusterReader, source: SourceId, live: Json, copies: Collection[SourceId]
) -> History | None:
    """The stored history, if it is about the live version or comes to be within a moment."""
    clock = reader.client.clock
    path = SOURCE_STATUSES.path(source.namespace, source_status_name(source))
    deadline = clock.monotonic() + _PATIENCE
    with SuppressStatus(403):
        while obj := await reader.client.get(path):
            history = decode_history(source, mapping(obj, "status"))
            is_live = history and is_about(history, live)
            has_copies = history and _has_copies(history, copies)
            if (is_live and has_copies) or clock.monotonic() >= deadline:
                return history if is_live else None
            await asyncio.sleep(_ASK_EVERY)
        return None
    reader.note(_NO_ACCESS)
    return None


def is_about(history: History, live: Json) -> bool:
    """After a restore of etcd a version may come again, so the uid counts too."""
    uid = text(mapping(live, "metadata"), "uid")
    return (history.version, history.live.uid) == (version_of(live), uid)


async def _with_copies(
    reader: ClusterReader, source: SourceId, copies: Collection[SourceId]
) -> History | None:
    """Compares the copies with the source by their values, which are reduced at once."""
    key = Key(secrets.token_bytes(KEY_BYTES))

    def state(obj: Json) -> State:
        found = Source(SourceMeta(version_of(obj)), fingerprints(source.kind, obj))
        return state_of(source, found, key, ())

    if (obj := await read_source(reader, source)) is None:
        return None
    found = {copy.name: await read_source(reader, copy) for copy in copies}
    # One that is not immutable may have been edited since the pod read it.
    states = {name: state(copy) for name, copy in found.items() if copy and copy.get("immutable")}
    return replace(History(source).then(state(obj)), copies=states)
