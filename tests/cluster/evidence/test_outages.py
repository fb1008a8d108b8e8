"""What restamp makes of writes while it was down, by the real API server's versions."""

import pytest

from restamp.demo.processes import wait_for
from tests.cluster.pods import outlast_the_second, pending_pods, start_pod
from tests.support import objects as o


def change_and_back(ns, pod):
    ns.set_secret("db", password="between")
    start_pod(ns, pod, ago=0)
    outlast_the_second()
    ns.set_secret("db", password="0")


def add_and_remove(ns, pod):
    """The key's entry in managedFields goes with it, so the live Secret shows no write."""
    ns.kubectl("patch", "secret/db", "--type=merge", '--patch={"data": {"debug": "MQ=="}}')
    start_pod(ns, pod, ago=0)
    ns.kubectl("patch", "secret/db", "--type=merge", '--patch={"data": {"debug": null}}')


def label(ns, pod):
    start_pod(ns, pod, ago=0)
    ns.kubectl("label", "secret", "db", "new=label")


@pytest.mark.parametrize(
    ("meanwhile", "rollouts"),
    [(change_and_back, 1), (add_and_remove, 1), (label, 0)],
)
def test_a_container_that_started_while_restamp_was_down(start, space, meanwhile, rollouts):
    replica = start()
    space.create(o.secret("db", password="0"), o.workload("web", o.env_from("db")))
    (pod,) = pending_pods(space, 1)
    wait_for(lambda: space.all("SourceStatus") and space.all("WorkloadStatus"), "the statuses")
    assert replica.process.stop(grace=30) == 0
    outlast_the_second()
    meanwhile(space, pod)
    replica.launch()
    replica.wait_until_ready()

    def has_caught_up():
        stored = space.get("secret-db", "SourceStatus")["status"]["resourceVersion"]
        return stored == space.get("db", "Secret")["metadata"]["resourceVersion"]

    wait_for(has_caught_up, "the history to reach the live version")
    space.expect(web=rollouts)
    states = space.get("secret-db", "SourceStatus")["status"]["history"]["states"]
    assert [state["kind"] for state in states].count("gap") == rollouts


@pytest.mark.parametrize("has_cache", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_container_that_started_on_a_source_that_came_and_went(start, plane, space, has_cache):
    replica = start()
    space.create(o.workload("web", o.env_from("db", optional=True)))
    (pod,) = pending_pods(space, 1)
    wait_for(lambda: space.all("SourceStatus") and space.all("WorkloadStatus"), "the statuses")
    assert replica.process.stop(grace=30) == 0
    outlast_the_second()
    space.create(o.secret("db", password="0"))
    start_pod(space, pod, ago=0)
    space.delete("db", "Secret")
    if not has_cache:
        for number in range(300):  # so many that the first, even steps through etcd miss it
            space.create(o.config_map(f"other{number}"))
        plane.stop_api_server()
        plane.start_api_server()
    replica.launch()
    space.wait_rollouts("web", 1)
