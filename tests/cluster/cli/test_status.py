"""`restamp status` and its targets, for someone with the edit or view role in one namespace."""

import re

import pytest
import yaml

from restamp.demo.processes import wait_for
from tests.cluster.cli.workloads import uses, wait_healthy
from tests.cluster.pods import start_pod
from tests.support import objects as o
from tests.support.command import as_role, items, restamp_cli
from tests.support.fleet import Kubelet


def is_stuck(deployment, has_failed):
    """Its controller has counted the new pod, and so has nothing more to write."""
    status = deployment["status"]
    counts = (status["observedGeneration"], status["replicas"], status.get("updatedReplicas"))
    is_late = any(c["reason"] == "ProgressDeadlineExceeded" for c in status["conditions"])
    return is_late == has_failed and counts == (deployment["metadata"]["generation"], 2, 1)


def states(run, *arguments):
    return {item["name"]: item for item in items(run("status", "-ojson", *arguments))}


def test_status_tells_every_state_apart(ns, cli):
    ns.create(*(o.secret(name, a="1") for name in ("db", "quiet", "gone", "old")))
    on_delete = {"updateStrategy": {"type": "OnDelete"}}
    with Kubelet(ns):
        ns.create(
            uses("current", "quiet"),
            uses("rolling"),
            uses("failed", progressDeadlineSeconds=1),
            uses("stale", annotations=o.ours(settle="1h")),
            uses("held", annotations=o.ours(window="0 0 29 2 * for 1s")),
            uses("stamped-not-rolled", kind="StatefulSet", **on_delete),
            uses("blocked", "gone"),
            uses("adopted-older", "old", annotations=o.ours(enabled="false")),
            uses("unmanaged", annotations=o.ours(enabled="false")),
        )
        wait_healthy(ns)
    (older,) = ns.all("Pod", labelSelector="app=adopted-older")
    start_pod(ns, older, ago=0)
    started = ns.get(older["metadata"]["name"], "Pod")["status"]["startTime"]
    edits = (ns.set_secret("old", a=str(n))["metadata"]["managedFields"] for n in range(2, 9999))
    wait_for(lambda: next(edits)[-1]["time"] > started, "an edit in a later second")
    ns.annotate("adopted-older", o.ours(enabled=None))
    ns.set_secret("db", a="2")
    ns.delete("gone", "Secret")
    ns.wait_event("failed", "RolloutFailed")
    ns.wait_event("stamped-not-rolled", "StampedNotRolled")
    ns.wait_event("held", "OutsideWindow")
    # A busy controller can pass so short a deadline before it has counted the pod, and again after.
    wait_for(lambda: is_stuck(ns.get("failed"), has_failed=True), "its last failure")
    wait_for(lambda: is_stuck(ns.get("rolling"), has_failed=False), "its new pod")
    judged = ("--for=jsonpath={.status.status}=adopted-older", "--timeout=60s")
    ns.kubectl("wait", *judged, "workloadstatus/deployment-adopted-older")
    before = ns.all("Deployment")

    found = states(cli)

    assert {name: item["status"] for name, item in found.items()} == {n: n for n in found}
    assert len(found) == 9
    assert (found["stale"]["causes"], found["stale"]["since"][:2]) == (["Secret/db"], "20")
    assert found["held"]["until"].endswith("-02-29T00:00:00Z")
    assert 'restamp.dev/enabled: "false"' in found["unmanaged"]["detail"]
    assert found["rolling"]["lastRollout"]["cause"] == "Secret/db"
    assert ns.all("Deployment") == before

    view = as_role(ns, "view")
    assert {name: item["status"] for name, item in states(view).items()} == {n: n for n in found}
    assert view("wait", "deploy/current").stdout.endswith("current\n")
    assert "Secret/db" in view("explain", "deploy/held").stdout
    assert "edit role" in view("roll", "deploy/held", code=1).stderr
    stored = ns.kubectl("get", "restamp", "--no-headers").stdout
    assert re.search(r"workloadstatus.restamp.dev/deployment-held +held +Secret/db changed", stored)
    assert "sourcestatus.restamp.dev/secret-db" in stored
    ns.kubectl("wait", "--for=condition=Current", "workloadstatus/deployment-current")


def test_it_takes_kubectls_spellings(ns, cli, plane):
    labelled = uses("api")
    labelled["metadata"]["labels"] = {"tier": "back"}
    ns.create(o.secret("db", a="1"), uses("web"), labelled, uses("db", kind="StatefulSet"))
    for arguments, names in [
        (["deploy/web", "sts/db"], {"web", "db"}),
        (["deployments.apps", "web", "api"], {"web", "api"}),
        (["-l", "tier=back"], {"api"}),
    ]:
        assert set(states(cli, *arguments)) == names
    assert yaml.safe_load(cli("status", "sts", "-o", "yaml").stdout)["items"][0]["name"] == "db"

    admin = (f"--kubeconfig={plane.kubeconfig}", "--context=sandbox")
    header, *rows = restamp_cli(*admin, "status", "-A", "-owide").stdout.splitlines()
    (row,) = (row for row in rows if ns.name in row and "deployment/web" in row)
    assert row[header.index("STAMP") :].startswith(ns.stamp("web"))
    assert "\x1b" not in row
    assert "is not in namespace" in cli("status", "deploy/nope", code=1).stderr
    assert "such as deploy/NAME" in cli("status", "deplo/web", code=2).stderr
    assert "forbidden" in cli("status", "-A", code=1).stderr
    words = f"restamp status {admin[0]} -n {ns.name} deploy/w"
    completing = {"_RESTAMP_COMPLETE": "complete_bash", "COMP_WORDS": words, "COMP_CWORD": "5"}
    assert restamp_cli(variables=completing).stdout.split() == ["deploy/web"]


@pytest.mark.parametrize("label", ["true", None])
@pytest.mark.slow
def test_with_the_webhook_down_nothing_is_called_current(start, space, cli, label):
    space.label(label)
    replica = start("--default-mode=true")
    with Kubelet(space):
        space.create(o.secret("db", a="1"), uses("web"))
        wait_healthy(space)
    space.wait_recorded("web")
    replica.process.stop(grace=30)
    done = cli("status", "-ojson")
    (item,) = items(done)
    assert (item["status"], "run restamp doctor" in item["detail"]) == ("unknown", True)
    cli("wait", "--timeout=0", code=3)
    cli("roll", "deploy/web", code=1)
    assert "firewall" in cli("doctor", code=1).stdout or not label
