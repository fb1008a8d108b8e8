"""Tells the commands whether outputs match what their templates would render now.

The check compares content, so any replica can answer, with or without a leader.
"""

import asyncio
from collections.abc import Mapping
from itertools import islice

from restamp.cache.cluster import Cluster
from restamp.cache.views import View
from restamp.features.templates.cache import TemplateCache
from restamp.features.templates.graph import DependencyError
from restamp.features.templates.output import LiveReader, is_up_to_date
from restamp.features.templates.syntax import TemplateError
from restamp.features.templates.template import (
    PENDING,
    ForeignOutputError,
    Template,
    TemplateId,
    refuse_foreign,
    waits_for,
)
from restamp.kube.resources import version_of
from restamp.model.conditions import Condition, StatusReason
from restamp.model.objects import text
from restamp.model.source import SourceId
from restamp.stamp.observation import Observation

# Each render may hold 8 MiB of values.
_RENDERS_AT_ONCE = 2
_TEMPLATES_A_READ = 20


class OutputCheck:
    def __init__(self, cluster: Cluster, templates: TemplateCache, reader: LiveReader) -> None:
        self._kinds, self._graph = cluster.install.source_kinds, templates.graph
        self._client, self._reader = cluster.client, reader
        self._slots = asyncio.Semaphore(_RENDERS_AT_ONCE)
        # Each template's last result, with the versions of the objects that it was computed from.
        self._known: dict[TemplateId, tuple[object, Condition | None]] = {}
        templates.listeners.append(self._forget)

    async def unknown(self, observation: Observation, view: View) -> list[Condition]:
        """Returns a condition for the first failing or outdated template behind a watched source.

        `view` must be the view through which the workload's sources were read.
        """
        feeders = self._graph.upstream_of(observation.watched)
        while batch := list(islice(feeders, _TEMPLATES_A_READ)):
            named = {s for _, t in batch for s in (t.output, *t.inputs) if s.kind in self._kinds}
            metas = await view.metas(sorted(named))
            versions = {source: meta.version for source, meta in metas.items() if meta}
            for output, template in batch:
                if why := await self._condition(template, versions):
                    return [waits_for(output, template, why, observation.workload.id.namespace)]
        return []

    async def _condition(
        self, template: Template, versions: Mapping[SourceId, str]
    ) -> Condition | None:
        if template.deleting:
            return None
        if template.last_output and template.is_failing:
            return _failing(text(template.condition, "message"))
        if template.last_output not in (None, template.output):
            return PENDING
        basis = (
            template.spec_version,
            [versions.get(s) for s in (template.output, *template.inputs)],
        )
        if (known := self._known.get(template.id)) and known[0] == basis:
            return known[1]
        async with self._slots:
            if (known := self._known.get(template.id)) and known[0] == basis:
                return known[1]
            if not (live := await self._reader.template(template.id)):
                return PENDING
            read: dict[SourceId, str] = {}
            try:
                condition = await self._compare(live, read)
            except DependencyError as error:
                return _failing(str(error))  # not cached: the fix may be in another template
            has_changed = any(versions.get(source, "") != read[source] for source in read)
            if has_changed or live.spec_version != template.spec_version:
                return PENDING
            if template.id in self._graph.templates:
                self._known[template.id] = basis, condition
            return condition

    async def _compare(self, template: Template, read: dict[SourceId, str]) -> Condition | None:
        output = template.output
        stored = await self._reader.source(output) if output.kind in self._kinds else None
        read[output] = version_of(stored or {})
        try:
            refuse_foreign(template, stored)
            self._graph.check_dependencies(template)
            self._reader.refuse_unwritable(template)
            data = await self._reader.data(template, read)
        except DependencyError:
            raise
        except TemplateError as error:
            return None if isinstance(error, ForeignOutputError) else _failing(str(error))
        is_fresh = stored and await is_up_to_date(self._client, template, data, stored)
        return None if is_fresh else PENDING

    def _forget(self, key: TemplateId, before: Template | None) -> None:
        self._known.pop(key, None)


def _failing(why: str) -> Condition:
    return Condition(StatusReason.TEMPLATE_FAILING, why)
