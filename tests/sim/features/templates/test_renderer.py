"""Rendering ConfigTemplates, and the rollouts that wait for their outputs."""

import pytest

from tests.sim.features.templates.stories import URL, ready, render
from tests.sim.stories import gaps, rotate
from tests.support import objects as o

WRITING_THE_OUTPUT = {"verb": ("create", "update"), "kind": "Secret", "name": "url"}


def test_an_output_follows_its_input_and_is_put_back(sim):
    sim.start()
    render(sim)
    assert (sim.secret("url"), ready(sim)) == ({"url": "db://0@host"}, ("True", "Rendered"))
    rotate(sim, 1, then="1s")
    sim.set_secret("url", url="edited")
    sim.pass_time("1s")
    assert sim.secret("url") == {"url": "db://1@host"}
    sim.delete("url", "Secret")
    sim.pass_time("1s")
    assert sim.secret("url") == {"url": "db://1@host"}


def test_a_missing_input_keeps_the_last_output_and_is_not_polled(sim):
    replica = sim.start()
    render(sim)
    sim.delete("db", "Secret")
    sim.pass_time("1s")
    reads = sim.requests(name="db")
    sim.pass_time("1m")
    assert sim.requests(name="db") == reads
    assert (ready(sim), sim.reasons("url")) == (("False", "InputMissing"), ["InputMissing"])
    assert (sim.secret("url"), replica.metric("templates_not_ready")) == ({"url": "db://0@host"}, 1)
    sim.create(o.secret("db", password="1"))
    sim.pass_time("1s")
    assert (sim.secret("url"), ready(sim)) == ({"url": "db://1@host"}, ("True", "Rendered"))


def test_a_refused_output_is_retried_with_back_off_and_gets_one_event(sim):
    sim.start()
    with sim.refuse(403, **WRITING_THE_OUTPUT):
        render(sim)
        sim.pass_time("2m")
        waits = gaps([write.time for write in sim.requests(**WRITING_THE_OUTPUT)])
        assert 15 <= waits[-1] <= 30.1
        assert len(waits) < 18
        assert (ready(sim), sim.reasons("url")) == (("False", "RequestFailed"), ["RequestFailed"])
    sim.pass_time("31s")
    assert ready(sim) == ("True", "Rendered")


def test_a_workload_that_reads_the_input_and_a_slow_output_rolls_once(sim):
    sim.start()
    render(sim)
    sim.create(o.workload("web", o.env_from("db"), o.volume("url")))
    sim.delay("10s", **WRITING_THE_OUTPUT)
    rotate(sim, 1, then="9s")
    assert sim.rollouts("web") == 0
    sim.pass_time("20s")
    assert (sim.rollouts("web"), sim.secret("url")) == (1, {"url": "db://1@host"})


def test_a_rollout_waits_for_the_end_of_a_chain(sim):
    sim.start()
    sim.create(o.config_template("conf", {"app.conf": "url=$(url)"}, o.env_from("url")))
    render(sim)
    sim.create(o.workload("web", o.env_from("db"), o.volume("conf")))
    sim.delay("10s", **WRITING_THE_OUTPUT)
    rotate(sim, 1, then="30s")
    assert (sim.rollouts("web"), sim.secret("conf")) == (1, {"app.conf": "url=db://1@host"})


def test_a_rollout_waits_30_s_at_most_for_an_output(sim):
    sim.start()
    render(sim)
    sim.create(o.workload("web", o.env_from("db"), o.volume("url")))
    sim.refuse(500, **WRITING_THE_OUTPUT)
    sim.set_secret("db", password="1")
    assert sim.pass_time_until(lambda: sim.rollouts("web")) == pytest.approx(2 + 30, abs=0.3)


def test_a_new_leader_renders_what_changed_in_between(sim):
    leader, _ = sim.start(), sim.start()
    render(sim)
    sim.create(o.workload("web", o.env_from("db"), o.volume("url")))
    leader.kill()
    rotate(sim, 1, then="10s")
    assert sim.secret("url") == {"url": "db://0@host"}
    sim.pass_time("20s")
    assert (sim.rollouts("web"), sim.secret("url")) == (1, {"url": "db://1@host"})


def test_a_renamed_output_leaves_none_behind(sim):
    sim.start()
    render(sim)
    sim.patch("url", {"spec": {"output": {"name": "address"}}}, "ConfigTemplate")
    sim.pass_time("1s")
    assert sim.names("Secret") == ["address", "db"]


def test_a_cycle_ends_when_one_of_its_templates_is_deleted(sim):
    sim.start()
    for name, other in ("ab", "ba"):
        sim.create(o.config_template(name, {"f": "x"}, o.env_from(other, optional=True)))
    sim.pass_time("1s")
    assert ready(sim, "b") == ("False", "Cycle")
    sim.delete("a", "ConfigTemplate")
    sim.pass_time("1s")
    assert ready(sim, "b") == ("True", "Rendered")


def test_a_crd_that_is_installed_later_is_found_within_seconds(sim):
    sim.api.served.remove("ConfigTemplate")
    sim.start()
    sim.pass_time("10s")
    sim.api.served.add("ConfigTemplate")
    sim.create(o.secret("db", password="0"), URL)
    assert sim.pass_time_until(lambda: sim.get("url", "Secret")) < 4.2


@pytest.mark.parametrize(
    ("of_db", "of_other", "own", "inherited"),
    [
        ({"stages": "1", "bake": "1m"}, {"stages": "2"}, {}, {"stages": "1", "bake": "1m"}),
        ({"stages": "1", "ignore": "true"}, {}, {"stages": "3"}, {"stages": "3"}),
        ({"hold": "false"}, {"hold": "true"}, {}, {"hold": "true"}),
    ],
)
def test_an_output_inherits_how_its_inputs_are_paced(sim, of_db, of_other, own, inherited):
    def settings():
        found = o.annotations_of(sim.get("url", "Secret"))
        return {key: value for key, value in found.items() if key.startswith("restamp.dev/")}

    sim.start()
    template = o.config_template("url", {"url": "$(a)"}, o.env_from("db"), o.env_from("other"))
    template["metadata"]["annotations"] = o.ours(**own)
    sim.create(o.secret("db", o.ours(**of_db), a="0"), o.secret("other", o.ours(**of_other)))
    sim.create(template)
    sim.pass_time("1s")
    assert settings() == o.ours(**inherited)
    sim.annotate("db", dict.fromkeys(o.ours(**of_db)), "Secret")
    sim.annotate("other", dict.fromkeys(o.ours(**of_other)), "Secret")
    sim.pass_time("1s")
    assert settings() == o.ours(**own)


def test_an_inputs_hold_keeps_the_outputs_users_from_rolling(sim):
    sim.start()
    render(sim)
    sim.create(o.workload("app", o.env_from("url")))
    sim.annotate("db", o.ours(hold="true"), "Secret")
    assert sim.cli.plan(o.secret("db", o.ours(hold="true"), password="1"))["app"] == "held"
    rotate(sim, 1, then="10s")
    assert (sim.secret("url"), sim.rollouts("app")) == ({"url": "db://1@host"}, 0)
    sim.annotate("db", o.ours(hold=None), "Secret")
    sim.pass_time("3s")
    assert sim.rollouts("app") == 1
