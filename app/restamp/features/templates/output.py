"""Renders a template from live reads, and writes its output. No cache keeps files or values."""

import asyncio

from restamp.cache.cluster import Cluster
from restamp.errors import ApiError
from restamp.features.templates.syntax import TemplateError
from restamp.features.templates.template import (
    KIND,
    MOST_IN_VALUES,
    MOST_KEYS,
    RENDERED_BY,
    Inputs,
    Template,
    TemplateId,
    inheriting,
    owns,
    read_template,
    refuse_foreign,
    render,
    too_many_keys,
    wanted_output,
)
from restamp.kube.client import Client
from restamp.kube.resources import SOURCES, Resource, source_path, version_of
from restamp.model.objects import Json, annotations, entries, mapping, strings
from restamp.model.options import SOURCE_PACING

# After a render of more than this many seconds, rendering pauses for as long as the render took, so
# that admissions get half of the event loop.
_COSTLY = 0.02


class LiveReader:
    def __init__(self, cluster: Cluster, is_enabled: bool) -> None:
        self._cluster, self._is_enabled = cluster, is_enabled
        self._turn = asyncio.Lock()

    async def template(self, key: TemplateId) -> Template | None:
        """Reads a template live. Uses a list request, because the chart grants no `get`."""
        path = Resource.of(KIND).path(key.namespace)
        params = {"fieldSelector": f"metadata.name={key.name}"}
        listed = (await self._cluster.client.request("GET", path, params=params)).body
        return next((read_template(obj, key.namespace) for obj in entries(listed, "items")), None)

    def refuse_unwritable(self, template: Template) -> None:
        if not self._is_enabled:
            fix = "set the chart's configTemplates.enabled"
            raise TemplateError("Disabled", f"this installation renders no templates; {fix}")
        if (kind := template.output.kind) not in self._cluster.install.source_kinds:
            raise TemplateError("BadOutput", f"resourcesToIgnore keeps restamp from any {kind}")

    async def rendered(self, template: Template) -> tuple[Template, Json]:
        """The template with the settings that it inherits, and its output's data."""
        inputs, clock = await self._inputs(template), self._cluster.clock
        async with self._turn:
            began = clock.cpu()
            try:
                return inheriting(template, inputs), render(template, inputs)
            finally:
                if (took := clock.cpu() - began) > _COSTLY:
                    await asyncio.sleep(took)

    async def _inputs(self, template: Template) -> Inputs:
        inputs, size, keys = {}, 0, 0
        for source in template.inputs:
            if source.kind not in self._cluster.install.source_kinds:
                raise TemplateError(
                    "InputMissing", f"resourcesToIgnore keeps restamp from any {source.kind}"
                )
            obj = await self._cluster.client.get(source_path(source))
            data = strings(obj or {}, "data")
            own = {k: v for k, v in annotations(obj or {}).items() if k in SOURCE_PACING}
            inputs[source] = obj and {"data": data, "metadata": {"annotations": own}}
            if (size := size + sum(map(len, data.values()))) > MOST_IN_VALUES:
                raise TemplateError("TooLarge", "its inputs are over 8 MiB together")
            if (keys := keys + len(data)) > MOST_KEYS:
                raise too_many_keys()
        return inputs


async def write_output(client: Client, template: Template, data: Json) -> Json:
    """Creates or updates the template's output, and returns it as stored."""
    output, resource = template.output, SOURCES[template.output.kind]
    path = resource.path(output.namespace, output.name)
    live = await client.get(path)
    refuse_foreign(template, live)
    wanted = wanted_output(template, data, live or {})
    if wanted == live:
        return wanted
    if live and live.get("immutable") and not _has_data(live, data):
        await client.delete(path, version_of(live))
        live, wanted = None, wanted_output(template, data, {})
    # Annotate only when writing anyway: any write makes the output look newer than its pods.
    wanted["metadata"]["annotations"] = annotations(wanted) | {RENDERED_BY: template.id.name}
    if live:
        stored = await client.replace(path, wanted)
    else:
        stored = await client.create(resource.path(output.namespace), wanted)
    if stored is None:
        raise ApiError(409, "the output was being edited")
    return stored


def _has_data(live: Json, data: Json) -> bool:
    # The API server may spell an empty byte string as null.
    stored = {key: value or "" for key, value in mapping(live, "data").items()}
    return stored == data and not live.get("binaryData")


async def remove_former_output(client: Client, template: Template) -> None:
    """Deletes the template's previous output after the output's name or kind has changed."""
    if (former := template.last_output) and former != template.output:
        path = source_path(former)
        if (live := await client.get(path)) and owns(template, live):
            await client.delete(path, version_of(live))
