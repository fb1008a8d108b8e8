"""How far a source's release is, stage by stage, for the commands."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from restamp.cli.common.output import say, table
from restamp.cli.common.report import WorkloadReport
from restamp.features.stages.consumers import consumer_of
from restamp.features.stages.rollout import Stage
from restamp.features.stages.scheduler import schedule, staged_rollouts
from restamp.features.stages.verification import progress_of_stamp
from restamp.model.conditions import Reason
from restamp.model.kind import Phase
from restamp.model.objects import Json
from restamp.model.source import SourceId
from restamp.model.text import listing
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.observation import Observation
from restamp.stamp.record import record_or_empty
from restamp.watcher.holds import holds_on
from restamp.watcher.scheduling import Consumer, Result

_AT_THE_GATE = (Reason.WAITING_FOR_ORDER, Reason.WAITING_FOR_STAGE, Reason.WAITING_FOR_SLOT)


class Place(NamedTuple):
    workload: WorkloadId
    stage: int
    order: int
    # good, baking, rolling, failed, held or waiting.
    state: str
    failure: str


class ReleaseReport(NamedTuple):
    source: SourceId
    stage: Stage
    places: list[Place]
    # Why it has stopped.
    stop: str | None

    @property
    def is_done(self) -> bool:
        return all(place.state == "good" for place in self.places)


def release_reports(
    workloads: Iterable[tuple[WorkloadReport, Observation]], now: float
) -> dict[SourceId, ReleaseReport]:
    """Of the sources that have stages, or users of different orders."""
    consumers, baking = [], set()
    for report, observation in workloads:
        holds = holds_on(observation, now) if observation.changed else []
        is_held = bool(observation.missing) or any(
            hold.reason not in _AT_THE_GATE for hold in holds
        )
        if not report.explanation.is_observed:
            consumers.append(consumer_of(observation, is_held, now))
        baking |= {observation.workload.id} if observation.progress.is_baking else set()
    stops = schedule(consumers, 0, now).stops
    return {
        source: ReleaseReport(
            source,
            release.stage,
            [
                _place(source, stage, consumer, consumer.id in baking)
                for stage, consumer in release.by_stage()
            ],
            stops[source].message if source in stops else None,
        )
        for source, release in staged_rollouts(consumers).items()
        if release.stages or len({u.order for _, u in release.by_stage()}) > 1
    }


def turns(releases: Mapping[SourceId, ReleaseReport]) -> dict[WorkloadId, tuple[int, str]]:
    """Each workload's latest stage, and its turn in words."""
    found: dict[WorkloadId, tuple[int, str]] = {}
    for release in releases.values():
        is_ordered = len({place.order for place in release.places}) > 1
        for place in release.places:
            words = [str(Stage(place.stage, release.stage.of))] * (release.stage.of > 1)
            words += [f"order {place.order}"] * is_ordered
            turn = (place.stage, ", ".join(words))
            found[place.workload] = max(turn, found.get(place.workload, turn))
    return found


def is_baking_for(workload: Workload, sources: Collection[SourceId]) -> bool:
    """By its notes alone, so that it takes only read access."""
    record = record_or_empty(workload)
    if not (record.is_unbaked and record.verification) or workload.progress.phase is Phase.EMPTY:
        return False
    return any(
        SourceId.parse(n, workload.id.namespace) in sources for n in record.verification.sources
    )


def has_failed(workload: Workload) -> bool:
    return progress_of_stamp(workload, record_or_empty(workload)).phase is Phase.FAILED


def _place(source: SourceId, stage: int, consumer: Consumer, is_baking: bool) -> Place:
    if source not in consumer.verifying:
        return Place(
            consumer.id, stage, consumer.order, "held" if consumer.is_held else "waiting", ""
        )
    open_state = "baking" if is_baking else "rolling"
    state = open_state if consumer.result is Result.OPEN else consumer.result.value
    return Place(consumer.id, stage, consumer.order, state, consumer.failure)


def release_data(release: ReleaseReport) -> Json:
    consumers = [
        {"kind": place.workload.kind.name, "namespace": place.workload.namespace}
        | {"name": place.workload.name, "stage": place.stage, "order": place.order}
        | {"state": place.state, "failure": place.failure or None}
        for place in release.places
    ]
    stage = {"stage": release.stage.number, "stages": release.stage.of}
    return release.source._asdict() | stage | {"stopped": release.stop, "users": consumers}


def release_line(release: ReleaseReport, with_namespace: bool) -> str:
    name = release.source.seen_from("" if with_namespace else release.source.namespace)
    if release.stop:
        return f"{name}: {release.stop}"
    if release.is_done:
        return f"{name}: the release is done"
    good = sum(place.state == "good" for place in release.places)
    return f"{name}: the release is at {release.stage}, good in {good} of {len(release.places)}"


def show_release(release: ReleaseReport, with_namespace: bool) -> None:
    say(release_line(release, with_namespace))
    groups: dict[tuple[int, int, str], list[Place]] = {}
    for place in release.places:
        groups.setdefault((place.stage, place.order, place.state), []).append(place)
    rows = [
        (*group, len(places), listing(_name(place, release) for place in places))
        for group, places in sorted(groups.items())
    ]
    if not release.is_done:
        table(("STAGE", "ORDER", "STATE", "USERS", "WORKLOADS"), rows, indent="  ")


def _name(place: Place, release: ReleaseReport) -> str:
    kind, namespace, name = place.workload
    return f"{namespace} " * (namespace != release.source.namespace) + f"{kind.name.lower()}/{name}"
