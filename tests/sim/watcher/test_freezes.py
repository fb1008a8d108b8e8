"""A namespace's freeze, the installation's, and a source's hold."""

import pytest

from restamp.cli.common.consumers import find_readers
from restamp.cli.common.pod_views import advice_on
from restamp.cli.history import rolled_within
from restamp.model.times import timestamp
from tests.sim.harness.playing import report_deadline_exceeded, report_healthy
from tests.sim.harness.services import Services
from tests.sim.readers import DB, run_pod
from tests.sim.stories import deploy, rotate
from tests.support import objects as o


def freeze(sim, namespace, value="true", **more):
    sim.annotate(namespace, o.ours(freeze=value, **more), "Namespace")


@pytest.mark.parametrize(
    "settings", [{}, {"namespaces": "shop"}, {"namespaces_to_ignore": "restamp-system"}]
)
@pytest.mark.parametrize("namespace", ["shop", "restamp-system"])
def test_a_freeze_holds_whatever_a_workload_says_and_loses_nothing(sim, namespace, settings):
    sim.start(**settings)
    deploy(sim, "web", hold="false", freeze="false")
    freeze(sim, namespace, freeze_reason="INC-7")
    sim.pass_time("6s")
    rotate(sim, 1, then="10s")
    assert sim.events("web", "Frozen") == [
        f'Secret/db changed; held by restamp.dev/freeze on namespace {namespace} ("INC-7")'
    ]
    assert (sim.rollouts("web"), sim.cli.plan(o.secret("db", password="2"))) == (0, {"web": "held"})
    freeze(sim, namespace, None)
    sim.pass_time("6s")
    assert (sim.rollouts("web"), len(sim.events("web", "HoldEnded"))) == (1, 1)


@pytest.mark.parametrize("namespace", ["shop", "restamp-system"])
def test_the_advice_on_an_old_pod_is_not_to_roll_before_the_freeze_ends(sim, namespace):
    def advice():
        found = sim.cli.query(lambda reader, _: find_readers(reader, DB))
        return list(map(advice_on, found.readers))

    sim.start()
    deploy(sim, "web")
    run_pod(sim, "web-1-a", of="web")
    freeze(sim, namespace)
    sim.pass_time("6s")
    rotate(sim, 1)
    assert advice() == ["when the freeze has ended, restamp roll -n shop --users-of secret/db"]
    sim.annotate("web", o.ours(hold="true"))
    freeze(sim, namespace, None)
    sim.pass_time("6s")
    assert advice() == ["restamp roll -n shop --users-of secret/db"]


def test_a_freeze_ends_by_itself_and_one_that_cannot_be_read_does_not(sim):
    sim.start()
    deploy(sim, "web")
    freeze(sim, "shop", timestamp(sim.clock.now() + 20))
    rotate(sim, 1, then="15s")
    assert sim.rollouts("web") == 0
    sim.pass_time("6s")
    assert sim.rollouts("web") == 1
    freeze(sim, "shop", "until Monday")
    rotate(sim, 2, then="15s")
    assert sim.rollouts("web") == 1
    sim.set_image("web", "app:2")
    assert sim.rollouts("web") == 2, "your own writes pass"
    assert '"until Monday" counts as "true"' in sim.warnings[0]


def test_only_force_passes_it_whoever_sends_the_touch(sim):
    sim.start()
    deploy(sim, "web")
    freeze(sim, "shop")
    rotate(sim, 1)
    sim.patch("web", {}, fieldManager="restamp-roll")
    assert "restamp.dev/freeze is set" in sim.warnings[0]
    is_ok, message = sim.cli.roll("deploy/web")["web"]
    assert (is_ok, "--force" in message, sim.rollouts("web")) == (False, True, 0)
    assert sim.cli.roll("deploy/web", force=True) == {"web": (True, "rolled for Secret/db")}
    assert sim.rollouts("web") == 1


def test_a_freeze_delays_a_rollback(sim):
    services = Services(sim)
    sim.start()
    sim.create(o.secret("db", password="0"))
    services.deploy("web", snapshot="all", on_failure="rollback", bake="1m")
    services.rotate("bad", then=5)
    freeze(sim, "shop")
    services.run(20)
    assert services.passwords["web"] == ["0", "bad"]
    assert "its rollback is held by restamp.dev/freeze" in sim.events("web", "Frozen")[0]
    freeze(sim, "shop", "false")
    services.run(2)
    assert services.passwords["web"] == ["0", "bad", "0"]


def test_a_held_source_keeps_its_change_from_the_pods(sim):
    sim.start()
    sim.create(o.secret("db", o.ours(hold="true"), a="0"), o.secret("tls", a="0"))
    sim.create(o.workload("web", o.env_from("db"), o.env_from("tls")))
    assert sim.cli.plan(o.secret("db", a="1")) == {"web": "held"}
    sim.set_secret("tls", a="1")
    sim.pass_time("3s")
    assert sim.rollouts("web") == 1, "it holds nothing while it is unchanged"
    sim.set_secret("db", a="1")
    sim.set_secret("tls", a="2")
    sim.pass_time("3s")
    assert "held by restamp.dev/hold on Secret/db" in sim.cli.status()["web"]["detail"]
    sim.annotate("db", o.ours(hold="false"), "Secret")
    sim.pass_time("1s")
    assert sim.rollouts("web") == 2


def test_the_event_and_the_history_name_who_forced_it(sim):
    sim.start()
    deploy(sim, "web")
    rotate(sim, 1, then=0)
    sim.cli.roll("deploy/web", force=True)
    sim.annotate("shop", o.ours(freeze="true"), "Namespace")
    rotate(sim, 2)
    sim.cli.roll("deploy/web", force=True)
    sim.pass_time("1s")
    history = sim.cli.query(lambda reader, targets: rolled_within(reader, targets, 600))
    for messages in (sim.events("web", "ConfigChanged"), [found.message for found in history]):
        assert [m.endswith(", forced past a freeze by cli") for m in messages] == [False, True]


def with_a_certificate(sim, freezes):
    """`web` reads `tls`, which has the label `renews`, and `db`. `api` reads only `db`."""
    sim.start()
    deploy(sim, "api")
    tls = o.secret("tls", crt="0")
    tls["metadata"]["labels"] = {"renews": "true"}
    guarded = o.ours(snapshot="all", on_failure="rollback")
    sim.create(
        tls, o.workload("web", o.env("db", "password"), o.volume("tls"), annotations=guarded)
    )
    report_healthy(sim, "web")
    for namespace, exception in freezes.items():
        sim.annotate(namespace, o.ours(freeze="true", freeze_except=exception), "Namespace")
    rotate(sim, 1)


@pytest.mark.parametrize(
    ("freezes", "passes"),
    [
        ({"shop": "renews"}, True),
        ({"restamp-system": "renews=true"}, True),
        ({"shop": "renews", "restamp-system": "renews in (true)"}, True),
        ({"shop": "renews", "restamp-system": None}, False),
        ({"shop": None, "restamp-system": "renews"}, False),
        ({"shop": "renews=false"}, False),
        ({"shop": ""}, False),
        ({"shop": "renews=("}, False),
    ],
)
def test_a_change_passes_only_the_freezes_that_except_it(sim, freezes, passes):
    with_a_certificate(sim, freezes)
    assert (sim.rollouts("web"), sim.rollouts("api")) == (0, 0)
    renewed = o.secret("tls", crt="1")
    detail = sim.cli.plan(renewed, field="detail")["web"]
    assert (detail == "Secret/tls passes the freeze, and takes Secret/db along") == passes
    sim.set_secret("tls", crt="1")
    sim.pass_time("3s")
    assert (sim.rollouts("web"), sim.rollouts("api")) == (passes, 0)


def test_a_rollout_that_passed_the_freeze_is_rolled_back_during_it(sim):
    with_a_certificate(sim, {"shop": "renews"})
    sim.set_secret("tls", crt="bad")
    sim.pass_time("3s")
    report_deadline_exceeded(sim, "web")
    sim.pass_time("3s")
    assert sim.cli.status()["web"]["status"] == "pinned"
