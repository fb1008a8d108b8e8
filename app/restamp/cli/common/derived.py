"""The sources that are made from the one in question: the outputs of ConfigTemplates."""

from collections.abc import (
    Callable,
    Collection,
)

from restamp.cli.common.histories import read_source
from restamp.cli.common.reader import ClusterReader
from restamp.errors import SuppressStatus
from restamp.evidence.history import History
from restamp.evidence.readers import Reader
from restamp.evidence.rule import MARGIN, Answer, Has, UnknownReason
from restamp.features.templates.graph import TemplateGraph
from restamp.features.templates.syntax import TemplateError
from restamp.features.templates.template import Template, input_sites, render
from restamp.model.objects import text
from restamp.model.source import SourceId, fingerprints


async def is_rendered(reader: ClusterReader, graph: TemplateGraph, output: SourceId) -> bool:
    """Whether an output matches its live inputs, found by rendering the template locally."""
    template = graph.maker(output)
    with SuppressStatus(403):
        stored = await read_source(reader, output)
        if template is None or stored is None or template.output != output:
            return stored is None
        inputs = {source: await read_source(reader, source) for source in template.inputs}
        try:
            rendered = fingerprints(output.kind, {"data": render(template, inputs)})
        except TemplateError:
            return False
        return rendered == fingerprints(output.kind, stored)
    reader.note(f"you may not get the inputs and output of {template}, which would settle it")
    return False


def outputs_of(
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


def through_output(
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
