"""Renders the ConfigTemplates among some manifests, with no cluster."""

from collections import Counter
from collections.abc import Iterable, Sequence

from restamp.cli.manifests.hidden import encrypted_keys
from restamp.cli.manifests.loading import Manifest, refuse_misspelt
from restamp.errors import UserError
from restamp.features.templates.graph import TemplateGraph
from restamp.features.templates.syntax import TemplateError
from restamp.features.templates.template import KIND, Template, inheriting, read_template, render
from restamp.model.objects import Json
from restamp.model.source import SourceId


def templates_in(manifests: Sequence[Manifest]) -> list[Template]:
    found = (m for m in manifests if (m.group, m.kind) == (KIND.group, KIND.name))
    return [read_template(manifest.obj, manifest.namespace) for manifest in found]


def render_manifests(manifests: Sequence[Manifest]) -> list[Json]:
    """The objects that the watcher would write."""
    refuse_misspelt(manifests)
    if not (templates := templates_in(manifests)):
        raise UserError("the files hold no ConfigTemplate")
    sources = {SourceId(m.kind, m.namespace, m.name): m.obj for m in manifests if m.is_source}
    refuse_twice(f"{t.output.kind}/{t.output.namespace}/{t.output.name}" for t in templates)
    inputs = {source for template in templates for source in template.inputs}
    for m in (m for m in manifests if m.is_source and (m.kind, m.namespace, m.name) in inputs):
        if encrypted_keys(m):
            raise UserError(f"{m.located} is encrypted; decrypt it with sops")
    graph, outputs = TemplateGraph(templates), []
    for template in graph.in_order():
        try:
            graph.check_dependencies(template)
            given = {source: sources.get(source) for source in template.inputs}
            template, data = inheriting(template, given), render(template, given)
        except TemplateError as error:
            raise UserError(f"{template}: {error}") from None
        kind, namespace, name = template.output
        metadata: Json = {"name": name, "namespace": namespace}
        metadata |= {"annotations": dict(template.settings)} if template.settings else {}
        outputs.append({"apiVersion": "v1", "kind": kind, "metadata": metadata, "data": data})
        sources[template.output] = outputs[-1]
    return outputs


def refuse_twice(outputs: Iterable[str]) -> None:
    for name, count in Counter(outputs).items():
        if count > 1:
            raise UserError(f"{count} templates give {name}; rename one, or render them apart")
