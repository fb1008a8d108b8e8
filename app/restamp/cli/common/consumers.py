"""Who reads one source, or another that is made from it, and what each of them has."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from restamp.cli.common.derived import Derived, through_derived
from restamp.cli.common.histories import DOES_NOT_EXIST, histories_of
from restamp.cli.common.pods import judge_pods, pods_reading
from restamp.cli.common.reader import ClusterReader
from restamp.cli.common.stages import StagedRolloutReport, staged_rollout_reports
from restamp.cli.common.statuses import Row, rows_of
from restamp.cli.common.targets import Question
from restamp.errors import SuppressStatus, UserError
from restamp.evidence.history import History
from restamp.evidence.readers import Reader, uses_by_source
from restamp.features.flagger.rules import original_of
from restamp.features.templates.graph import TemplateGraph
from restamp.kube.client import METADATA_LIST
from restamp.kube.resources import SOURCES, Resource, name_of
from restamp.model.conditions import HOLDS
from restamp.model.names import SECRET
from restamp.model.objects import Json
from restamp.model.pod import Pod
from restamp.model.source import SourceId
from restamp.model.text import listing, quoted
from restamp.model.workload import Workload
from restamp.stamp.stored import is_sealed, record_or_empty


class Findings(NamedTuple):
    """The containers that read a source, and what else delays revoking its old value."""

    # The source's history. With -A, one for each namespace that has or reads the source.
    histories: list[History]
    readers: list[Reader]
    # Outputs and copies that are not known to be made from the live source. A pod that starts
    # now could get old content from them.
    unrendered: list[SourceId]
    # The staged or ordered rollouts of the source and of the outputs made from it.
    staged_rollouts: list[StagedRolloutReport]
    # The workloads whose records have the source or one of those outputs.
    consumers: list[Row]
    # Of the source and of those outputs.
    all_histories: Mapping[SourceId, History]
    # Some workloads could not be listed, and may name the source in a list.
    lacks_workloads: bool
    # Workloads of other namespaces may watch the source, and were not looked at.
    is_shared: bool
    # The user may not get the source, so only restamp's word says which version is live.
    is_unchecked: bool = False

    @property
    def unread(self) -> list[str]:
        """The reason for each source that could not be read."""
        return [history.unknown_because for history in self.histories if history.unknown_because]

    def unread_error(self) -> UserError:
        first = next(history for history in self.histories if history.unknown_because)
        return UserError(f"{first.unknown_because} in namespace {first.source.namespace}")


async def find_readers(reader: ClusterReader, question: Question) -> Findings:
    """Finds every container that reads the source, and judges whether it has the live content."""
    now, reader = reader.client.clock.now(), replace(reader, selector="")
    question = await _with_selected(reader, question)
    graph = TemplateGraph(await reader.templates(reader.namespace, is_needed=True))
    found_workloads = await _workloads(reader)
    derived = Derived(question, graph)

    def may_be_wanted(source: SourceId) -> bool:
        return derived.is_wanted(source) or derived.is_wanted(original_of(source))

    rows = await consumers_of(reader, found_workloads, derived.is_wanted)
    workloads, reports = [workload for workload, _ in found_workloads], [row.report for row in rows]
    by_list = [r.workload for r in reports if any(map(derived.is_wanted, _only_listed(r.workload)))]
    pods = [pod async for pod in pods_reading(reader, reader.namespace, may_be_wanted, by_list)]
    derived.find_copies(workloads, pods)
    outputs = derived.sources
    if pulling := [f"pod/{pod.name}" for pod in pods if _pulls_with(pod, question)]:
        reader.note(f"not waited for: {listing(pulling)} pulls its images with {question}")
    asked = await _asked(reader, question, pods)
    # Check the outputs before reading their histories: in between, they can only get newer.
    stale = await derived.stale(reader)
    sources = {*asked, *outputs}
    histories = await histories_of(reader, [*asked, *outputs], pods)
    for source in asked:
        _refuse_unknown_keys(histories[source], question.keys)
    readers = await judge_pods(
        reader, pods, workloads, reports, histories, dict.fromkeys(asked, question.keys), now
    )
    # An output is as good as the input that has changed last.
    by_age = sorted(
        (histories[source] for source in asked),
        key=lambda h: (bool(h.unknown_because), h.live.since),
    )
    inputs = {history.source.namespace: history for history in by_age}
    observed = (
        (r.report, r.report.observation(c for c in r.conditions if c.reason in HOLDS)) for r in rows
    )
    rollouts = staged_rollout_reports(observed, now)
    waiting = {p.workload for r in rollouts.values() for p in r.consumers if p.state == "waiting"}
    stopped = {source for source, rollout in rollouts.items() if rollout.stop}
    stopped |= {s.id for r in reports for s in r.explanation.sources if s.failures}

    def completed(found: Reader) -> Reader:
        if found.source in outputs:
            # With -A, a namespace may have such a source and lack its origin.
            absent = History(found.source, unknown_because=f"{question} {DOES_NOT_EXIST}")
            origin = inputs.get(found.source.namespace, absent)
            found = through_derived(found, origin, question.keys, found.source in stale)
        awaits_turn = found.workload is not None and found.workload.id in waiting
        return found._replace(awaits_turn=awaits_turn, is_stopped=found.source in stopped)

    return Findings(
        [histories[source] for source in asked],
        sorted(map(completed, readers), key=lambda found: (found.pod.namespace, found.pod.name)),
        sorted(stale),
        [rollouts[source] for source in sorted(sources & rollouts.keys())],
        rows,
        {source: histories[source] for source in sources},
        bool(reader.refused_workloads),
        bool(reader.namespace) and any(histories[source].is_shared for source in asked),
        not reader.refused_sources.isdisjoint(sources),
    )


async def _with_selected(reader: ClusterReader, question: Question) -> Question:
    selected = set(question.selected)
    for kind, _ in question.targets if question.selector else ():
        path, params = SOURCES[kind].path(reader.namespace), {"labelSelector": question.selector}
        found = await reader.client.list_all(path, params, accept=METADATA_LIST)
        selected |= {SourceId(kind, *name_of(obj)) for obj in found}
    if question.selector and not selected:
        where = f"namespace {reader.namespace} has no" if reader.namespace else "no namespace has a"
        raise UserError(f"{where} {str(question).removeprefix('a ')}")
    return question._replace(selected=frozenset(selected))


async def _asked(reader: ClusterReader, question: Question, pods: Sequence[Pod]) -> list[SourceId]:
    """The sources in question: those that exist, and those that a pod reads."""
    asked = {
        *question.selected,
        *(s for pod in pods for s in uses_by_source(pod) if question.is_about(s)),
    }
    for kind, name in () if question.selector else question.targets:
        asked |= {SourceId(kind, where, name) for where in await reader.namespaces_with(kind, name)}
        if not any((source.kind, source.name) == (kind, name) for source in asked):
            raise UserError(f"no namespace has {kind}/{name}")
    return sorted(asked)


def _refuse_unknown_keys(history: History, keys: Collection[str]) -> None:
    """Rejects a key that the source lacks: a typo has no readers, so it would look safe."""
    present = {key for entry in history.managers for key in entry.keys}
    is_by_managers = history.managers and not history.live.has_every_key
    lacking = set(keys) - present if is_by_managers else filter(history.live.lacks, keys)
    if absent := sorted(lacking):
        name = history.source.seen_from(history.source.namespace)
        raise UserError(
            f"{name} has no key {quoted(absent[0])}; to ask about a removed key, leave out --key"
        )


async def _workloads(reader: ClusterReader) -> list[tuple[Workload, Json]]:
    with SuppressStatus(403):
        return await reader.find()
    reader.refused.add(Resource.of(reader.kinds[0]))
    reader.note("you may not list workloads, whose records would settle more pods")
    return []


def _only_listed(workload: Workload) -> set[SourceId]:
    """The sources that it watches although its pods do not name them."""
    return record_or_empty(workload).entries.keys() - {r.source for r in workload.references}


def _pulls_with(pod: Pod, question: Question) -> bool:
    return any(question.is_about(SourceId(SECRET, pod.namespace, n)) for n in pod.pull_secrets)


async def consumers_of(
    reader: ClusterReader,
    workloads: Iterable[tuple[Workload, Json]],
    is_wanted: Callable[[SourceId], bool],
) -> list[Row]:
    """The statuses of the workloads whose records have one of the sources, or may hide it."""

    def may_watch(workload: Workload) -> bool:
        return is_sealed(workload.record) or any(map(is_wanted, record_or_empty(workload).entries))

    # A status that counts has the record unsealed.
    rows = await rows_of(reader, [(w, obj) for w, obj in workloads if may_watch(w)])
    return [row for row in rows if may_watch(row.report.workload)]
