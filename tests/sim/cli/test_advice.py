"""Each command that a status advises is run. It must cure the state, and spread no bad value."""

import re

import pytest

from restamp.cli.common.consumers import Question, find_readers
from restamp.cli.common.pod_views import advice_on
from restamp.cli.roll import roll_consumers
from restamp.model.times import timestamp
from tests.sim.features.stages.stories import DB, STAGE, begin
from tests.sim.harness.members import Members, run
from tests.sim.harness.services import Services
from tests.support import objects as o

COMMAND = re.compile(
    r"restamp roll -n shop --users-of secret/(?P<users_of>[\w-]+)"
    r"|kubectl (?:-n shop )?rollout restart(?: deployment/(?P<restart>[\w-]+))?"
    r"|kubectl -n shop delete pod (?P<delete>[\w-]+)"
)


def follow(sim, advice, workload=None):
    """Runs the one command in the text."""
    (command,) = COMMAND.finditer(advice)
    if name := command["users_of"]:

        async def work(reader, _):
            return [result async for result in roll_consumers(reader, Question("Secret", name))]

        sim.cli.query(work)
    elif name := command["delete"]:
        sim.delete(name, "Pod")
    else:
        now = {"kubectl.kubernetes.io/restartedAt": timestamp(sim.clock.now())}
        template = {"metadata": {"annotations": now}}
        sim.patch(command["restart"] or workload, {"spec": {"template": template}})


def all_advice(sim):
    """What the commands and the Events say about `db` and its users."""
    findings = sim.cli.query(lambda reader, _: find_readers(reader, DB))
    return {
        *map(advice_on, findings.readers),
        *(rollout.stop or "" for rollout in findings.staged_rollouts),
        *(item["detail"] for item in sim.cli.status().values()),
        *(event["message"] for event in sim.all("Event")),
    }


@pytest.mark.parametrize("settings", [{}, {"snapshot": "all", "on_failure": "rollback"}])
@pytest.mark.parametrize("guard", [{"stages": "1, 3"}, {"max_concurrent": "1"}])
def test_no_advice_after_a_failure_spreads_the_value(sim, guard, settings):
    begin(sim, services := Services(sim), db=guard | {"bake": "15s"}, **settings)
    services.rotate("bad", then=STAGE)
    (first,) = services.had("bad")
    for advice in sorted(filter(COMMAND.search, all_advice(sim))):
        follow(sim, advice, first)
        services.run(2 * STAGE)
    assert services.had("bad") == first
    services.rotate("fixed", then=6 * STAGE)
    assert {item["status"] for item in sim.cli.status().values()} == {"current"}


@pytest.mark.parametrize("settings", [{}, {"snapshot": "all", "on_failure": "rollback"}])
def test_the_restart_frees_a_release_that_the_workload_itself_has_stopped(sim, settings):
    begin(sim, services := Services(sim), **settings)
    services.rotate("1", then=8)
    services.restart_container("a")
    services.run(5)
    follow(sim, *sim.events("db", "ReleaseStopped"))
    services.run(4 * STAGE)
    assert {item["status"] for item in sim.cli.status().values()} == {"current"}


def test_the_roll_delivers_a_held_change(sim):
    begin(sim, services := Services(sim), "a", db={}, hold="true")
    services.rotate("1", then=10)
    follow(sim, *filter(COMMAND.search, all_advice(sim)))
    services.run(10)
    assert (services.had("1"), sim.cli.status()["a"]["status"]) == ("a", "current")


def test_the_restart_arms_a_rollback_that_has_lost_its_copy(sim):
    begin(sim, services := Services(sim), "a", db={}, snapshot="all", on_failure="rollback")
    sim.delete(*sim.names("Secret", labelSelector="restamp.dev/copy=true"), "Secret")
    services.run(2)
    follow(sim, *sim.events("a", "NoSnapshot"), "a")
    services.run(5)
    assert sim.stored("a")["explanation"]["rollback"] == "armed"


@pytest.mark.parametrize("corrected_after", [0, 60, None])
def test_deleting_the_broken_pod_frees_an_ordered_stateful_set(sim, corrected_after):
    sim.start()
    sim.create(o.secret("db", o.ours(stages="1"), password="0"))
    pg = Members(sim, "pg", 1, snapshot="all", on_failure="rollback", progress_deadline="20s")
    ordered = {"updateStrategy": {"type": "RollingUpdate"}}
    sim.patch(
        "pg", {"metadata": {"annotations": o.ours(strategy=None)}, "spec": ordered}, "StatefulSet"
    )
    run(sim, 2, pg)
    sim.set_secret("db", password="dead")
    run(sim, 4, pg)
    sim.delete("pg-0", "Pod")  # as its controller does
    run(sim, 5, pg)
    if corrected_after is not None:
        run(sim, corrected_after, pg)
        sim.set_secret("db", password="fixed")
    run(sim, 55, pg)
    status = sim.cli.status()["pg"]
    assert (pg.passwords, status["status"]) == (["dead"], "stamped-not-rolled")
    assert sim.events("pg", "StampedNotRolled")[-1] == status["detail"]
    follow(sim, status["detail"])
    run(sim, 10, pg)
    found = (pg.passwords, sim.cli.status()["pg"]["status"])
    assert found == ((["0"], "pinned") if corrected_after is None else (["fixed"], "current"))
