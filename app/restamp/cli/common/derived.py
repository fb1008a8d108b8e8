"""The sources that are made from those in question: templates' outputs, and Flagger's copies."""

from collections.abc import Callable, Collection, Iterable

from restamp.cli.common.histories import read_source
from restamp.cli.common.reader import ClusterReader
from restamp.cli.common.targets import Question
from restamp.errors import SuppressStatus
from restamp.evidence.history import MARGIN, History
from restamp.evidence.readers import Reader
from restamp.evidence.rule import Answer, Has, UnknownReason
from restamp.features.flagger.rules import primary_copies
from restamp.features.templates.graph import TemplateGraph
from restamp.features.templates.syntax import TemplateError
from restamp.features.templates.template import Template, input_sites, render
from restamp.model.objects import mapping, text
from restamp.model.pod import Pod
from restamp.model.source import SourceId, fingerprints
from restamp.model.workload import Workload


class Derived:
    def __init__(self, question: Question, graph: TemplateGraph) -> None:
        self._question, self._graph = question, graph
        self._outputs = _outputs_of(graph, question.is_about, question.keys)
        self._copies: dict[SourceId, SourceId] = {}

    @property
    def sources(self) -> set[SourceId]:
        return {*self._outputs, *self._copies}

    def is_wanted(self, source: SourceId) -> bool:
        """Whether it is in question, or an output that is made from one that is."""
        return self._question.is_about(source) or source in self._outputs

    def find_copies(self, workloads: Iterable[Workload], pods: Iterable[Pod]) -> None:
        self._copies = {
            copy: origin
            for copy, origin in primary_copies(workloads, pods).items()
            if self.is_wanted(origin) and not self.is_wanted(copy)
        }

    async def stale(self, reader: ClusterReader) -> set[SourceId]:
        """Those that are not known to be made from the live content."""
        stale = {o for o in self._outputs if not await _is_rendered(reader, self._graph, o)}
        for copy, origin in self._copies.items():
            if origin in stale or not await _is_copy_of(reader, copy, origin):
                stale.add(copy)
        return stale


async def _is_copy_of(reader: ClusterReader, copy: SourceId, origin: SourceId) -> bool:
    with SuppressStatus(403):
        copied, live = [await read_source(reader, source) or {} for source in (copy, origin)]
        return mapping(copied, "data") == mapping(live, "data")  # Flagger copies no binaryData
    reader.note(f"you may not get {copy.seen_from('')} and its original, which would settle it")
    return False


async def _is_rendered(reader: ClusterReader, graph: TemplateGraph, output: SourceId) -> bool:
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


def _outputs_of(
    graph: TemplateGraph, is_input: Callable[[SourceId], bool], keys: Collection[str]
) -> set[SourceId]:
    """The outputs that follow from these keys of some sources, through any number of templates."""
    readers = (t for t in graph.templates.values() if _reads(t, is_input, keys))
    first = {output for t in readers for output in t.outputs}
    return {output for output in first | graph.downstream_of(first) if not is_input(output)}


def _reads(template: Template, is_input: Callable[[SourceId], bool], keys: Collection[str]) -> bool:
    return any(
        is_input(SourceId(site.kind, template.id.namespace, site.name))
        and (not keys or site.form != "env" or text(site.selector, "key") in keys)
        for site in input_sites(template.spec)
    )


def through_derived(
    reader: Reader, origin: History, keys: Collection[str], is_stale: bool
) -> Reader:
    """Converts a container's answer about a derived source into one about its origin."""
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
