"""Settings, field managers and warnings are parsed in one place each."""

import pytest

from restamp.errors import UserError
from restamp.model.options import NamespaceOptions, SourceOptions, WorkloadOptions
from restamp.server.settings import load_settings
from restamp.stamp.request import (
    JobStarted,
    Refresh,
    TouchRequest,
    WarningCode,
    parse_request,
    warnings_with,
)
from tests.support import objects as o


@pytest.mark.parametrize(
    ("options", "given", "value", "problem"),
    [
        (WorkloadOptions, {"hold": " True "}, True, None),
        (WorkloadOptions, {"hold": "yes"}, None, 'did you mean "true"'),
        (WorkloadOptions, {"snapshot": "on"}, None, 'did you mean "all"'),
        (WorkloadOptions, {"min_interval": "90s"}, 90, None),
        (WorkloadOptions, {"ignore": "true"}, None, "it belongs on a source"),
        (WorkloadOptions, {"setle": "1s"}, None, "did you mean restamp.dev/settle?"),
        (SourceOptions, {"max_concurrent": "2"}, 2, None),
        (SourceOptions, {"window": "x"}, None, "it belongs on a workload"),
        (SourceOptions, {"allow_namespaces": "a/b"}, None, "must list namespaces"),
    ],
)
def test_a_setting_has_a_value_or_a_problem(options, given, value, problem):
    parsed = options.parse(o.ours(**given))
    assert getattr(parsed, *given, None) == value
    assert [problem in found for found in parsed.problems.values()] == [True] * bool(problem)


def test_the_readable_entries_of_a_list_still_count():
    options = WorkloadOptions.parse(o.ours(extra_secrets="db, Not A Name"))
    assert [pattern.text for _, _, pattern in options.listed("extra")] == ["db"]
    assert "Not A Name" in options.problems["restamp.dev/extra-secrets"]


def test_an_unreadable_setting_does_not_fall_back_to_the_default():
    defaults = WorkloadOptions.parse(o.ours(hold="false", settle="1m"))
    merged = WorkloadOptions.parse(o.ours(hold="ture")).over(defaults)
    assert (merged.hold, merged.settle, list(merged.problems)) == (None, 60, ["restamp.dev/hold"])


def test_a_namespace_has_the_problems_of_its_defaults_and_its_label():
    options = NamespaceOptions(defaults=WorkloadOptions.parse(o.ours(settle="5")), label="yes")
    assert [problem.split(":")[0] for problem in options.problems(())] == [
        "on the namespace",
        "namespace label restamp.dev/enabled",
    ]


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


def test_the_installations_defaults_lie_beneath_a_namespaces_and_a_sources_own():
    flags = {"workload_default": "bake=5m,restamp.dev/order=1", "source_default": "stages=1, 10%"}
    install = load_settings(flags).install()
    namespace = {"metadata": {"name": "shop", "annotations": {"restamp.dev/bake": "1m"}}}
    defaults = install.read_namespace(namespace).defaults
    assert (defaults.bake, defaults.order) == (60, 1)
    own = {"metadata": {"annotations": {"restamp.dev/stages": "100%"}}}
    assert [install.read_source(obj).stages.sizes(20) for obj in ({}, own)] == [[1, 2, 20], [20]]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"workload_default": "bake"}, "--workload-default: 'bake' is not name=value"),
        ({"workload_default": "bkae=5m"}, "did you mean restamp.dev/bake"),
        ({"workload_default": "stages=1"}, "it belongs on a source"),
        ({"workload_default": "freeze=true"}, "it belongs on a namespace"),
        (
            {"source_default": "stages=2,1"},
            "--source-default: restamp.dev/stages: .* does not rise",
        ),
    ],
)
def test_a_wrong_default_is_refused_at_start(flags, words):
    with pytest.raises(UserError, match=words):
        load_settings(flags)
