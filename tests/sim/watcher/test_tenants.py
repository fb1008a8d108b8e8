"""No tenant's objects harm another's, or tell of sources that it has not named."""

import json
import tracemalloc
from unittest.mock import patch

import pytest

from restamp.model.limits import NAMESPACE_KEYS
from restamp.watcher.reconcile import Reconciler
from tests.sim.features.stages.stories import STAGE, begin
from tests.sim.harness.playing import report_healthy
from tests.sim.harness.services import Services
from tests.sim.stories import deploy
from tests.support import objects as o


@pytest.mark.parametrize("settings", [{}, {"order": "-1"}])
def test_a_forged_record_whose_reads_fail_stops_no_other_namespace(sim, settings):
    services = Services(sim)
    begin(sim, services, "abc", snapshot="all", on_failure="rollback")
    tenant, key = sim.new_namespace("tenant"), sim.record("a")["key"]
    named = "Secret/shop/db"
    rollout = {"number": 1, "time": int(sim.clock.now()), "cause": named}
    record = {"v": 1, "key": key, "sources": {named: "00"}, "rollout": rollout}
    trial = {"began": sim.clock.now(), "rollout": 1, "sources": {named: "00"}, "bake": 9.0}
    notes = {"namespace": "tenant", "key": key, "trial": trial | {"crash": "forged"}}
    forged = {o.RECORD: json.dumps(record), o.NOTES: json.dumps(notes)} | o.ours(**settings)
    sim.refuse(500, kind="Secret", namespace="tenant")
    with sim.block_webhook():
        tenant.create(
            o.secret("own", a="1"), o.workload("x", o.env_from("own"), annotations=forged)
        )
    services.rotate("1", then=4 * STAGE)
    assert tenant.events("x", "ReadFailed")
    assert services.passwords == {name: ["0", "1"] for name in "abc"}
    assert sim.events("db", "ReleaseStopped") == []


def test_after_a_restart_a_staged_rollout_waits_only_for_its_own_consumers(sim):
    services = Services(sim)
    replica = begin(sim, services, "ab")
    deploy(sim.new_namespace("slow"), "x")
    replica.kill()
    sim.set_secret("db", password="1")
    sim.delay("9s", kind="Secret", namespace="slow")
    sim.restart(replica)
    sim.pass_time("4s")
    assert (sim.rollouts("a"), sim.rollouts("b")) == (1, 0)


def test_an_edit_of_an_unused_source_wakes_no_workload_whose_pattern_misses_it(sim):
    sim.start()
    for name in ("c7.config", "c8.config"):
        sim.create(o.config_map(name, a="0"))
    listed = {"configmap.reloader.stakater.com/reload": "c7.config"}
    sim.create(o.workload("web", annotations=listed))
    sim.pass_time("5s")
    with patch.object(Reconciler, "reconcile", side_effect=AssertionError) as reconcile:
        sim.set_config_map("c8.config", a="1")
        sim.create(o.config_map("c9.config", a="0"))
        sim.pass_time("5s")
    assert not reconcile.called
    sim.create(o.config_map("c7-config", a="0"))
    sim.pass_time("5s")
    sim.set_config_map("c7-config", a="1")
    sim.pass_time("5s")
    assert sim.events("web", "ConfigChanged") == ["ConfigMap/c7-config changed (key a)"]


@pytest.mark.no_cover
def test_sources_past_the_limit_on_keys_are_not_held_at_once(sim):
    keys = dict.fromkeys((f"key-{number}" for number in range(2000)), "")

    def peak(count):
        space = sim.new_namespace(f"with-{count}")
        names = [f"c{number}" for number in range(count)]
        space.create(*(o.config_map(name, **keys) for name in names))
        sim.pass_time("1s")
        tracemalloc.start()
        space.create(o.workload("web", *(o.env_from(name, "configMap") for name in names)))
        sim.pass_time("200ms")
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    with patch("restamp.model.limits.NAMESPACE_KEYS", NAMESPACE_KEYS._replace(most=5000)):
        sim.start()
        few, many = peak(4), peak(24)
    # Each reply's bytes wait in the simulated network, and a parsed one takes ten times as much.
    assert many - few < 20 * 2 * len(json.dumps(keys))


@pytest.mark.parametrize("listed", ["*", "hid*", "db[s*]", "db[*]"])
def test_a_reply_names_no_source_or_key_that_the_request_did_not(sim, listed):
    sim.start()
    wrong = o.ours(stages="many")
    sim.create(o.secret("hidden-name", wrong, a="0"), o.secret("db", **{"secret-key": "0"}))
    web = o.workload("web", annotations=o.ours(extra_secrets=listed))
    replies = [sim.send("POST", sim.path("Deployment"), web)]
    report_healthy(sim, "web")
    sim.annotate("web", o.ours(hold="true"))
    sim.set_secret("hidden-name", a="1")
    sim.set_secret("db", **{"secret-key": "1"})
    sim.pass_time("3s")
    replies.append(
        sim.send("PATCH", sim.path("Deployment", "web"), {}, fieldManager="restamp-roll")
    )
    assert "rollout" in sim.record("web")
    assert "hidden-name" not in str(replies)
    assert "secret-key" not in str(replies)
    sim.pass_time("3s")
    # Those who may read the namespace still learn the cause.
    (said,) = sim.events("web", "ConfigChanged")
    assert ("hidden-name" if "db" not in listed else "secret-key") in said
    assert sim.rollouts("web") == 1


def test_a_tenant_does_not_learn_who_writes_a_source_of_another_namespace(sim):
    sim.start()
    shared = sim.new_namespace("shared")
    shared.create(o.secret("ca", o.ours(allow_namespaces="shop"), crt="0"))
    sim.create(o.workload("web", annotations=o.ours(extra_secrets="shared/ca")))
    for number in range(1, 45):
        shared.patch("ca", {"stringData": {"crt": str(number)}}, "Secret", fieldManager="vault")
        sim.pass_time("1s")
    assert sim.events("web", "Flapping") == ["Secret/shared/ca keeps changing"]
