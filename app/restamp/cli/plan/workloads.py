"""The workloads and namespaces as they would be after an apply, under the server's selection."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from restamp.cli.common.reader import ClusterReader
from restamp.cli.common.report import Surroundings, WorkloadReport, explain_locally
from restamp.cli.manifests.applying import apply_manifest, merge_manifest
from restamp.cli.manifests.loading import Manifest
from restamp.cli.plan.effects import Rewrite
from restamp.cli.plan.sources import DesiredSources
from restamp.kube.resources import NAMESPACES, SOURCES
from restamp.model import names
from restamp.model.objects import Json, mapping, patched
from restamp.model.options import Mode, NamespaceOptions, SourceOptions
from restamp.model.source import SourceId, SourceMeta
from restamp.model.values import longest
from restamp.model.workload import Workload, WorkloadId, read_workload
from restamp.stamp.compare import State
from restamp.stamp.decision import decide
from restamp.stamp.digest import Key
from restamp.stamp.state import NO_STATE
from restamp.stamp.write import Write, WriteKind
from restamp.watcher.explanation import Explanation, SourceReport

# A field manager that the webhook treats as an ordinary writer: not restamp's, and not empty.
_APPLIER = "apply"
# A decision with no sources read only keeps what is stored, which takes no key.
_NO_KEY = Key(b"")


class DesiredWorkload(NamedTuple):
    """One workload after its write."""

    workload: Workload
    obj: Json
    kind: WriteKind = WriteKind.OTHER
    is_invalid: bool = False


class DesiredWorkloads:
    def __init__(
        self, reader: ClusterReader, reports: Sequence[WorkloadReport], sources: DesiredSources
    ) -> None:
        self._reader, self._sources = reader, sources
        self._live = {report.workload.id: report for report in reports}
        self._desired: dict[WorkloadId, DesiredWorkload] = {}
        self._namespaces: dict[str, Json] = {}
        self._new_namespaces: dict[str, Json] = {}
        self._around: dict[str, Surroundings] = {}

    async def apply_namespace(self, manifest: Manifest) -> None:
        live = await self._namespace(manifest.name)
        self._new_namespaces[manifest.name] = apply_manifest(live, manifest.obj)

    def apply(self, key: WorkloadId, manifest: Manifest) -> None:
        install = self._reader.install
        if (live := self._live.get(key)) is None:
            workload = read_workload(key.kind, key.namespace, manifest.obj, install)
            self._desired[key] = DesiredWorkload(workload, manifest.obj, WriteKind.CREATE)
        elif (
            after := merge_manifest(live.obj, manifest.obj, key.kind.is_always_served)
        ) != live.obj:
            write = Write(key.kind, key.namespace, live.obj, after, install, _NO_KEY, _APPLIER)
            after = patched(after, decide(write, None).patch)
            workload = read_workload(key.kind, key.namespace, after, install)
            workload = replace(workload, record=workload.record and live.workload.record)
            is_invalid = key.kind.refuses_update(live.obj, after)
            self._desired[key] = DesiredWorkload(workload, after, write.kind, is_invalid)

    async def outcomes(self) -> list[tuple[WorkloadReport, Rewrite]]:
        keys = sorted({*self._live, *self._desired}, key=lambda k: (k.namespace, k.kind, k.name))
        # A workload's annotations also apply to the workload that its `workloadRef` names.
        holders = {desired.workload.template_holder for desired in self._desired.values()}
        return [await self._outcome(key, key in holders) for key in keys]

    async def _outcome(self, key: WorkloadId, is_holder: bool) -> tuple[WorkloadReport, Rewrite]:
        live, namespaces = self._live.get(key), {key.namespace, self._reader.install.own_namespace}
        is_affected = (
            key in self._desired
            or is_holder
            or not namespaces.isdisjoint(self._new_namespaces)
            or any(s.id in self._sources.new_metas for s in self._live[key].explanation.sources)
        )
        desired = self._desired.get(key) or DesiredWorkload(*self._live[key][:2])
        report = await self._report(live, desired) if is_affected else self._live[key]
        references, watched = [*report.workload.references], {*report.explanation.watched}
        if not desired.kind.has_new_template:
            # The leader reports a missing source that is not watched only once a change waits.
            may_roll = not watched.isdisjoint(self._sources.edits)
            references = [r for r in references if may_roll and r.source not in watched]
        lacking = await self._sources.lacking(references)
        return report, Rewrite(live, desired.kind, lacking, is_invalid=desired.is_invalid)

    async def _report(
        self, live: WorkloadReport | None, desired: DesiredWorkload
    ) -> WorkloadReport:
        name, state = desired.workload.id.namespace, live.state if live else NO_STATE
        namespace, around = await self._options(name), await self._surroundings(name)
        if live and not self._namespaces[name] and name not in self._new_namespaces:
            mode = Mode.ANNOTATED if live.explanation.unmanaged else Mode.ALL
            namespace = NamespaceOptions(mode, is_called=True)  # it may not be read
        now = self._reader.client.clock.now()
        told = explain_locally(
            desired.workload, namespace, around, self._reader.install, now, state
        )
        if live:
            told = _with_live_states(told, live)
            # The installation's own freeze is on a namespace that few may read.
            home = self._reader.install.own_namespace
            if (
                live.freeze
                and f"namespace {name}" not in live.freeze.message
                and home not in self._new_namespaces
            ):
                told.would_hold.insert(0, live.freeze)
                passing = {source.id for source in live.explanation.sources if source.passes_freeze}
                told.sources = [replace(s, passes_freeze=s.id in passing) for s in told.sources]
        workload = around.resolve(desired.workload)
        return WorkloadReport(workload, desired.obj, told, state, bool(live and live.is_verified))

    async def _options(self, name: str) -> NamespaceOptions:
        """The namespace's settings after the apply."""
        install, live = self._reader.install, await self._namespace(name)
        metadata = mapping(self._new_namespaces.get(name, live), "metadata") | {"name": name}
        options = install.read_namespace({"metadata": metadata})
        if name != (own := install.own_namespace) and own in self._new_namespaces:
            return options._replace(
                freeze=longest(options.freeze, (await self._options(own)).freeze)
            )
        return options

    async def _namespace(self, name: str) -> Json:
        if name not in self._namespaces:
            if_refused = f"you may not read namespace {name}, so its settings are unknown"
            path = NAMESPACES.path(name=name)
            self._namespaces[name] = await self._reader.get_or_note(path, if_refused)
        return self._namespaces[name]

    async def _surroundings(self, name: str) -> Surroundings:
        """With the sources' settings after the apply. Their content is compared later."""
        if name not in self._around:
            listed, sources = await self._reader.source_metas(name), self._sources
            unseen = {
                source.id: meta
                for key, report in self._live.items()
                for source in (report.explanation.sources if key.namespace == name else ())
                if source.namespace != name or SOURCES.get(source.kind) in self._reader.refused
                if (meta := _as_judged(source, name))
            }
            workloads = {key: each.workload for key, each in (self._live | self._desired).items()}
            metas, created = unseen | listed | sources.new_metas, sources.created - unseen.keys()
            self._around[name] = Surroundings(metas, workloads.values(), created)
        return self._around[name]


def _as_judged(source: SourceReport, namespace: str) -> SourceMeta | None:
    """For a source that the user cannot see: settings that give the leader's choice."""
    if source.watched:
        given = {"trigger": "true", "allow-namespaces": namespace}
    elif source.is_unwatched and source.namespace == namespace:
        given = {} if source.lacks_mark else {"ignore": "true"}
    else:
        return None
    settings = {names.PREFIX + setting: value for setting, value in given.items()}
    return SourceMeta("", SourceOptions.parse(settings | source.settings))


def _with_live_states(told: Explanation, live: WorkloadReport) -> Explanation:
    """Adds what only the leader knows: how each source stands against the record."""
    known: dict[SourceId, SourceReport] = {s.id: s for s in live.explanation.sources}
    lapses, here = live.state.lapses or {}, live.workload.id.namespace
    for source in told.sources:
        if (was := known.pop(source.id, None)) and was.watched == source.watched:
            source.state, source.awaited = was.state, was.awaited
            source.is_rejected = was.is_rejected
            if source.key_list and source.key_list == was.key_list:
                source.keys = was.keys
        elif source.watched and (lapse := lapses.get(source.id.seen_from(here))) and lapse.entry:
            source.state = State.GONE  # it may have changed while it was not watched
    classes = [source for source in known.values() if source.kind == names.PROVIDER_CLASS]
    return replace(told, sources=[] if told.unmanaged else [*told.sources, *classes])
