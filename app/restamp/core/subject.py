"""A workload with its explanation, and the explanation that can be had without the webhook."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from restamp.core import notices
from restamp.core.explanation import Explanation, SourceReport, as_wait, report_sources
from restamp.core.fallback import pin_message
from restamp.core.holds import Stale, first_hold
from restamp.core.objects import Json
from restamp.core.policy import Namespace, Policy
from restamp.core.reach import progress_of_stamp
from restamp.core.record import Record, Rollout, readable_record
from restamp.core.rules import Unmanaged
from restamp.core.selection import select
from restamp.core.sources import SourceId, SourceMeta
from restamp.core.templating.template import Template, makers_among, upstream
from restamp.core.watching import Candidates, Shelf, TooManySourcesError
from restamp.core.workload import Workload


class Subject(NamedTuple):
    workload: Workload
    obj: Json
    explanation: Explanation

    @property
    def name(self) -> str:
        return f"{self.workload.kind_name.lower()}/{self.workload.id.name}"

    @property
    def last_rollout(self) -> Rollout | None:
        return _record(self.workload).rollout


def explain_unverified(
    workload: Workload,
    namespace: Namespace,
    metas: Mapping[SourceId, SourceMeta],
    policy: Policy,
    now: float,
) -> Explanation:
    """A source that is not in `metas` is taken to be absent."""
    record = _record(workload)
    progress = progress_of_stamp(workload, record)
    explanation = Explanation(
        notices=notices.about_workload(workload, policy),
        phase=progress.phase,
        phase_detail=progress.detail,
        pinned=pin_message(workload, record),
    )
    selection = select(workload, namespace, policy)
    if isinstance(selection, Unmanaged):
        explanation.unmanaged = selection.reason
        return explanation
    shelves: dict[Shelf, dict[str, SourceMeta]] = {}
    for source, meta in metas.items():
        shelves.setdefault((source.kind, source.namespace), {})[source.name] = meta
    try:
        candidates = Candidates(workload, selection, record, shelves, policy)
    except TooManySourcesError as error:
        explanation.unmanaged = str(error)
        return explanation
    verdicts = candidates.judge({source: metas.get(source) for source in candidates.to_read})
    hold = first_hold(Stale(workload, selection, record.rollout, {}, now), now)
    explanation.standing.would_wait = as_wait(hold)
    explanation.sources = report_sources(workload, verdicts, metas, None)
    return explanation


def _record(workload: Workload) -> Record:
    return readable_record(workload.record, workload.id.namespace) or Record()


def with_inputs(subject: Subject, templates: Collection[Template]) -> Subject:
    """Adds to a workload's sources the inputs that reach it through ConfigTemplates."""
    makers, added = makers_among(templates), []
    for source in subject.explanation.sources:
        if (maker := makers.get(source.id)) is None:
            continue
        for template in {t.id: t for t in (maker, *upstream(maker, makers))}.values():
            why = f"input of {template}, which feeds {source.kind}/{source.name}"
            added += [SourceReport(*i, source.watched, why, ["template"]) for i in template.inputs]
    sources = [*subject.explanation.sources, *added]
    return subject._replace(explanation=replace(subject.explanation, sources=sources))
