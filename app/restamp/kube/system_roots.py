"""Spares a start the system's root certificates, which are a sixth of a command's start."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

_VARIABLE = "SSL_CERT_FILE"


@contextmanager
def without_system_roots() -> Iterator[None]:
    """TLS contexts that are made meanwhile read no bundle of roots."""
    before = os.environ.get(_VARIABLE)
    os.environ[_VARIABLE] = os.devnull
    try:
        yield
    finally:
        if before is None:
            del os.environ[_VARIABLE]
        else:
            os.environ[_VARIABLE] = before
