from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.x509.verification import PolicyBuilder, Store

from restamp.webhook.certificates.authority import Certificates, renewed

LIFE = timedelta(days=90)
START = datetime(2030, 1, 1, tzinfo=UTC)
HOST = "restamp.restamp-system.svc"


def verify(serving, bundle, at):
    store = Store([authority.certificate for authority in bundle.authorities])
    verifier = PolicyBuilder().store(store).time(at).build_server_verifier(x509.DNSName(HOST))
    verifier.verify(serving.serving.certificate, [])


@pytest.mark.no_cover
def test_through_two_rotations_either_side_may_be_weeks_behind():
    history = [renewed(Certificates(), [HOST], LIFE, START)]
    for day in range(1, 800):
        now = START + timedelta(days=day)
        history.append(renewed(Certificates.decode(history[-1].encode()), [HOST], LIFE, now))
        behind = history[max(0, day - 28)]
        verify(history[-1], behind, now)
        verify(behind, history[-1], now)
    renewals = [
        day for day in range(1, 800) if history[day].serving.made != history[day - 1].serving.made
    ]
    assert renewals[:3] == [60, 120, 180]
    assert history[0].authorities[0].made not in [ca.made for ca in history[-1].authorities]


def test_nothing_is_touched_until_it_is_due():
    made = renewed(Certificates(), [HOST], LIFE, START)
    assert renewed(made, [HOST], LIFE, START + timedelta(days=59)) is made


@pytest.mark.parametrize("damaged", ["ca.crt", "ca.key", "tls.crt", "tls.key", None])
def test_what_is_damaged_or_long_expired_is_made_anew(damaged):
    data = renewed(Certificates(), [HOST], LIFE, START).encode() | {damaged: b"junk"}
    now = START + timedelta(days=1 if damaged else 9999)
    mended = renewed(Certificates.decode(data), [HOST], LIFE, now)
    verify(mended, mended, now)
