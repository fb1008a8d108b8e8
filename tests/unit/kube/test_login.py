"""Kubeconfigs that need no cluster to be judged. The rest is in tests/cluster/kube."""

import base64
import json
import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from restamp.errors import UserError
from restamp.kube.login import Credentials

PEM = serialization.Encoding.PEM


def issue(name, issuer=None, is_authority=True):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name.from_rfc4514_string(f"CN={name}")
    signer, signing_key = (issuer[0].subject, issuer[1]) if issuer else (subject, key)
    times = (now - timedelta(hours=1), now + timedelta(hours=1))
    builder = x509.CertificateBuilder(signer, subject, key.public_key(), 1, *times)
    builder = builder.add_extension(x509.BasicConstraints(is_authority, None), critical=True)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False)
    return builder.sign(signing_key, hashes.SHA256()), key


def shake_hands(client, server):
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    ends = client.wrap_bio(down, up, server_hostname="api"), server.wrap_bio(up, down, True)
    for end in ends * 3:
        with suppress(ssl.SSLWantReadError):
            end.do_handshake()
    return ends[0].version()


def test_an_intermediate_authority_is_trusted_and_its_sibling_is_not(tmp_path):
    root = issue("root")
    ours, sibling = issue("ours", root), issue("sibling", root)
    certificate, key = issue("api", ours, is_authority=False)
    plain = (serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "pair").write_bytes(certificate.public_bytes(PEM) + key.private_bytes(PEM, *plain))
    (server := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(tmp_path / "pair")

    def trusting(authority):
        encoded = base64.b64encode(authority[0].public_bytes(PEM)).decode()
        cluster = {"server": "https://127.0.0.1:1", "certificate-authority-data": encoded}
        config = {"clusters": [{"name": "a", "cluster": cluster}], "current-context": "a"}
        config["contexts"] = [{"name": "a", "context": {"cluster": "a"}}]
        (tmp_path / "config").write_text(json.dumps(config))
        return Credentials(str(tmp_path / "config")).tls

    assert shake_hands(trusting(ours), server)
    with pytest.raises(ssl.SSLCertVerificationError):
        shake_hands(trusting(sibling), server)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("users:\n- name: a\n  user:\n\ttoken: hunter2\n", "line 4 of .*: found character"),
        ("users:\n- name: a\n  user: {token: *hunter2}\n", "line 3 of .*: found undefined alias"),
        (
            "current-context: a\ncontexts: [{context: {}}]\nusers: [{user: {token: hunter2}}]\n",
            "has no context",
        ),
    ],
)
def test_a_broken_kubeconfig_is_refused_with_the_cause_and_no_token(tmp_path, text, words):
    (tmp_path / "config").write_text(text)
    with pytest.raises(UserError, match=words) as raised:
        Credentials(str(tmp_path / "config"))
    assert "hunter2" not in str(raised.value)
