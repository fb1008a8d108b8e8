"""What applying some files would do to a workload."""

from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from restamp.cli.common.report import WorkloadReport, hold_rules
from restamp.cli.common.stages import staged_rollout_reports, turns
from restamp.cli.plan.sources import Edit, keys_that_count
from restamp.features.stages.verification import has_pods, is_evicted, stamp_replaces_pods
from restamp.model.conditions import Reason, StatusReason
from restamp.model.kind import Phase, update_strategy
from restamp.model.objects import mapping
from restamp.model.options import SourceOptions
from restamp.model.source import SourceId
from restamp.model.workload import WorkloadId
from restamp.stamp.compare import State
from restamp.stamp.observation import ROLL, Observation
from restamp.stamp.write import WriteKind
from restamp.watcher.evaluate import evaluate

# In these states only a digest of the pods' content is known, and an edit may restore it.
_ONLY_DIGEST_KNOWN = (State.MISSING, State.GONE, State.CHANGED)


class Rewrite(NamedTuple):
    """What the files do to a workload itself, or to its namespace."""

    # None if the workload is new.
    before: WorkloadReport | None
    kind: WriteKind = WriteKind.OTHER
    # The sources that new pods would need and not get.
    lacking: Collection[SourceId] = ()
    # The sources that come after the workload in the files, and so are applied after it.
    precedes: Collection[SourceId] = ()
    # The API server would refuse the write. Some tools then delete the workload and create it.
    is_invalid: bool = False


class Effect(StrEnum):
    ROLL = "roll"
    MAY_ROLL = "may-roll"
    HELD = "held"
    WOULD_ROLL = "would-roll"
    BLOCKED = "blocked"
    STARTS = "starts"
    STAMPED = "stamped-not-rolled"
    CREATED = "created"
    OPTS_IN = "opts-in"
    OPTS_OUT = "opts-out"


class PlannedChange(NamedTuple):
    effect: Effect
    # The changed keys that cause the effect, by source.
    causes: dict[str, list[str]]
    detail: str = ""
    # The workload's stage, if a changed source is rolled out in stages or in order.
    stage: int | None = None


class _KeyChange(NamedTuple):
    """The keys of one source that change for a workload, and whether that is certain."""

    keys: list[str]
    is_sure: bool


_Outcome = tuple[Effect, str]


def plan_changes(
    reports: Sequence[WorkloadReport],
    edits: Mapping[SourceId, Edit],
    now: float,
    rewrites: Mapping[WorkloadId, Rewrite] = {},
) -> list[tuple[WorkloadReport, PlannedChange]]:
    """Predicts the effect on each workload.

    `reports` describe the workloads after the apply, but their sources as they are live.
    """
    found, waits_for_turn = [], []
    for report in reports:
        planner = _Planner(report, edits, rewrites.get(report.workload.id, Rewrite(report)), now)
        if change := planner.plan():
            found.append((report, change))
            waits_for_turn += [(report, planner.observation)] * planner.goes_to_scheduler
    stages = turns(staged_rollout_reports(waits_for_turn, now))
    return [(r, _in_turn(change, *stages.get(r.workload.id, (0, "")))) for r, change in found]


def _in_turn(change: PlannedChange, stage: int, turn: str) -> PlannedChange:
    if not turn or change.effect not in (Effect.ROLL, Effect.MAY_ROLL):
        return change
    return change._replace(detail=_joined(turn, change.detail), stage=stage)


class _Planner:
    """Plans one workload, assuming its sources are written first and within the settle time."""

    def __init__(
        self, report: WorkloadReport, edits: Mapping[SourceId, Edit], rewrite: Rewrite, now: float
    ) -> None:
        self._report, self._edits, self._rewrite, self._now = report, edits, rewrite, now
        self._has_new_pods = rewrite.kind.has_new_template
        self._watched = {s.id: s for s in report.explanation.sources if s.watched}
        earlier = rewrite.before.explanation.sources if rewrite.before else ()
        self._was_watched = {source.id: source for source in earlier if source.watched}
        observation = report.observation()
        self._key_changes = {
            s: change for s in self._watched if s in edits and (change := self._key_change(s))
        }
        pending = [s for s in observation.changed if s in self._watched]
        changed = [s for s in self._key_changes if not self._watched[s].awaited]
        self._pending = [source for source in pending if source not in self._key_changes]
        self.observation = observation._replace(
            changed={source: self._options(source) for source in (*changed, *pending)},
            verifying={},
            is_rejected=False,
            rejections={s: r for s, r in observation.rejections.items() if s not in edits},
            missing=dict.fromkeys(self._missing(), ()),
            holds=hold_rules(report.explanation.would_hold),
        )

    @property
    def goes_to_scheduler(self) -> bool:
        return bool(self.observation.changed) and not self._has_new_pods

    def plan(self) -> PlannedChange | None:
        outcome: _Outcome | None
        if self._rewrite.is_invalid:
            outcome = Effect.MAY_ROLL, "the API server would refuse its manifest as an update"
        elif self._has_new_pods:
            outcome = self._of_new_template()
        elif self._key_changes:
            outcome = self._of_config()
        else:
            outcome = self._of_settings()
        here = self.observation.workload.id.namespace
        causes = {
            source.seen_from(here): change.keys for source, change in self._key_changes.items()
        }
        causes |= {source.seen_from(here): [] for source in self._pending}
        return PlannedChange(outcome[0], causes, outcome[1]) if outcome else None

    def _key_change(self, name: SourceId) -> _KeyChange | None:
        source, edit = self._watched[name], self._edits[name]
        keys = then = keys_that_count(source, edit)
        if not self._has_new_pods:
            # A change counts by the recorded keys, and a source with no record is adopted.
            lapses = self._report.state.lapses or {}
            is_remembered = name.seen_from(self._report.workload.id.namespace) in lapses
            recorded = self._was_watched.get(name, source if is_remembered else None)
            keys = keys_that_count(recorded, edit) if recorded else None
            # The watcher may record the new settings before a late edit, or after it.
            then = then if self._is_late(name) else keys
        if (either := then if keys is None else keys) is None:
            return None
        is_sure = edit.is_sure_of(either) and source.state not in _ONLY_DIGEST_KNOWN
        return _KeyChange(either, is_sure and (keys is None) == (then is None))

    def _is_late(self, source: SourceId) -> bool:
        return bool(self._edits[source].through) or source in self._rewrite.precedes

    def _options(self, source: SourceId) -> SourceOptions:
        live, edit = self._watched[source].options, self._edits.get(source)
        if edit is None:
            return live
        return edit.options.over(live) if edit.is_unreadable else edit.options

    def _missing(self) -> list[SourceId]:
        missing = {*self._rewrite.lacking} | {
            source.id
            for source in self._report.explanation.sources
            if source.state is State.MISSING and source.id not in self._edits
        }
        needs = [(r.source, r.required_keys) for r in self._report.workload.references]
        needs += [(name, tuple(source.required_keys)) for name, source in self._watched.items()]
        missing |= {s for s, keys in needs if (edit := self._edits.get(s)) and edit.lacks(keys)}
        return sorted(missing)

    def _blocked(self) -> _Outcome:
        missing = self.observation.named(self.observation.missing)
        return Effect.BLOCKED, f"{missing} would be missing or lack a key"

    def _of_new_template(self) -> _Outcome:
        """The effect of a new pod template: no hold applies, and changed config goes along."""
        if self.observation.missing:
            return self._blocked()
        if self._rewrite.kind is WriteKind.CREATE:
            return Effect.CREATED, ""
        observation, why = self.observation, "its pod template changes"
        if not (observation.changed or observation.state.is_unbaked(observation.record)):
            observation = observation._replace(
                selection=observation.selection._replace(evicts=False)
            )
        effect, how = self._reach(observation)
        if effect is Effect.STAMPED:
            return effect, _joined(why, how)
        is_restamps = not self._report.explanation.is_observed
        if observation.changed and is_restamps and evaluate(observation, self._now).action != ROLL:
            why += ", which takes the config past its hold"
        if is_restamps and any(options.stages for options in observation.changed.values()):
            why += ", which stages cannot delay"
        if is_restamps and (late := [s for s in self._key_changes if self._is_late(s)]):
            why += f"; it may roll twice, since {observation.named(late)} is written after it"
        return effect, _joined(why, how)

    def _of_config(self) -> _Outcome:
        observation = self.observation
        verdict = evaluate(observation, self._now)
        if verdict.find(Reason.SOURCE_MISSING):
            return self._blocked()
        if not observation.changed:
            return Effect.STARTS, "its blocked pods start by themselves"
        if observed := verdict.find(Reason.WOULD_ROLL):
            return Effect.WOULD_ROLL, observed.message
        if verdict.action != ROLL:
            return Effect.HELD, verdict.conditions[0].message
        effect, how = self._reach(observation)
        if effect is Effect.STAMPED:
            return effect, how
        if not (self._pending or any(change.is_sure for change in self._key_changes.values())):
            effect = Effect.MAY_ROLL
        limits = (options.max_concurrent for options in observation.changed.values())
        most = min(filter(None, limits), default=None)
        return effect, _joined(f"{most} at a time" if most else "", self._past_the_freeze(), how)

    def _past_the_freeze(self) -> str:
        observation = self.observation
        if not (
            self._report.freeze and (passing := observation.passing & observation.changed.keys())
        ):
            return ""
        others = observation.named(s for s in observation.changed if s not in passing)
        return (
            f"{observation.named(sorted(passing))} passes the freeze"
            + f", and takes {others} along" * bool(others)
        )

    def _of_settings(self) -> _Outcome | None:
        """The effect if no watched config changes: new settings may hold or free a rollout."""
        if (before := self._rewrite.before) is None:
            return None
        was, now = before.explanation, self._report.explanation
        if not self._pending and (resumed := self._resumed(before)):
            return resumed
        if bool(was.unmanaged) != bool(now.unmanaged):
            return self._of_opting()
        if not (self._pending or (self._watched and not self._report.is_verified)):
            return None
        earlier = _Planner(before, {}, Rewrite(before), self._now)
        if self._pending:
            effect, detail = self._of_config()
            is_same = earlier._pending and earlier._of_config()[0] is effect
            return None if is_same else (effect, _joined("an earlier change is waiting", detail))
        if earlier._is_held() and not self._is_held():
            return Effect.MAY_ROLL, "a hold ends, and a change may be waiting"
        return None

    def _resumed(self, before: WorkloadReport) -> _Outcome | None:
        was, now = before.observation(), self.observation
        if was.progress.phase is not Phase.WAITING:
            return None
        evicted = [
            is_evicted(observation.workload, observation.selection) for observation in (was, now)
        ]
        if evicted == [False, True]:
            return Effect.MAY_ROLL, "its old pods are evicted, if they lack a config change"
        specs = (mapping(report.obj, "spec") for report in (before, self._report))
        old, new = ((bool(spec.get("paused")), update_strategy(spec)) for spec in specs)
        goes_on = old != new and now.progress.phase is Phase.ROLLING
        return (Effect.ROLL, "a rollout that was waiting goes on") if goes_on else None

    def _is_held(self) -> bool:
        observation = self.observation._replace(
            changed={s: self._options(s) for s in self._watched}
        )
        return evaluate(observation, self._now).action != ROLL

    def _of_opting(self) -> _Outcome:
        why_not = self._report.explanation.unmanaged
        used = self._was_watched if why_not else self._watched
        missed = [s for s in used if s in self._edits and keys_that_count(used[s], self._edits[s])]
        stale = f"its pods would keep the old {self.observation.named(missed)}" if missed else ""
        if why_not:
            return Effect.OPTS_OUT, _joined(why_not, stale)
        return Effect.OPTS_IN, stale or "it is adopted, which rolls nothing"

    def _reach(self, observation: Observation) -> _Outcome:
        """Whether a new template would replace the workload's pods, and how or why not."""
        workload, progress = observation.workload, observation.progress
        if is_evicted(workload, observation.selection) and has_pods(workload, progress):
            return Effect.ROLL, "by eviction"
        verdict = evaluate(observation, self._now)
        if unreached := verdict.find(Reason.STAMPED_NOT_ROLLED, StatusReason.NO_PODS):
            return Effect.STAMPED, unreached.message
        if progress.phase is Phase.EMPTY:
            return Effect.STAMPED, progress.detail
        selection = observation.selection
        if workload.id.kind.starts_jobs or stamp_replaces_pods(workload, selection, progress):
            return Effect.ROLL, ""
        why = workload.stamp_blocker or (progress.manual and progress.manual[1])
        return Effect.STAMPED, why or "it is paused, partitioned or OnDelete, so old pods stay"


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))
