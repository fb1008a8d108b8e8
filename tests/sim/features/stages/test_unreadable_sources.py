"""A staged rollout while its sources cannot be read, or are gone."""

import pytest

from restamp.cli.wait.query import wait_for_readers
from restamp.errors import UserError
from tests.sim.features.stages.stories import DB, GUARDS, STAGE, begin, stall_stateful_sets
from tests.sim.harness.services import Services
from tests.support import objects as o


@pytest.fixture
def services(sim):
    return Services(sim)


def test_a_first_stage_whose_other_source_cannot_be_read_still_holds_the_rest(sim, services):
    begin(sim, services, "bcd")
    sim.create(o.secret("own", key="0"))
    services.deploy("a", extra_secrets="own")
    services.rotate("bad", then=6)
    sim.refuse(500, verb="get", name="own")
    sim.set_secret("own", key="1")
    services.run(STAGE)
    assert services.had("bad") == "a"


def test_a_first_stage_whose_other_source_cannot_be_read_keeps_its_own_deadline(sim):
    sim.start()
    sim.create(o.secret("own", key="0"))
    stall_stateful_sets(sim, progress_deadline="1h", extra_secrets="own")
    sim.refuse(500, verb="get", name="own")
    sim.set_secret("own", key="1")
    sim.pass_time("20m", stride="7s")
    assert sim.events("a", "ReadFailed")
    assert sim.events("db", "ReleaseStopped") == []


def test_a_lower_order_that_cannot_be_read_is_waited_for(sim, services):
    begin(sim, services, "a", {})
    sim.create(o.secret("own", key="0"))
    services.deploy("z", order="-1", extra_secrets="own")
    with sim.refuse(500, verb="get", name="own"):
        sim.set_secret("own", key="1")
        services.rotate("1", then=8)
        assert services.had("1") == ""
        assert "Deployment/z" in sim.events("a", "WaitingForOrder")[0]
    services.run(STAGE)
    assert services.had("1") == "az"


@pytest.mark.parametrize("after", [6, STAGE])
def test_a_source_that_is_deleted_and_made_again_proves_nothing(sim, services, after):
    begin(sim, services, "abc")
    services.rotate("bad", then=after)
    sim.delete("db", "Secret")
    services.run(2)
    sim.create(o.secret("db", o.ours(**GUARDS), password="bad", other="0"))
    services.run(STAGE)
    assert services.had("bad") == "a"


def test_a_mistyped_bake_proves_nothing(sim, services):
    begin(sim, services, "abc")
    services.rotate("bad", then=6)
    for bake in ("15 secs", "15s"):
        sim.annotate("db", o.ours(bake=bake), "Secret")
        services.run(2)
    services.run(STAGE)
    assert services.had("bad") == "a"


def test_the_deletion_of_an_optional_source_goes_by_the_installations_defaults(sim, services):
    sim.start(source_default="stages=1,bake=15s")
    sim.create(o.secret("db", password="0"))
    sim.create(o.secret("flags", key="0"))
    reads = o.env("db", "password")
    for name in "abc":
        obj = o.workload(name, reads)
        o.template_of(obj)["spec"]["containers"][0]["envFrom"] = [
            {"secretRef": {"name": "flags", "optional": True}}
        ]
        sim.create(obj)
        services.passwords[name] = []
    services.run(2)
    sim.delete("flags", "Secret")
    services.run(10)
    assert [sim.rollouts(name) for name in "abc"] == [1, 0, 0]
    assert [item["status"] for item in sim.cli.status().values()] == ["baking", "held", "held"]
    services.run(STAGE)
    assert [sim.rollouts(name) for name in "abc"] == [1, 1, 1]


def test_a_templates_guards_pass_to_its_output(sim, services):
    sim.start()
    template = o.config_template("url", {"url": "$(DB_PASSWORD)"}, o.env("db", "password"))
    template["metadata"]["annotations"] = o.ours(**GUARDS, hold="true")
    sim.create(o.secret("db", password="0"), template)
    sim.pass_time("1s")
    services.deploy(*"abc", reads=o.env("url", "url"))
    services.rotate("bad", then=6)
    assert services.had("bad") == ""
    sim.annotate("url", {"restamp.dev/hold": None}, "ConfigTemplate")
    services.run(STAGE)
    assert (services.had("bad"), len(sim.events("url", "ReleaseStopped"))) == ("a", 1)


def test_a_wait_for_a_source_ends_at_a_failed_bake(sim, services):
    begin(sim, services, "a", {"bake": "15s"})
    services.rotate("bad", then=STAGE)
    with pytest.raises(UserError, match="deployment/a has failed on the new content"):
        sim.cli.query(lambda reader, _: wait_for_readers(reader, DB, None, (), 2, lambda _: None))


@pytest.mark.parametrize("can_read_it", [True, False])
def test_a_touch_whose_reply_is_lost_keeps_its_place_while_the_cache_is_behind(
    sim, services, can_read_it
):
    begin(sim, services, "abc")
    sim.lose_replies(verb="patch", name="a")
    sim.stall_watches(kind="Deployment")
    sim.set_secret("db", password="bad")
    sim.pass_time_until(lambda: sim.rollouts("a"))
    if not can_read_it:
        sim.refuse(500, verb="get", kind="Deployment", name="a")
    sim.pass_time("20s")
    assert [sim.rollouts(name) for name in "abc"] == [1, 0, 0]
