"""Who may start a config rollout now. Stages, order and slots are decided together, in one pass.

Users are taken by rank, and only one that may start takes a place or a slot. So nobody ever keeps
what another needs while waiting for that other.
"""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from restamp.features.stages.rollout import Release
from restamp.features.stages.waits import OrderWait, SlotWait, StageWait, Stop, Wait
from restamp.model.source import SourceId
from restamp.model.values import Stages
from restamp.model.workload import WorkloadId
from restamp.watcher.scheduling import NEVER, SlotHolder, User


class GateAnswers(NamedTuple):
    # Any number of these may start, in any order.
    starting: set[WorkloadId]
    waits: dict[WorkloadId, Wait]
    stops: dict[SourceId, Stop]
    # Their stage has failed, so they go back if they can.
    recalled: set[WorkloadId]


def releases_among(users: Iterable[User]) -> dict[SourceId, Release]:
    grouped: defaultdict[SourceId, list[User]] = defaultdict(list)
    stages: dict[SourceId, Stages | None] = {}
    for user in users:
        for source, options in {**user.tried, **user.changed}.items():
            grouped[source].append(user)
            # A user whose sources could not be read knows of no stages.
            stages[source] = options.stages or stages.get(source)
    return {source: Release(source, stages[source], its) for source, its in grouped.items()}


def open_gate(
    users: Sequence[User], cluster_limit: int, now: float, unsure: Collection[SourceId] = ()
) -> GateAnswers:
    """A user gets no answer if it is held, or waits for a change of a source in `unsure`."""
    releases = releases_among(users)
    asking = [u for u in users if u.changed and not u.is_held]
    asking = sorted(
        (u for u in asking if not any(s in unsure for s in u.changed)), key=attrgetter("rank")
    )
    by_order = {u.id: found for u in asking if (found := _order_wait(u, releases))}
    limits = _SlotLimits(users, by_order, cluster_limit, now)
    # For each source, the users that could prove its value and wait for something that will end.
    expected: defaultdict[SourceId, list[User]] = defaultdict(list)
    answers = GateAnswers(set(), {}, {}, set())
    for user in asking:
        mine = [releases[source] for source in user.changed]
        by_stage = [w for r in mine if (w := _stage_wait(user, r, expected[r.source]))]
        stopped = (w for w in by_stage if w.is_stopped)
        wait: Wait | None = (
            next(stopped, None) or by_order.get(user.id) or next(iter(by_stage), None)
        )
        # One that is settling keeps its place, or who goes first would be a matter of chance.
        wait = wait or (None if user.is_settling else limits.wait(user))
        if wait:
            answers.waits[user.id] = wait
            for release in mine if user.can_prove and user.id not in by_order else ():
                expected[release.source].append(user)
            continue
        for release in mine:
            release.take(user)
        if not user.is_settling:
            limits.take(user)
            answers.starting.add(user.id)
    stops = _stops(releases, by_order.values())
    answers.stops.update((stop.source, stop) for stop in stops if stop.source not in unsure)
    answers.recalled.update(u.id for source in answers.stops for u in releases[source].recalled)
    return answers


def _order_wait(user: User, releases: dict[SourceId, Release]) -> OrderWait | None:
    for source in () if user.is_stuck else user.changed:
        if (ahead := releases[source].lowest_order) and ahead[0].order < user.order:
            return OrderWait(source, ahead)
    return None


def _stage_wait(user: User, release: Release, expected: Sequence[User]) -> StageWait | None:
    if release.stages is None:
        return None
    if user.can_prove:
        may_start = release.has_room_for(user)
    else:
        is_last = bool(release.good) and release.stage.number == release.stage.of
        is_alone = not (release.unproven or expected)
        may_start = release.is_waited_for(user) or (not release.failed and (is_last or is_alone))
    if may_start:
        return None
    ahead = release.failed or release.unproven or expected
    return StageWait(release.source, release.stage, ahead, release.is_stopped)


def _stops(releases: dict[SourceId, Release], waits: Iterable[OrderWait]) -> Iterator[Stop]:
    by_order = {wait.source: wait.ahead[0] for wait in waits if wait.is_stopped}
    for source, release in releases.items():
        if release.stages and release.is_stopped:
            yield Stop(
                source, release.stage, release.failed, len(release.waiting), release.attempted
            )
        elif failed := by_order.get(source):
            yield Stop(source, None, [failed], len(release.waiting), release.attempted)


class _SlotLimits:
    """The slots of each source that has a limit, and under None, the cluster's."""

    def __init__(
        self, users: Sequence[User], by_order: Collection[WorkloadId], cluster: int, now: float
    ) -> None:
        self._most: dict[SourceId | None, int] = {None: cluster} if cluster else {}
        for user in users:
            self._most |= {s: o.max_concurrent for s, o in user.changed.items() if o.max_concurrent}
        holders: dict[SourceId | None, list[SlotHolder]] = {limit: [] for limit in self._most}
        for user, holder in ((user, user.holder) for user in users if user.holder):
            for limit in (*holder.sources, *([None] if holder.deadline > now else [])):
                # One that waits for its order would keep the slot from those that it waits for.
                is_trying = user.is_unproven and limit in user.tried
                if limit in holders and (is_trying or user.id not in by_order):
                    holders[limit].append(holder)
        self._slots = {limit: Slots(most, holders[limit]) for limit, most in self._most.items()}
        self._cluster_until = self._slots[None].soonest_deadline() if cluster else None

    def wait(self, user: User) -> SlotWait | None:
        for limit in (*user.changed, None):
            if (slots := self._slots.get(limit)) and not slots.has_one_for(user.id):
                until = None if limit else self._cluster_until
                return SlotWait(limit, self._most[limit], slots.owners(), until)
        return None

    def take(self, user: User) -> None:
        for limit in {*user.changed, *user.keys, None}:
            if slots := self._slots.get(limit):
                slots.take(user.id)


class Slots:
    """The slots under one limit, as one pass of the gate hands them out.

    They belong to the latest to roll, and those may roll again: that lets a fix through. Without
    the order, an outage that made every user unhealthy would let them all roll at once.
    """

    def __init__(self, most: int, holders: Iterable[SlotHolder]) -> None:
        self._most, self._holders = most, sorted(holders, reverse=True)
        self._places = {holder.workload: place for place, holder in enumerate(self._holders)}
        self._taken: list[WorkloadId] = []
        # The places that those had before, sorted.
        self._vacated: list[int] = []
        self._owners: list[WorkloadId] | None = None

    def has_one_for(self, me: WorkloadId) -> bool:
        last = len(self._holders)
        place = self._places.get(me, last)
        # Times tie within a second, so one that may well be healthy claims nothing.
        if place < last and self._holders[place].is_lagging:
            return last - 1 + self._overtakers(last) < self._most
        return place + self._overtakers(place) < self._most

    def take(self, me: WorkloadId) -> None:
        self._taken.append(me)
        self._owners = None
        insort(self._vacated, self._places.get(me, len(self._holders)))

    def owners(self) -> list[WorkloadId]:
        if self._owners is None:
            latest = (holder.workload for holder in self._holders[: self._most + 1])
            # One more, since one whose status lags may be among them and waiting too.
            self._owners = list(dict.fromkeys((*self._taken, *latest)))[: self._most + 1]
        return self._owners

    def soonest_deadline(self) -> float | None:
        soonest = min((holder.deadline for holder in self._holders[: self._most]), default=NEVER)
        return None if soonest == NEVER else soonest

    def _overtakers(self, place: int) -> int:
        return len(self._vacated) - bisect_left(self._vacated, place)
