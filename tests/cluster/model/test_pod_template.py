"""What the API server and other projects' webhooks make of a template."""

import copy
import time

import pytest

from restamp.demo.binaries import program
from restamp.demo.processes import Process, wait_for
from restamp.model.times import timestamp
from restamp.stamp.write import same_template
from tests.support import objects as o
from tests.support.command import items, restamp_main
from tests.support.crds import install_crd, set_status
from tests.support.pure import kind_named
from tests.support.servers import OtherWebhook
from tests.support.spellings import DIFFERENT, NOTATION, SAME, template_with

MODIFIER = "serving.knative.dev/lastModifier"


def test_the_api_server_agrees_on_spellings_and_defaults(new_namespace):
    ns = new_namespace(mode=None)

    def stored(fields):
        web = o.workload("web", template=template_with(fields))
        template = o.template_of(ns.create(web, dryRun="All"))
        assert same_template(kind_named("Rollout"), template, o.template_of(web))
        return template

    alike = [pair for pair in SAME + DIFFERENT if stored(pair[0]) == stored(pair[1])]
    assert [*alike, NOTATION] == SAME


def test_an_empty_node_selector_value_takes_the_pending_change_with_it(ns):
    ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db")))
    ns.annotate("web", o.ours(hold="true"))
    ns.set_secret("db", a="2")
    ns.patch("web", {"spec": {"template": {"spec": {"nodeSelector": {"role": ""}}}}})
    ns.expect(web=1)
    ns.annotate("web", o.ours(hold="false"))
    ns.expect(web=1)


async def knative_defaults(request):
    """As Knative's webhook, in a cluster with its own default. The manager stands for the user."""
    new, old = copy.deepcopy(request["object"]), request.get("oldObject")
    o.template_of(new)["spec"].setdefault("timeoutSeconds", 600)
    found = o.annotations_of(new)
    if not old or old["spec"] != new["spec"]:
        found[MODIFIER] = request["options"].get("fieldManager", "")
    return [
        {"op": "add", "path": "/spec", "value": new["spec"]},
        {"op": "add", "path": "/metadata/annotations", "value": found},
    ]


@pytest.mark.parametrize("order", ["aa", "zz"])
def test_an_unchanged_knative_service_keeps_its_last_modifier(ns, cluster, order):
    """Knative denies a write that changes the modifier and leaves the spec."""
    install_crd(cluster, "Service")
    web = o.workload("web", o.env_from("db"), kind="Service", annotations=o.ours(hold="true"))
    with OtherWebhook(ns, knative_defaults, order, kind="Service"):
        before = ns.create(o.secret("db", a="1"), web, fieldManager="first")
        ns.set_secret("db", a="2")
        ns.wait_event("web", "Held")
        again = [{"op": "replace", "path": "/spec", "value": web["spec"]}]
        path = ns.path("Service", "web")
        after = ns.send("PATCH", path, again, "application/json-patch+json", fieldManager="second")
    assert (after["spec"], o.annotations_of(after)[MODIFIER]) == (before["spec"], "first")


def test_an_on_delete_stateful_set_whose_new_pod_is_pending_is_not_current(ns):
    web = o.workload("web", o.env_from("db"), kind="StatefulSet")
    web["spec"]["updateStrategy"] = {"type": "OnDelete"}
    ns.create(o.secret("db", a="1"), web)
    wait_for(lambda: ns.get("web", "StatefulSet")["status"].get("updatedReplicas"), "its pod")
    done = restamp_main("status", "-ojson", f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name)
    assert [item["status"] for item in items(done)] == ["rolling"]


@pytest.fixture
def cron_job_controller(plane):
    flags = ["--controllers=cronjob", "--secure-port=0", "--leader-elect=false"]
    command = [program("kube-controller-manager"), f"--kubeconfig={plane.kubeconfig}", *flags]
    process = Process(command, plane.folder / "cronjob-controller.log")
    yield
    process.stop()


def test_forbid_holds_between_restamps_jobs_and_scheduled_ones(ns, cron_job_controller):
    asks = o.ours(run_on_change="true")
    web = o.workload("web", o.env_from("db"), kind="CronJob", annotations=asks)
    web["spec"]["concurrencyPolicy"] = "Forbid"
    ns.create(o.secret("db", a="1"), web)
    ns.set_secret("db", a="2")
    wait_for(lambda: ns.get("web", "CronJob")["status"].get("active"), "the Job to be active")
    ns.set_secret("db", a="3")
    ns.wait_rollouts("web", 2, "CronJob")
    earlier = timestamp(time.time() - 90)
    ns.patch("web", {"spec": {"schedule": "* * * * *"}}, "CronJob")
    set_status(ns, "web", "CronJob", lastScheduleTime=earlier)
    ns.wait_event("web", "JobAlreadyActive")
    (job,) = ns.all("Job")

    ns.patch("web", {"spec": {"schedule": web["spec"]["schedule"]}}, "CronJob")
    ended = [{"type": name, "status": "True"} for name in ("FailureTarget", "Failed")]
    set_status(ns, job["metadata"]["name"], "Job", startTime=earlier, conditions=ended)
    stamp = ns.stamp("web", "CronJob")
    wait_for(lambda: stamp in map(o.stamp_of, ns.all("Job")), "the Job of the second change")
