"""One control plane with restamp's chart. Each module starts its own neighbours beside it."""

import os
import socket
from pathlib import Path

import pytest

from tests.neighbours.installation import Installation, install_crds, new_namespace
from tests.support.api import Api
from tests.support.control_plane import ControlPlane, mutating_policies_version
from tests.support.keep_policy import wait_for_policy

pytest.register_assert_rewrite("tests.neighbours.stories", "tests.neighbours.suite")

CONTROLLERS = "deployment,replicaset,serviceaccount,garbagecollector"


@pytest.fixture(scope="session", autouse=True)
def isolated():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.exit("some neighbours listen on every address: run these with make neighbours", 1)


@pytest.fixture(scope="session")
def cluster():
    with ControlPlane(controllers=CONTROLLERS) as plane:
        api = Api.connect(plane)
        with api.http:
            yield api


@pytest.fixture(scope="session")
def restamp(cluster):
    if folder := os.environ.get("ARGO_ROLLOUTS_CRDS"):
        install_crds(cluster, Path(folder))  # first, so that restamp watches the kind at once
    installation = Installation(cluster)
    if mutating_policies_version():
        wait_for_policy(new_namespace(cluster))
    installation.start()
    yield installation
    installation.stop()


@pytest.fixture
def ns(cluster, restamp):
    return new_namespace(cluster)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """The logs go with the sandbox, so a failure's report has to hold them."""
    report = yield
    if report.failed and (cluster := getattr(item, "funcargs", {}).get("cluster")):
        folder = cluster.plane.folder
        logs = [*folder.glob("*.neighbour.log"), *folder.glob("restamp-*.log")]
        report.sections += [(log.name, log.read_text()[-2000:]) for log in logs]
    return report
