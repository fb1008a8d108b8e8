"""Renewal, and putting back what was deleted."""

import base64
import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.x509.verification import PolicyBuilder, Store

from restamp.webhook.certificates.authority import Certificates, renewed
from tests.sim.stories import deploy, rotate

HOUR, DAY = 3600, 86_400
HOST = "restamp.test"
REGISTRATION = ("restamp", "MutatingWebhookConfiguration")


def served_by(replica):
    """The certificate that a TLS handshake, in memory, is shown."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    there, back = ssl.MemoryBIO(), ssl.MemoryBIO()
    client = context.wrap_bio(back, there, server_hostname=HOST)
    for side in (client, replica.tls.context.wrap_bio(there, back, server_side=True), client):
        with suppress(ssl.SSLWantReadError):
            side.do_handshake()
    return x509.load_der_x509_certificate(client.getpeercert(binary_form=True))


def bundle(sim):
    encoded = sim.get(*REGISTRATION)["webhooks"][0]["clientConfig"]["caBundle"]
    return x509.load_pem_x509_certificates(base64.b64decode(encoded))


def assert_trusted(sim, certificate):
    policy = PolicyBuilder().store(Store(bundle(sim))).time(now(sim))
    policy.build_server_verifier(x509.DNSName(HOST)).verify(certificate, [])


def now(sim):
    return datetime.fromtimestamp(sim.clock.now(), UTC)


def test_a_certificate_is_renewed_at_two_thirds_of_its_life(sim):
    replica = sim.start(cert_lifetime="3m")
    first = served_by(replica)
    sim.pass_time("118s")
    assert served_by(replica) == first
    sim.pass_time("4s")
    assert served_by(replica) != first
    assert replica.metric("certificate_expiry_timestamp_seconds") > sim.clock.now() + 170


@pytest.mark.no_cover
def test_two_replicas_stay_trusted_through_a_change_of_authority(sim):
    replicas = sim.start(), sim.start()
    deploy(sim, "web")
    (first_authority,) = bundle(sim)
    for _ in range(19):
        before = served_by(replicas[0])
        sim.set_clock(sim.clock.now() + 30 * DAY)
        sim.pass_time("2s")
        assert served_by(replicas[0]) == served_by(replicas[1])
        assert_trusted(sim, served_by(replicas[0]))
        assert_trusted(sim, before)
    assert first_authority not in bundle(sim)
    assert sim.rollouts("web") == 0


def test_a_replica_that_cannot_renew_is_unready_once_its_certificate_expires(sim):
    replica = sim.start(cert_lifetime="1m")
    with sim.refuse(500, verb="update", name="restamp-tls"):
        sim.pass_time("58s")
        assert replica.unready is None
        sim.pass_time("3s")
        assert replica.unready == "the serving certificate has expired"
    assert sim.pass_time_until(lambda: replica.unready is None) < 11.2
    assert_trusted(sim, served_by(replica))


def test_deleted_secrets_and_the_registration_are_put_back_as_they_were(sim):
    sim.start()
    deploy(sim, "web")
    own = sim.within("restamp-system")
    before = [secret["data"] for secret in own.all("Secret")], sim.get(*REGISTRATION)["webhooks"]
    own.delete("restamp-key", "Secret")
    own.delete("restamp-tls", "Secret")
    sim.delete(*REGISTRATION)
    sim.pass_time("1s")
    assert ([s["data"] for s in own.all("Secret")], sim.get(*REGISTRATION)["webhooks"]) == before
    rotate(sim, 1)
    assert sim.rollouts("web") == 1


def test_mounted_files_are_served_when_they_are_whole(sim, tmp_path):
    old, new = (renewed(Certificates(), [HOST], timedelta(1), now(sim)) for _ in range(2))

    def mount(certificates, *names):
        for name in names:
            (tmp_path / name).write_bytes(certificates.encode()[name])

    mount(old, "tls.crt", "tls.key", "ca.crt")
    files = {"cert": "tls.crt", "key": "tls.key", "ca": "ca.crt"}
    replica = sim.start(**{f"tls_{part}_file": tmp_path / name for part, name in files.items()})
    mount(new, "tls.crt", "ca.crt")
    sim.pass_time("10s")
    assert served_by(replica) == old.serving.certificate
    assert len(sim.logged("keeping the last good certificate")) == 1
    mount(new, "tls.key")
    sim.pass_time("2s")
    assert served_by(replica) == new.serving.certificate
    assert bundle(sim) == [new.authorities[0].certificate, old.authorities[0].certificate]


def test_an_authority_from_the_future_is_replaced(sim):
    sim.set_clock(sim.clock.now() + 8 * HOUR)
    replicas = sim.start(), sim.start()
    sim.set_clock(sim.clock.now() - 8 * HOUR)
    sim.pass_time("3s")
    for _ in range(2):
        assert served_by(replicas[0]) == served_by(replicas[1])
        assert_trusted(sim, served_by(replicas[0]))
        assert len(bundle(sim)) == 2
        sim.set_clock(sim.clock.now() + 9 * HOUR)
        sim.pass_time("3s")
    assert replicas[0].metric("certificate_lifetime_seconds") == 2160 * HOUR + 300


def test_replicas_whose_clocks_differ_come_to_rest(sim):
    life, right = timedelta(days=90), now(sim)
    ahead = right + timedelta(hours=8)
    mended = renewed(renewed(Certificates(), [HOST], life, ahead), [HOST], life, right)
    assert all(renewed(mended, [HOST], life, time) is mended for time in (ahead, right))
