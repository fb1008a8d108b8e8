"""When a CronJob comes to owe a Job."""

from dataclasses import replace

import pytest

from restamp.features.jobs.rules import owe_job
from restamp.model.conditions import Condition, Reason
from restamp.selection.rules import Selection
from restamp.stamp.record import Record
from restamp.stamp.state import Replacement, Seen, WorkloadState
from tests.support import objects as o
from tests.support.pure import NOW, observation_of, secret_id

ROLLED = Replacement(NOW, (secret_id("db"),), True, Seen(stamp="old"), Record())
PAST_LIMIT = Condition(Reason.LIMIT_EXCEEDED)


def look(found, owed=None, asks="true", kind="CronJob"):
    settings, state = o.ours(run_on_change=asks), WorkloadState(owed_job=owed)
    observation = observation_of(settings, kind, replacement=found, state=state)
    return observation._replace(workload=replace(observation.workload, stamp="new"))


@pytest.mark.parametrize(
    ("observation", "owed"),
    [
        (look(ROLLED), "new"),
        (look(ROLLED, "old"), "new"),
        # The change came with a new image.
        (look(ROLLED._replace(is_rollout=False)), "new"),
        (look(ROLLED._replace(changed=())), None),
        (look(ROLLED._replace(changed=()), "old"), "old"),
        (look(ROLLED._replace(before=Seen(stamp="new"))), None),
        # With nothing stored, the Job may have run.
        (look(ROLLED._replace(before=None)), None),
        (look(None), None),
        (look(None, "new"), "new"),
        (look(ROLLED, "old", asks="false"), None),
        (look(ROLLED, "old", kind="Deployment"), None),
        # Past a limit it has no selection, which does not mean that it has stopped asking.
        (look(None, "new")._replace(selection=Selection(), unmanaged=PAST_LIMIT), "new"),
    ],
)
def test_for_which_stamp_a_job_is_owed(observation, owed):
    assert owe_job(observation, NOW).state.owed_job == owed
