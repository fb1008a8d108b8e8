"""How Helm and kubectl install, share and leave the definitions of the status objects."""

import json
import shutil

import pytest

from restamp.demo.binaries import program
from restamp.demo.processes import run
from tests.support.api import unique
from tests.support.crds import STATUS_CRDS, remove_status_crds, stored_status_crds
from tests.support.release import RELEASES, documents, unpack_release
from tools.generate import ROOT
from tools.manifests import CHART, render

pytestmark = pytest.mark.slow

CRD = "CustomResourceDefinition"
with_each_helm = pytest.mark.parametrize("helm", ["helm3", "helm4"])


class Installation:
    def __init__(self, helm, home, folder):
        self._helm, self.home, self._folder = helm, home, folder
        self._values = {"name": unique("restamp"), "namespaces": [home.name], "replicas": 0}

    def helm(self, *arguments):
        where = (f"--kubeconfig={self.home.plane.kubeconfig}", f"--namespace={self.home.name}")
        command = [program(self._helm), *arguments, *where]
        return run(command, json.dumps(self._values), {"HOME": str(self._folder)})

    def install(self, chart=CHART, *flags):
        return self.helm("install", "restamp", chart, "--values=-", "--skip-crds", *flags)

    def upgrade(self, chart=CHART, *flags):
        return self.helm("upgrade", "restamp", chart, "--reuse-values", *flags)

    def uninstall(self):
        self.helm("uninstall", "restamp", "--ignore-not-found")


@pytest.fixture(autouse=True)
def without_definitions(shared, cluster):
    shared.uninstall()
    remove_status_crds(cluster)
    yield
    remove_status_crds(cluster)


@pytest.fixture
def installations(helm, new_namespace, tmp_path):
    both = [Installation(helm, new_namespace(mode=None), tmp_path) for _ in range(2)]
    yield both
    for installation in both:
        installation.uninstall()


@pytest.fixture
def next_chart(tmp_path):
    """A later chart, whose definitions differ."""
    chart = shutil.copytree(CHART, tmp_path / "next")
    for file in (chart / "definitions").iterdir():
        file.write_text(file.read_text().replace("Its name.", "Its later name."))
    return chart


def are_updated(cluster):
    return all("Its later name." in json.dumps(crd) for crd in stored_status_crds(cluster))


def uids(cluster):
    crds = stored_status_crds(cluster)
    assert not any("deletionTimestamp" in crd["metadata"] for crd in crds)
    return [crd["metadata"]["uid"] for crd in crds]


def take_over(installation, notes):
    """Runs the commands that the chart's notes give."""
    commands = [line.split()[1:] for line in notes.splitlines() if " crd " in line]
    assert commands
    for command in commands:
        installation.home.kubectl(*command)


@with_each_helm
@pytest.mark.parametrize("release", RELEASES)
def test_an_upgrade_installs_them_and_the_next_updates_them(
    cluster, installations, next_chart, release, tmp_path
):
    only, _ = installations
    only.install(unpack_release(tmp_path / "release", release).chart)
    assert not cluster.exists(STATUS_CRDS[0], CRD)
    only.upgrade()
    before = uids(cluster)
    only.upgrade(next_chart)
    assert are_updated(cluster)

    only.helm("rollback", "restamp", "1")
    only.upgrade()
    assert not are_updated(cluster)
    only.upgrade(CHART, "--set=statusDefinitions=false")
    assert uids(cluster) == before


@with_each_helm
def test_two_installations_share_them(cluster, installations, next_chart):
    first, second = installations
    assert " crd " not in first.install()
    before = uids(cluster)
    second.install()
    second.upgrade(next_chart)
    assert not are_updated(cluster)
    second.uninstall()
    first.upgrade()

    second.install()
    first.uninstall()
    take_over(second, second.upgrade())
    assert " crd " not in second.upgrade(next_chart)
    assert are_updated(cluster)
    second.uninstall()
    assert uids(cluster) == before


@with_each_helm
def test_the_owner_may_hand_them_over_and_stay(cluster, installations, next_chart):
    first, second = installations
    first.install()
    before = uids(cluster)
    take_over(second, second.install())
    second.upgrade(next_chart)
    first.upgrade()
    first.uninstall()
    assert (uids(cluster), are_updated(cluster)) == (before, True)


@with_each_helm
def test_helm_installs_beside_those_that_kubectl_applied(cluster, helm, installations, next_chart):
    only, _ = installations
    cluster.kubectl("apply", *(f"-f={file}" for file in (CHART / "definitions").iterdir()))
    before = uids(cluster)
    take_over(only, only.install())
    only.upgrade(next_chart, *(["--force-conflicts"] if helm == "helm4" else []))
    assert (uids(cluster), are_updated(cluster)) == (before, True)


@with_each_helm
def test_every_installation_renders_the_same_ones_unless_it_leaves_them_out(helm):
    def rendered(values, namespace):
        return [obj for obj in render(values, namespace, helm) if obj["kind"] == CRD]

    shipped = (ROOT / "manifests/crds" / f"{name.partition('.')[0]}.yaml" for name in STATUS_CRDS)
    expected = [documents(file.read_text())[0] for file in shipped]
    other = {"name": "other", "namespaces": ["shop"], "extraLabels": {"team": "a"}}
    assert rendered({}, "restamp-system") == rendered(other, "other") == expected
    assert rendered({"statusDefinitions": False}, "other") == []


def test_the_plain_install_brings_them_and_its_label_leaves_them_out():
    plain = documents((ROOT / "manifests/install.yaml").read_text())
    every = [obj["metadata"] for obj in plain]
    left = [one["name"] for one in every if "app.kubernetes.io/name" not in one.get("labels", {})]
    assert left == ["restamp-system", *STATUS_CRDS]
