"""A workload as the gate sees it: what it waits for, and how its last change went."""

from collections.abc import Mapping
from enum import IntEnum, StrEnum
from typing import NamedTuple

from restamp.core.model.options import SourceOptions, WorkloadOptions
from restamp.core.model.progress import PAST_DEADLINE, Phase
from restamp.core.model.sources import SourceId, WatchedKeys
from restamp.core.model.workload import Workload, WorkloadId
from restamp.core.rollout.facts import Action, Facts
from restamp.core.rollout.fallback import deadline_of, pin_message
from restamp.core.rollout.reach import crash_detail, progress_of_stamp
from restamp.core.rollout.slots import NEVER, SlotHolder, holder_of
from restamp.core.selection.rules import Selection
from restamp.core.stamping.record import BY_FAILURE, record_or_empty
from restamp.core.stamping.trials import has_pods, stamp_replaces_pods


class Result(StrEnum):
    """Of its trial."""

    NONE = "none"
    OPEN = "open"
    GOOD = "good"
    FAILED = "failed"


class Fitness(IntEnum):
    """How much its rollout would say about a change. The fittest go first."""

    HEALTHY = 0
    UNHEALTHY = 1
    # It has pods, and a stamp replaces none by itself.
    PARKED = 2
    IDLE = 3


class User(NamedTuple):
    id: WorkloadId
    # The sources with a change that it lacks, and those whose live value its trial is about.
    changed: Mapping[SourceId, SourceOptions] = {}
    tried: Mapping[SourceId, SourceOptions] = {}
    # Of both. Left out is all keys.
    keys: Mapping[SourceId, WatchedKeys] = {}
    order: int = 0
    fitness: Fitness = Fitness.HEALTHY
    result: Result = Result.NONE
    began: float = 0
    was_unfit: bool = False
    failure: str = ""
    holder: SlotHolder | None = None
    # Something other than the gate keeps it from rolling.
    is_held: bool = False
    is_settling: bool = False
    # Its touches fail, so it must not keep a turn that others can use.
    is_refused: bool = False
    stale_since: float = 0
    by_stage: bool = False
    has_crashed: bool = False

    @property
    def can_prove(self) -> bool:
        return self.fitness < Fitness.PARKED

    @property
    def is_unfinished(self) -> bool:
        """Its trial is open or has failed."""
        return self.result in (Result.OPEN, Result.FAILED)

    @property
    def is_unproven(self) -> bool:
        """It was well until it took a change that is not known to be good."""
        return self.is_unfinished and not self.was_unfit

    @property
    def is_stuck(self) -> bool:
        return self.result is Result.FAILED and not self.was_unfit

    @property
    def rank(self) -> tuple[object, ...]:
        """Staged users go by name, so that a plan can tell who will be first."""
        is_staged = any(options.stages for options in self.changed.values())
        return (
            not self.can_prove,
            self.is_refused,
            not self.is_stuck,
            self.order,
            -1 if self.is_unproven else self.fitness,
            0 if is_staged else self.stale_since,
            self.id.namespace,
            self.id.name,
            self.id.kind.name,
        )

    def started(self) -> "User":
        """From the touch until the cache shows its rollout."""
        tried = {**self.tried, **self.changed} if self.is_unproven else self.changed
        return self._replace(
            changed={},
            tried=tried,
            result=Result.OPEN,
            began=NEVER,
            by_stage=False,
            was_unfit=not self.can_prove,
            holder=SlotHolder(NEVER, self.id, tuple(self.keys)),
        )


def user_of(facts: Facts, is_held: bool, now: float) -> User:
    workload, record, trial = facts.workload, facts.record, facts.record.notes.trial
    changed = {} if facts.selection.observes else facts.changed
    tried, (result, failure) = facts.tried, _result(facts, now)
    if changed and facts.is_rejected:
        tried, result, failure = {**tried, **changed}, Result.FAILED, "it was rolled back before"
    return User(
        workload.id,
        changed,
        tried,
        dict.fromkeys((*changed, *tried))
        | {s: entry.scope for s, entry in record.entries.items()}
        | dict(facts.listed_keys),
        facts.selection.options.order or 0,
        _fitness(facts),
        result,
        trial.began if trial else 0,
        bool(trial and trial.was_unfit),
        failure,
        holder_of(facts),
        is_held,
        facts.settles_in > 0,
        Action.ROLL in facts.failures,
        facts.stale_since or 0,
        bool(trial and trial.by_stage),
        bool(trial and trial.crash),
    )


def unread_user(
    workload: Workload, defaults: WorkloadOptions, last: User | None, now: float
) -> User:
    """Its sources could not be read. It still tries what it did, and may lack any other."""
    record, here = record_or_empty(workload), workload.id.namespace
    trial = record.notes.trial
    names = trial.sources if trial and not trial.is_good else ()
    tried = {SourceId.parse(name, here): SourceOptions() for name in names}
    changed = {s: SourceOptions() for s in record.sources_in(here) if s not in tried}
    facts = Facts(
        workload,
        record,
        progress_of_stamp(workload, record),
        pin_message(workload, record),
        selection=Selection(options=workload.options.over(defaults)),
        changed={} if record.notes.observed else {**changed, **(last.changed if last else {})},
        tried=tried,
    )
    return user_of(facts, True, now)


def trial_deadline(facts: Facts) -> float | None:
    """When a rollout that others wait for has failed, if its controller will never say so."""
    trial, progress = facts.record.notes.trial, facts.progress
    if not (trial and trial.is_unproven and progress.phase is Phase.ROLLING):
        return None
    if progress.has_deadline or progress.is_lagging or facts.workload.id.kind.has_deadline:
        return None
    return deadline_of(trial.began, facts.selection.options, trial)


def _fitness(facts: Facts) -> Fitness:
    progress = facts.progress
    if not has_pods(facts.workload, progress):
        return Fitness.IDLE
    if not stamp_replaces_pods(facts.workload, facts.selection, progress):
        return Fitness.PARKED
    is_well = facts.workload.progress.phase is Phase.DONE or progress.is_lagging
    return Fitness.HEALTHY if is_well else Fitness.UNHEALTHY


def _result(facts: Facts, now: float) -> tuple[Result, str]:
    record, trial, progress = facts.record, facts.record.notes.trial, facts.progress
    if trial is None:
        return Result.NONE, ""
    if trial.is_good:
        return Result.GOOD, ""
    if record.pinned:
        why = "its rollout failed" if record.pinned == BY_FAILURE else "its rollout was undone"
        why = crash_detail(trial.crash) if trial.crash else why
        return Result.FAILED, why + ", so it was rolled back" * (record.pinned == BY_FAILURE)
    if trial.crash:
        return Result.FAILED, crash_detail(trial.crash)
    if progress.phase is Phase.FAILED:
        return Result.FAILED, progress.detail
    if (deadline := trial_deadline(facts)) and now >= deadline:
        return Result.FAILED, PAST_DEADLINE.detail
    # An end that was not worth storing proves nothing for a stage that is set up later.
    is_over = progress.was_complete and not trial.is_unproven
    return Result.NONE if is_over or not has_pods(facts.workload, progress) else Result.OPEN, ""
