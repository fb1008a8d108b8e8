"""A workload with its explanation: the stored one, or what the command can tell by itself."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from restamp.features.snapshots.rollback import brings_back_rejected
from restamp.features.stages.verification import progress_of_stamp
from restamp.features.sync_files.rules import without_effect
from restamp.features.templates.graph import TemplateGraph
from restamp.model.conditions import Condition, Reason, StatusReason
from restamp.model.installation import InstallSettings
from restamp.model.limits import LimitError
from restamp.model.objects import Json
from restamp.model.options import NamespaceOptions, WorkloadOptions
from restamp.model.source import SourceId, SourceMeta
from restamp.model.workload import Workload, WorkloadId, resolve_workload_ref
from restamp.selection.rules import Selection, Unmanaged
from restamp.selection.select import select
from restamp.selection.sources import Candidates, SourceBucket, SourceChoice, past_limit, watched
from restamp.selection.unmatched import Unmatched, about_unmatched
from restamp.selection.warnings import about_opting_in
from restamp.server.features import HOLD_RULES, about_selection, about_workload
from restamp.stamp.causes import ConfigRollout, described
from restamp.stamp.compare import State
from restamp.stamp.copies import pin_message
from restamp.stamp.observation import HoldRule, Observation
from restamp.stamp.state import NO_STATE, WorkloadState
from restamp.stamp.stored import record_or_empty
from restamp.watcher.explanation import Explanation, SourceReport, explain
from restamp.watcher.holds import held_source, unreadable, would_hold


class WorkloadReport(NamedTuple):
    workload: Workload
    obj: Json
    explanation: Explanation
    state: WorkloadState = NO_STATE
    # The explanation is the leader's, and about what is live. If not, no source's state is known.
    is_verified: bool = False

    @property
    def name(self) -> str:
        return self.workload.kubectl_name

    @property
    def is_unknown(self) -> bool:
        return not (self.is_verified or self.explanation.unmanaged)

    @property
    def last_rollout(self) -> ConfigRollout | None:
        last = record_or_empty(self.workload).rollout
        return described(last, self.state.rollouts) if last else None

    @property
    def freeze(self) -> Condition | None:
        return next((h for h in self.explanation.would_hold if h.reason == Reason.FROZEN), None)

    @property
    def is_frozen(self) -> bool:
        """A pending change that passes the freeze takes the others along."""
        changed = self.explanation.in_state(State.CHANGED)
        return bool(self.freeze) and not any(source.passes_freeze for source in changed)

    def observation(self, holds: Iterable[Condition] = ()) -> Observation:
        """As much of the watcher's as `plan` and a staged rollout's report need."""
        told, record = self.explanation, record_or_empty(self.workload)
        options = WorkloadOptions(order=told.order, progress_deadline=told.progress_deadline)
        progress = progress_of_stamp(self.workload, record, self.state)
        return Observation(
            self.workload,
            record,
            progress._replace(phase=told.phase, is_baking=told.is_baking, canary=""),
            pin_message(self.workload, record),
            Condition(StatusReason.UNMANAGED, told.unmanaged) if told.unmanaged else None,
            Selection(options=options, evicts=told.evicts),
            self.state,
            changed={s.id: s.options for s in told.in_state(State.CHANGED)},
            verifying={s.id: s.options for s in told.sources if s.is_verifying},
            keys={
                s.id: None if s.keys is None else tuple(s.keys) for s in told.sources if s.watched
            },
            missing={s.id: () for s in told.in_state(State.MISSING)},
            rejected=[source.id for source in told.sources if source.is_rejected],
            is_rejected=told.is_rejected,
            passing=frozenset(source.id for source in told.sources if source.passes_freeze),
            rejections={s.id: s.rejections for s in told.sources if s.rejections},
            holds=hold_rules([*told.would_hold, *holds]),
        )


def hold_rules(told: Iterable[Condition]) -> list[HoldRule]:
    """Rules for the holds that the server reported, plus source rules that it may have missed."""

    def always(hold: Condition) -> HoldRule:
        def rule(observation: Observation, _now: float) -> Condition | None:
            passes = not observation.passing.isdisjoint(observation.changed)
            return None if passes and hold.reason == Reason.FROZEN else hold

        return rule

    return [*map(always, told), unreadable, held_source, brings_back_rejected]


class Surroundings:
    """The sources and workloads that a command can see, indexed once for all explanations."""

    def __init__(
        self,
        metas: Mapping[SourceId, SourceMeta],
        workloads: Iterable[Workload],
        created: Collection[SourceId] = (),
    ) -> None:
        """No pattern finds the sources in `created`, since a new match is only adopted."""
        self.metas = metas
        self._buckets: dict[SourceBucket, dict[str, SourceMeta]] = {}
        for source, meta in metas.items():
            if source not in created:
                self._buckets.setdefault((source.kind, source.namespace), {})[source.name] = meta
        self._referrers: dict[WorkloadId, list[Workload]] = {}
        for workload in workloads:
            if holder := workload.template_holder:
                self._referrers.setdefault(holder, []).append(workload)

    def resolve(self, workload: Workload) -> Workload:
        return resolve_workload_ref(workload, self._referrers.get(workload.id, ()))

    def unmatched(
        self, workload: Workload, selection: Selection, install: InstallSettings
    ) -> list[Unmatched]:
        """Raises LimitError."""
        candidates = Candidates(workload, selection, (), self._buckets, install)
        choices = candidates.judge(
            {source: self.metas.get(source) for source in candidates.to_read}
        )
        return about_unmatched(workload, candidates.unmatched(self.metas), watched(choices))

    def choices(
        self,
        workload: Workload,
        selection: Selection,
        install: InstallSettings,
        recorded: Collection[SourceId] = (),
    ) -> dict[SourceId, SourceChoice]:
        """Decides whether the workload watches each source. Raises LimitError."""
        candidates = Candidates(workload, selection, recorded, self._buckets, install)
        return candidates.judge({source: self.metas.get(source) for source in candidates.to_read})


def explain_locally(
    workload: Workload,
    namespace: NamespaceOptions,
    around: Surroundings,
    install: InstallSettings,
    now: float,
    state: WorkloadState = NO_STATE,
) -> Explanation:
    """Runs the server's selection. A source that is not in `around` counts as absent."""
    workload = around.resolve(workload)
    record, warnings = record_or_empty(workload), about_workload(workload, install)
    observation = Observation(
        workload, record, progress_of_stamp(workload, record, state), state=state
    )
    selection = select(workload, namespace, install)
    if isinstance(selection, Unmanaged):
        warnings += about_opting_in(workload, namespace, install)
        return Explanation(selection.reason, notices=warnings)
    warnings += about_selection(workload, selection, install)
    try:
        choices = around.choices(workload, selection, install, record.entries)
    except LimitError as error:
        warnings = [each for each in warnings if each != str(error)]
        return explain(observation._replace(unmanaged=past_limit(error)), warnings, [])
    warnings += without_effect(workload, selection, watched(choices), install)
    observation = observation._replace(
        selection=selection,
        choices=choices,
        metas=around.metas,
        namespace=namespace,
        passing=selection.passing({source: around.metas.get(source) for source in choices}, now),
        holds=HOLD_RULES,
        hold_all=install.hold,
    )
    return explain(observation, warnings, would_hold(observation, now))


def with_inputs(report: WorkloadReport, graph: TemplateGraph) -> WorkloadReport:
    """Adds to a workload's sources the inputs that reach it through ConfigTemplates."""
    own, added = {source.id: source for source in report.explanation.sources}, []
    for output, template in graph.upstream_of(sorted(own, key=lambda name: not own[name].watched)):
        why = f"input of {template}, which feeds {output.kind}/{output.name}"
        added += [SourceReport(*i, own[output].watched, why, ["template"]) for i in template.inputs]
    sources = [*report.explanation.sources, *added]
    return report._replace(explanation=replace(report.explanation, sources=sources))
