"""Rollouts under Argo's own controller."""

import pytest

from restamp.demo.processes import wait_for
from tests.neighbours.installation import running
from tests.neighbours.programs import given
from tests.support import objects as o
from tests.support.api import unique
from tests.support.command import items, restamp_main
from tests.support.fleet import Kubelet
from tests.support.spellings import DIFFERENT, SAME, template_with

KIND = "Rollout"
GATED = {"canary": {"steps": [{"setWeight": 50}, {"pause": {}}]}}
RESTART = {"reloader.stakater.com/rollout-strategy": "restart"}


@pytest.fixture(scope="module", autouse=True)
def argo(request):
    program, _ = given("ARGO_ROLLOUTS_CONTROLLER", "ARGO_ROLLOUTS_CRDS")
    plane = request.getfixturevalue("restamp").cluster.plane
    command = [program, f"--kubeconfig={plane.kubeconfig}", "--leader-elect=false"]
    with running(plane, "argo-rollouts", command, "Started controller"):
        yield


@pytest.fixture(autouse=True)
def kubelet(ns):
    with Kubelet(ns) as kubelet:
        yield kubelet
    ns.http.delete(ns.path(KIND))


def rollout(image="app:1", **more):
    more = {"replicas": 2, "strategy": GATED} | more
    web = o.workload("web", o.env_from("db"), o.volume("db"), kind=KIND, image=image, **more)
    container = o.template_of(web)["spec"]["containers"][0]
    container["resources"] = {"requests": {"cpu": 1, "memory": "1024Mi"}}
    container["volumeMounts"][0]["readOnly"] = False
    return web


def apply(ns, obj):
    ns.kubectl("apply", "--filename=-", objects=[obj])


def deploy(ns, **more):
    ns.create(o.secret("db", a="1"))
    apply(ns, rollout(**more))
    return reaches(ns, "Healthy")


def reaches(ns, phase):
    """Its status, once Argo has seen the last write and reports this phase."""

    def status():
        obj = ns.get("web", KIND)
        found = obj.get("status", {})
        is_seen = found.get("observedGeneration") == str(obj["metadata"]["generation"])
        return is_seen and phase in (None, found.get("phase")) and found

    return wait_for(status, f"the Rollout to be {phase}")


def rotate(ns, value, name="web", kind=KIND):
    before = ns.stamp(name, kind)
    ns.set_secret("db", a=value)
    wait_for(lambda: ns.stamp(name, kind) != before, "a new stamp")


def abort(ns):
    return end_pause(ns, {"abort": True}, "Degraded")


def promote(ns):
    return end_pause(ns, {"pauseConditions": None}, "Healthy")


def end_pause(ns, fields, phase):
    def has_reacted():
        # Argo can overwrite its cache with its own earlier write, and then misses ours.
        obj = ns.annotate("web", {"example.com/wake": unique("argo")}, KIND)
        return obj["status"]["phase"] != "Paused"

    reaches(ns, "Paused")
    ns.patch("web/status", {"status": fields}, KIND)
    wait_for(has_reacted, "Argo to end the pause")
    return reaches(ns, phase)


def revisions(ns):
    return len(ns.all("ReplicaSet", labelSelector="app=web,rollouts-pod-template-hash"))


def pods(ns):
    return {pod["metadata"]["uid"] for pod in ns.all("Pod", labelSelector="app=web")}


def run(ns, *arguments):
    return restamp_main(*arguments, f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name)


def status(ns, target="rollout/web"):
    (item,) = items(run(ns, "status", target, "-o", "json"))
    return item["status"]


def test_the_same_manifest_does_not_bring_back_an_aborted_image(ns):
    deploy(ns)
    apply(ns, rollout("app:bad"))
    abort(ns)
    stored = o.template_of(ns.get("web", KIND))["spec"]["containers"][0]
    assert stored["resources"]["requests"] == {"cpu": "1", "memory": "1Gi"}
    ns.set_secret("db", a="2")
    ns.wait_event("web", "CanaryInProgress")
    apply(ns, rollout("app:bad"))
    ns.barrier()
    assert (reaches(ns, None).get("abort"), revisions(ns)) == (True, 2)
    assert run(ns, "roll", "--all").stdout.count("skipped") == 1


def test_a_corrected_secret_gets_past_the_canary_that_it_aborted(ns):
    deploy(ns)
    rotate(ns, "bad")
    abort(ns)
    ns.wait_event("web", "RolloutFailed")
    rotate(ns, "good")
    promote(ns)
    assert (revisions(ns), status(ns)) == (3, "current")


def test_reverting_a_secret_costs_a_canary(ns):
    stable = deploy(ns)["stableRS"]
    rotate(ns, "bad")
    abort(ns)
    rotate(ns, "1")
    paused = reaches(ns, "Paused")
    assert (paused["stableRS"], revisions(ns)) == (stable, 3)


def test_a_secret_does_not_get_past_a_canary_that_also_has_a_new_image(ns):
    deploy(ns)
    rotate(ns, "2")
    reaches(ns, "Paused")
    apply(ns, rollout("app:bad"))
    abort(ns)
    ns.set_secret("db", a="3")
    ns.wait_event("web", "CanaryInProgress")
    assert revisions(ns) == 3


def test_a_secret_does_not_get_past_an_image_that_was_rolled_by_name(ns):
    deploy(ns)
    apply(ns, rollout("app:bad"))
    reaches(ns, "Paused")
    ns.set_secret("db", a="2")
    ns.wait_event("web", "CanaryInProgress")
    run(ns, "roll", "rollout/web")
    abort(ns)
    ns.set_secret("db", a="3")
    ns.barrier()
    assert (status(ns), revisions(ns)) == ("held", 3)


@pytest.mark.parametrize("is_adopted", [True, False])
def test_reverting_an_aborted_image_goes_back_to_stable(ns, is_adopted):
    ns.label("false" if is_adopted else "true")
    stable = deploy(ns)["stableRS"]
    ns.label("true")
    ns.wait_recorded("web", KIND)
    apply(ns, rollout("app:bad"))
    abort(ns)
    apply(ns, rollout())
    assert reaches(ns, None)["currentPodHash"] == stable
    reaches(ns, "Healthy")
    assert revisions(ns) == 2


def test_stable_pods_restart_for_a_secret_that_came_with_an_image(ns):
    deploy(ns, annotations=RESTART | o.ours(settle="1m"))
    old = pods(ns)
    ns.set_secret("db", a="2")
    apply(ns, rollout("app:2", annotations=RESTART | o.ours(settle="1s")))
    wait_for(lambda: not old & pods(ns), "the stable pods to be replaced", 90)
    paused = reaches(ns, "Paused")
    assert (paused["stableRS"] != paused["currentPodHash"], revisions(ns)) == (True, 2)


def test_a_canary_that_waits_for_promotion_is_reported(ns):
    deploy(ns)
    rotate(ns, "2")
    assert "promot" in ns.wait_event("web", "StampedNotRolled")[0]
    assert status(ns) == "stamped-not-rolled"
    promote(ns)
    assert status(ns) == "current"


def test_a_paused_rollout_is_reported(ns):
    deploy(ns)
    ns.patch("web", {"spec": {"paused": True}}, KIND)
    reaches(ns, "Paused")
    assert status(ns) == "current"
    rotate(ns, "2")
    assert "paused" in ns.wait_event("web", "StampedNotRolled")[0]


def test_a_paused_rollout_is_not_current_until_it_has_restarted(ns, kubelet):
    deploy(ns, annotations=RESTART)
    ns.patch("web", {"spec": {"paused": True}}, KIND)
    old = pods(ns)
    kubelet.set_healthy(False)
    ns.set_secret("db", a="2")
    wait_for(lambda: old - pods(ns), "the first pod to be replaced")
    reaches(ns, "Paused")
    assert status(ns) == "rolling"


def deploy_by_reference(ns):
    lender = o.workload("web", o.env_from("db"), replicas=0)
    web = rollout(workloadRef={"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"})
    del web["spec"]["template"]
    ns.create(o.secret("db", a="1"), lender, web)
    return reaches(ns, "Healthy")


def test_a_referenced_deployment_starts_a_canary_and_takes_a_correction(ns):
    deploy_by_reference(ns)
    rotate(ns, "bad", kind="Deployment")
    abort(ns)
    ns.wait_event("web", "RolloutFailed")
    rotate(ns, "good", kind="Deployment")
    promote(ns)
    assert (revisions(ns), status(ns, "deployment/web")) == (3, "current")


def test_argo_agrees_on_which_spellings_are_one_template(ns):
    cases = {f"same-{i}": pair for i, pair in enumerate(SAME)}
    cases |= {f"different-{i}": pair for i, pair in enumerate(DIFFERENT)}

    def hashes(side):
        for name, pair in cases.items():
            web = o.workload(name, kind=KIND, annotations=o.ours(enabled="false"), replicas=0)
            web["spec"] |= {"template": template_with(pair[side], name), "strategy": {"canary": {}}}
            patch = [{"op": "replace", "path": "/spec", "value": web["spec"]}]
            if side:
                ns.send("PATCH", ns.path(KIND, name), patch, "application/json-patch+json")
            else:
                ns.create(web)

        def seen():
            found = ns.all(KIND)
            return all(
                obj.get("status", {}).get("observedGeneration")
                == str(obj["metadata"]["generation"])
                and obj["status"].get("phase") == "Healthy"
                for obj in found
            ) and {obj["metadata"]["name"]: obj["status"]["currentPodHash"] for obj in found}

        return wait_for(seen, "Argo to see them all")

    before, after = hashes(0), hashes(1)
    assert [cases[name] for name in cases if before[name] == after[name]] == SAME


def test_a_correction_also_rolls_if_a_stable_pod_was_not_ready_at_the_first_change(ns, kubelet):
    deploy(ns)
    kubelet.set_healthy(False)
    ns.patch("web", {"spec": {"replicas": 3}}, KIND)
    reaches(ns, "Progressing")
    rotate(ns, "bad")
    kubelet.set_healthy(True)
    abort(ns)
    ns.set_secret("db", a="good")
    wait_for(lambda: revisions(ns) == 3 or ns.events("web", "CanaryInProgress"), "a verdict")
    assert revisions(ns) == 3


def test_reverting_the_image_of_an_adopted_referenced_deployment_goes_back_to_stable(ns):
    ns.label("false")
    stable = deploy_by_reference(ns)["stableRS"]
    ns.label("true")
    ns.wait_recorded("web")
    ns.set_image("web", "app:bad")
    abort(ns)
    ns.set_image("web", "app:1")
    wait_for(lambda: not reaches(ns, None).get("abort"), "Argo to see the revert")
    assert (reaches(ns, None)["currentPodHash"], revisions(ns)) == (stable, 2)
