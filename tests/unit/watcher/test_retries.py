"""The back-off after a failed touch."""

from restamp.stamp.observation import Action
from restamp.watcher.retries import Retries, RetryError


def test_a_failing_recording_does_not_delay_a_rollout():
    retries = Retries()
    for _ in range(10):
        retries.failed(Action.RECORD, RetryError(None, longest=300), now=0)
    assert retries.wait(Action.ROLL, now=0) == 0 < retries.wait(Action.RECORD, now=0)
