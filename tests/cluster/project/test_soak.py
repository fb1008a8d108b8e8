"""A short soak, with one fault of each kind. `make soak` is the long one."""

import pytest

from tests.soak.history import PARTS
from tests.soak.runner import soak


@pytest.mark.slow
def test_the_promises_hold_under_every_kind_of_fault():
    report = soak(seed=1, operations=140, faults=len(PARTS))
    assert report["violations"] == []
    assert report["seen"]["config rollouts"] > 0
