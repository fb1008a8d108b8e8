"""The rules of `restamp doctor`."""

import pytest

from restamp.cli.doctor.checks import certificate, freezes, peer_remnants
from restamp.cli.doctor.installations import other_leader, overlaps
from restamp.model.installation import InstallSettings
from restamp.model.kinds.deployment import DEPLOYMENT
from restamp.model.labels import parse_selector
from restamp.model.times import parse_timestamp
from restamp.model.workload import read_workload
from restamp.webhook.health import ServerHealth
from restamp.webhook.registration import webhooks
from tests.support import objects as o

NOW = parse_timestamp("2030-01-01T12:00:00Z", 0)


@pytest.mark.parametrize(
    ("hours_left", "hours_in_all", "result"),
    [
        (169, 2160, "ok"),
        (167, 2160, "warning"),
        (7, 24, "ok"),
        (5, 24, "warning"),
    ],
)
def test_a_certificate_is_flagged_once_its_renewal_is_overdue(hours_left, hours_in_all, result):
    health = ServerHealth("2", NOW + hours_left * 3600, True, [], "2", hours_in_all * 3600)
    assert certificate(health, NOW).result == result


@pytest.mark.parametrize(
    ("paused_at", "period", "result"),
    [
        ("2030-01-01T11:58:00Z", "5m", "ok"),
        ("2030-01-01T12:58:00+01:00", "5m", "ok"),
        ("2030-01-01T11:50:00Z", "5m", "failed"),
        ("2030-01-01T11:58:00Z", "", "failed"),
        ("soon", "5m", "failed"),
        ("9999-12-31T23:59:59Z", "5m", "failed"),
    ],
)
def test_reloaders_pause_is_a_leftover_only_once_it_should_have_ended(paused_at, period, result):
    prefix = "deployment.reloader.stakater.com/"
    given = {prefix + "paused-at": paused_at, prefix + "pause-period": period}
    obj, install = o.workload("web", annotations=given, paused=True), InstallSettings()
    (check,) = peer_remnants(read_workload(DEPLOYMENT, "shop", obj, install), obj, install, NOW)
    assert check.result == result


@pytest.mark.parametrize(
    ("first", "second", "where"),
    [
        ({}, {}, "a, b"),
        ({}, {"namespaces": ("b", "unlabelled")}, "b"),
        ({"ignored_namespaces": ("b",)}, {"namespaces": ("b",)}, None),
        ({"namespace_selector": parse_selector("team=a")}, {}, "a"),
    ],
)
def test_an_overlap_is_named(first, second, where):
    configurations = [
        {
            "metadata": {"name": name},
            "webhooks": webhooks(InstallSettings(**settings), [DEPLOYMENT], {}, True, True),
        }
        for name, settings in (("one", first), ("two", second))
    ]
    namespaces = [
        {"metadata": {"name": name, "labels": {"kubernetes.io/metadata.name": name} | labels}}
        for name, labels in (
            ("a", o.ours(enabled="true") | {"team": "a"}),
            ("b", o.ours(enabled="true")),
            ("unlabelled", {}),
        )
    ]
    expected = [f"the installations one and two overlap in namespace {where}"] if where else []
    assert [check.found for check in overlaps(configurations, namespaces)] == expected


@pytest.mark.parametrize(("leader", "words"), [("2", None), ("1", "runs 2, and the leader 1")])
def test_a_leader_of_another_release_is_flagged(leader, words):
    found = [check.found for check in other_leader(ServerHealth("2", 0, True, [], leader, 1))]
    assert found == ([f"the replica that answered {words}"] if words else [])


@pytest.mark.parametrize(
    ("name", "value", "where"),
    [
        ("shop", "true", "there"),
        ("home", "2030-01-01T13:00:00Z", "anywhere"),
        ("home", "2030-01-01T11:00:00Z", None),
        ("shop", "false", None),
    ],
)
def test_a_freeze_in_force_is_a_warning(name, value, where):
    obj = {"metadata": {"name": name, "annotations": o.ours(freeze=value)}}
    namespaces = {name: InstallSettings().read_namespace(obj), "unreadable": None}
    expected = [f"namespace {name} is frozen, so no config rollout starts {where}"] * bool(where)
    assert [check.found for check in freezes(namespaces, ["home"], NOW)] == expected
