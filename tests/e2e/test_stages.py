"""A release in stages, with a program that crashes 10 s after it is ready."""

import json

import pytest
import yaml

from restamp.demo.processes import wait_for
from tests.e2e.chart import MANIFESTS
from tests.e2e.pods import busybox, names_of, read_variable, wait_pods
from tests.support import objects as o
from tests.support.command import restamp_cli

LATE_CRASH = '[ "$DB_A" = bad ] && { sleep 10; exit 1; }'
NAMES = [f"web-{number}" for number in range(5)]


@pytest.fixture
def restamp(chart):
    values = yaml.safe_load((MANIFESTS / "examples/guarded.values.yaml").read_text())
    values["defaults"]["workload"]["bake"] = "15s"
    return chart.install(**values)


def test_one_of_five_is_hit_and_rolled_back_and_the_fix_reaches_all(ns, restamp):
    def run(*words, code=0):
        return restamp_cli(*words, f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name, code=code)

    def untouched():
        pods = [pod for name in NAMES[1:] for pod in wait_pods(ns, name)]
        assert not any(pod["status"]["containerStatuses"][0]["restartCount"] for pod in pods)
        return names_of(pods)

    ns.create(o.secret("db", a="good"))
    ns.create(*(busybox(name, o.env("db", "a"), script=LATE_CRASH) for name in NAMES))
    wait_pods(ns, NAMES[0])
    before = untouched()

    ns.set_secret("db", a="bad")
    assert "stopped at stage 1 of 2" in run("wait", "secret/db", "--timeout=90s", code=1).stderr
    ns.wait_rollouts("web-0", 2)
    assert read_variable(ns, "web-0", "DB_A") == ["good"]
    (release,) = json.loads(run("status", "secret/db", "-ojson").stdout)["releases"]
    assert [consumer["state"] for consumer in release["users"]] == ["failed", *["waiting"] * 4]
    (stop,) = wait_for(lambda: ns.events("db", "ReleaseStopped"), "the Event")
    assert "Deployment/web-0, a container restarted while it baked (Error, exit code 1" in stop
    assert untouched() == before

    restamp.home.kubectl("annotate", "namespace", restamp.home.name, "restamp.dev/freeze=true")
    wait_for(lambda: "freeze" in run("status", "deployment/web-1").stdout, "the freeze")
    ns.set_secret("db", a="fixed")
    wait_for(lambda: ns.events("web-0", "Frozen"), "the correction to be held")
    restamp.home.kubectl("annotate", "namespace", restamp.home.name, "restamp.dev/freeze-")
    assert "Safe to revoke" in run("wait", "secret/db", "--timeout=90s").stdout
    assert [read_variable(ns, name, "DB_A") for name in NAMES] == [["fixed"]] * 5
