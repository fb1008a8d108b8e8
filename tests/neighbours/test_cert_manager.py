"""certs/ under cert-manager's own controller and CA injector."""

import base64
import ssl
from datetime import UTC, datetime

import httpx
import pytest
import yaml

from restamp.demo.processes import wait_for
from tests.neighbours.installation import VALUES, Installation, install_crds, new_namespace, running
from tests.neighbours.programs import given
from tests.support import objects as o
from tests.support.api import Api
from tests.support.control_plane import ControlPlane
from tools.generate import ROOT


@pytest.fixture(scope="module")
def cluster():
    """Its own, since the chart has other values here."""
    controller, injector, crds = given(
        *(f"CERT_MANAGER_{name}" for name in ("CONTROLLER", "CAINJECTOR", "CRDS"))
    )
    with ControlPlane(["--service-cluster-ip-range=10.96.1.0/24"], controllers="") as plane:
        api = Api.connect(plane)
        flags = [f"--kubeconfig={plane.kubeconfig}", "--leader-elect=false", "--v=2"]
        flags += ["--metrics-listen-address=127.0.0.1:0"]
        with api.http:
            install_crds(api, crds)
            with (
                running(plane, "cert-manager", [controller, *flags], "starting controller"),
                running(plane, "cainjector", [injector, *flags], "Starting workers"),
            ):
                yield api


def renew(space, name):
    """As `cmctl renew` does."""
    status = space.get(name, "Certificate")["status"]
    now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
    asked = {"type": "Issuing", "status": "True", "reason": "Test", "lastTransitionTime": now}
    conditions = [*status["conditions"], asked]
    space.patch(f"{name}/status", {"status": {"conditions": conditions}}, "Certificate")
    wait_issued(space, name, status["revision"] + 1)


def wait_issued(space, name, revision):
    def is_issued():
        status = space.get(name, "Certificate").get("status", {})
        conditions = [(found["type"], found["status"]) for found in status.get("conditions", ())]
        return status.get("revision") == revision and conditions == [("Ready", "True")]

    wait_for(is_issued, f"revision {revision} of {name}", 120)


def test_admission_works_through_renewals_of_the_ca_and_the_leaf(cluster, tmp_path):
    values = yaml.safe_load((ROOT / "certs/cert-manager.values.yaml").read_text())
    restamp = Installation(cluster, VALUES | values)
    space, ns = restamp.space, new_namespace(cluster)
    ns.create(o.secret("db", a="1"))

    def mount():
        """As the kubelet does. Gives the files."""
        files = space.get("restamp-serving", "Secret")["data"]
        for name, content in files.items():
            (tmp_path / name).write_bytes(base64.b64decode(content))
        return files

    def is_admitted():
        return o.stamp_of(ns.create(o.workload("web", o.env_from("db")), dryRun="All"))

    def wait_injected(files):
        def has_ca(config):
            # The injector keeps earlier CAs beside it.
            return base64.b64decode(files["ca.crt"]) in base64.b64decode(config.get("caBundle", ""))

        wait_for(lambda: all(map(has_ca, restamp.bundles())), "the CA to be injected")

    space.kubectl("apply", "-f", ROOT / "certs/cert-manager.yaml")
    wait_issued(space, "restamp-serving", 1)
    wait_injected(files := mount())
    restamp.start(f"--tls-cert-file={tmp_path}/tls.crt", f"--tls-key-file={tmp_path}/tls.key")
    try:
        wait_for(is_admitted, "the first admission")
        renew(space, "restamp-ca")
        assert is_admitted()
        renew(space, "restamp-serving")
        renewed = space.get("restamp-serving", "Secret")["data"]
        assert all(renewed[name] != files[name] for name in files)
        wait_injected(renewed)
        assert is_admitted()
        mount()
        leaf = ssl.PEM_cert_to_DER_cert((tmp_path / "tls.crt").read_text())
        address = (httpx.URL(restamp.metrics_url).host, 443)
        wait_for(
            lambda: ssl.PEM_cert_to_DER_cert(ssl.get_server_certificate(address)) == leaf, "it"
        )
        # The API server keeps its connection, and would not see the new leaf.
        cluster.plane.stop_api_server()
        cluster.plane.start_api_server()
        assert is_admitted()
    finally:
        restamp.stop()
