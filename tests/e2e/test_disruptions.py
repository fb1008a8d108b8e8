"""restamp's own pods and certificates come and go while it is in use."""

import base64
import socket
import ssl
import time

import pytest
from cryptography import x509

from restamp.demo.processes import wait_for
from restamp.evidence.history import MARGIN
from tests.e2e.chart import NAMESPACE, WEBHOOKS
from tests.e2e.pods import busybox, names_of, read_variable
from tests.e2e.traffic import Traffic
from tests.support import objects as o


@pytest.mark.parametrize("role", ["leader", "follower"])
def test_deleting_a_replica_loses_nothing(restamp, ns, role):
    leader = restamp.leader()
    (follower,) = names_of(restamp.pods()) - {leader}

    with Traffic(ns) as traffic:
        restamp.home.kubectl("delete", "pod", leader if role == "leader" else follower)
        restamp.wait_ready()

    traffic.assert_unharmed()
    assert (restamp.leader() == leader) == (role == "follower")


def test_an_upgrade_loses_nothing(restamp, ns):
    before = names_of(restamp.pods())

    with Traffic(ns) as traffic:
        restamp.upgrade(podAnnotations={"example.com/release": "next"})

    traffic.assert_unharmed()
    assert not before & names_of(restamp.pods())


def test_with_every_replica_down_writes_work_and_changes_are_caught_up(restamp, ns):
    web, idle = busybox("web", o.env("db", "password")), busybox("idle", o.env("db", "host"))
    ns.create(o.secret("db", password="old", host="db"))
    ns.kubectl("apply", "-f", "-", objects=[web, idle])
    assert read_variable(ns, "web", "DB_PASSWORD") == ["old"]
    # A container that started as the outage began may have read any version written in it.
    assert read_variable(ns, "idle", "DB_HOST") == ["db"]
    clear = time.time() + MARGIN + 1
    wait_for(lambda: restamp.written_until() > clear, "the pods to be older than the margin")
    restamp.home.kubectl("scale", "deployment/restamp", "--replicas=0")
    wait_for(lambda: not restamp.pods(), "the replicas to go")

    ns.set_secret("db", password="new")
    time.sleep(1)  # a start in the same second as the write may have come before it
    idle["spec"]["replicas"] = 2
    ns.kubectl("apply", "-f", "-", objects=[idle, busybox("late", o.env("db", "password"))])
    assert read_variable(ns, "late", "DB_PASSWORD") == ["new"]
    assert read_variable(ns, "idle", "DB_HOST") == ["db", "db"]
    assert read_variable(ns, "web", "DB_PASSWORD") == ["old"]
    assert ns.record("late") is None

    restamp.home.kubectl("scale", "deployment/restamp", "--replicas=2")
    restamp.wait_ready()

    ns.wait_recorded("late")
    ns.wait_rollouts("web", 1)
    # managedFields show that the only write in the outage came before `late` was created.
    ns.expect(web=1, idle=0, late=0)
    assert read_variable(ns, "web", "DB_PASSWORD") == ["new"]


def test_certificates_and_their_authority_rotate_with_no_failed_admission(chart, cluster, space):
    chart.install(certificates={"lifetime": "9s"})
    pods = chart.pods()

    def bundle():
        config = cluster.get("restamp", WEBHOOKS)["webhooks"][0]["clientConfig"]
        return base64.b64decode(config["caBundle"])

    first = x509.load_pem_x509_certificate(bundle())
    served = set()

    def first_authority_is_gone():
        # The API server keeps its connections open, which would hide a bad certificate.
        served.update(_handshake(pod, bundle()) for pod in pods)
        return first not in x509.load_pem_x509_certificates(bundle())

    with Traffic(space) as traffic:
        wait_for(first_authority_is_gone, "the first CA to leave the bundle", 120)

    traffic.assert_unharmed()
    assert len({certificate.issuer for certificate in served}) >= 2
    assert sum(certificate.issuer == first.subject for certificate in served) >= 2
    assert names_of(chart.pods()) == names_of(pods)


def _handshake(pod, bundle):
    """The pod's certificate. It raises unless the API server would accept it."""
    tls = ssl.create_default_context(cadata=bundle.decode())
    with (
        socket.create_connection((pod["status"]["podIP"], 8443), timeout=30) as plain,
        tls.wrap_socket(plain, server_hostname=f"restamp.{NAMESPACE}.svc") as connection,
    ):
        return x509.load_der_x509_certificate(connection.getpeercert(binary_form=True))
