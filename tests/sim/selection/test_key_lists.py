"""Key lists over time, and together with the other features."""

import pytest

from restamp.cli.common import views
from restamp.cli.common.consumers import Question
from restamp.cli.common.statuses import statuses
from tests.sim.harness.playing import report_healthy
from tests.sim.harness.services import Services
from tests.sim.readers import age, has, roll, run_pod
from tests.support import objects as o

NO_STORES = {"exclude_secrets": "db[*.p12]"}
DATA = {"a.crt": "0", "b.crt": "0", "x.p12": "0"}


def begin(sim, reads=None, db=None, **settings):
    replica = sim.start()
    sim.create(o.secret("db", db, **DATA))
    sim.create(o.workload("web", reads or o.env_from("db"), annotations=o.ours(**settings)))
    report_healthy(sim, "web")
    sim.pass_time("3s")
    return replica


def write(sim, data):
    sim.set_secret("db", **data)
    sim.pass_time("3s")
    return sim.rollouts("web")


def edit(sim, **settings):
    sim.annotate("web", o.ours(**settings))
    sim.pass_time("3s")
    return sim.rollouts("web")


@pytest.mark.parametrize("settings", [NO_STORES, {"include_secrets": "db[*.crt]"}])
@pytest.mark.parametrize(
    ("data", "rolls"),
    [
        ({"x.p12": "1", "y.p12": "1"}, 0),
        ({"x.p12": None}, 0),
        ({"a.crt": "1"}, 1),
        ({"c.crt": "1"}, 1),
        ({"a.crt": None}, 1),
    ],
)
def test_what_is_a_change_also_while_restamp_is_down_and_plan_agrees(sim, settings, data, rolls):
    replica = begin(sim, **settings)
    if None not in data.values():
        assert sim.cli.plan(o.secret("db", **DATA | data)) == ({"web": "roll"} if rolls else {})
    replica.stop()
    sim.set_secret("db", **data)
    sim.start()
    sim.pass_time("20s")
    assert sim.rollouts("web") == rolls


def test_adding_editing_and_removing_a_list_roll_nothing(sim):
    begin(sim)
    for listed, unwatched in (("db[*.p12]", "x.p12"), ("db[a*, new]", "a.crt"), ("db[*]", "new")):
        assert (edit(sim, exclude_secrets=listed), write(sim, {unwatched: "1"})) == (0, 0)
    assert (edit(sim, exclude_secrets=None), write(sim, {"x.p12": "2"})) == (0, 1)


@pytest.mark.parametrize(
    ("before", "data", "after", "rolls"),
    [
        (None, {"a.crt": "1"}, "db[*.p12]", 1),
        (None, {"c.crt": "1"}, "db[*.p12]", 1),
        ("db[*.p12]", {"a.crt": None}, "db[b*]", 1),
        ("db[*.p12]", {"c.crt": "1"}, "db[b*]", 1),
        ("db[*.p12]", {"c.crt": "1"}, None, 1),
        ("db[*.p12]", {"c.crt": "1"}, "db[c*]", 0),
    ],
)
def test_a_pending_change_outlives_an_edit(sim, before, data, after, rolls):
    begin(sim, hold="true", **({"exclude_secrets": before} if before else {}))
    assert (write(sim, data), edit(sim, exclude_secrets=after)) == (0, 0)
    assert edit(sim, hold=None) == rolls


def test_a_list_counts_from_the_write_that_adds_it(sim):
    begin(sim)
    sim.refuse(503, verb="patch", manager="restamp")
    sim.annotate("web", o.ours(**NO_STORES))
    assert write(sim, {"x.p12": "1"}) == 0


def test_a_write_that_marks_a_source_and_adds_a_match_rolls(sim):
    begin(sim, enabled="only-annotated", **NO_STORES)
    sim.patch("db", o.secret("db", o.ours(trigger="true"), **{"c.crt": "1"}), "Secret")
    assert write(sim, {}) == 1


def test_a_workload_is_blocked_until_its_source_shrinks(sim):
    begin(sim, **NO_STORES)
    many = [f"{n:0250}" for n in range(300)]
    assert write(sim, dict.fromkeys(many, "1") | {"a.crt": "1"}) == 0
    assert "65,536 characters" in sim.events("web", "LimitExceeded")[0]
    assert write(sim, dict.fromkeys(many)) == 1


def test_a_namespaces_default_for_a_source_in_another_namespace(sim):
    sim.start()
    sim.new_namespace("team", annotations=o.ours(extra_secrets="shop/db[a.crt, c*]"))
    team = sim.within("team")
    sim.create(o.secret("db", o.ours(allow_namespaces="team"), **DATA))
    team.create(o.workload("web"))
    for key, rollouts in (("b.crt", 0), ("c.crt", 1)):
        sim.set_secret("db", **{key: "1"})
        sim.pass_time("3s")
        assert team.rollouts("web") == rollouts


def test_a_templates_output(sim):
    sim.start(config_templates="on")
    files = {"conf": "$(a)", "salt": "$(b)"}
    sim.create(o.secret("db", a="0", b="0"), o.config_template("out", files, o.env_from("db")))
    sim.pass_time("3s")
    sim.create(o.workload("web", o.volume("out"), annotations=o.ours(exclude_secrets="out[s*]")))
    assert sim.cli.plan(o.secret("db", a="0", b="1")) == {}
    assert (write(sim, {"b": "1"}), sim.secret("out")["salt"]) == (0, "1")
    assert write(sim, {"a": "1"}) == 1


@pytest.mark.parametrize(
    ("reads", "copied"), [(o.env_from("db"), False), (o.env("db", "a.crt"), True)]
)
def test_a_copy_never_freezes_an_unwatched_key(sim, reads, copied):
    sim.start(snapshots="secrets")
    sim.create(o.secret("db", **DATA))
    sim.create(o.workload("web", reads, annotations=o.ours(snapshot="all", **NO_STORES)))
    assert (write(sim, {"x.p12": "1"}), len(sim.names("Secret"))) == (0, 1 + copied)
    assert ["key list" in text for text in sim.events("web", "NoSnapshot")] == [True] * (not copied)


@pytest.mark.parametrize("data", [{"c.crt": "1"}, {"a.crt": None}])
def test_observe_mode_keeps_a_change_that_the_pods_lack(sim, data):
    begin(sim, observe="true", **NO_STORES)
    run_pod(sim, "pod", "web")
    write(sim, {"x.p12": "1"})
    assert sim.events("web", "WouldRoll") == []
    assert (write(sim, data), sim.cli.status()["web"]["status"]) == (0, "would-roll")
    assert edit(sim, observe=None) == 1


def test_a_new_key_is_unproven_by_a_stage_that_does_not_watch_it(sim):
    services = Services(sim)
    sim.start()
    sim.create(o.secret("db", o.ours(stages="1, 100%", bake="15s"), password="0"))
    services.deploy("a")
    services.deploy("b", "c", extra_secrets="db[*.crt]")
    sim.set_secret("db", password="1", **{"new.crt": "1"})
    services.run(28)
    assert services.had("1") == "ab"
    services.run(20)
    assert services.had("1") == "abc"


def has_key(sim, key):
    return has(sim, Question("Secret", "db", keys=(key,)))["pod"]


def test_a_stamp_proves_nothing_about_an_unwatched_key(sim):
    begin(sim, **NO_STORES)
    run_pod(sim, "pod", "web")
    age(sim)
    write(sim, {"x.p12": "1"})
    assert (has(sim)["pod"], has_key(sim, "x.p12")) == ("old", "old")
    assert has_key(sim, "a.crt") == "new"
    edit(sim, exclude_secrets=None)
    assert (has(sim)["pod"], has_key(sim, "x.p12")) == ("unknown", "unknown")


def test_roll_delivers_an_unwatched_key_once(sim):
    begin(sim, **NO_STORES)
    run_pod(sim, "pod", "web")
    write(sim, {"x.p12": "1"})
    for _ in range(2):
        roll(sim)
        assert sim.rollouts("web") == 1


@pytest.mark.parametrize("data", [{"c.crt": "1"}, {"b.crt": None}, {"x.p12": None}])
def test_a_key_that_comes_or_goes_makes_only_its_readers_old(sim, data):
    begin(sim, hold="true", **NO_STORES)
    run_pod(sim, "pod", "web")
    run_pod(sim, "other", spec=o.pod_spec(o.env("db", "a.crt")))
    age(sim)
    write(sim, data)
    found = has(sim)
    assert (found["pod"], found["other"] == "old") == ("old", False)


def test_explain_shows_the_keys_and_the_list(sim):
    begin(sim, **NO_STORES)
    (row,) = sim.cli.query(statuses)
    shown = views.source_data(row.report.explanation.sources[0], with_name=False)
    assert (shown["keys"], shown["keyList"]) == (["a.crt", "b.crt"], ["*", "!*.p12"])
