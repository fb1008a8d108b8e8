"""When the certificate in a source expires."""

import base64
from contextlib import suppress

from cryptography import x509

from restamp.model.names import CERTIFICATE
from restamp.model.objects import Json, mapping, text

# Stored times have a bound, and "never" is written as the year 9999.
_LATEST = 2**35 - 1


def expiry_of(secret: Json) -> float:
    """Of the first certificate, which is the holder's own. 0 if there is none that can be read."""
    if encoded := text(mapping(secret, "data"), CERTIFICATE):
        with suppress(ValueError, x509.InvalidVersion):
            found = x509.load_pem_x509_certificate(base64.b64decode(encoded))
            return min(max(found.not_valid_after_utc.timestamp(), 1), _LATEST)
    return 0
