"""One real node for the whole run, the chart on it, and a namespace for each test."""

import pytest

from tests.e2e.chart import RESTRICTED, Chart
from tests.node.node import Node
from tests.support.api import Api, unique


@pytest.fixture(scope="session")
def node():
    with Node() as node:
        yield node


@pytest.fixture(scope="session")
def cluster(node):
    api = Api.connect(node.plane)
    with api.http:
        yield api


@pytest.fixture(scope="session")
def shared_chart(cluster):
    return Chart(cluster)


@pytest.fixture
def chart(shared_chart):
    """As the last test left it. Call `install(**values)` or `remove()` first."""
    yield shared_chart
    shared_chart.assert_healthy()


@pytest.fixture
def restamp(chart):
    """The chart, installed with its default values and a short settle time."""
    return chart.install()


@pytest.fixture
def space(cluster):
    """A labelled namespace. The test installs restamp itself."""
    name, labels = unique("test"), RESTRICTED | {"restamp.dev/enabled": "true"}
    cluster.create({"kind": "Namespace", "metadata": {"name": name, "labels": labels}})
    yield cluster.within(name)
    cluster.http.delete(cluster.path("Namespace", name))


@pytest.fixture
def ns(restamp, space):
    """A labelled namespace, with the chart installed."""
    return space


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """The cluster is gone when the run ends, so a failure's report has to hold the evidence."""
    report = yield
    fixtures = getattr(item, "funcargs", {})
    # After the last test's teardown there is no cluster left to ask.
    if report.failed and call.when != "teardown" and (chart := fixtures.get("shared_chart")):
        for title, arguments in (
            ("pods", ("pods", "--output=wide")),
            ("warnings", ("events", "--field-selector=type=Warning,reason!=MissingClusterDNS")),
        ):
            listing = chart.home.kubectl("get", "--all-namespaces", *arguments, check=False)
            report.sections.append((title, listing.stdout))
        report.sections.append(("restamp's log", chart.logs()))
        api_log = (chart.home.plane.folder / "kube-apiserver.log").read_text().splitlines()
        failed_calls = [line for line in api_log if "Failed calling webhook" in line]
        report.sections.append(("the last failed admissions", "\n".join(failed_calls[-10:])))
    return report
