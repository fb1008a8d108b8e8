"""The settings in annotations: their values, their problems and their defaults."""

import pytest

from restamp.model.options import NamespaceOptions, SourceOptions, WorkloadOptions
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
