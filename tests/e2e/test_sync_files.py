"""`sync-files` on a real kubelet, with the chart's own permissions."""

import pytest

from restamp.demo.processes import wait_for
from tests.e2e.pods import busybox, execute, wait_pods
from tests.support import objects as o

FILE = "/secret-db/0/a"
# The kubelet by itself takes 60 s or more after a pod's last update, such as a volume refresh.
SOONER_THAN_THE_KUBELET = 30


@pytest.fixture
def restamp(chart):
    return chart.install(patchPods=True)


def test_the_file_is_updated_and_nothing_restarts(ns):
    def running():
        (pod,) = wait_pods(ns, "web")
        return pod["metadata"]["uid"], pod["status"]["containerStatuses"][0]["containerID"]

    settings = o.ours(watch="static", sync_files="true")
    ns.create(o.secret("db", a="first"), busybox("web", o.volume("db"), annotations=settings))
    (pod,), before = wait_pods(ns, "web"), running()
    assert execute(ns, pod, "cat", FILE) == "first"

    for value in ("second", "third"):
        ns.set_secret("db", a=value)
        wait_for(
            lambda value=value: execute(ns, pod, "cat", FILE) == value,
            "the new content",
            SOONER_THAN_THE_KUBELET,
        )
    assert "state.restamp.dev/nudged" in o.annotations_of(ns.get(pod["metadata"]["name"], "Pod"))
    assert running() == before
