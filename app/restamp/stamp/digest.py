"""Keyed digests and stamps. Stored objects depend on every byte of these encodings."""

import base64
import hmac
import zlib
from collections.abc import Iterable, Mapping

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from restamp.model.source import Content, SourceId, WatchedKeys

KEY_BYTES = 32
# 80 bits. Without the key nobody can search for a collision, so only chance counts.
_DIGEST_BYTES = 10
_VALUE_DIGITS = 12


class Key:
    """An installation's HMAC key."""

    def __init__(self, secret: bytes) -> None:
        self.secret = secret
        self.id = self._mac([b"key id"])[:4].hex()
        self.caller_token = self._mac([b"caller token"])[:16].hex()

    def digest(self, source: SourceId, content: Content, scope: WatchedKeys) -> str:
        return self._over(b"digest", source, content, scope)

    def copy_digest(self, source: SourceId, content: Content) -> str:
        """For a copy's name. It is not the record's digest, so nobody can take the name first."""
        return self._over(b"copy", source, content, None)

    def value_digest(self, source: SourceId, content: Content) -> str:
        """Names one value of a source, whichever of its keys a consumer reads."""
        return self._over(b"release", source, content, None)[:_VALUE_DIGITS]

    def _over(self, purpose: bytes, source: SourceId, content: Content, scope: WatchedKeys) -> str:
        parts = [purpose, *(part.encode() for part in source)]
        for key in sorted(content) if scope is None else scope:
            if key in content:
                parts += (key.encode(), content[key])
        return self._mac(parts)[:_DIGEST_BYTES].hex()

    def stamp(self, previous: str | None, digests: Mapping[SourceId, str]) -> str:
        """The next stamp. It depends on the last, so old content revives no old ReplicaSet."""
        parts = [b"stamp", (previous or "").encode()]
        for source, digest in sorted(digests.items()):
            parts += (part.encode() for part in (*source, digest))
        return self._mac(parts)[:_DIGEST_BYTES].hex()

    def seal(self, text: str) -> str:
        """Encrypts. The same text gives the same result, so an unchanged record is no write."""
        sealed = AESSIV(self._mac([b"seal"])).encrypt(zlib.compress(text.encode()), None)
        return base64.b64encode(sealed).decode()

    def unseal(self, sealed: str) -> str:
        """Raises ValueError unless this key has sealed it."""
        try:
            packed = AESSIV(self._mac([b"seal"])).decrypt(base64.b64decode(sealed), None)
        except InvalidTag:
            raise ValueError("it was not sealed under this key") from None
        return zlib.decompress(packed).decode()

    def _mac(self, parts: Iterable[bytes]) -> bytes:
        message = b"".join(len(part).to_bytes(4) + part for part in parts)
        return hmac.digest(self.secret, message, "sha256")
