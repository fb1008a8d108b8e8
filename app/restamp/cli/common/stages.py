"""Reports how far a source's staged rollout has come."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from restamp.cli.common.output import say, table
from restamp.cli.common.report import WorkloadReport
from restamp.features.stages.consumers import consumer_of
from restamp.features.stages.rollout import Stage
from restamp.features.stages.scheduler import schedule, staged_rollouts
from restamp.model.conditions import Reason
from restamp.model.objects import Json
from restamp.model.source import SourceId
from restamp.model.text import listing
from restamp.model.workload import WorkloadId
from restamp.stamp.observation import Observation
from restamp.watcher.holds import holds_on
from restamp.watcher.scheduling import Consumer, Result

_SCHEDULER_HOLDS = (Reason.WAITING_FOR_ORDER, Reason.WAITING_FOR_STAGE, Reason.WAITING_FOR_SLOT)


class ConsumerState(NamedTuple):
    """Where one consumer stands in a staged rollout."""

    workload: WorkloadId
    stage: int
    order: int
    # good, baking, rolling, failed, held or waiting.
    state: str
    failure: str


class StagedRolloutReport(NamedTuple):
    source: SourceId
    stage: Stage
    consumers: list[ConsumerState]
    # Why the rollout has stopped, if it has.
    stop: str | None

    @property
    def is_done(self) -> bool:
        return all(entry.state == "good" for entry in self.consumers)


def staged_rollout_reports(
    workloads: Iterable[tuple[WorkloadReport, Observation]], now: float
) -> dict[SourceId, StagedRolloutReport]:
    """A report for each source that has stages, or consumers with different orders."""
    consumers, baking = [], set()
    for report, observation in workloads:
        holds = holds_on(observation, now) if observation.changed else []
        has_other_hold = any(hold.reason not in _SCHEDULER_HOLDS for hold in holds)
        is_held = bool(observation.missing) or has_other_hold
        if not report.explanation.is_observed:
            consumers.append(consumer_of(observation, is_held, now))
        baking |= {observation.workload.id} if observation.progress.is_baking else set()
    stops = schedule(consumers, 0, now).stops
    return {
        source: StagedRolloutReport(
            source,
            rollout.stage,
            [
                _consumer_state(source, stage, consumer, consumer.id in baking)
                for stage, consumer in rollout.by_stage()
            ],
            stops[source].message if source in stops else None,
        )
        for source, rollout in staged_rollouts(consumers).items()
        if rollout.stages or len({c.order for _, c in rollout.by_stage()}) > 1
    }


def turns(rollouts: Mapping[SourceId, StagedRolloutReport]) -> dict[WorkloadId, tuple[int, str]]:
    """Each workload's latest stage, with its stage and order as text."""
    found: dict[WorkloadId, tuple[int, str]] = {}
    for rollout in rollouts.values():
        is_ordered = len({entry.order for entry in rollout.consumers}) > 1
        for entry in rollout.consumers:
            words = [str(Stage(entry.stage, rollout.stage.of))] * (rollout.stage.of > 1)
            words += [f"order {entry.order}"] * is_ordered
            turn = (entry.stage, ", ".join(words))
            found[entry.workload] = max(turn, found.get(entry.workload, turn))
    return found


def _consumer_state(
    source: SourceId, stage: int, consumer: Consumer, is_baking: bool
) -> ConsumerState:
    if source not in consumer.verifying:
        state = "held" if consumer.is_held else "waiting"
        return ConsumerState(consumer.id, stage, consumer.order, state, "")
    open_state = "baking" if is_baking else "rolling"
    state = open_state if consumer.result is Result.OPEN else consumer.result.value
    return ConsumerState(consumer.id, stage, consumer.order, state, consumer.failure)


def staged_rollout_data(rollout: StagedRolloutReport) -> Json:
    consumers = [
        {"kind": entry.workload.kind.name, "namespace": entry.workload.namespace}
        | {"name": entry.workload.name, "stage": entry.stage, "order": entry.order}
        | {"state": entry.state, "failure": entry.failure or None}
        for entry in rollout.consumers
    ]
    stage = {"stage": rollout.stage.number, "stages": rollout.stage.of}
    return rollout.source._asdict() | stage | {"stopped": rollout.stop, "users": consumers}


def staged_rollout_line(rollout: StagedRolloutReport, with_namespace: bool) -> str:
    name = rollout.source.seen_from("" if with_namespace else rollout.source.namespace)
    if rollout.stop:
        return f"{name}: {rollout.stop}"
    if rollout.is_done:
        return f"{name}: the release is done"
    good = sum(entry.state == "good" for entry in rollout.consumers)
    return f"{name}: the release is at {rollout.stage}, good in {good} of {len(rollout.consumers)}"


def show_staged_rollout(rollout: StagedRolloutReport, with_namespace: bool) -> None:
    say(staged_rollout_line(rollout, with_namespace))
    groups: dict[tuple[int, int, str], list[ConsumerState]] = {}
    for entry in rollout.consumers:
        groups.setdefault((entry.stage, entry.order, entry.state), []).append(entry)
    rows = [
        (*group, len(consumers), listing(_name(entry, rollout) for entry in consumers))
        for group, consumers in sorted(groups.items())
    ]
    if not rollout.is_done:
        table(("STAGE", "ORDER", "STATE", "USERS", "WORKLOADS"), rows, indent="  ")


def _name(entry: ConsumerState, rollout: StagedRolloutReport) -> str:
    kind, namespace, name = entry.workload
    return f"{namespace} " * (namespace != rollout.source.namespace) + f"{kind.name.lower()}/{name}"
