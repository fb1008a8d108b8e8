"""Certificates change under load, and no admission fails."""

import base64
import socket
import ssl
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from restamp.demo.processes import wait_for
from restamp.webhook.certificates.authority import Certificates, renewed
from tests.support import objects as o


def bundle(cluster):
    webhook = cluster.get("restamp", "MutatingWebhookConfiguration")["webhooks"][0]
    return base64.b64decode(webhook["clientConfig"]["caBundle"])


def served(replica):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    with tls.wrap_socket(socket.create_connection(("127.0.0.1", replica.port))) as connection:
        return x509.load_der_x509_certificate(connection.getpeercert(binary_form=True))


def is_stamped(space):
    return o.stamp_of(space.create(o.workload("web", o.env_from("db")), dryRun="All"))


def issue():
    return renewed(Certificates(), ["127.0.0.1"], timedelta(days=1), datetime.now(UTC)).encode()


def self_signed(key):
    name = x509.Name.from_rfc4514_string("CN=caller")
    now, pem = datetime.now(UTC), serialization.Encoding.PEM
    certificate = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now - timedelta(hours=1), now + timedelta(hours=1)
    ).sign(key, hashes.SHA256())
    plain = (serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return {"tls.crt": certificate.public_bytes(pem), "tls.key": key.private_bytes(pem, *plain)}


def mount(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content)
    names = {"cert": "tls.crt", "key": "tls.key", "ca": "ca.crt"}
    return [f"--tls-{flag}-file={folder / name}" for flag, name in names.items()]


@pytest.mark.slow
def test_the_certificate_and_its_ca_rotate_with_no_failed_admission(start, space, cluster):
    replica = start("--cert-lifetime=6s")
    wait_for(lambda: is_stamped(space), "the registration")
    first, seen = served(replica), set()

    def has_a_new_issuer():
        assert is_stamped(space)
        # The API server reuses connections, so also shake hands afresh as it would.
        tls = ssl.create_default_context(cadata=bundle(cluster).decode())
        assert httpx.post(replica.url, verify=tls, trust_env=False).status_code == 400
        seen.add(now := served(replica))
        return now.issuer != first.issuer

    wait_for(has_a_new_issuer, "a certificate from the next CA", 120)
    assert len(seen) > 3


def test_mounted_files_are_reloaded_and_a_bad_pair_is_not(start, space, cluster, tmp_path):
    first, second = issue(), issue()
    replica = start(*mount(tmp_path, first))
    assert not cluster.within("restamp-system").exists("restamp-tls", "Secret")
    for bad, words in [
        ({"tls.crt": second["tls.crt"]}, "is not the key of"),
        ({"tls.key": b"junk"}, "is not unencrypted PEM"),
        (self_signed(rsa.generate_private_key(65537, 1024)), "EE_KEY_TOO_SMALL"),
    ]:
        mount(tmp_path, bad)
        wait_for(lambda words=words: words in replica.log.read_text(), words)
        assert served(replica) == x509.load_pem_x509_certificate(first["tls.crt"])
        assert is_stamped(space)

    mount(tmp_path, second)
    wait_for(lambda: served(replica) == x509.load_pem_x509_certificate(second["tls.crt"]), "reload")
    assert bundle(cluster) == second["ca.crt"] + first["ca.crt"]
    wait_for(lambda: is_stamped(space), "the API server to trust it")


def test_with_a_client_ca_only_its_certificates_get_in(start, cluster, tmp_path):
    mount(tmp_path, self_signed(rsa.generate_private_key(65537, 2048)))
    replica = start(f"--client-ca-file={tmp_path / 'tls.crt'}")
    tls = ssl.create_default_context(cadata=bundle(cluster).decode())
    with pytest.raises(httpx.TransportError):
        httpx.post(replica.url, verify=tls, trust_env=False)
    tls.load_cert_chain(tmp_path / "tls.crt", tmp_path / "tls.key")
    assert httpx.post(replica.url, verify=tls, trust_env=False).status_code == 400
