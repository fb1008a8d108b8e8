"""Helm's write of an unchanged workload, its hooks, and charts that roll by a checksum."""

import pytest

from tests.sim.features.stages.stories import STAGE, begin
from tests.sim.harness.playing import report_healthy
from tests.sim.harness.services import Services
from tests.sim.stories import deploy, rolled
from tests.support import objects as o

HOOK = {"helm.sh/hook": "pre-install,pre-upgrade"}


def upgrade(sim, name="web", manager="helm", **params):
    sim.set_secret("db", password="1")
    return o.stamp_of(sim.patch(name, {}, fieldManager=manager, **params))


@pytest.mark.parametrize("manager", ["helm", "helm-controller"])
@pytest.mark.parametrize("settings", [{}, {"bake": "1m", "snapshot": "all", "hold": "false"}])
def test_helms_write_takes_the_change_along(sim, manager, settings):
    sim.start()
    deploy(sim, "web", db=HOOK, **settings)
    before = sim.stamp("web")
    assert upgrade(sim, manager=manager, dryRun="All") == before
    assert upgrade(sim, manager=manager) != before
    sim.pass_time("30s")
    assert upgrade(sim, manager=manager) == sim.stamp("web")
    assert (sim.rollouts("web"), len(sim.events("web", "ConfigChanged"))) == (1, 1)


@pytest.mark.parametrize(
    ("place", "settings"),
    [
        *(
            ("workload", settings)
            for settings in (
                o.ours(hold="true"),
                o.ours(observe="true"),
                o.ours(settle="1m"),
                o.ours(min_interval="1s"),
                o.ours(window="* * * * * for 1h"),
                o.ours(window="never"),
                o.ours(order="1"),
                {"deployment.reloader.stakater.com/pause-period": "1m"},
            )
        ),
        *(("source", o.ours(**{name: "1"})) for name in ("stages", "max_concurrent")),
        ("source", o.ours(hold="true")),
        ("neighbour", o.ours(order="-1")),
        ("namespace", o.ours(freeze="true")),
        ("flags", {"hold": True}),
        ("flags", {"max_concurrent_rollouts": 5}),
        ("flags", {"source_default": ["stages=1"]}),
    ],
)
def test_any_setting_that_could_delay_it_leaves_the_change_to_the_watcher(sim, place, settings):
    given = {place: settings}
    sim.start(**given.get("flags", {}))
    deploy(sim, "web", "other", db=given.get("source"))
    sim.annotate("web", given.get("workload", {}))
    sim.annotate("other", given.get("neighbour", {}))
    sim.annotate("shop", given.get("namespace", {}), "Namespace")
    sim.pass_time("1s")
    assert sim.stamp("web") == upgrade(sim)


def test_it_leaves_a_change_whose_template_is_still_to_be_rendered(sim):
    sim.start()
    template = o.config_template(
        "conf", {"a": "$(password)"}, varsFrom=[{"secretRef": {"name": "db"}}]
    )
    sim.create(o.secret("db", password="0"), template)
    sim.pass_time("1s")
    sim.create(o.workload("web", o.env("db", "password"), o.volume("conf")))
    upgrade(sim)
    sim.pass_time("10s")
    assert sim.rollouts("web") == 1


def release_record(name, status):
    record = o.secret(f"sh.helm.release.v1.{name}.v2", release="")
    record["metadata"]["labels"] = {"owner": "helm", "name": name, "status": status}
    return record


@pytest.mark.parametrize(
    ("hook", "release", "status", "waits"),
    [
        (HOOK, "app", "pending-upgrade", 900),
        (HOOK, "app", "failed", 10),
        (HOOK, "app.v1", "pending-upgrade", 10),
        ({"helm.sh/hook": "post-upgrade"}, "app", "pending-upgrade", 2),
        (None, "app", "pending-upgrade", 2),
    ],
)
def test_a_hook_waits_for_its_release(sim, hook, release, status, waits):
    sim.start()
    deploy(sim, "web", db=hook)
    sim.annotate("web", {"meta.helm.sh/release-name": "app"})
    sim.create(release_record(release, status))
    began = sim.elapsed
    sim.set_secret("db", password="1")
    sim.pass_time(waits + 10, stride=waits > 100 and 3)
    (time,) = sim.rollout_times("web")
    assert time - began == pytest.approx(waits, abs=1 + waits / 100)


def test_a_hook_a_long_migration_and_an_image_roll_once(sim):
    sim.start()
    deploy(sim, "web", db=HOOK)
    sim.annotate("web", {"meta.helm.sh/release-name": "app"})
    sim.create(release_record("app", "pending-upgrade"))
    sim.delete("db", "Secret")
    sim.create(o.secret("db", HOOK, password="1"))
    sim.pass_time("2m")
    assert rolled(sim, "web") == []
    sim.set_image("web", "app:2")
    report_healthy(sim, "web")
    sim.replace(release_record("app", "deployed"))
    sim.pass_time("30s")
    assert sim.rollouts("web") == 1


def release(sim, password):
    """As a chart with a checksum does it."""
    sim.set_secret("db", password=password)
    template = {"metadata": {"annotations": {"checksum/secret": password}}}
    sim.patch("c", {"spec": {"template": template}}, fieldManager="helm")


def test_a_checksum_chart_bakes_goes_back_and_stops_the_others(sim):
    begin(sim, services := Services(sim), snapshot="all", on_failure="rollback")
    release(sim, "0")
    (warning,) = sim.warnings
    assert "stages cannot delay a release that moves its" in warning
    services.run(5)
    assert "stages cannot delay" in sim.stored("c")["explanation"]["notices"][0]

    release(sim, "bad")
    services.run(3 * STAGE)
    assert (services.had("bad"), services.passwords["c"][-2:]) == ("c", ["bad", "0"])
    assert o.annotations_of(o.template_of(sim.get("c")))["checksum/secret"] == "bad"
    assert sim.cli.status()["c"]["status"] == "pinned"
    assert "in Deployment/c" in sim.events("db", "ReleaseStopped")[0]
    release(sim, "bad")
    services.run(STAGE)
    assert services.passwords["c"][-2:] == ["bad", "0"]

    release(sim, "fixed")
    services.run(4 * STAGE)
    assert (services.had("fixed"), services.passwords["c"].count("fixed")) == ("abcde", 1)


def test_a_new_image_beside_the_checksum_is_not_rolled_back(sim):
    begin(sim, services := Services(sim), snapshot="all", on_failure="rollback")
    release(sim, "bad")
    sim.set_image("c", "app:2")
    services.run(3 * STAGE)
    assert (services.had("bad"), services.passwords["c"][-1]) == ("c", "bad")


def test_plan_says_that_stages_cannot_delay_a_checksum(sim):
    begin(sim, Services(sim))
    web = o.workload("c", o.env("db", "password"))
    o.template_of(web)["metadata"]["annotations"] = {"checksum/secret": "1"}
    db = o.secret("db", o.ours(stages="1"), password="1", other="0")
    assert "which stages cannot delay" in sim.cli.plan(db, web, field="detail")["c"]
