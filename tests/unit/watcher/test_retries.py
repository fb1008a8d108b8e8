"""The back-off after a failed touch."""

from restamp.stamp.observation import RECORD, ROLL
from restamp.watcher.retries import Retries, RetryError


def test_a_failing_recording_does_not_delay_a_rollout():
    retries = Retries()
    for _ in range(10):
        retries.failed(RECORD, RetryError(None, longest=300), now=0)
    assert retries.wait(ROLL, now=0) == 0 < retries.wait(RECORD, now=0)
