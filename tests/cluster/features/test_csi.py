"""Secrets Store CSI rotation with real generations, managedFields and pods."""

import time

import pytest

from restamp.demo.processes import wait_for
from tests.support import objects as o
from tests.support.command import items, restamp_main
from tests.support.crds import OPEN
from tests.support.secrets_store import CLASS, MOUNT, Driver, crd, provider_class, volume

FLAG = "--enable-csi-integration"


@pytest.fixture
def crds(cluster):
    made = [crd(CLASS, spec=OPEN), crd(MOUNT, status=OPEN)]
    cluster.create(*made)
    wait_for(lambda: all(cluster.exists("", kind) for kind in (CLASS, MOUNT)), "the CRDs")
    yield
    cluster.kubectl("delete", "-f-", objects=made)


def test_doctor_names_the_chart_value_where_the_driver_is_installed(crds, ns):
    done = restamp_main("doctor", f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name)
    assert "enableCSIIntegration" in done.stdout


def test_a_rotation_outlives_an_outage_and_rolls_once(crds, start, space):
    where = (f"--kubeconfig={space.plane.kubeconfig}", "-n", space.name)
    replica, driver = start(FLAG), Driver(space, space.name, time.time, is_simulated=False)
    web = o.workload("web", volume("vault"), annotations=o.ours(csi="true"), replicas=2)
    space.create(provider_class("vault"), web)
    wait_for(lambda: len(space.all("Pod")) == 2, "the pods")
    first, second = (pod["metadata"]["name"] for pod in space.all("Pod"))
    driver.run(first, second)
    driver.poll(first, second)

    def status():
        return items(restamp_main("status", "-o", "json", *where))[0]

    wait_for(lambda: status()["status"] == "current", "the pods to be ready")
    replica.process.stop(grace=30)

    driver.version = "v2"
    driver.poll(first)
    assert [m["metadata"]["generation"] for m in space.all(MOUNT)] == [2, 1]
    assert (space.stamp("web"), list(space.state("web")["classes"])) == (None, ["vault"])
    space.annotate("web", o.ours(hold="true"))

    start(FLAG)
    wait_for(lambda: status()["status"] == "held", "the hold")
    item = status()
    assert (item["status"], item["causes"]) == ("held", ["SecretProviderClass/vault"])
    assert "SecretProviderClass/vault" in restamp_main("explain", "deploy/web", *where).stdout
    space.annotate("web", o.ours(hold=None))
    space.wait_event("web", "ConfigChanged")
    driver.poll(second)
    assert (status()["status"], space.record("web")["rollout"]["number"]) == ("rolling", 1)
