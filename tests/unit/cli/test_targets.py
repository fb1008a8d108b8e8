"""What a command says of a target that it cannot read."""

import pytest

from tests.support.command import restamp_main


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["web"], "such as deployment/web"),
        (["web", "api"], "such as deployment/web"),
        (["statefulst/db"], "such as statefulset/NAME"),
        (["pod/web"], "use explain pod/NAME"),
    ],
)
def test_the_suggestion_is_what_was_probably_meant(words, advice):
    assert restamp_main("status", *words, code=2).stderr.strip().endswith(advice)


def test_a_command_for_workloads_says_where_to_ask_about_a_source():
    assert "use explain secret/NAME" in restamp_main("history", "secret/db", code=2).stderr
