"""Audits a cluster from lists alone: no dry run, and of the sources only their metadata."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field, replace

from restamp.cache.sources import read_meta
from restamp.cli.audit.older import Finding, KnownSources, findings_in, without_api_access
from restamp.cli.audit.protection import (
    Audited,
    audit_workload,
    runs_reloader_for_all,
    seen_by_wave,
)
from restamp.cli.common.histories import from_one_read, is_about, read_source
from restamp.cli.common.output import ListProgress
from restamp.cli.common.reader import ClusterReader
from restamp.cli.common.report import Surroundings
from restamp.errors import ApiError, SuppressStatus, UserError
from restamp.evidence.history import History
from restamp.evidence.stored import decode_history
from restamp.kube.client import JSON, METADATA_LIST
from restamp.kube.resources import NAMESPACES, PODS, SOURCE_STATUSES, SOURCES, Resource, name_of
from restamp.model.names import CONFIG_MAP
from restamp.model.objects import Json, entries, mapping, number, text
from restamp.model.options import NamespaceOptions
from restamp.model.owners import Owners
from restamp.model.pod import read_pod
from restamp.model.source import SourceId, SourceMeta
from restamp.model.workload import Workload, read_workload
from restamp.model.writes import last_written, manager_entries

# Called after each page with the resource's name, the count read, and the count remaining.
OnPage = Callable[[str, int, int], None]


@dataclass
class Audit:
    # The number of pods that have not ended.
    pods: int = 0
    findings: list[Finding] = field(default_factory=list)
    workloads: list[Audited] = field(default_factory=list)
    # The resources that the user may not list.
    unread: list[str] = field(default_factory=list)


async def audit_cluster(reader: ClusterReader) -> Audit:
    with ListProgress() as progress:
        return await Auditor(reader, progress.show).run()


class Auditor:
    def __init__(self, reader: ClusterReader, on_page: OnPage) -> None:
        self._reader, self._on_page, self._audit = reader, on_page, Audit()

    async def run(self) -> Audit:
        """Runs the audit. Pods come last, so that each page is judged on arrival and not kept."""
        reader, audit = self._reader, self._audit
        now, namespaces = reader.client.clock.now(), await self._namespaces()
        found_workloads = [found async for found in self._workloads()]
        workloads = [workload for workload, _ in found_workloads]
        known, metas = await self._sources()
        around = Surroundings(metas, workloads)
        owners = Owners(workloads)
        unlabelled = NamespaceOptions()
        for workload, by_wave in found_workloads:
            namespace = namespaces.get(workload.id.namespace, unlabelled)
            if audited := audit_workload(workload, by_wave, namespace, around, reader.install):
                audit.workloads.append(audited)
        async for obj in self._objects(PODS, is_needed=True):
            if pod := read_pod(without_api_access(obj)):
                namespace = namespaces.get(pod.namespace, unlabelled)
                audit.pods += 1
                audit.findings += findings_in(pod, owners.of(pod), namespace, known, now)
        audit.findings.sort()
        audit.workloads.sort()
        return audit

    async def _namespaces(self) -> dict[str, NamespaceOptions]:
        """Reads the namespaces' settings. They hold only defaults, so a 403 is tolerated."""
        reader = self._reader
        if not (name := reader.namespace):
            found = await reader.listed(NAMESPACES, "", METADATA_LIST)
            return {name_of(obj)[1]: reader.install.read_namespace(obj) for obj in found}
        with SuppressStatus(403):
            if obj := await reader.client.get(NAMESPACES.path(name=name)):
                return {name: reader.install.read_namespace(obj)}
            # Its lists would be empty, which would pass for an all-clear.
            raise UserError(f"there is no namespace {name}")
        return {}

    async def _workloads(self) -> AsyncIterator[tuple[Workload, set[SourceId]]]:
        reader = self._reader
        for kind in reader.kinds:
            async for obj in self._objects(Resource.of(kind)):
                workload = read_workload(kind, name_of(obj)[0], obj, reader.install)
                if runs_reloader_for_all(kind.template(obj)):
                    reader.note(
                        f"{workload.id} has --auto-reload-all, so Reloader also rolls workloads "
                        "that have no annotation; those are not counted under it"
                    )
                yield workload, seen_by_wave(workload, kind.template(obj))

    async def _sources(self) -> tuple[KnownSources, dict[SourceId, SourceMeta]]:
        stored, now = await self._stored_histories(), self._reader.client.clock.now()
        histories, metas, undated = {}, {}, set()
        for kind, resource in SOURCES.items():
            async for obj in self._objects(resource, METADATA_LIST):
                source = SourceId(kind, *name_of(obj))
                # Neither keeps kubectl's last-applied annotation, which can hold the values.
                metas[source] = read_meta(obj, self._reader.install)
                history = histories[source] = from_one_read(source, obj, now)
                if (kept := stored.pop(source, None)) and is_about(kept, obj):
                    histories[source] = replace(kept, managers=history.managers)
                is_undated = last_written(history.managers, None) is None
                if is_undated and await self._has_keys(source, obj):
                    undated.add(source)
        refused = [kind for kind in SOURCES if str(SOURCES[kind]) in self._audit.unread]
        return KnownSources(histories, refused, undated), metas

    async def _stored_histories(self) -> dict[SourceId, History]:
        """They settle more pods, but an audit needs neither them nor restamp."""
        reader, found = self._reader, {}
        with SuppressStatus(403, 404):
            async for obj in reader.items(SOURCE_STATUSES, reader.namespace):
                named = mapping(obj, "status", "source")
                source = SourceId(text(named, "kind"), name_of(obj)[0], text(named, "name"))
                if history := decode_history(source, mapping(obj, "status")):
                    found[source] = history
        return found

    async def _has_keys(self, source: SourceId, obj: Json) -> bool:
        """For a source whose managedFields date no key. An empty one has nothing to be old."""
        if manager_entries(obj) or entries(mapping(obj, "metadata"), "managedFields"):
            return bool(manager_entries(obj))
        with SuppressStatus(403):
            if source.kind == CONFIG_MAP and (whole := await read_source(self._reader, source)):
                return bool(whole.get("data") or whole.get("binaryData"))
        return True

    async def _objects(
        self, resource: Resource, accept: str = JSON, is_needed: bool = False
    ) -> AsyncIterator[Json]:
        reader, count = self._reader, 0
        try:
            async for page in reader.client.pages(resource.path(reader.namespace), accept=accept):
                for obj in entries(page, "items"):
                    count += 1
                    yield obj
                remaining = number(mapping(page, "metadata"), "remainingItemCount")
                self._on_page(resource.plural, count, remaining)
        except ApiError as error:
            if await reader.is_unserved(resource, error):
                return
            if is_needed or error.status != 403:
                raise
            self._audit.unread.append(str(resource))
