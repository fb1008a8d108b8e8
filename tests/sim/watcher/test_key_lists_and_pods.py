"""A key list with a wildcard selects the keys that a pod may have, and not only the live ones."""

import pytest

from tests.sim.evidence.pods import running, start_containers, word, write
from tests.support import objects as o

ALL_BUT_HOST = {"exclude_secrets": "db[host*]"}


@pytest.mark.parametrize(("key", "rollouts"), [("debug", 1), ("host2", 0)])
def test_a_restart_on_a_key_that_comes_and_goes(sim, key, rollouts):
    sim.start()
    running(sim, o.env_from("db"), **ALL_BUT_HOST)
    sim.set_secret("db", **{key: "1"})
    start_containers(sim, "web-0")
    sim.set_secret("db", **{key: None})
    sim.pass_time("30s")
    assert sim.rollouts("web") == rollouts


@pytest.mark.parametrize(
    ("data", "rollouts"), [({"debug": "1"}, 1), ({"password": None}, 1), ({"host2": "1"}, 0)]
)
def test_a_change_of_keys_before_the_webhook_has_recorded_the_workload(sim, data, rollouts):
    sim.start()
    with sim.block_webhook():
        running(sim, o.env_from("db"), **ALL_BUT_HOST)
        write(sim, "10s", **data)
    sim.pass_time("2m")
    assert sim.rollouts("web") == rollouts


def test_a_wider_list_rolls_nothing_for_a_key_that_had_gone(sim):
    sim.start()
    running(sim, o.env_from("db"), **ALL_BUT_HOST)
    write(sim, "10s", host=None)
    sim.annotate("web", o.ours(exclude_secrets="db[other*]"))
    sim.pass_time("30s")
    assert (sim.rollouts("web"), word(sim)) == (0, "adopted-older")
