"""Golden digests. If one changes, an upgrade would roll workloads."""

import hashlib
import hmac

from hypothesis import given
from hypothesis import strategies as st

from restamp.model.source import SourceId, fingerprints
from tests.support.pure import KEY, secret_content, secret_id


def test_the_digest_is_as_documented():
    parts = [b"digest", b"Secret", b"shop", b"db", b"a", hashlib.sha256(b"s1").digest()]
    message = b"".join(len(part).to_bytes(4, "big") + part for part in parts)
    expected = hmac.new(bytes(range(32)), message, "sha256").hexdigest()[:20]
    assert KEY.digest(secret_id("db"), secret_content({"a": "1", "b": "2"}), ("a",)) == expected


def test_golden_digests():
    content = fingerprints("ConfigMap", {"data": {"a": "é"}, "binaryData": {"b": "/wA="}})
    assert KEY.id == "1368d39a"
    assert KEY.digest(SourceId("ConfigMap", "shop", "c"), content, None) == "5a064a0f91c9e25325eb"


_DATA = st.dictionaries(st.text("a=;", min_size=1, max_size=3), st.text("a=;", max_size=3))


@given(_DATA, _DATA)
def test_different_content_has_different_digests(first, second):
    digests = [KEY.digest(secret_id("db"), secret_content(d), None) for d in (first, second)]
    assert (digests[0] == digests[1]) == (first == second)
