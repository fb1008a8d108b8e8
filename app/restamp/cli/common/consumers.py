"""Who reads one source, directly or through ConfigTemplates, and what each of them has."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from restamp.cli.common.pods import (
    ask_consumers,
    evidence_by_source,
    histories_of,
    judge_pods,
    pods_reading,
    read_source,
)
from restamp.cli.common.reader import READ_ONLY, ClusterReader
from restamp.cli.common.stages import StagedRolloutReport, is_baking_for, staged_rollout_reports
from restamp.cli.common.templates import downstream, through_template
from restamp.errors import ApiError, UserError
from restamp.evidence.history import History
from restamp.evidence.readers import Reader
from restamp.features.templates.graph import TemplateGraph
from restamp.features.templates.syntax import TemplateError
from restamp.features.templates.template import render
from restamp.model.source import SourceId, fingerprints
from restamp.model.text import quoted
from restamp.model.workload import Workload

_NO_PATCH = (
    "you may not patch workloads here, so restamp cannot be asked about its records; that would "
    "settle pods whose keys were left alone by the source's last write"
)


class Question(NamedTuple):
    """The source that a command asks about, in any namespace, and optionally some of its keys."""

    kind: str
    name: str
    # Empty means all keys.
    keys: Collection[str] = ()

    def is_about(self, source: SourceId) -> bool:
        return (source.kind, source.name) == self[:2]

    def __str__(self) -> str:
        return f"{self.kind}/{self.name}"


class Findings(NamedTuple):
    """The containers that read a source, and what else delays revoking its old value."""

    # The source's history. With -A, one for each namespace that has or reads the source.
    histories: list[History]
    readers: list[Reader]
    # ConfigTemplate outputs not known to be rendered from the live source. A pod that starts
    # now could get old content from them.
    unrendered: list[SourceId]
    # The staged or ordered rollouts of the source and of the outputs made from it.
    staged_rollouts: list[StagedRolloutReport]
    # Consumers whose rollout for the source may still fail and go back to the old value.
    unbaked: list[Workload]

    @property
    def unread(self) -> list[str]:
        """The reason for each source that could not be read."""
        return [history.unknown_because for history in self.histories if history.unknown_because]

    def unread_error(self) -> UserError:
        first = next(history for history in self.histories if history.unknown_because)
        return UserError(f"{first.unknown_because} in namespace {first.source.namespace}")


async def find_readers(reader: ClusterReader, question: Question) -> Findings:
    """Finds every container that reads the source, and judges whether it has the live content."""
    now = reader.client.clock.now()
    graph = TemplateGraph(await reader.templates(reader.namespace, is_needed=True))
    outputs = downstream(graph, question.is_about, question.keys)
    wanted = pods_reading(reader, reader.namespace, lambda s: question.is_about(s) or s in outputs)
    pods = [pod async for pod in wanted]
    holding = await reader.namespaces_with(question.kind, question.name)
    places = {*holding, *(pod.namespace for pod in pods)}
    asked = [SourceId(question.kind, namespace, question.name) for namespace in sorted(places)]
    # Check the outputs before reading their histories: in between, they can only get newer.
    stale = {o for o in outputs if not await _is_rendered(reader, graph, o)}
    workloads, sources = await _workloads_in(reader, places), {*asked, *outputs}
    reports = await ask_consumers(reader, workloads, sources)
    if reader.is_read_only:
        reader.notes.pop(READ_ONLY, None)
        reader.note(_NO_PATCH)
    histories = await histories_of(reader, [*asked, *outputs], pods, evidence_by_source(reports))
    for source in asked:
        _refuse_unknown_keys(histories[source], question.keys)
    readers = await judge_pods(
        reader, pods, workloads, reports, histories, dict.fromkeys(asked, question.keys), now
    )
    inputs = {source.namespace: histories[source] for source in asked}
    readers = [
        through_template(found, inputs[found.pod.namespace], question.keys, found.source in stale)
        if found.source in outputs
        else found
        for found in readers
    ]
    readers.sort(key=lambda found: (found.pod.namespace, found.pod.name))
    rollouts = staged_rollout_reports(((report, report.observation()) for report in reports), now)
    waiting = {p.workload for r in rollouts.values() for p in r.consumers if p.state == "waiting"}
    readers = [
        r._replace(awaits_turn=True) if r.workload and r.workload.id in waiting else r
        for r in readers
    ]
    return Findings(
        [histories[source] for source in asked],
        readers,
        sorted(stale),
        [rollouts[source] for source in sorted(sources & rollouts.keys())],
        [report.workload for report in reports if is_baking_for(report.workload, sources)],
    )


def _refuse_unknown_keys(history: History, keys: Collection[str]) -> None:
    """Rejects a key that the source lacks: a typo has no readers, so it would look safe."""
    present = {key for entry in history.managers for key in entry.keys}
    if history.managers and (absent := sorted(set(keys) - present)):
        name = history.source.seen_from(history.source.namespace)
        raise UserError(
            f"{name} has no key {quoted(absent[0])}; to ask about a removed key, leave out --key"
        )


async def _workloads_in(reader: ClusterReader, namespaces: Collection[str]) -> list[Workload]:
    """Lists these namespaces' workloads. A 403 only adds a note, as it only costs evidence."""
    found = []
    for namespace in sorted(namespaces):
        try:
            found += [w for w, _ in await replace(reader, namespace=namespace).find()]
        except ApiError as error:
            if error.status != 403:
                raise
            reader.note("you may not list workloads, whose records would settle more pods")
    return found


async def _is_rendered(reader: ClusterReader, graph: TemplateGraph, output: SourceId) -> bool:
    """Whether an output matches its live inputs, found by rendering the template locally."""
    template = graph.maker(output)
    try:
        stored = await read_source(reader, output)
        if template is None or stored is None or template.output != output:
            return stored is None
        inputs = {source: await read_source(reader, source) for source in template.inputs}
        rendered = fingerprints(output.kind, {"data": render(template, inputs)})
    except TemplateError:
        return False
    except ApiError as error:
        if error.status != 403:
            raise
        reader.note(f"you may not get the inputs and output of {template}, which would settle it")
        return False
    return rendered == fingerprints(output.kind, stored)
