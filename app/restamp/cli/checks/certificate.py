"""Whether the serving certificate is renewed in time."""

from restamp.cli.checks.result import Check, Result
from restamp.core.status.explanation import Health
from restamp.core.util.durations import timestamp

_WEEK = 7 * 86400


def certificate(health: Health, now: float) -> Check:
    """By the rule of the alert `RestampCertificateExpiring`. A renewal is due with a third left."""
    expires = f"it expires at {timestamp(health.certificate_expires)}"
    if health.certificate_expires - now < min(_WEEK, health.certificate_lifetime / 4):
        return Check("certificate", Result.WARNING, expires, "find out why it has not been renewed")
    return Check("certificate", Result.OK, expires)
