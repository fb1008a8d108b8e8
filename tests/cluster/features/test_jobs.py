"""CronJobs that run on a change."""

import pytest

from restamp.demo.processes import wait_for
from tests.support import objects as o
from tests.support.servers import refusal

RUNS = o.ours(run_on_change="true")


def jobs(ns):
    return [job["metadata"]["ownerReferences"][0]["name"] for job in ns.all("Job")]


def paid(ns, name):
    state = ns.state(name, "CronJob") or {}
    return "rollouts" in state and "owed_job" not in state


def test_a_cron_job_runs_once_for_a_change_and_never_while_suspended(ns):
    ns.create(o.secret("db", a="1"))
    for name, suspend in (("on", False), ("off", True)):
        ns.create(
            o.workload(name, o.env_from("db"), kind="CronJob", annotations=RUNS, suspend=suspend)
        )
    ns.barrier()
    assert jobs(ns) == []
    ns.set_secret("db", a="2")
    wait_for(lambda: paid(ns, "on") and paid(ns, "off"), "both to be dealt with")
    ns.patch("off", {"spec": {"suspend": False}}, "CronJob")
    ns.barrier()
    assert jobs(ns) == ["on"]
    assert o.stamp_of(ns.all("Job")[0]) == ns.stamp("on", "CronJob")


@pytest.mark.parametrize("dies", ["before the Job", "after the Job"])
def test_a_cron_job_runs_once_across_a_restart(start, proxy, space, dies):
    async def block(request):
        is_receipt = request.method == "PUT" and "/workloadstatuses/" in request.path and started
        started.extend([request.path] * request.path.endswith("/jobs"))
        if request.path.endswith("/jobs") if dies == "before the Job" else is_receipt:
            blocked.append(request.path)
            return refusal(500)
        return None

    started, blocked, proxy.fault = [], [], block
    replica = start(kubeconfig=proxy.kubeconfig())
    web = o.workload("web", o.env_from("db"), kind="CronJob", annotations=RUNS)
    space.create(o.secret("db", a="1"), web)
    space.set_secret("db", a="2")
    wait_for(lambda: blocked, "the moment to die")
    for expected in (["web"], []):
        replica.process.stop()
        proxy.fault = None
        replica.launch()
        replica.wait_until_ready()
        wait_for(lambda: paid(space, "web"), "the receipt")
        space.barrier()
        assert jobs(space) == expected
        space.send("DELETE", space.path("Job"), propagationPolicy="Background")
