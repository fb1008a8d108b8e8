"""The gate over random fleets, against a model that knows which values are bad."""

import random
import sys
from dataclasses import dataclass, field

import pytest

from restamp.features.stages.scheduler import schedule
from restamp.model.kinds.deployment import DEPLOYMENT
from restamp.model.options import SourceOptions
from restamp.model.workload import WorkloadId
from restamp.watcher.scheduling import Consumer, Health, Result, SlotHolder
from tests.support import objects as o
from tests.support.pure import secret_id

KEYS = ("x", "y")
SEEDS = range(200)


@dataclass
class App:
    id: WorkloadId
    order: int
    health: Health
    reads: dict
    # For each source and key, the value that it last rolled with.
    has: dict = field(default_factory=dict)
    # The values of the sources in its trial.
    trial: dict = field(default_factory=dict)
    result: Result = Result.NONE
    began: int = 0
    is_held: bool = False


class Fleet:
    """A value is a number, and the odd ones are bad."""

    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.time, self.cap = 0, chance.choice([0, 0, 1, 3])
        self.options = {secret_id(f"s{n}"): self._options() for n in range(chance.randint(1, 3))}
        self.live = {(source, key): 0 for source in self.options for key in KEYS}
        self.apps = [self._app(number) for number in range(chance.randint(2, 12))]

    def _options(self):
        stages = self.chance.choice([None, "1", "1", "2, 50%", "1, 2, 4", "25%"])
        given = o.ours(stages=stages, max_concurrent=self.chance.choice([None, None, "1", "2"]))
        return SourceOptions.parse({key: value for key, value in given.items() if value})

    def _app(self, number):
        chance = self.chance
        sources = chance.sample(sorted(self.options), chance.randint(1, len(self.options)))
        reads = {source: chance.choice([None, None, ("x",), ("y",)]) for source in sources}
        health = chance.choices([Health.HEALTHY, Health.IDLE], [8, 1])[0]
        key = WorkloadId(DEPLOYMENT, "shop", f"w{number}")
        app = App(key, chance.choice([0, 0, 0, -1, 1, 2]), health, reads)
        app.has = self.wanted(app)
        return app

    def wanted(self, app):
        return {(s, k): self.live[s, k] for s, keys in app.reads.items() for k in keys or KEYS}

    def value(self, source):
        return [self.live[source, key] for key in KEYS]

    def changed(self, app):
        return sorted(
            {s for (s, key), value in self.wanted(app).items() if app.has[s, key] != value}
        )

    def consumer(self, app):
        changed, is_good = self.changed(app), app.result is Result.GOOD
        verifying = [s for s, v in app.trial.items() if not is_good or v == self.value(s)]
        holder = None
        if app.result in (Result.OPEN, Result.FAILED):
            deadline = 0 if app.result is Result.FAILED else float("inf")
            holder = SlotHolder(app.began, app.id, tuple(app.reads), deadline)
        return Consumer(
            app.id,
            {source: self.options[source] for source in changed},
            {source: self.options[source] for source in verifying if source not in changed},
            app.reads,
            app.order,
            app.health,
            app.result,
            app.began,
            holder=holder,
            is_held=app.is_held,
        )

    def write(self, source, key, is_bad):
        self.time += 1
        self.live[source, key] = 2 * self.time + is_bad

    def start_some(self, chance_of_each):
        """Any of those that the gate lets through may start, in any order."""
        passage = schedule([self.consumer(app) for app in self.apps], self.cap, self.time)
        starting = [app for app in self.apps if app.id in passage.starting]
        for app in self.chance.sample(starting, len(starting)):
            if self.chance.random() < chance_of_each:
                self._start(app)
        return starting

    def _start(self, app):
        changed, was = self.changed(app), app.result
        self._check_order(app, changed)
        carried = app.trial if was in (Result.OPEN, Result.FAILED) else ()
        self.time += 1
        app.trial = {source: self.value(source) for source in (*carried, *changed)}
        app.has, app.began = self.wanted(app), self.time
        app.result = Result.NONE if app.health is Health.IDLE else Result.OPEN
        if app.result is Result.OPEN:
            self._check_caps(changed, was)
            self._check_reach(changed)

    def finish(self, app):
        is_bad = any(value % 2 for value in app.has.values())
        app.result = Result.FAILED if is_bad else Result.GOOD

    def under(self, *results):
        return [app for app in self.apps if app.result in results]

    def _check_order(self, app, changed):
        lower = [a for a in self.apps if a.order < app.order and a.health is not Health.IDLE]
        for other in lower if app.result is not Result.FAILED else ():
            seen = self.consumer(other)
            unfinished = seen.verifying if other.result is not Result.GOOD else ()
            assert {*seen.changed, *unfinished}.isdisjoint(changed), f"{app} passed {other}"

    def _check_caps(self, changed, was):
        """A rollout that waits for its order to take a later change is left out, as documented."""
        if was is Result.OPEN:
            return  # it was rolling already
        rolling = [a for a in self.under(Result.OPEN) if not (a.order > -1 and self.changed(a))]
        assert not self.cap or len(rolling) <= self.cap
        for source in changed:
            most = self.options[source].max_concurrent
            assert not most or sum(source in a.trial for a in rolling) <= most

    def _check_reach(self, changed):
        for source, key in ((source, key) for source in changed for key in KEYS):
            value, stages = self.live[source, key], self.options[source].stages
            consumers = [a for a in self.apps if source in a.reads and a.health is not Health.IDLE]
            hit = [
                a
                for a in consumers
                if a.has.get((source, key)) == value and source not in self.changed(a)
            ]
            if value % 2 and stages and hit:
                assert len(hit) <= stages.sizes(len(consumers))[0], f"{value} has reached {hit}"


@pytest.mark.parametrize("seeds", [SEEDS[::2], SEEDS[1::2]], ids=["even", "odd"])
def test_it_never_deadlocks_passes_a_cap_or_lets_a_bad_value_past_its_first_stage(seeds):
    failures = 0
    for seed in seeds:
        fleet = Fleet(seed)
        chance, sources = fleet.chance, sorted(fleet.options)
        for _ in range(40):
            roll = chance.random()
            if roll < 0.15:
                fleet.write(chance.choice(sources), chance.choice(KEYS), chance.random() < 0.4)
            elif roll < 0.2:
                chance.choice(fleet.apps).is_held ^= True
            elif roll < 0.6 and (rolling := fleet.under(Result.OPEN)):
                fleet.finish(chance.choice(rolling))
            else:
                fleet.start_some(0.7)
        failures += bool(fleet.under(Result.FAILED))

        for (source, key), value in fleet.live.items():
            if value % 2:
                fleet.write(source, key, is_bad=False)
        for app in fleet.apps:
            app.is_held = False
        while fleet.start_some(1) or fleet.under(Result.OPEN):
            for app in fleet.under(Result.OPEN):
                fleet.finish(app)
        assert [app for app in fleet.apps if fleet.changed(app)] == [], f"seed {seed} deadlocks"
    assert failures > len(seeds) / 4


def test_its_work_grows_in_proportion():
    """Counted in calls, since a time would make the test flaky."""

    def calls(count):
        db = secret_id("db")
        options = {db: SourceOptions.parse(o.ours(stages="1, 50%", max_concurrent=str(count // 4)))}
        consumers = []
        for n in range(count):
            key, role = WorkloadId(DEPLOYMENT, "shop", f"w{n}"), n % 8
            consumers.append(Consumer(key, options, keys={db: (f"k{n}",)}, order=n * (role > 5)))
            if role < 2:
                holder = SlotHolder(n, key, (db,)) if role else None
                result = Result.OPEN if role else Result.GOOD
                consumers[-1] = Consumer(key, {}, options, result=result, holder=holder)
        made = []
        sys.setprofile(lambda *_: made.append(None))
        try:
            passage = schedule(consumers, count, 0)
        finally:
            sys.setprofile(None)
        assert len(passage.starting) == count // 8
        return len(made)

    assert calls(1000) < 5 * calls(200) * 1.1
