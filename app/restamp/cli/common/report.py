"""A workload with the webhook's explanation, and the `Observation` that follows from them."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from restamp.features.eviction.rules import EVICT
from restamp.features.jobs.rules import RUN
from restamp.features.snapshots.rollback import brings_back_rejected
from restamp.features.stages.verification import progress_of_stamp
from restamp.features.sync_files.rules import without_effect
from restamp.model.conditions import HOLDS, Condition, Reason, StatusReason
from restamp.model.installation import InstallSettings
from restamp.model.kind import Phase, Progress
from restamp.model.limits import LimitError
from restamp.model.objects import Json
from restamp.model.options import NamespaceOptions, WorkloadOptions
from restamp.model.source import SourceId, SourceMeta
from restamp.model.workload import Workload, WorkloadId, resolve_workload_ref
from restamp.selection.rules import Selection, Unmanaged
from restamp.selection.select import select
from restamp.selection.sources import Candidates, SourceBucket, SourceChoice, past_limit, watched
from restamp.selection.warnings import about_opting_in
from restamp.server.features import HOLD_RULES, about_selection, about_workload
from restamp.stamp.compare import State
from restamp.stamp.copies import pin_message
from restamp.stamp.observation import RECORD, ROLL, HoldRule, Observation, Step, StepKind
from restamp.stamp.record import Rollout, record_or_empty
from restamp.watcher.holds import held_source, holds_on, unreadable
from restamp.webhook.explanation import Explanation, report_sources

# The webhook's answer shows whether these reasons apply, so Events about them are ignored.
_EVIDENT = HOLDS | {Reason.SOURCE_MISSING, Reason.STAMPED_NOT_ROLLED, Reason.ROLLOUT_FAILED}
_OF_EVICTIONS = (Reason.EVICTION_BLOCKED, Reason.EVICTION_STOPPED, Reason.HELD, Reason.FROZEN)


class WorkloadReport(NamedTuple):
    workload: Workload
    obj: Json
    explanation: Explanation

    @property
    def name(self) -> str:
        return self.workload.kubectl_name

    @property
    def last_rollout(self) -> Rollout | None:
        return record_or_empty(self.workload).rollout

    @property
    def spared(self) -> int:
        return record_or_empty(self.workload).notes.spared

    @property
    def freeze(self) -> Condition | None:
        holds = self.explanation.standing.would_hold
        return next((hold for hold in holds if hold.reason == Reason.FROZEN), None)

    def observation(self, last_event: Condition | None = None) -> Observation:
        explanation, standing = self.explanation, self.explanation.standing
        waiting, why_not = standing.waiting, explanation.unmanaged
        is_hold = waiting and waiting.reason in HOLDS
        # Only the leader knows why its touches fail. If a follower answered, use the Event.
        event = last_event if last_event and last_event.reason not in _EVIDENT else None
        failure = event if is_hold else waiting or event
        is_of_job = failure and failure.reason == Reason.JOB_NOT_STARTED
        failed = (ROLL, RECORD, *[RUN] * bool(is_of_job))
        changed = explanation.in_state(State.CHANGED)
        is_unfinished = explanation.phase is not Phase.DONE and not changed
        is_evicting = last_event and last_event.reason in _OF_EVICTIONS and is_unfinished
        known_holds = [*standing.would_hold, *([waiting] if waiting and is_hold else [])]
        record, steps = record_or_empty(self.workload), []
        if is_evicting and explanation.evicts:
            steps.append(Step(EVICT, StepKind.REPLACES_PODS, None, trouble=last_event))
        if record.run and not why_not:
            steps.append(Step(RUN, StepKind.AFTER_RECORDING))
        options = WorkloadOptions(
            order=explanation.order, progress_deadline=explanation.progress_deadline
        )
        return Observation(
            self.workload,
            record,
            self._progress(),
            explanation.pinned,
            Condition(StatusReason.UNMANAGED, why_not) if why_not else None,
            Selection(options=options, evicts=explanation.evicts),
            changed={s.id: s.options for s in changed},
            verifying={s.id: s.options for s in explanation.sources if s.is_tried},
            listed_keys={
                s.id: tuple(s.keys)
                for s in explanation.sources
                if s.key_list and s.keys is not None
            },
            missing={s.id: () for s in explanation.in_state(State.MISSING)},
            rejected=[source.id for source in explanation.sources if source.is_rejected],
            is_rejected=explanation.is_rejected,
            unknown=explanation.doubts,
            # No change to a source is noticed until it is recorded.
            needs_recording=bool(failure and explanation.in_state(State.NEW)),
            holds=hold_rules(known_holds),
            steps=steps,
            failures=dict.fromkeys(failed, failure) if failure else {},
            is_verified=explanation.is_verified,
            last_event=last_event,
        )

    def _progress(self) -> Progress:
        told = self.explanation
        return self.workload.progress._replace(
            phase=told.phase, detail=told.phase_detail, canary="", is_baking=told.is_baking
        )


def hold_rules(told: Iterable[Condition]) -> list[HoldRule]:
    """Rules for the holds that the server reported, plus source rules that it may have missed."""

    def always(hold: Condition) -> HoldRule:
        return lambda _observation, _now: hold

    return [*map(always, told), unreadable, held_source, brings_back_rejected]


class Surroundings:
    """The sources and workloads that a command can see, indexed once for all explanations."""

    def __init__(self, metas: Mapping[SourceId, SourceMeta], workloads: Iterable[Workload]) -> None:
        self.metas = metas
        self._buckets: dict[SourceBucket, dict[str, SourceMeta]] = {}
        for source, meta in metas.items():
            self._buckets.setdefault((source.kind, source.namespace), {})[source.name] = meta
        self._referrers: dict[WorkloadId, list[Workload]] = {}
        for workload in workloads:
            if holder := workload.template_holder:
                self._referrers.setdefault(holder, []).append(workload)

    def resolve(self, workload: Workload) -> Workload:
        return resolve_workload_ref(workload, self._referrers.get(workload.id, ()))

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


def explain_unverified(
    workload: Workload,
    namespace: NamespaceOptions,
    around: Surroundings,
    install: InstallSettings,
    now: float,
) -> Explanation:
    """Explains a workload without the webhook. A source not in `around` counts as absent."""
    workload, metas = around.resolve(workload), around.metas
    record = record_or_empty(workload)
    progress = progress_of_stamp(workload, record)
    explanation = Explanation(
        notices=about_workload(workload, install), pinned=pin_message(workload, record)
    ).with_progress(progress)
    selection = select(workload, namespace, install)
    if isinstance(selection, Unmanaged):
        explanation.unmanaged = selection.reason
        explanation.notices += about_opting_in(workload, namespace, install)
        return explanation
    explanation.is_observed = selection.observes
    explanation.notices += about_selection(workload, selection, install)
    try:
        choices = around.choices(workload, selection, install, record.entries)
    except LimitError as error:
        return explanation.stopped_by(past_limit(error))
    explanation.notices += without_effect(workload, selection, watched(choices), install)
    explanation.standing.would_hold = holds_on(
        Observation(workload, record, progress, selection=selection, holds=HOLD_RULES), now
    )
    explanation.sources = report_sources(workload, choices, metas, None)
    return explanation
