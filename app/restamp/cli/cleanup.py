"""`restamp cleanup`: removes what an installation has left. It reads all before it deletes."""

import re

from restamp.cli.common.output import note, say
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
    name_of,
    version_of,
)
from restamp.model import names
from restamp.model.objects import Json, annotations
from restamp.model.pod import has_ended
from restamp.model.source import SourceId
from restamp.model.text import listing

_COPY_NAME = re.compile(r"-restamp-[0-9a-f]{20}$")
_STATUSES = {"SourceStatus": SOURCE_STATUSES, "WorkloadStatus": WORKLOAD_STATUSES}


async def clean_up(reader: ClusterReader, dry_run: bool) -> None:
    await _refuse_if_covered(reader)
    client, where, found = reader.client, reader.namespace, dict[tuple[str, str, str], Json]()
    for kind, resource in SOURCES.items():
        params = {"labelSelector": names.COPY_LABEL}
        for obj in await client.list_all(resource.path(where), params, accept=METADATA_LIST):
            # Someone may have given their own object the label.
            if names.COPY_OF in annotations(obj) and _COPY_NAME.search(name_of(obj)[1]):
                found[kind, *name_of(obj)] = obj
    consumers = await _consumers(reader) if found else {}
    for kind, resource in _STATUSES.items():
        with SuppressStatus(404):
            objects = await client.list_all(resource.path(where), accept=METADATA_LIST)
            found |= {(kind, *name_of(obj)): obj for obj in objects}
    for kind, namespace, name in sorted(found, key=lambda key: (key[1], key)):
        shown = f"{reader.prefix(namespace)}{kind.lower()}/{name}"
        if keeping := consumers.get(SourceId(kind, namespace, name)):
            say(f"{shown} is kept: {listing(keeping, 3)} still uses it")
        elif dry_run:
            say(f"{shown} would be deleted")
        else:
            path = (SOURCES | _STATUSES)[kind].path(namespace, name)
            await client.delete(path, version_of(found[kind, namespace, name]))
            say(f"{shown} deleted")
    if not found:
        note("nothing is left")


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


async def _consumers(reader: ClusterReader) -> dict[SourceId, list[str]]:
    """The pods that name each source, and the workloads whose own templates do."""
    consumers: dict[SourceId, list[str]] = {}
    async for pod in reader.items(PODS, reader.namespace):
        namespace, name = name_of(pod)
        for source in () if has_ended(pod) else named_by(pod, None, namespace):
            consumers.setdefault(source, []).append(f"pod/{name}")
    for workload, _ in await reader.find():
        for source in {reference.source for reference in workload.references}:
            consumers.setdefault(source, []).append(workload.kubectl_name)
    return consumers
