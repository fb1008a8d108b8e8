"""What a bake makes of a rollout's pods."""

import pytest

from restamp.features.stages.verification import healthy_since, new_pods
from restamp.model.kind import DONE, ROLLING
from restamp.model.pod import Restart, crash_in
from restamp.stamp.record import Rollout
from restamp.stamp.state import Verification
from tests.support.pure import reduced_pod


def pod(created=100, ready=105, stamp="new", is_leaving=False, restart=None):
    restarts = (Restart("app", *restart),) if restart else ()
    return reduced_pod(
        "web-1",
        stamp=stamp,
        created=created,
        ready_since=ready,
        is_terminating=is_leaving,
        restarts=restarts,
    )


@pytest.mark.parametrize(
    ("found", "counts"),
    [
        (pod(), False),
        (pod(restart=(1, "Error", 1)), True),
        (pod(restart=(1, "Completed", 0)), True),
        (pod(restart=(1, "OOMKilled", 137), is_leaving=True), True),
        (pod(restart=(1, "StartError", 128)), False),
        (pod(restart=(2, "StartError", 128)), True),
        (pod(restart=(1, "Unknown", 255)), False),
        (pod(restart=(1, "Error", 1, 700)), True),
        (pod(restart=(1, "Error", 1, 7000)), False),
        (pod(restart=(9, "Error", 1, 7000)), True),
        (pod(restart=(3, "Error", 1), stamp="old"), False),
        (pod(restart=(3, "Error", 1), created=50), False),
    ],
)
def test_which_restarts_count(found, counts):
    assert (
        bool(crash_in(new_pods([found], Verification(began=100), "new", None, DONE), 60)) == counts
    )


@pytest.mark.parametrize(
    ("pods", "since"),
    [
        ([pod(), pod(ready=108)], 109),
        ([pod(), pod(ready=None)], None),
        ([pod(), pod(ready=None, is_leaving=True)], 106),
        ([pod(), pod(created=200, ready=None)], 106),
        ([pod(created=200, ready=205)], 206),
        ([pod(is_leaving=True)], None),
    ],
)
def test_since_when_they_have_been_healthy(pods, since):
    assert healthy_since(pods, first_done=110) == since


@pytest.mark.parametrize(
    ("made", "is_edited", "progress", "counted"),
    [
        # The API server's clock is behind.
        ({"a": [99]}, False, ROLLING, "a"),
        ({"a": [99]}, True, DONE, "a"),
        # The revision before the edit.
        ({"a": [99]}, True, ROLLING, ""),
        ({"a": [100], "b": [101]}, True, ROLLING, "b"),
        ({"a": [50, 105], "b": [101]}, True, ROLLING, "b"),
        # An undo to a revision that still had a pod.
        ({"a": [10, 101], "b": [50]}, True, ROLLING, "a"),
    ],
)
def test_only_the_pods_of_the_new_revision_count(made, is_edited, progress, counted):
    pods = [pod(time)._replace(revision=name) for name, times in made.items() for time in times]
    rollout = Rollout(1, 90, "Secret/db", superseded=is_edited)
    found = new_pods(pods, Verification(began=100.5), "new", rollout, progress)
    assert "".join(each.revision for each in found) == counted
