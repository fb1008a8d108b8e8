"""`run-on-change` on a CronJob whose concurrencyPolicy allows one Job at a time."""

import pytest

from tests.sim.stories import rotate
from tests.support import objects as o

# Every touch names a field manager.
STATUS_PATCH = {"kind": "CronJob", "verb": "patch", "manager": ""}


def schedule(sim, policy):
    asks = o.ours(run_on_change="true")
    sync = o.workload("sync", o.env_from("db"), kind="CronJob", annotations=asks)
    sync["spec"]["concurrencyPolicy"] = policy
    sim.start()
    sim.create(o.secret("db", password="0"), sync)


def active(sim):
    return [job["uid"] for job in sim.get("sync", "CronJob").get("status", {}).get("active", ())]


@pytest.mark.parametrize("policy", ["Forbid", "Replace"])
def test_a_second_change_waits_for_the_job_of_the_first(sim, policy):
    schedule(sim, policy)
    rotate(sim, 1)
    rotate(sim, 2, then="10s")
    assert len(sim.all("Job")) == 1
    sim.set_status("sync", "CronJob", active=None)
    sim.pass_time("3s")
    assert len(sim.all("Job")) == 2


def test_a_job_is_made_active_after_a_restart_in_between(sim):
    schedule(sim, "Forbid")
    with sim.refuse(500, **STATUS_PATCH):
        rotate(sim, 1)
        assert active(sim) == []
        sim.leader.kill()
    sim.restart(sim.replicas[0])
    sim.pass_time("5s")
    (job,) = sim.all("Job")
    assert active(sim) == [job["metadata"]["uid"]]
    assert "owed_job" not in sim.state("sync", "CronJob")


def test_without_the_permission_the_job_starts_and_an_event_says_what_is_lost(sim):
    schedule(sim, "Forbid")
    with sim.refuse(403, **STATUS_PATCH):
        rotate(sim, 1)
    assert len(sim.all("Job")) == 1
    assert "owed_job" not in sim.state("sync", "CronJob")
    assert "trackJobs" in sim.events("sync", "SettingIgnored")[0]
