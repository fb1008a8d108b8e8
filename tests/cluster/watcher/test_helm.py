"""Releases by the real Helm 3 and 4, of a chart in each shape. A pod on `bad` never gets ready."""

import base64
import re
import time

import pytest

from restamp.demo.processes import wait_for
from tests.support import objects as o
from tests.support.command import restamp_main
from tests.support.fleet import Kubelet
from tests.support.helm import Release
from tools.generate import ROOT

BOTH = pytest.mark.parametrize("helm", ["helm3", "helm4"])
ROLLS_BACK = o.ours(snapshot="all", on_failure="rollback")


class Node(Kubelet):
    def __init__(self, ns):
        super().__init__(ns, lambda pod: self.password_of(pod) not in ("bad", None))
        self._passwords = {}

    def password_of(self, pod):
        """As it was when the pod was first seen."""
        uid, (app, *_) = pod["metadata"]["uid"], pod["spec"]["containers"]
        if uid not in self._passwords and "env" in app:
            name = app["env"][0]["valueFrom"]["secretKeyRef"]["name"]
            if (secret := self._ns.http.get(self._ns.path("Secret", name))).is_success:
                self._passwords[uid] = base64.b64decode(secret.json()["data"]["password"]).decode()
        return self._passwords.get(uid)

    def wait_for(self, password):
        def passwords():
            return [self.password_of(pod) for pod in self._ns.all("Pod", labelSelector="app=web")]

        wait_for(lambda: passwords() == [password], f"only a pod on {password}")


@pytest.fixture
def node(ns):
    with Node(ns) as node:
        yield node


def restamp_in(ns, *words, code=0):
    return restamp_main(*words, f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name, code=code)


def annotate_namespace(ns, annotations):
    ns.kubectl("annotate", "namespace", ns.name, *(f"{k}={v}" for k, v in annotations.items()))


@pytest.fixture
def slow_watcher(start):
    """So that only Helm's own write can roll the workload in time."""
    start("--settle=1h")


def test_helm_4_fails_on_a_bad_value_and_brings_the_good_one_back(slow_watcher, space, tmp_path):
    with Node(space) as node:
        release = Release(space, "helm4", tmp_path)
        assert release.upgrade("--wait") == 0
        assert release.upgrade("--wait", password="1") == 0
        node.wait_for("1")
        stamp = space.stamp("web")
        assert (release.upgrade("--wait"), space.stamp("web")) == (0, stamp)
        assert release.upgrade("--wait", "--rollback-on-failure", "--timeout=5s", password="bad")
        node.wait_for("1")
        assert space.get("db", "Secret")["data"] == {"password": "MQ=="}


@pytest.mark.slow
def test_the_manuals_recipe_gates_helm_3(ns, node, tmp_path):
    (recipe,) = re.findall(r"```sh\n# gate.sh\n(.*?)```", (ROOT / "docs/helm.md").read_text(), re.S)
    release = Release(ns, "helm3", tmp_path)
    assert release.upgrade("--wait") == 0
    ns.patch("web", {"spec": {"progressDeadlineSeconds": 5}})
    assert release.run(recipe, password="1") == 0
    node.wait_for("1")
    assert release.run(recipe, password="bad") == 1
    node.wait_for("1")


@pytest.mark.slow
@BOTH
def test_a_hook_a_migration_and_an_image_roll_once(ns, node, tmp_path, helm):
    release = Release(ns, helm, tmp_path, hook=True)
    assert release.upgrade("--wait") == 0
    upgrading = release.begin_upgrade("--wait", password="1", image="app:2")
    wait_for(lambda: ns.exists("migration", "Pod"), "the migration")
    end = time.monotonic() + 12
    wait_for(lambda: time.monotonic() > end, "the migration to outlast any settle time")
    ns.patch("migration/status", {"status": {"phase": "Succeeded"}}, "Pod")
    assert upgrading.wait(60) == 0
    node.wait_for("1")
    ns.expect(web=1)


@pytest.mark.slow
@BOTH
def test_a_checksum_chart_goes_back_to_its_copies_with_no_drift(ns, node, tmp_path, helm):
    annotate_namespace(ns, ROLLS_BACK)
    release = Release(ns, helm, tmp_path, checksum=True)
    assert release.upgrade("--wait") == 0
    ns.patch("web", {"spec": {"progressDeadlineSeconds": 5, "revisionHistoryLimit": 0}})
    wait_for(lambda: ns.state("web") and ns.state("web")["seen"].get("was_complete"), "its health")
    assert release.upgrade(password="bad") == 0
    ns.wait_event("web", "Pinned")
    node.wait_for("0")
    pinned = ns.get("web")["spec"]
    assert (release.upgrade("--wait"), ns.get("web")["spec"]) == (0, pinned)
    assert release.upgrade("--wait", password="1") == 0
    node.wait_for("1")
    restamp_in(ns, "wait", "--timeout=60s")


@pytest.mark.slow
@BOTH
def test_an_ordered_stateful_set_is_freed_by_the_advised_command(ns, node, tmp_path, helm):
    annotate_namespace(ns, o.ours(snapshot="all"))
    release = Release(ns, helm, tmp_path, kind="StatefulSet")
    assert release.upgrade("--wait") == release.upgrade(password="bad") == 0
    node.wait_for("bad")
    assert release.upgrade(password="1") == 0
    said = restamp_in(ns, "wait", "--timeout=90s", code=1).stderr
    ns.kubectl(*said.rpartition("run kubectl ")[2].split())
    node.wait_for("1")


@pytest.mark.slow
@BOTH
def test_rules_that_a_sidecar_reloads_roll_nothing(ns, node, tmp_path, helm):
    release = Release(ns, helm, tmp_path, sidecar=True)
    assert release.upgrade("--wait") == release.upgrade("--wait", rules="1") == 0
    ns.expect(web=0)
    assert release.upgrade("--wait", password="1") == 0
    ns.expect(web=1)
