"""The serving certificate, which is swapped with no restart, and its files if others manage it."""

import ssl
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, load_pem_private_key

from restamp.clock import Clock
from restamp.errors import UserError
from restamp.kube.tls import as_file
from restamp.log import log


class ServingTls:
    def __init__(self, client_ca: Path | None) -> None:
        self._client_ca = client_ca
        self._loaded: tuple[bytes, bytes] | None = None
        self.expires = self.lifetime = 0.0
        self.context = self._current = self._new_context()
        self.context.sni_callback = self._use_current_context

    def load(self, chain: bytes, key: bytes) -> None:
        """Switches to a new certificate.

        A bad pair raises UserError, and the last good one stays.
        """
        if (chain, key) == self._loaded:
            return
        # A new context each time: a failed load would leave a live one unusable.
        context = self._new_context()
        load_pair(context, chain, key)
        certificate = x509.load_pem_x509_certificates(chain)[0]
        expires = certificate.not_valid_after_utc
        self.lifetime = (expires - certificate.not_valid_before_utc).total_seconds()
        self._current, self._loaded, self.expires = context, (chain, key), expires.timestamp()
        log.info("serving certificate loaded", expires=expires.isoformat())

    def _new_context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.minimum_version = ssl.TLSVersion.TLSv1_2
        if self._client_ca:
            context.verify_mode = ssl.CERT_REQUIRED
            try:
                context.load_verify_locations(self._client_ca)
            except OSError:
                raise UserError(f"--client-ca-file: {self._client_ca} holds no PEM CA") from None
        return context

    def _use_current_context(self, connection: ssl.SSLObject | ssl.SSLSocket, *_: object) -> None:
        connection.context = self._current


def load_pair(context: ssl.SSLContext, chain: bytes, key: bytes) -> None:
    try:
        with as_file(chain + b"\n" + key) as path:
            context.load_cert_chain(path, password=b"")
    except ssl.SSLError as error:
        raise UserError(f"OpenSSL refuses the serving certificate: {error.reason}") from None


class CertificateFiles:
    """Reads the certificate files that others manage. `data` always holds the last good set."""

    def __init__(self, certificate: Path, key: Path, authority: Path | None, clock: Clock) -> None:
        self._clock = clock
        self._paths = {"tls.crt": certificate, "tls.key": key}
        if authority:
            self._paths["ca.crt"] = authority
        self._complaint = ""
        self.data = self._checked(self._read())

    def refresh(self) -> bool:
        """Reads the files again, and returns whether they hold a new, valid set."""
        try:
            data = self._read()
            if data == self.data:
                self._complaint = ""
                return False
            self.data = self._checked(data)
        except UserError as error:
            if str(error) != self._complaint:
                self._complaint = str(error)
                log.warning("keeping the last good certificate", error=self._complaint)
            return False
        return True

    def _read(self) -> dict[str, bytes]:
        try:
            return {name: path.read_bytes() for name, path in self._paths.items()}
        except OSError as error:
            raise UserError(f"cannot read {error.filename}: {error.strerror}") from None

    def _checked(self, data: dict[str, bytes]) -> dict[str, bytes]:
        name = "tls.crt"
        try:
            certificate = x509.load_pem_x509_certificates(data[name])[0]
            name = "tls.key"
            key = load_pem_private_key(data[name], None)
            if (name := "ca.crt") in data:
                x509.load_pem_x509_certificates(data[name])
        except (ValueError, TypeError, UnsupportedAlgorithm):
            raise UserError(f"{self._paths[name]} is not unencrypted PEM") from None
        if key.public_key() != certificate.public_key():
            raise UserError(f"{self._paths['tls.key']} is not the key of {self._paths['tls.crt']}")
        if certificate.not_valid_after_utc.timestamp() < self._clock.now():
            raise UserError(f"{self._paths['tls.crt']} has expired; renew it")
        load_pair(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), data["tls.crt"], data["tls.key"])
        return data


def merged_bundle(ours: bytes, stored: bytes) -> bytes:
    """Adds our CAs to the stored bundle, and keeps the previous ones.

    Replicas get new files at different times, and must not overwrite each other's CAs.
    """
    wanted = x509.load_pem_x509_certificates(ours)
    try:
        present = x509.load_pem_x509_certificates(stored)
    except ValueError:
        present = []
    if set(wanted) <= set(present):
        return stored
    earlier = [authority for authority in present if authority not in wanted][: len(wanted)]
    return b"".join(authority.public_bytes(Encoding.PEM) for authority in wanted + earlier)
