"""No workload is `current` on an output that its template would render otherwise."""

import base64
import json

import pytest

from restamp.errors import TimedOutError
from tests.sim.features.templates.stories import URL, ready, render
from tests.sim.harness.playing import report_healthy
from tests.sim.stories import rotate
from tests.support import objects as o


def orphan(sim, **metadata):
    """As `kubectl delete --cascade=orphan`."""
    sim.delete("url", "ConfigTemplate")
    sim.patch("url", {"metadata": {"ownerReferences": None} | metadata}, "Secret")


def deploy(sim):
    render(sim)
    sim.create(o.workload("web", o.volume("url"), replicas=0))
    report_healthy(sim, "web")


def test_a_template_that_is_made_again_takes_its_orphan_back(sim):
    sim.start()
    deploy(sim)
    orphan(sim)
    uid = sim.create(URL)["metadata"]["uid"]
    sim.pass_time("5s")
    assert (ready(sim), sim.rollouts("web")) == (("True", "Rendered"), 0)
    assert sim.get("url", "Secret")["metadata"]["ownerReferences"][0]["uid"] == uid
    rotate(sim, 1)
    assert (sim.secret("url"), sim.rollouts("web")) == ({"url": "db://1@host"}, 1)


def test_an_output_is_neither_written_for_its_mark_nor_deleted_for_an_annotation(sim):
    sim.start()
    deploy(sim)
    unmarked = sim.patch("url", {"metadata": {"annotations": None}, "immutable": True}, "Secret")
    sim.pass_time("1s")
    assert sim.get("url", "Secret") == unmarked
    sim.annotate("url", o.ours(trigger="true"), "ConfigTemplate")
    sim.pass_time("1s")
    assert o.annotations_of(sim.get("url", "Secret"))["restamp.dev/trigger"] == "true"
    assert sim.requests(verb="delete") == []


def test_a_forged_line_reaches_neither_status_nor_event(sim):
    sim.start()
    with sim.refuse(422, message="bad \x1b[2J", verb="create", kind="ConfigMap"):
        sim.create(o.config_template("a", {"f\nConfigChanged": ""}))
        sim.create(o.config_template("b", {"f": ""}))
        sim.pass_time("1s")
    (forged,) = sim.events("a", "BadOutput")
    assert forged.startswith(r'"f\nConfigChanged" cannot be a file')
    assert sim.events("b", "RequestFailed") == [r"bad \x1b[2J"]
    assert sim.get("b", "ConfigTemplate")["status"]["conditions"][0]["message"] == r"bad \x1b[2J"


def status(sim):
    return sim.cli.status()["web"]["status"]


def without_rendering(sim):
    """Returns the fault. The leader goes on, and cannot read a template."""
    return sim.delay("1h", kind="ConfigTemplate", user="replica-1")


@pytest.mark.parametrize(
    ("name", "change", "kind"),
    [
        ("db", {"stringData": {"password": "1"}}, "Secret"),
        ("url", {"spec": {"files": {"url": "other"}}}, "ConfigTemplate"),
        ("conf", {"spec": {"files": {"conf": "other"}}}, "ConfigTemplate"),
    ],
)
def test_wait_waits_for_a_chain_to_be_rendered(sim, name, change, kind):
    sim.start()
    sim.create(o.config_template("conf", {"conf": "$(url)"}, o.env_from("url")))
    render(sim)
    sim.create(o.workload("web", o.volume("conf"), replicas=0))
    report_healthy(sim, "web")
    with without_rendering(sim):
        assert status(sim) == "current"
        sim.patch(name, change, kind)
        with pytest.raises(TimedOutError, match="stale"):
            sim.cli.wait(timeout="2s")
        ((is_ok, message),) = sim.cli.roll("deploy/web").values()
        assert (is_ok, "yet to render" in message) == (False, True)
    sim.pass_time_until(lambda: sim.rollouts("web"))
    report_healthy(sim, "web")
    sim.cli.wait(timeout="0")


def test_a_change_that_the_output_does_not_show_leaves_it_current(sim):
    sim.start()
    deploy(sim)
    sim.set_secret("db", unused="1")
    sim.cli.wait(timeout="5s")
    assert (status(sim), sim.rollouts("web")) == ("current", 0)


def test_a_lost_input_is_no_all_clear_before_the_leader_has_seen_it(sim):
    sim.start()
    deploy(sim)
    assert status(sim) == "current"
    with sim.stall_watches(kind="Secret"):
        sim.delete("db", "Secret")
        assert status(sim) == "unknown"


def test_it_is_blocked_also_for_someone_who_may_not_list_templates(sim):
    sim.start()
    deploy(sim)
    sim.delete("db", "Secret")
    sim.pass_time("1s")
    sim.refuse(403, kind="ConfigTemplate", user="cli")
    assert status(sim) == "blocked"


@pytest.mark.parametrize(
    ("metadata", "spec"),
    [
        ({"annotations": {"templates.restamp.dev/name": "other"}}, {}),
        ({}, {"files": {"url": "$(MISSPELT)"}}),
    ],
)
def test_an_orphan_that_is_not_rendered_again_blocks_its_workloads(sim, metadata, spec):
    sim.start()
    deploy(sim)
    orphan(sim, **metadata)
    assert status(sim) == "current"
    sim.create(URL | {"spec": URL["spec"] | spec})
    sim.pass_time("1s")
    assert (ready(sim)[0], status(sim)) == ("False", "blocked")


def test_a_rename_that_fails_blocks_the_consumers_of_the_former_output(sim):
    sim.start()
    deploy(sim)
    sim.create(o.secret("taken", a="1"))
    sim.patch("url", {"spec": {"output": {"name": "taken"}}}, "ConfigTemplate")
    sim.pass_time("1s")
    assert (ready(sim), status(sim)) == (("False", "OutputExists"), "blocked")


def test_another_namespace_is_blocked_and_told_nothing_of_the_template(sim):
    sim.start(allow_cross_namespace=True)
    render(sim)
    other = sim.new_namespace("other")
    other.create(o.workload("web", annotations=o.ours(extra_secrets="shop/url"), replicas=0))
    report_healthy(other, "web")
    sim.delete("db", "Secret")
    found = other.cli.status()["web"]
    assert found["status"] == "blocked"
    assert found["detail"] == "Secret/shop/url waits for its ConfigTemplate"


def test_an_output_that_someones_webhook_rewrites_is_not_waited_for_without_end(sim):
    async def add_a_key(path, query, body):
        patch = json.dumps([{"op": "add", "path": "/data/added", "value": "MQ=="}]).encode()
        response = {"uid": json.loads(body)["request"]["uid"], "allowed": True}
        return json.dumps({"response": response | {"patch": base64.b64encode(patch).decode()}})

    sim.api.admission.servers["policy.test"] = add_a_key
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["secrets"]}
    webhook = {"clientConfig": {"url": "https://policy.test"}, "timeoutSeconds": 1}
    webhook |= {"failurePolicy": "Ignore", "rules": [rule | {"operations": ["CREATE", "UPDATE"]}]}
    sim.start()
    policy = {"metadata": {"name": "policy"}, "webhooks": [webhook]}
    sim.create({"kind": "MutatingWebhookConfiguration"} | policy)
    deploy(sim)
    assert (sim.secret("url")["added"], status(sim)) == ("1", "current")
    with without_rendering(sim):
        sim.set_secret("db", password="1")
        assert status(sim) == "stale"
