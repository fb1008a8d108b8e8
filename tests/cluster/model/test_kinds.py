"""Kinds beyond Kubernetes' own."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from restamp.demo.processes import wait_for
from tests.support import objects as o
from tests.support.command import restamp_main
from tests.support.crds import OPEN, install_crd, set_status


@pytest.mark.parametrize("kind", ["Rollout", "DeploymentConfig", "Service", "CloneSet", "Widget"])
def test_a_kind_whose_crd_arrives_after_restamp_started(ns, cluster, kind):
    install_crd(cluster, kind)
    ns.create(o.secret("db", a="1"))
    assert o.stamp_of(ns.create(o.workload("web", o.env_from("db"), kind=kind)))
    ns.set_secret("db", a="2")
    ns.wait_rollouts("web", 1, kind)
    ns.replace(o.workload("web", o.env_from("db"), kind=kind) | versioned(ns, "web", kind))
    ns.expect(kind, web=1)
    ns.wait_event("web", "ConfigChanged")
    (event,) = ns.all("Event", fieldSelector="involvedObject.name=web")
    assert event["involvedObject"]["kind"] == kind


def versioned(ns, name, kind):
    version = ns.get(name, kind)["metadata"]["resourceVersion"]
    return {"metadata": {"name": name, "resourceVersion": version}}


def test_a_schema_that_drops_the_stamp_is_reported(ns, cluster):
    def holding(**properties):
        return {"type": "object", "properties": properties}

    install_crd(cluster, "Gadget", holding(spec=holding(template=holding(spec=OPEN))))
    ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db"), kind="Gadget"))
    ns.set_secret("db", a="2")
    assert "its schema drops" in ns.wait_event("web", "StampedNotRolled")[0]
    # The commands learn of the kind from the server.
    shown = restamp_main(
        "status", "gadgets/web", f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name
    )
    assert "its schema drops" in shown.stdout


def test_argos_restart_strategy_leaves_the_template_alone(ns, cluster):
    install_crd(cluster, "Rollout")
    restart = {"reloader.stakater.com/rollout-strategy": "restart"}
    web = o.workload("web", o.env_from("db"), kind="Rollout", annotations=restart)
    ns.create(o.secret("db", a="1"), web)
    ns.set_secret("db", a="2")
    ns.expect("Rollout", web=1)
    stored = ns.get("web", "Rollout")
    assert stored["spec"]["restartAt"] > stored["metadata"]["creationTimestamp"]
    assert o.template_of(stored) == o.template_of(web)


@pytest.mark.parametrize("mode", ["true", "annotated"])
def test_a_rollout_with_workload_ref_rolls_through_its_deployment(
    restamp, cluster, new_namespace, mode
):
    install_crd(cluster, "Rollout")
    ns = new_namespace(mode)
    rollout = o.workload("web", kind="Rollout", annotations={"reloader.stakater.com/auto": "true"})
    reference = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "lender"}
    rollout["spec"] = {"workloadRef": reference, "template": {"spec": {"containers": None}}}
    ns.create(o.secret("db", a="1"), o.workload("lender", o.env_from("db"), replicas=0), rollout)
    ns.wait_recorded("lender")
    ns.set_secret("db", a="2")
    ns.expect(lender=1)
    assert (ns.rollouts("web", "Rollout"), ns.record("web", "Rollout")) == (0, None)

    ns.delete("web", "Rollout")
    wait_for(lambda: bool(ns.record("lender")) == (mode == "true"), "the Deployment's own setting")
    ns.expect(lender=1)


def test_a_deployment_config_without_a_config_change_trigger_is_reported(ns, cluster):
    install_crd(cluster, "DeploymentConfig")
    ns.create(o.secret("db", a="1"))
    for name, trigger in (("manual", "ImageChange"), ("automatic", "ConfigChange")):
        triggers = [{"type": trigger}]
        ns.create(o.workload(name, o.env_from("db"), kind="DeploymentConfig", triggers=triggers))
    ns.set_secret("db", a="2")
    assert "oc rollout latest" in ns.wait_event("manual", "StampedNotRolled")[0]
    ns.expect("DeploymentConfig", manual=1, automatic=1)
    assert ns.events("automatic", "StampedNotRolled") == []


def test_a_failed_rollout_is_not_resolved_by_a_status_that_lags(ns, cluster):
    kind = "Service"
    install_crd(cluster, kind)
    ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db"), kind=kind))
    ns.set_secret("db", a="2")
    ns.wait_rollouts("web", 1, kind)
    unready = [{"type": "Ready", "status": "False"}]
    set_status(ns, "web", kind, observedGeneration=2, conditions=unready)
    ns.wait_event("web", "RolloutFailed")
    ns.patch("web", {"spec": {"traffic": [{"percent": 100}]}}, kind)
    ns.barrier()
    set_status(ns, "web", kind, observedGeneration=3)
    ns.barrier()
    assert (len(ns.events("web", "RolloutFailed")), ns.events("web", "Resolved")) == (1, [])


def test_an_image_trigger_that_writes_at_the_same_moment_loses_nothing(ns, cluster):
    kind = "DeploymentConfig"
    install_crd(cluster, kind)
    ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db"), kind=kind))
    ns.annotate("web", o.ours(enabled="true"), kind)
    other = ns.within(ns.name)
    with ThreadPoolExecutor() as pool:
        for change in range(1, 5):
            stamp = ns.stamp("web", kind)
            ns.set_secret("db", a=f"value {change}")
            touch = pool.submit(other.patch, "web", {}, kind, fieldManager="restamp-roll")
            stored = ns.set_image("web", f"app:{change + 1}", kind)
            assert o.stamp_of(stored) == o.stamp_of(touch.result()) != stamp
    ns.barrier()
    assert o.template_of(ns.get("web", kind)) == o.template_of(stored)


@pytest.mark.parametrize("kind", ["Service", "CloneSet"])
def test_settings_under_which_a_stamp_restarts_nothing_get_a_warning(ns, cluster, kind):
    install_crd(cluster, kind)
    web = o.workload("web", kind=kind, updateStrategy={"type": "InPlaceIfPossible"})
    o.template_of(web)["metadata"]["name"] = "web-v1"
    ns.create(web)
    assert {"Service": "names the revision", "CloneSet": "in-place"}[kind] in ns.warnings[0]
