"""What a touch's field manager asks for, and the codes of the warnings in its reply."""

import pytest

from restamp.stamp.request import (
    Delivered,
    Refresh,
    RollBack,
    Staged,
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
        ("restamp-rollback-0a:1b", RollBack("0a", "1b")),
        ("restamp-probe", TouchRequest.PROBE),
        ("restamp-has-0a1b", Delivered("0a1b")),
        ("restamp-stage-0a1b", Staged("0a1b")),
        ("restamp-refresh-0a:1b::Secret/db", Refresh("0a", "1b", "", "Secret/db")),
        ("restamp-force-refresh-0a:1b:2c:Secret/db", Refresh("0a", "1b", "2c", "Secret/db", True)),
        ("", TouchRequest.UNNAMED),
        ("restamp-other", None),
        ("helm", None),
    ],
)
def test_a_field_manager_carries_the_request(manager, asked):
    assert parse_request(manager) == asked
    assert asked is None or asked.value == manager


def test_only_restamps_own_warning_has_its_code():
    warnings = ["restamp: no snapshot of Secret/db", "policy: no snapshot of the volume"]
    assert warnings_with(WarningCode.NO_SNAPSHOT, warnings) == ["no snapshot of Secret/db"]
