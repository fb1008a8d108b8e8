"""One real control plane for each test process, and a namespace for each test."""

from contextlib import ExitStack

import pytest

from restamp.demo.processes import wait_for
from restamp.demo.replica import ReplicaProcess
from tests.support import objects as o
from tests.support.api import Api, metric, unique
from tests.support.control_plane import ControlPlane
from tests.support.servers import Proxy

CONTROLLERS = (
    "deployment,replicaset,statefulset,daemonset,serviceaccount,garbagecollector,"
    "clusterrole-aggregation"
)
FLAGS = (
    "--settle=100ms",
    "--extra-kinds=example.com/v1/widgets:spec.workers.pod,example.com/v1/gadgets",
)


@pytest.fixture(scope="session")
def plane():
    with ControlPlane(controllers=CONTROLLERS) as plane:
        yield plane


@pytest.fixture(scope="session")
def cluster(plane):
    api = Api.connect(plane)
    with api.http:
        yield api


class SharedReplica:
    """Most tests share one restamp. It makes way for those that start their own."""

    def __init__(self, cluster):
        self._cluster, self._stack, self._replica = cluster, ExitStack(), None

    def get(self):
        if self._replica is None:
            self._replica = self._stack.enter_context(ReplicaProcess(self._cluster.plane, *FLAGS))
            wait_for(lambda: metric(self._replica, "restamp_leader"), "restamp to lead")
        return self._replica

    def uninstall(self):
        self._stack.close()
        self._replica = None
        self._cluster.send("DELETE", self._cluster.path("MutatingWebhookConfiguration"))
        for kind in ("Secret", "Lease"):
            self._cluster.send("DELETE", self._cluster.within("restamp-system").path(kind))


@pytest.fixture(scope="session")
def shared(cluster):
    replica = SharedReplica(cluster)
    yield replica
    replica.uninstall()


@pytest.fixture
def restamp(shared):
    replica = shared.get()
    yield replica
    assert_no_crash(replica)


@pytest.fixture
def start(shared, plane):
    """Starts replicas of a fresh installation."""
    shared.uninstall()
    replicas = []

    def start(*flags, wait=True, usual=FLAGS, **options):
        replica = ReplicaProcess(plane, *usual, *flags, **options)
        replicas.append(replica)
        replica.launch()
        if wait:
            replica.wait_until_ready()
        return replica

    yield start
    for replica in replicas:
        replica.process.stop()
    shared.uninstall()
    for replica in replicas:
        assert_no_crash(replica)


@pytest.fixture
def proxy(plane):
    with Proxy(plane) as proxy:
        yield proxy


@pytest.fixture
def new_namespace(cluster):
    made = []

    def new_namespace(mode="true", annotations=None, labels=None):
        labels = (labels or {}) | ({"restamp.dev/enabled": mode} if mode else {})
        metadata = {"name": unique("test"), "labels": labels, "annotations": annotations}
        cluster.create({"kind": "Namespace", "metadata": metadata})
        made.append(cluster.within(metadata["name"]))
        return made[-1]

    yield new_namespace
    for space in made:
        for kind in (*o.API_VERSIONS, "ConfigTemplate"):
            space.http.delete(space.path(kind), params={"propagationPolicy": "Background"})
        # Bare pods, which another test's command with -A would report.
        space.http.delete(space.path("Pod"), params={"gracePeriodSeconds": 0})


@pytest.fixture
def space(new_namespace):
    """A labelled namespace. The test starts restamp itself."""
    return new_namespace()


@pytest.fixture
def ns(restamp, space):
    """A labelled namespace, with the shared restamp running."""
    return space


def assert_no_crash(replica):
    crashes = [line for line in replica.log.read_text().splitlines() if '"level": "error"' in line]
    assert not crashes


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """The logs go with the sandbox, so a failure's report has to hold them."""
    report = yield
    if report.failed and (plane := getattr(item, "funcargs", {}).get("plane")):
        logs = sorted(plane.folder.glob("restamp-*.log"), key=lambda log: log.stat().st_mtime)
        report.sections += [(log.name, log.read_text()[-3000:]) for log in logs[-1:]]
    return report
