"""A few of the seeded histories. `make histories` plays thousands."""

import pytest

from tests.sim.histories.play import play

pytestmark = pytest.mark.no_cover


@pytest.mark.parametrize("seed", range(1, 5))
def test_the_promises_hold(seed):
    report = play(seed)
    assert report["violations"] == []
    assert report["seen"]["config rollouts"] > 0


def test_a_seed_replays_the_same_requests_at_the_same_times():
    journals = []
    reports = [play(0, lambda sim: journals.append(sim.requests())) for _ in range(2)]
    assert reports[0] == reports[1]
    assert journals[0] == journals[1] != []
