"""What the log says of a crash."""

import json

import pytest

from restamp.log import crash_site


def test_a_crash_is_logged_without_its_message():
    with pytest.raises(ValueError, match="hunter2") as caught:
        int(json.loads('"hunter2"'))
    assert crash_site(caught.value).startswith("ValueError at test_log.py:")
    assert "hunter2" not in crash_site(caught.value)
