"""Finds what an installation has left behind. It reads all before anything is deleted."""

import re
from typing import NamedTuple

from restamp.cli.common.reader import ClusterReader
from restamp.cli.doctor.installations import OURS, coverage
from restamp.errors import SuppressStatus, UserError
from restamp.features.snapshots.copies import named_by
from restamp.kube.client import METADATA_LIST
from restamp.kube.resources import (
    NAMESPACES,
    PODS,
    SOURCE_STATUSES,
    SOURCES,
    WEBHOOK_CONFIGURATIONS,
    WORKLOAD_STATUSES,
    Resource,
    name_of,
    version_of,
)
from restamp.model import names
from restamp.model.objects import Json, annotations, entries
from restamp.model.pod import has_ended
from restamp.model.source import SourceId
from restamp.model.text import listing

_COPY_NAME = re.compile(r"-restamp-[0-9a-f]{20}$")


class Leftover(NamedTuple):
    namespace: str
    # As kubectl spells it.
    name: str
    path: str
    version: str
    # What keeps a copy.
    users: str = ""


async def find_leftovers(reader: ClusterReader) -> list[Leftover]:
    await _refuse_if_covered(reader)
    client, where = reader.client, reader.namespace
    copies: dict[SourceId, Json] = {}
    for kind, resource in SOURCES.items():
        params = {"labelSelector": names.COPY_LABEL}
        for obj in await client.list_all(resource.path(where), params, accept=METADATA_LIST):
            # Someone may have given their own object the label.
            if names.COPY_OF in annotations(obj) and _COPY_NAME.search(name_of(obj)[1]):
                copies[SourceId(kind, *name_of(obj))] = obj
    users = await _users(reader) if copies else {}
    found = [
        _leftover(SOURCES[copy.kind], copy.kind, obj, listing(users.get(copy, ()), 3))
        for copy, obj in copies.items()
    ]
    for resource, kind in (
        (SOURCE_STATUSES, "SourceStatus"),
        (WORKLOAD_STATUSES, "WorkloadStatus"),
    ):
        with SuppressStatus(404):
            objects = await client.list_all(resource.path(where), accept=METADATA_LIST)
            found += [_leftover(resource, kind, obj) for obj in objects]
    return sorted(found)


async def _refuse_if_covered(reader: ClusterReader) -> None:
    client = reader.client
    configurations = await client.list_all(WEBHOOK_CONFIGURATIONS.path(), {"labelSelector": OURS})
    only = {"fieldSelector": f"metadata.name={reader.namespace}"} if reader.namespace else {}
    namespaces = await client.list_all(NAMESPACES.path(), only, accept=METADATA_LIST)
    if not namespaces:
        raise UserError(f"there is no namespace {reader.namespace}")
    if covered := {name: by for name, by in coverage(configurations, namespaces).items() if by}:
        which = listing(sorted({name for by in covered.values() for name in by}))
        raise UserError(
            f"the installation {which} covers namespace {listing(covered)}, so nothing was "
            "removed; uninstall it first, or take the namespace's label off"
        )


async def _users(reader: ClusterReader) -> dict[SourceId, list[str]]:
    """The pods that name each source, and the workloads whose own templates do."""
    users: dict[SourceId, list[str]] = {}
    async for page in reader.client.pages(PODS.path(reader.namespace)):
        for pod in (pod for pod in entries(page, "items") if not has_ended(pod)):
            namespace, name = name_of(pod)
            for source in named_by(pod, None, namespace):
                users.setdefault(source, []).append(f"pod/{name}")
    for workload, _ in await reader.find():
        for source in {reference.source for reference in workload.references}:
            users.setdefault(source, []).append(workload.kubectl_name)
    return users


def _leftover(resource: Resource, kind: str, obj: Json, users: str = "") -> Leftover:
    namespace, name = name_of(obj)
    path = resource.path(namespace, name)
    return Leftover(namespace, f"{kind.lower()}/{name}", path, version_of(obj), users)
