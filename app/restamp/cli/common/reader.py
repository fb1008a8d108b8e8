"""Finds objects for a command, and notes what its user may not read."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from restamp.cache.sources import read_meta
from restamp.cli.common.targets import Target
from restamp.errors import ApiError, SuppressStatus, UserError
from restamp.features.templates import template
from restamp.features.templates.template import Template, read_template
from restamp.kube.client import JSON, METADATA, METADATA_LIST, Client
from restamp.kube.discovery import Discovery
from restamp.kube.lease import Written
from restamp.kube.resources import (
    NAMESPACES,
    SOURCE_STATUSES,
    SOURCES,
    Name,
    Resource,
    name_of,
    path_of,
)
from restamp.model.installation import InstallSettings
from restamp.model.kind import WorkloadKind
from restamp.model.objects import Json, entries
from restamp.model.options import NamespaceOptions
from restamp.model.source import SourceId, SourceMeta
from restamp.model.status_names import source_status_name
from restamp.model.workload import Workload, read_workload

# From so many objects on, one list is cheaper than a read of each.
WORTH_A_LIST = 10


@dataclass
class ClusterReader:
    client: Client
    install: InstallSettings
    kinds: Sequence[WorkloadKind]
    # Empty means all namespaces.
    namespace: str
    # For manifests that name no namespace: the one from -n, or else the context's.
    default_namespace: str
    selector: str = ""
    # Caveats on the answer, printed when the command ends. A dict serves as an ordered set.
    notes: dict[str, None] = field(default_factory=dict)
    # What the user may not list.
    refused: set[Resource] = field(default_factory=set)
    # When each version of a source was first read.
    first_reads: dict[tuple[SourceId, str], float] = field(default_factory=dict)
    # The sources that the user may not get.
    refused_sources: set[SourceId] = field(default_factory=set)
    # By their namespace, the installations whose leader has written what came before the command.
    caught_up: dict[str, Written] = field(default_factory=dict)

    @cached_property
    def discovery(self) -> Discovery:
        return Discovery(self.client)

    @property
    def refused_workloads(self) -> list[Resource]:
        return [resource for resource in map(Resource.of, self.kinds) if resource in self.refused]

    def is_caught_up(self, home: str, namespaces: Collection[str]) -> bool:
        return home in self.caught_up and self.caught_up[home].covers(namespaces)

    def prefix(self, namespace: str) -> str:
        """What goes before an object's name in a line of output: with -A, its namespace."""
        return "" if self.namespace else f"{namespace} "

    def note(self, *messages: str) -> None:
        self.notes.update(dict.fromkeys(messages))

    async def is_unserved(self, resource: Resource, error: ApiError) -> bool:
        """Whether a list has failed because the cluster has no such resource.

        RBAC refuses a request before the path is looked up, so only discovery can tell for a 403.
        """
        if not resource.group:
            return False
        if error.status == 403:
            return not await self.discovery.serves(resource)
        return error.status == 404

    async def items(
        self, resource: Resource, namespace: str, accept: str = JSON
    ) -> AsyncIterator[Json]:
        """For lists that may be large: only one page is in memory at a time."""
        async for page in self.client.pages(resource.path(namespace), accept=accept):
            for obj in entries(page, "items"):
                yield obj

    async def named(
        self, resource: Resource, namespace: str, name: str, accept: str = JSON
    ) -> list[Json]:
        """The object of this name, in every namespace if none is given. It takes no `get`."""
        params = {"fieldSelector": f"metadata.name={name}"}
        return await self.client.list_all(resource.path(namespace), params, accept=accept)

    async def get_or_note(self, path: str, if_refused: str) -> Json:
        """Empty if the object is absent, or may not be read."""
        with SuppressStatus(403):
            return await self.client.get(path) or {}
        self.note(if_refused)
        return {}

    async def find(self, targets: Sequence[Target] = ()) -> list[tuple[Workload, Json]]:
        """The workloads that the targets name, or else all, each with its object."""
        wanted = [(t.kind, t.name) for t in targets if isinstance(t.kind, WorkloadKind)]
        wanted = wanted or [(kind, "") for kind in self.kinds]
        lists = await asyncio.gather(*(self._objects(*entry, bool(targets)) for entry in wanted))
        found = [
            (read_workload(kind, name_of(obj)[0], obj, self.install), obj)
            for (kind, _), objects in zip(wanted, lists, strict=True)
            for obj in objects
        ]
        # If a target takes its pod template from another workload, include that workload too.
        for key in {workload.template_holder for workload, _ in found if targets}:
            if key and (obj := await self.client.get(path_of(key))):
                found.append((read_workload(key.kind, key.namespace, obj, self.install), obj))
        unique = {workload.id: (workload, obj) for workload, obj in found}
        return [unique[key] for key in sorted(unique, key=lambda k: (k.namespace, k.kind, k.name))]

    async def templates(self, namespace: str, is_needed: bool = False) -> list[Template]:
        found = await self.listed(Resource.of(template.KIND), namespace, is_needed=is_needed)
        return [read_template(obj, name_of(obj)[0]) for obj in found]

    async def listed(
        self,
        resource: Resource,
        namespace: str,
        accept: str = JSON,
        is_needed: bool = False,
        **params: str,
    ) -> list[Json]:
        """Lists a resource, if it is served. A 403 is raised if `is_needed`, and else noted."""
        try:
            return await self.client.list_all(resource.path(namespace), params, accept=accept)
        except ApiError as error:
            if await self.is_unserved(resource, error):
                return []
            if is_needed or error.status != 403:
                raise
        self.refused.add(resource)
        self.note(left_out(resource))
        return []

    async def objects(
        self, resource: Resource, names: Collection[Name], is_metadata: bool = False
    ) -> dict[Name, Json]:
        """Those of these objects that exist, by a read of each or by lists."""
        client, namespaces = self.client, {namespace for namespace, _ in names}
        if len(names) < WORTH_A_LIST:
            accept = METADATA if is_metadata else JSON
            reads = (client.get(resource.path(*name), accept=accept) for name in names)
            return {name_of(obj): obj for obj in await asyncio.gather(*reads) if obj}
        is_all = not self.namespace and len(namespaces) > 1
        accept = METADATA_LIST if is_metadata else JSON
        return {
            name_of(obj): obj
            for namespace in ([""] if is_all else sorted(namespaces))
            async for obj in self.items(resource, namespace, accept)
            if name_of(obj) in names
        }

    async def source_metas(self, namespace: str) -> dict[SourceId, SourceMeta]:
        return {
            SourceId(kind, *name_of(obj)): read_meta(obj, self.install, with_labels=True)
            for kind, resource in SOURCES.items()
            for obj in await self.listed(resource, namespace, METADATA_LIST)
        }

    async def namespaces_with(self, kind: str, name: str) -> list[str]:
        """The namespaces to search: with -A those that have this source, else the current one."""
        if self.namespace:
            return [self.namespace]
        with SuppressStatus(403):
            return [name_of(o)[0] for o in await self.named(SOURCES[kind], "", name, METADATA_LIST)]
        status = source_status_name(SourceId(kind, "", name))
        return [name_of(o)[0] for o in await self.named(SOURCE_STATUSES, "", status, METADATA_LIST)]

    async def read_namespace(self, name: str) -> NamespaceOptions | None:
        """Reads a namespace's settings. None if the user may not read the namespace."""
        with SuppressStatus(403):
            obj = await self.client.get(NAMESPACES.path(name=name))
            return self.install.read_namespace(obj or {})
        return None

    async def read_namespaces(self, wanted: Collection[str]) -> dict[str, NamespaceOptions | None]:
        with SuppressStatus(403):
            if len(wanted) > 1:
                found = await self.client.list_all(NAMESPACES.path(), accept=METADATA_LIST)
                by_name = {name_of(obj)[1]: obj for obj in found}
                return {name: self.install.read_namespace(by_name.get(name, {})) for name in wanted}
        return {name: await self.read_namespace(name) for name in wanted}

    async def _objects(self, kind: WorkloadKind, name: str, is_asked_for: bool) -> list[Json]:
        resource = Resource.of(kind)
        if name and self.namespace:
            if obj := await self.client.get(resource.path(self.namespace, name)):
                return [obj]
            raise UserError(f"{kind.name.lower()}/{name} is not in namespace {self.namespace}")
        # A 403 for a named kind or for the first, commonest kind is an error. Others add a note.
        if not is_asked_for and kind != self.kinds[0]:
            return await self.listed(resource, self.namespace, labelSelector=self.selector)
        params = {"labelSelector": self.selector}
        params |= {"fieldSelector": f"metadata.name={name}"} if name else {}
        found = await self.client.list_all(resource.path(self.namespace), params)
        if name and not found:
            selected = " that -l selects" * bool(self.selector)
            raise UserError(f"no namespace has a {kind.name.lower()}/{name}{selected}")
        return found


def left_out(resource: Resource) -> str:
    return f"you may not list {resource}, so this answer leaves them out"
