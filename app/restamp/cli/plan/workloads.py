"""The workloads and namespaces as they would be after an apply. Writes only dry runs."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from restamp.cli.common.reader import ClusterReader, explanation_in
from restamp.cli.common.report import Surroundings, WorkloadReport
from restamp.cli.manifests.applying import apply_manifest, merge_manifest, merge_patch
from restamp.cli.manifests.loading import Manifest
from restamp.cli.plan.effects import Rewrite
from restamp.cli.plan.guessing import Situation, adjust_explanation, apply_source_settings
from restamp.cli.plan.sources import DesiredSources
from restamp.errors import ApiError
from restamp.kube.resources import NAMESPACES, path_of
from restamp.model import names
from restamp.model.objects import Json, mapping, patched
from restamp.model.options import NamespaceOptions
from restamp.model.values import longest
from restamp.model.workload import Workload, WorkloadId, read_workload
from restamp.stamp.decision import decide
from restamp.stamp.request import TouchRequest
from restamp.stamp.write import Write, WriteKind
from restamp.webhook.explanation import Explanation

# A field manager that the webhook treats as an ordinary writer: not restamp's, and not empty.
_APPLIER = "apply"
_AT_ONCE = 8


class DesiredWorkload(NamedTuple):
    """One workload after its write."""

    workload: Workload
    obj: Json
    kind: WriteKind = WriteKind.OTHER
    # The webhook's explanation, based on the live sources and namespace.
    answer: Explanation | None = None


class DesiredWorkloads:
    def __init__(
        self, reader: ClusterReader, reports: Sequence[WorkloadReport], sources: DesiredSources
    ) -> None:
        self._reader, self._sources = reader, sources
        self._live = {report.workload.id: report for report in reports}
        self._desired: dict[WorkloadId, DesiredWorkload] = {}
        self._invalid: set[WorkloadId] = set()
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._namespaces: dict[str, Json] = {}
        self._new_namespaces: dict[str, Json] = {}
        self._around: dict[str, tuple[Surroundings, Surroundings]] = {}

    async def apply_namespace(self, manifest: Manifest) -> None:
        live = await self._namespace(manifest.name)
        self._new_namespaces[manifest.name] = apply_manifest(live, manifest.obj)

    async def apply(self, key: WorkloadId, manifest: Manifest) -> None:
        install = self._reader.install
        if (live := self._live.get(key)) is None:
            workload = read_workload(key.kind, key.namespace, manifest.obj, install)
            self._desired[key] = DesiredWorkload(workload, manifest.obj, WriteKind.CREATE)
            return
        after, answer = merge_manifest(live.obj, manifest.obj, key.kind.is_always_served), None
        if not (patch := merge_patch(live.obj, after)):
            return
        async with self._slots:
            reply = await self._dry_run(key, patch)
        if reply:
            # The reply includes the API server's defaults and other webhooks' mutations.
            after = reply | {"metadata": after["metadata"]}
            if names.EXPLANATION not in live.workload.options.given:
                answer = explanation_in(reply)
        write = Write(key.kind, key.namespace, live.obj, after, install, _APPLIER)
        after = patched(after, decide(write, None).patch)
        workload = read_workload(key.kind, key.namespace, after, install)
        self._desired[key] = DesiredWorkload(workload, after, write.kind, answer)

    async def outcomes(self) -> list[tuple[WorkloadReport, Rewrite]]:
        keys = sorted({*self._live, *self._desired}, key=lambda k: (k.namespace, k.kind, k.name))
        # A workload's annotations also apply to the workload that its `workloadRef` names.
        holders = {desired.workload.template_holder for desired in self._desired.values()}
        return [await self._outcome(key, key in holders) for key in keys]

    async def _outcome(self, key: WorkloadId, is_holder: bool) -> tuple[WorkloadReport, Rewrite]:
        sources, live = self._sources, self._live.get(key)
        namespaces = {key.namespace, self._reader.install.own_namespace}
        is_in_new_namespace = not namespaces.isdisjoint(self._new_namespaces)
        if live and not (key in self._desired or is_holder or is_in_new_namespace):
            report, rewrite = live, Rewrite(live)
        else:
            desired = self._desired.get(key) or DesiredWorkload(*self._live[key][:2])
            report, rewrite = await self._report(live, desired), Rewrite(live, desired.kind)
        if rewrite.kind.has_new_template:
            rewrite = rewrite._replace(lacking=await sources.lacking(report.workload.references))
        elif sources.new_metas:
            namespace, metas = (await self._options(key.namespace))[1], sources.new_metas
            report = apply_source_settings(
                report, sources.old_metas, metas, namespace, self._reader.install
            )
        return report, rewrite._replace(is_invalid=key in self._invalid)

    async def _report(
        self, live: WorkloadReport | None, desired: DesiredWorkload
    ) -> WorkloadReport:
        install, now = self._reader.install, self._reader.client.clock.now()
        namespaces = await self._options(desired.workload.id.namespace)
        around = await self._surroundings(desired.workload.id.namespace)
        new = Situation(desired.workload, namespaces[1], around[1])
        if live is None:
            return WorkloadReport(desired.workload, desired.obj, new.explain(install, now))
        old = Situation(
            desired.workload if desired.answer else live.workload, namespaces[0], around[0]
        )
        explanation = adjust_explanation(desired.answer or live.explanation, old, new, install, now)
        # A dry run has a generation that no controller has seen, so its progress says nothing.
        was, workload = around[0].resolve(live.workload), around[1].resolve(desired.workload)
        progress = workload.progress
        if was.progress == progress:
            progress = live.observation().progress
        explanation = replace(explanation.with_progress(progress), doubts=[])
        return WorkloadReport(workload, desired.obj, explanation)

    async def _dry_run(self, key: WorkloadId, patch: Json) -> Json | None:
        if self._reader.is_read_only and not self._live[key].explanation.is_verified:
            return None
        try:
            client = self._reader.client
            return (
                await client.touch(path_of(key), TouchRequest.EXPLAIN, dry_run=True, patch=patch)
            ).body
        except ApiError as error:
            if error.status in (0, 401):
                raise
            self._invalid |= {key} if error.status in (400, 422) else set()
            # Leave out the API server's message, which may quote values.
            note = f"a dry run of the new {key} was refused with HTTP {error.status}"
            self._reader.note(f"{note}; kubectl apply --dry-run=server says why")
            return None

    async def _options(self, name: str) -> tuple[NamespaceOptions, NamespaceOptions]:
        """The namespace's settings before and after the apply."""
        install, live = self._reader.install, await self._namespace(name)
        named = {"name": name}
        old, new = (
            install.read_namespace({"metadata": mapping(obj, "metadata") | named})
            for obj in (live, self._new_namespaces.get(name, live))
        )
        if name != (own := install.own_namespace) and own in self._new_namespaces:
            everywhere = await self._options(own)
            old = old._replace(freeze=longest(old.freeze, everywhere[0].freeze))
            new = new._replace(freeze=longest(new.freeze, everywhere[1].freeze))
        return old, new

    async def _namespace(self, name: str) -> Json:
        if name not in self._namespaces:
            try:
                found = await self._reader.client.get(NAMESPACES.path(name=name))
                self._namespaces[name] = found or {}
            except ApiError as error:
                if error.status != 403:
                    raise
                self._namespaces[name] = {}
                self._reader.note(f"you may not read namespace {name}, so its settings are unknown")
        return self._namespaces[name]

    async def _surroundings(self, name: str) -> tuple[Surroundings, Surroundings]:
        """The surroundings before and after. Both have the live sources; edits apply later."""
        if name not in self._around:
            metas = await self._reader.source_metas(name)
            old = {key: report.workload for key, report in self._live.items()}
            new = old | {key: desired.workload for key, desired in self._desired.items()}
            self._around[name] = (
                Surroundings(metas, old.values()),
                Surroundings(metas, new.values()),
            )
        return self._around[name]
