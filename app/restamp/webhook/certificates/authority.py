"""Makes and renews the self-managed certificates. Pure, apart from random keys and serials."""

import ipaddress
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

# A CA lives this many times as long as a serving certificate. It is renewed at two thirds of its
# life, so the old CA outlives the last certificate that it signs.
_CA_LIFETIMES = 6
# Certificates are valid from before they are made, for API servers whose clocks are behind.
_BACKDATE = timedelta(minutes=5)


class Pair(NamedTuple):
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey

    @property
    def made(self) -> datetime:
        return self.certificate.not_valid_before_utc + _BACKDATE

    @property
    def expires(self) -> datetime:
        return self.certificate.not_valid_after_utc

    def has_begun(self, now: datetime) -> bool:
        return self.certificate.not_valid_before_utc <= now

    @property
    def due(self) -> datetime:
        return self.made + (self.expires - self.made) * 2 / 3


class Certificates(NamedTuple):
    # Oldest first. All are in the bundle.
    authorities: tuple[Pair, ...] = ()
    serving: Pair | None = None

    def encode(self) -> dict[str, bytes]:
        serving = [self.serving] if self.serving else []
        return _encode("ca", self.authorities) | _encode("tls", serving)

    @classmethod
    def decode(cls, data: Mapping[str, bytes]) -> "Certificates":
        """Reads the Secret's data. An unreadable pair is left out, and so is issued again."""
        return cls(tuple(_decode("ca", data)), next(iter(_decode("tls", data)), None))


def renewed(
    current: Certificates, hosts: Collection[str], lifetime: timedelta, now: datetime
) -> Certificates:
    """Renews the CA and the serving certificate as needed. Returns `current` if nothing is due."""
    authorities = [ca for ca in current.authorities if ca.has_begun(now) and ca.expires > now]
    # CAs that are not valid yet come from clock skew. They stay in the bundle, but sign nothing.
    premature = [ca for ca in current.authorities if not ca.has_begun(now)]
    if not authorities or authorities[-1].due <= now:
        authorities.append(_issue(None, (), lifetime * _CA_LIFETIMES, now))
    serving = current.serving
    covered = _hosts_of(serving) if serving else set()
    if (
        serving is None
        or not serving.has_begun(now)
        or serving.due <= now
        or serving.expires > now + lifetime + _BACKDATE
        or not covered.issuperset(map(_general_name, hosts))
        or not any(_signed(serving, ca) for ca in authorities)
    ):
        # A new CA signs nothing until every API server has had time to trust it.
        trusted = [ca for ca in authorities if ca.made + lifetime / 3 <= now] or authorities[:1]
        # Keep the existing host names, which other replicas may be using.
        serving = _issue(trusted[-1], covered | set(map(_general_name, hosts)), lifetime, now)
    result = Certificates((*authorities, *premature), serving)
    return current if result == current else result


def _issue(
    signer: Pair | None, hosts: Collection[x509.GeneralName], lifetime: timedelta, now: datetime
) -> Pair:
    key = ec.generate_private_key(ec.SECP256R1())
    is_ca = signer is None
    common_name = f"restamp-ca@{int(now.timestamp())}" if is_ca else "restamp"
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name)])
    signing_key = signer.key if signer else key
    usage = x509.KeyUsage(True, False, False, False, False, is_ca, False, False, False)
    builder = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(signer.certificate.subject if signer else subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - _BACKDATE)
        .not_valid_after(min(now + lifetime, signer.expires) if signer else now + lifetime)
        .add_extension(x509.BasicConstraints(is_ca, 0 if is_ca else None), critical=True)
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        .add_extension(
            x509.AuthorityKeyIdentifier.from_issuer_public_key(signing_key.public_key()), False
        )
    )
    if not is_ca:
        builder = builder.add_extension(x509.SubjectAlternativeName(sorted(hosts, key=str)), False)
        builder = builder.add_extension(
            x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False
        )
    return Pair(builder.sign(signing_key, hashes.SHA256()), key)


def _general_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _hosts_of(pair: Pair) -> set[x509.GeneralName]:
    try:
        extensions = pair.certificate.extensions
        return set(extensions.get_extension_for_class(x509.SubjectAlternativeName).value)
    except x509.ExtensionNotFound:
        return set()


def _signed(pair: Pair, authority: Pair) -> bool:
    try:
        pair.certificate.verify_directly_issued_by(authority.certificate)
    except (ValueError, TypeError, InvalidSignature):
        return False
    return True


def _encode(stem: str, pairs: Collection[Pair]) -> dict[str, bytes]:
    pem = serialization.Encoding.PEM
    plain = (pem, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption())
    return {
        f"{stem}.crt": b"".join(pair.certificate.public_bytes(pem) for pair in pairs),
        f"{stem}.key": b"".join(pair.key.private_bytes(*plain) for pair in pairs),
    }


def _decode(stem: str, data: Mapping[str, bytes]) -> list[Pair]:
    start = b"-----BEGIN"
    try:
        certificates = x509.load_pem_x509_certificates(data[f"{stem}.crt"])
        blocks = data[f"{stem}.key"].split(start)[1:]
        keys = [serialization.load_pem_private_key(start + block, None) for block in blocks]
    except (KeyError, ValueError, TypeError):
        return []
    return [
        Pair(certificate, key)
        for certificate, key in zip(certificates, keys, strict=False)
        if isinstance(key, ec.EllipticCurvePrivateKey)
        and key.public_key() == certificate.public_key()
    ]
