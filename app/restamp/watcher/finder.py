"""Adds to an assessment what only the watcher knows: timing, the gate and failures."""

import random
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from restamp.cache.observe import Gathered
from restamp.clock import Clock
from restamp.features.csi.rotation import flapping, least_settle
from restamp.features.eviction.evictor import OutdatedPodEvictor
from restamp.features.observe.rules import pods_may_have
from restamp.features.snapshots.rollback import recreated_conditions, refuses_again
from restamp.features.stages.baking import Bakes
from restamp.features.stages.consumers import consumer_of, unread_consumer
from restamp.features.stages.controller import SchedulerLoop
from restamp.features.stages.verification import progress_of_stamp, sources_in_verification
from restamp.model.conditions import Condition
from restamp.model.options import NamespaceOptions
from restamp.model.source import SourceId
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.compare import Comparison
from restamp.stamp.copies import pin_message
from restamp.stamp.noting import gap_ends, identity_of
from restamp.stamp.observation import Observation
from restamp.stamp.record import Record
from restamp.watcher.assessment import Assessment
from restamp.watcher.holds import holds_on
from restamp.watcher.retries import Retries
from restamp.watcher.settle import Debounce, settle_between_waves
from restamp.webhook.explanation import Standing

_LOOK_FOR_OUTPUTS_EVERY = 0.1
_LONGEST_WAIT_FOR_OUTPUTS = 30.0
_FIRST_NOTES_A_SECOND = 10
# Pods are not watched, and a workload's status does not show each one that is replaced.
_LOOK_AT_PODS_EVERY = 300.0
# The gate wakes whom it answers, so this is only a safety net.
_ASK_THE_GATE_EVERY = 30.0


class WatcherSettings(NamedTuple):
    settle: float
    rate: float
    hold_all: bool
    max_concurrent: int


@dataclass(slots=True)
class ReconcileState:
    """Only timing. Losing it delays work and loses none."""

    debounce: Debounce | None = None
    is_quiet: bool = True
    # A hash of the notes that it should have, and when to ask for them.
    noting: tuple[int, float] | None = None
    stale_since: float | None = None
    awaits_output_since: float | None = None
    hold: Condition | None = None
    retries: Retries = field(default_factory=Retries)
    is_managed: bool = False
    # Whether the last look at it was a leader's.
    was_led: bool = False
    # The gate let it start, and its touch failed. That may have been stored all the same.
    may_have_started: bool = False
    ran: str | None = None
    # The `circumstances` in which its pods were last found to lack a change, and when.
    pods_lacked: tuple[int, float] | None = None


def circumstances(gathered: Gathered, diff: Comparison) -> int:
    """Differs when its pods are worth another look."""
    return hash((diff.state(), gathered.workload.progress, gathered.selection.observes))


@dataclass(frozen=True)
class FactFinder:
    clock: Clock
    settings: WatcherSettings
    scheduler: SchedulerLoop
    writers: Callable[[SourceId], tuple[str, ...]]
    is_rendering: Callable[[Iterable[SourceId]], bool]
    waves_behind: Callable[[Iterable[SourceId]], Iterable[Mapping[str, str]]]
    population: Callable[[], int]
    outdated_pods: OutdatedPodEvictor
    bakes: Bakes = field(default_factory=Bakes)

    def observation(
        self, workload: Workload, assessment: Assessment, state: ReconcileState
    ) -> Observation:
        """It also tells the gate, whose answer is among them."""
        observation, now = self._observation(workload, assessment, state), self.clock.now()
        observation = self.outdated_pods.complete(observation)
        is_held = bool(observation.changed and (observation.missing or holds_on(observation, now)))
        self.scheduler.report(workload.id, consumer_of(observation, is_held, now))
        if is_held or observation.settles_in > 0 or self.scheduler.may_start(workload.id):
            return observation
        if wait := self.scheduler.wait_of(workload.id):
            return replace(observation, waits_for_turn=wait)
        return replace(observation, settles_in=_ASK_THE_GATE_EVERY, notes_due_in=None)

    def unread(self, workload: Workload, namespace: NamespaceOptions) -> None:
        last, now = self.scheduler.last_seen(workload.id), self.clock.now()
        self.scheduler.report(workload.id, unread_consumer(workload, namespace.defaults, last, now))

    def forget(self, key: WorkloadId) -> None:
        self.bakes.forget(key)
        self.outdated_pods.forget(key)
        self.scheduler.report(key, None)

    def _observation(
        self, workload: Workload, assessment: Assessment, state: ReconcileState
    ) -> Observation:
        gathered, diff = assessment.gathered, assessment.diff
        record = self.bakes.with_verification(workload, assessment.record, diff, self.clock.now())
        observation = Observation(
            workload,
            record,
            progress_of_stamp(workload, record),
            pin_message(workload, record),
            assessment.obstacle,
            needs_recording=assessment.needs_recording,
            notes_due_in=self._notes_due_in(workload, assessment, state),
            failures=state.retries.conditions(),
        )
        is_stale = diff and diff.changed
        state.stale_since = (state.stale_since or self.clock.now()) if is_stale else None
        if gathered is None or diff is None:
            return observation
        settles_in = self._settles_in(gathered, diff, state)
        writers = (writer for source in diff.changed for writer in self.writers(source))
        return replace(
            observation,
            selection=gathered.selection,
            changed={source: diff.options_of(source) for source in diff.changed},
            listed_keys=diff.listed_keys,
            missing=diff.missing,
            rejected=diff.rejected,
            unknown=recreated_conditions(workload, diff, assessment.copies),
            pods_due_in=self._pods_due_in(gathered, record, diff, state),
            settles_in=settles_in,
            stale_since=state.stale_since,
            writers=tuple(dict.fromkeys(writers)),
            is_rejected=refuses_again(record, diff, gathered.selection.options),
            flapping=flapping(record.notes.classes, diff),
            hold_all=self.settings.hold_all,
            is_aborted=self.scheduler.is_aborted(workload.id),
            verifying={
                source: diff.options_of(source) for source in sources_in_verification(record, diff)
            },
            bake_due_in=self.bakes.due_in(workload.id, self.clock.now()),
            owes_crash=self.bakes.owes_crash(workload.id),
        )

    def standing(self, gathered: Gathered, record: Record, state: ReconcileState) -> Standing:
        workload, since = gathered.workload, state.stale_since
        observation = Observation(workload, record, workload.progress, selection=gathered.selection)
        observation = replace(observation, stale_since=since, hold_all=self.settings.hold_all)
        holds = holds_on(observation, self.clock.now())
        waiting = self.scheduler.wait_of(workload.id) or state.hold
        waiting = waiting or next(iter(state.retries.conditions().values()), None)
        return Standing(since, waiting, holds)

    def _pods_due_in(
        self, gathered: Gathered, record: Record, diff: Comparison, state: ReconcileState
    ) -> float | None:
        if not pods_may_have(record, diff, gathered.workload.copies):
            return None
        if state.pods_lacked is None or state.pods_lacked[0] != circumstances(gathered, diff):
            return 0
        return state.pods_lacked[1] + _LOOK_AT_PODS_EVERY - self.clock.monotonic()

    def _notes_due_in(
        self, workload: Workload, assessment: Assessment, state: ReconcileState
    ) -> float | None:
        if assessment.notes is None:
            state.noting = None
            ends = gap_ends(assessment.record.notes)
            return None if ends is None else ends - self.clock.now()
        now, wanted = self.clock.monotonic(), identity_of(assessment.notes)
        # They follow an unwatched source only once it is quiet, so one that never is costs nothing.
        if state.noting is None or state.noting[0] != wanted:
            # After an upgrade every workload lacks them, and rollouts must not queue behind that.
            spread = self.population() / _FIRST_NOTES_A_SECOND if workload.notes is None else 0
            state.noting = (wanted, now + self.settings.settle + random.uniform(0, spread))
        return state.noting[1] - now

    def _settles_in(self, gathered: Gathered, diff: Comparison, state: ReconcileState) -> float:
        now, content = self.clock.monotonic(), diff.state()
        if (settle := gathered.selection.options.settle) is None:
            sources = [diff.options_of(source).given for source in diff.changed]
            sources += self.waves_behind(diff.changed)
            between_waves = settle_between_waves(gathered.workload.options.given, sources)
            settle = max(self.settings.settle, between_waves)
        settle = max(settle, least_settle(diff))
        debounce = state.debounce or Debounce(content, now, now)
        if content != debounce.state:
            state.retries.hurry()  # new content deserves a prompt try
        debounce = debounce.after(content, now, settle)
        wait = debounce.ends(settle) - now if diff.changed or diff.missing else 0
        state.debounce = debounce._replace(is_awaited=wait > 0)
        state.is_quiet = debounce.is_quiet(now, settle)
        if wait <= 0 and diff.changed and self._awaits_output(gathered, state, now):
            return _LOOK_FOR_OUTPUTS_EVERY
        return wait

    def _awaits_output(self, gathered: Gathered, state: ReconcileState, now: float) -> bool:
        """Not for long: a template whose input never rests would keep it from ever rolling."""
        if not self.is_rendering(gathered.observed):
            state.awaits_output_since = None
            return False
        state.awaits_output_since = state.awaits_output_since or now
        return now - state.awaits_output_since < _LONGEST_WAIT_FOR_OUTPUTS
