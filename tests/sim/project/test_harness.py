"""The simulation itself: it replays, and its checks can fail."""

import asyncio

import pytest

from restamp.log import log
from tests.sim.harness.simulation import Simulation
from tests.sim.stories import ROLLING_TOUCH, deploy, rotate
from tests.support import objects as o


def history(seed):
    with Simulation(seed) as sim:
        leader, _ = sim.start(), sim.start()
        deploy(sim, "a", "b", "c", db=o.ours(max_concurrent="2"), snapshot="all")
        sim.refuse(500, times=3, **ROLLING_TOUCH)
        rotate(sim, 1)
        leader.kill()
        rotate(sim, 2, then="20s")
        return list(sim.network.journal), sim.all("Deployment"), sim.all("Event")


@pytest.mark.no_cover
def test_a_seed_replays_exactly_and_another_does_not():
    assert history(1) == history(1) != history(2)


async def crash():
    raise ValueError("nobody awaits this")


@pytest.mark.parametrize(
    ("mishap", "words"),
    [
        (lambda sim: log.error("cannot reconcile"), "logged .*cannot reconcile"),
        (lambda sim: sim.loop.create_task(asyncio.sleep(10**6)), "leaked"),
        (lambda sim: sim.loop.create_task(crash()), "unhandled .*nobody awaits this"),
        (lambda sim: sim.run(asyncio.Event().wait()), "deadlock"),
    ],
)
def test_a_mishap_fails_the_test(mishap, words):
    with pytest.raises(AssertionError, match=words), Simulation() as sim:
        mishap(sim)


def test_the_stand_in_refuses_what_it_does_not_imitate(sim):
    sim.create(o.workload("web"))
    apply = "application/apply-patch+yaml"
    with pytest.raises(NotImplementedError, match="only merge patches"):
        sim.run(sim.client.request("PATCH", sim.path("Deployment", "web"), {}, content_type=apply))


def test_a_stalled_watch_delivers_late(sim):
    sim.start()
    deploy(sim, "web")
    sim.pass_time("1s")
    with sim.stall_watches(kind="Secret"):
        rotate(sim, 1, then="10s")
        assert sim.rollouts("web") == 0
    sim.pass_time("3s")
    assert sim.rollouts("web") == 1
