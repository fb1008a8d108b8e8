"""What a touch's field manager asks for, and the codes of the warnings in its reply."""

import pytest

from restamp.stamp.request import (
    JobStarted,
    Refresh,
    TouchRequest,
    WarningCode,
    parse_request,
    warnings_with,
)


@pytest.mark.parametrize(
    ("manager", "asked"),
    [
        ("restamp", TouchRequest.RECORD),
        ("restamp-roll", TouchRequest.ROLL),
        ("restamp-rollback", TouchRequest.ROLLBACK),
        ("restamp-explain", TouchRequest.EXPLAIN),
        ("restamp-ran-0a1b", JobStarted("0a1b")),
        ("restamp-refresh-0a1b", Refresh("0a1b")),
        ("", TouchRequest.UNNAMED),
        ("restamp-other", None),
        ("helm", None),
    ],
)
def test_field_managers_stay_as_released(manager, asked):
    assert parse_request(manager) == asked
    assert asked is None or asked.value == manager


def test_only_restamps_own_warning_has_its_code():
    warnings = ["restamp: no snapshot of Secret/db", "policy: no snapshot of the volume"]
    assert warnings_with(WarningCode.NO_SNAPSHOT, warnings) == ["no snapshot of Secret/db"]
