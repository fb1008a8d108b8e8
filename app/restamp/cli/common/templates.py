"""How ConfigTemplates bear on the workloads that use their outputs."""

from collections.abc import Callable, Collection
from dataclasses import replace

from restamp.cli.common.report import WorkloadReport
from restamp.evidence.history import History
from restamp.evidence.readers import Reader
from restamp.evidence.rule import MARGIN, Answer, Has, UnknownReason
from restamp.features.templates.graph import TemplateGraph
from restamp.features.templates.template import PENDING, Template, input_sites, waits_for
from restamp.model.conditions import Condition
from restamp.model.objects import text
from restamp.model.source import SourceId
from restamp.watcher.explanation import SourceReport


def with_inputs(report: WorkloadReport, graph: TemplateGraph) -> WorkloadReport:
    """Adds to a workload's sources the inputs that reach it through ConfigTemplates."""
    own, added = {source.id: source for source in report.explanation.sources}, []
    for output, template in graph.upstream_of(sorted(own, key=lambda name: not own[name].watched)):
        why = f"input of {template}, which feeds {output.kind}/{output.name}"
        added += [SourceReport(*i, own[output].watched, why, ["template"]) for i in template.inputs]
    sources = [*report.explanation.sources, *added]
    return report._replace(explanation=replace(report.explanation, sources=sources))


def unobserved(report: WorkloadReport, graph: TemplateGraph) -> list[Condition]:
    """A pending condition if a template that feeds the workload has an unprocessed edit."""
    return [
        waits_for(output, template, PENDING, report.workload.id.namespace)
        for output, template in graph.upstream_of(report.explanation.watched)
        if not (template.is_observed or template.deleting)
    ][:1]


def downstream(
    graph: TemplateGraph, is_input: Callable[[SourceId], bool], keys: Collection[str]
) -> set[SourceId]:
    """The outputs that follow from these keys of some sources, through any number of templates."""
    readers = (t for t in graph.templates.values() if _reads(t, is_input, keys))
    first = {output for t in readers for output in (t.output, t.last_output or t.output)}
    return {output for output in first | graph.downstream_of(first) if not is_input(output)}


def _reads(template: Template, is_input: Callable[[SourceId], bool], keys: Collection[str]) -> bool:
    return any(
        is_input(SourceId(site.kind, template.id.namespace, site.name))
        and (not keys or site.form != "env" or text(site.selector, "key") in keys)
        for site in input_sites(template.spec)
    )


def through_template(
    reader: Reader, origin: History, keys: Collection[str], is_stale: bool
) -> Reader:
    """Converts a container's answer about a template's output into one about its input."""
    answer, output = reader.answer, reader.source.seen_from(reader.pod.namespace)
    if origin.unknown_because or is_stale:
        why = origin.unknown_because or f"{output} is not known to be rendered from the live input"
        reason = UnknownReason.UNREAD if origin.unknown_because else UnknownReason.TEMPLATE
        return reader._replace(answer=Answer(Has.UNKNOWN, why, reason))
    # The output may have changed for another input, or for an edit of its template.
    change = origin.last_change(tuple(sorted(keys)) or None)
    changed = change.time if change else 0
    is_unsure = answer.has is Has.OLD and (reader.pod.started or 0) + 1 + MARGIN > changed
    has = Has.UNKNOWN if is_unsure else answer.has
    return reader._replace(
        answer=answer._replace(has=has, evidence=f"through {output}: {answer.evidence}")
    )
