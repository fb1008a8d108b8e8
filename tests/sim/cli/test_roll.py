"""`roll --dry-run` writes nothing, and says what `roll` then does."""

import copy

import pytest

from restamp.cli.common.consumers import Question
from restamp.cli.roll import roll, roll_consumers
from tests.sim.readers import run_pod
from tests.sim.stories import deploy, rotate
from tests.support import objects as o


async def by_workload(reader, targets, *flags):
    return [found[2:] async for found in roll(reader, targets, *flags)]


async def by_source(reader, _, *flags):
    return [found[2:] async for found in roll_consumers(reader, Question("Secret", "db"), *flags)]


def stored(sim):
    return copy.deepcopy([sim.all(kind) for kind in ("Deployment", "Secret", "Event")])


@pytest.mark.parametrize(
    ("form", "words"), [(by_workload, ["deploy/web"]), (by_workload, []), (by_source, [])]
)
@pytest.mark.parametrize(
    ("settings", "is_frozen", "force", "rolls"),
    [
        ({}, False, False, True),
        ({"snapshot": "all"}, False, False, True),
        ({"observe": "true"}, False, False, False),
        ({}, True, False, False),
        ({}, True, True, True),
    ],
)
def test_every_form(sim, form, words, settings, is_frozen, force, rolls):
    sim.start()
    space = sim.new_namespace("team", annotations=o.ours(freeze=str(is_frozen).lower()))
    deploy(space, "web", hold="true", **settings)
    space.clock, space.pass_time = sim.clock, sim.pass_time
    run_pod(space, "old", "web")
    sim.pass_time("10s")
    rotate(space, 1)
    before = stored(space)

    foretold = space.cli.query(lambda *given: form(*given, force, True), *words)
    sim.pass_time("10s")

    assert stored(space) == before
    assert all(request.is_dry_run for request in sim.requests(user="cli", verb="patch"))
    ((is_ok, message),) = space.cli.query(lambda *given: form(*given, force, False), *words)
    assert foretold == [(is_ok, message.replace("rolled for", "would roll for"))]
    assert (is_ok, space.rollouts("web")) == (rolls, rolls)


def test_an_adopted_consumer_of_an_unchanged_source(sim):
    sim.create(o.secret("db", password="0"), o.workload("web", o.env_from("db")))
    run_pod(sim, "old", "web")
    sim.start()
    sim.pass_time("1s")
    for _ in range(2):
        foretold = sim.cli.query(lambda *given: by_source(*given, False, True))
        assert (foretold, sim.rollouts("web")) == ([(True, "would roll for Secret/db")], 0)
