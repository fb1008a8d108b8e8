"""Finds workloads and asks the webhook about each, by a dry run that stores nothing."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from pydantic import TypeAdapter, ValidationError

from restamp.cache.sources import read_meta
from restamp.cli.common.report import Surroundings, WorkloadReport, explain_unverified
from restamp.cli.common.targets import Target
from restamp.errors import ApiError, SuppressStatus, UserError
from restamp.features.templates import template
from restamp.features.templates.template import Template, read_template
from restamp.kube.client import JSON, METADATA_LIST, Client
from restamp.kube.discovery import Discovery
from restamp.kube.resources import NAMESPACES, SOURCES, Resource, name_of, path_of
from restamp.model import names
from restamp.model.installation import InstallSettings
from restamp.model.kind import WorkloadKind
from restamp.model.kinds.table import CORE_KINDS
from restamp.model.objects import Json, annotations
from restamp.model.options import Mode, NamespaceOptions
from restamp.model.source import SourceId, SourceMeta
from restamp.model.workload import Workload, read_workload
from restamp.selection.warnings import NOT_MANAGED
from restamp.stamp.record import Record, readable_record
from restamp.stamp.request import TouchRequest
from restamp.webhook.explanation import Explanation

_AT_ONCE = 16

READ_ONLY = (
    "you may not patch workloads here, so restamp cannot be asked whether their config is "
    "current; this is what their records and Events say"
)
_UNANSWERED = "the webhook did not answer, so nothing is known to be current; run restamp doctor"


@dataclass
class ClusterReader:
    """A command's access to the cluster, with notes on what could not be read."""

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
    # Whether a dry run was refused since `reports` last began, and whether RBAC was the reason.
    _was_refused: bool = field(default=False, init=False)
    is_read_only: bool = field(default=False, init=False)

    @property
    def refused_workloads(self) -> list[Resource]:
        return [resource for resource in map(Resource.of, self.kinds) if resource in self.refused]

    def note(self, *messages: str) -> None:
        self.notes.update(dict.fromkeys(messages))

    def require_patching(self, command: str) -> None:
        if self.is_read_only:
            self.notes.clear()
            raise UserError(f"{command} needs permission to patch the workloads: the edit role")

    async def reports(self, targets: Sequence[Target] = ()) -> list[WorkloadReport]:
        self._was_refused = self.is_read_only = False
        found, slots = await self.find(targets), asyncio.Semaphore(_AT_ONCE)

        async def ask(workload: Workload) -> Explanation | None:
            async with slots:
                return await self.ask(workload)

        answers = await asyncio.gather(*(ask(workload) for workload, _ in found))
        unanswered = {w.id.namespace for (w, _), a in zip(found, answers, strict=True) if not a}
        namespaces: dict[str, NamespaceOptions] = {}
        metas: dict[SourceId, SourceMeta] = {}
        for name in sorted(unanswered):
            namespaces[name], within = await self._surroundings(name)
            metas |= within
        around = Surroundings(metas, (workload for workload, _ in found))
        return [
            WorkloadReport(w, obj, answer or self._guess(w, namespaces[w.id.namespace], around))
            for (w, obj), answer in zip(found, answers, strict=True)
        ]

    async def served_kinds(self) -> list[WorkloadKind]:
        """The workload kinds that the cluster serves. Asks concurrently, to save round trips."""
        discovery = Discovery(self.client)
        optional = [kind for kind in self.kinds if kind not in CORE_KINDS]
        answers = await asyncio.gather(*(discovery.serves(Resource.of(kind)) for kind in optional))
        is_served = dict(zip(optional, answers, strict=True))
        return [kind for kind in self.kinds if is_served.get(kind, True)]

    async def find(self, targets: Sequence[Target] = ()) -> list[tuple[Workload, Json]]:
        wanted = [(t.kind, t.name) for t in targets if isinstance(t.kind, WorkloadKind)]
        if not wanted:
            wanted = [(kind, "") for kind in await self.served_kinds()]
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
        """Lists ConfigTemplates. A 403 is raised if `is_needed`, and otherwise adds a note."""
        resource = Resource.of(template.KIND)
        if not await Discovery(self.client).serves(resource):
            return []
        if is_needed:
            found = await self.client.list_all(resource.path(namespace))
        else:
            found = await self.listed(resource, namespace)
        return [read_template(obj, name_of(obj)[0]) for obj in found]

    async def listed(
        self, resource: Resource, namespace: str, accept: str = JSON, **params: str
    ) -> list[Json]:
        """Lists a resource. On a 403, adds a note and returns nothing."""
        with SuppressStatus(403):
            return await self.client.list_all(resource.path(namespace), params, accept=accept)
        self.refused.add(resource)
        self.note(left_out(resource))
        return []

    async def source_metas(self, namespace: str) -> dict[SourceId, SourceMeta]:
        return {
            SourceId(kind, *name_of(obj)): read_meta(obj, self.install)
            for kind, resource in SOURCES.items()
            for obj in await self.listed(resource, namespace, METADATA_LIST)
        }

    async def namespaces_with(self, kind: str, name: str) -> list[str]:
        """The namespaces to search: with -A those that have this source, else the current one."""
        if self.namespace:
            return [self.namespace]
        named = {"fieldSelector": f"metadata.name={name}"}
        found = await self.client.list_all(SOURCES[kind].path(), named, accept=METADATA_LIST)
        return [name_of(obj)[0] for obj in found]

    async def read_namespace(self, name: str) -> NamespaceOptions | None:
        """Reads a namespace's settings. None if the user may not read the namespace."""
        with SuppressStatus(403):
            obj = await self.client.get(NAMESPACES.path(name=name))
            return self.install.read_namespace(obj or {})
        return None

    async def _objects(self, kind: WorkloadKind, name: str, is_asked_for: bool) -> list[Json]:
        resource = Resource.of(kind)
        if name and self.namespace:
            if obj := await self.client.get(resource.path(self.namespace, name)):
                return [obj]
            raise UserError(f"{kind.name.lower()}/{name} is not in namespace {self.namespace}")
        params = {"labelSelector": self.selector}
        params |= {"fieldSelector": f"metadata.name={name}"} if name else {}
        # A 403 for a named kind or for the first, commonest kind is an error. Others add a note.
        if not is_asked_for and kind != self.kinds[0]:
            return await self.listed(resource, self.namespace, JSON, **params)
        found = await self.client.list_all(resource.path(self.namespace), params)
        if name and not found:
            selected = " that -l selects" * bool(self.selector)
            raise UserError(f"no namespace has a {kind.name.lower()}/{name}{selected}")
        return found

    async def ask(self, workload: Workload) -> Explanation | None:
        """Gets the webhook's explanation by a dry run. None if unanswered or refused."""
        if self.is_read_only and self.namespace:
            return None
        try:
            reply = await self.client.touch(
                path_of(workload.id), TouchRequest.EXPLAIN, dry_run=True
            )
        except ApiError as error:
            if error.status in (0, 401):
                raise
            self._was_refused = True
            if "cannot patch" in str(error):
                self.is_read_only = True
                self.note(READ_ONLY)
            else:
                self.note(f"a dry run of {workload.id} was refused: {error}")
            return None
        # An explanation stored on the object, by applying a dry run's output, is not an answer.
        return None if names.EXPLANATION in workload.options.given else explanation_in(reply.body)

    async def _surroundings(self, name: str) -> tuple[NamespaceOptions, dict[SourceId, SourceMeta]]:
        namespace = await self.read_namespace(name) or NamespaceOptions()
        if not namespace.is_called:
            return namespace, {}
        self._note_unanswered()
        return namespace, await self.source_metas(name)

    def _note_unanswered(self) -> None:
        if not self._was_refused:
            self.note(_UNANSWERED)

    def _guess(
        self, workload: Workload, namespace: NamespaceOptions, around: Surroundings
    ) -> Explanation:
        """Explains a workload without the webhook, from its record and the command's settings."""
        record = readable_record(workload.record, workload.id.namespace) or Record()
        if record.key_id and not namespace.is_called and not namespace.is_excluded:
            # A record in an unlabelled namespace suggests that --default-mode covers it.
            namespace = NamespaceOptions(Mode.ALL, is_called=True)
            self._note_unanswered()
        explanation = explain_unverified(
            workload, namespace, around, self.install, self.client.clock.now()
        )
        if record.key_id:
            # The server may have settings unknown here, so trust the record that the server wrote.
            explanation.unmanaged = explanation.unmanaged if namespace.mode is Mode.NONE else None
            if not explanation.unmanaged:
                explanation.notices = [
                    n for n in explanation.notices if not n.startswith(NOT_MANAGED)
                ]
            # The record shows what restamp made of the sources that this user cannot see.
            explanation.sources = [
                replace(source, watched=False, why="it is not in the record")
                if source.watched and source.id not in record.entries
                else source
                for source in explanation.sources
            ]
        return explanation


def left_out(resource: Resource) -> str:
    return f"you may not list {resource}, so this answer leaves them out"


@cache
def _explanation_schema() -> TypeAdapter[Explanation]:
    """Builds the schema on first use: that is slow, and not every command needs it."""
    return TypeAdapter(Explanation)


def explanation_in(obj: Json) -> Explanation | None:
    try:
        return _explanation_schema().validate_json(annotations(obj).get(names.EXPLANATION, ""))
    except ValidationError:
        return None
