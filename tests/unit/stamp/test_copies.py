"""The golden list of copies. If it changes, an upgrade would lose workloads' snapshots."""

from restamp.stamp.copies import copy_name, decode_copies, encode_copies
from tests.support.pure import KEY, secret_content, secret_id


def test_golden_copies():
    copies = {
        secret_id("db"): copy_name(secret_id("db"), secret_content({"a": "1"}), KEY),
        secret_id("late"): "",
    }
    encoded = '{"Secret/db":"db-restamp-29935b4432b1ba83a434","Secret/late":""}'
    assert (encode_copies(copies), decode_copies(encoded, "shop")) == (encoded, copies)
