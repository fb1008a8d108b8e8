"""`restamp wait`. With `-o json` it prints one document, however it ends."""

import json
from concurrent.futures import ThreadPoolExecutor

import yaml

from tests.cluster.cli.workloads import uses
from tests.cluster.pods import start_pod
from tests.support import objects as o
from tests.support.command import restamp_cli, restamp_main
from tests.support.fleet import Kubelet, is_complete

RESULTS = {0: "done", 1: "failed", 3: "timeout"}


def wait(ns, *words, code=0, output="json"):
    where = (f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name)
    done = restamp_main("wait", *words, "-o", output, *where, code=code)
    document = (json.loads if output == "json" else yaml.safe_load)(done.stdout)
    assert document["result"] == RESULTS[code]
    assert (document["message"] in done.stderr) == bool(code)
    assert "hunter" not in done.stdout
    return document


def states(document):
    return {item["name"]: item["status"] for item in document["items"]}


def test_for_workloads(ns):
    off = o.workload("off", o.env_from("db"), annotations=o.ours(enabled="false"))
    ns.create(o.secret("db", a="hunter1"))
    with Kubelet(ns):
        ns.create(o.workload("web", o.env_from("db"), annotations=o.ours(hold="true")), off)
        assert states(wait(ns)) == states(wait(ns, output="yaml")) == {"web": "current"}
    ns.set_secret("db", a="hunter2")
    held = wait(ns, "--timeout=0", code=3)
    assert (states(held), held["items"][0]["causes"]) == ({"web": "held"}, ["Secret/db"])
    ns.patch("web", {"spec": {"progressDeadlineSeconds": 1}})
    ns.annotate("web", o.ours(hold=None))
    assert states(wait(ns, code=1)) == {"web": "failed"}
    assert wait(ns, "deploy/nope", code=1)["items"] == []


def test_for_a_source(ns):
    ns.create(o.secret("db", a="hunter1"))
    pod = {"kind": "Pod", "metadata": {"name": "bare"}, "spec": o.pod_spec(o.env_from("db"))}
    ns.create(pod)
    start_pod(ns, pod, ago=60)
    for words, code in (([], 3), (["--ignore=pod/bare"], 0)):
        document = wait(ns, "secret/db", "--timeout=0", *words, code=code)
        (item,) = document["items"]
        assert (item["pod"], item["has"] != "new", item["ignored"]) == ("bare", True, not code)
        assert ("but for pod/bare, which you ignore" in document["message"]) == (not code)
    missing = wait(ns, "secret/nope", code=1)
    assert (missing["items"], missing["releases"]) == ([], [])


def test_the_notes_are_in_the_document(ns):
    ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db"), replicas=0))
    pod = {"kind": "Pod", "metadata": {"name": "bare"}, "spec": o.pod_spec(o.env_from("db"))}
    ns.create(pod)
    start_pod(ns, pod, ago=60)
    (note,) = wait(ns)["notes"]
    assert note.startswith("not covered: pod/bare")


def test_wait_outlasts_the_settle_time_and_the_rollout(ns, cli):
    with Kubelet(ns), ThreadPoolExecutor() as pool:
        ns.create(o.secret("db", a="1"), uses("web", annotations=o.ours(settle="1h")))
        assert cli("wait", "deploy/web").stdout.endswith("deployment/web: current\n")
        ns.set_secret("db", a="2")
        assert "deployment/web (stale)" in cli("wait", "--timeout=1s", code=3).stderr

        waiting = pool.submit(cli, "wait", "deploy/web", runner=restamp_cli)
        ns.annotate("web", o.ours(settle="2s"))
        assert waiting.result().stdout.endswith("current\n")
        assert (ns.rollouts("web"), is_complete(ns.get("web"))) == (1, True)

    ns.patch("web", {"spec": {"progressDeadlineSeconds": 1}})
    ns.set_secret("db", a="3")
    assert "the rollout of deployment/web has failed" in cli("wait", code=1).stderr
    assert "no managed workload" in cli("wait", "-l", "no=such", code=1).stderr
