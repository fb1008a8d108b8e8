"""`restamp.dev/run-on-change`: one Job for each config change."""

from tests.sim.stories import rotate
from tests.support import objects as o


def schedule(sim, **spec):
    asks = o.ours(run_on_change="true")
    cron_job = o.workload("sync", o.env_from("db"), kind="CronJob", annotations=asks, **spec)
    sim.create(o.secret("db", password="0"), cron_job)


def test_each_change_starts_one_job_on_the_new_stamp(sim):
    sim.start()
    schedule(sim)
    sim.pass_time("5s")
    assert sim.all("Job") == []
    rotate(sim, 1)
    (job,) = sim.all("Job")
    assert o.stamp_of(job) == sim.stamp("sync", "CronJob")
    rotate(sim, 2, then="30s")
    assert len(sim.all("Job")) == 2


def test_a_job_waits_for_the_active_one_where_concurrency_is_forbidden(sim):
    sim.start()
    schedule(sim, concurrencyPolicy="Forbid")
    sim.set_status("sync", "CronJob", active=[{"name": "sync-1"}])
    rotate(sim, 1, then="30s")
    assert (sim.rollouts("sync", "CronJob"), sim.all("Job")) == (1, [])
    sim.set_status("sync", "CronJob", active=None)
    sim.pass_time("3s")
    assert [job["metadata"]["ownerReferences"][0]["name"] for job in sim.all("Job")] == ["sync"]


def test_a_suspended_cron_job_owes_nothing_later(sim):
    sim.start()
    schedule(sim, suspend=True)
    rotate(sim, 1)
    sim.patch("sync", {"spec": {"suspend": False}}, "CronJob")
    sim.pass_time("30s")
    assert (sim.rollouts("sync", "CronJob"), sim.all("Job")) == (1, [])


def test_a_refused_job_is_reported_and_still_owed_after_a_restart(sim):
    replica = sim.start()
    schedule(sim)
    with sim.refuse(403, message="exceeded quota", kind="Job"):
        rotate(sim, 1, then="20s")
        assert sim.events("sync", "JobNotStarted") == [
            "cannot start its Job, and will try again: exceeded quota"
        ]
        replica.kill()
    sim.restart(replica)
    sim.pass_time("3s")
    assert len(sim.all("Job")) == 1


def test_a_job_that_is_collected_before_it_is_noted_does_not_run_again(sim):
    sim.start()
    schedule(sim)
    sim.delay("1s", kind="Job", times=1)
    rotate(sim, 1, then="2500ms")
    with sim.block_webhook():
        sim.pass_time("5s")
        sim.delete(*sim.names("Job"), "Job")
        sim.pass_time("5s")
    sim.pass_time("30s")
    assert sim.all("Job") == []
    assert "owed_job" not in sim.state("sync", "CronJob")


def test_with_jobs_switched_off_the_cron_job_names_the_value_and_still_owes_one(sim):
    replica = sim.start(create_jobs="off")
    schedule(sim)
    sim.pass_time("5s")
    assert "createJobs" in sim.events("sync", "SettingIgnored")[0]
    rotate(sim, 1, then="20s")
    rotate(sim, 2, then="20s")
    assert "createJobs" in sim.events("sync", "JobNotStarted")[0]
    assert sim.all("Job") == []
    replica.stop()
    sim.start()
    sim.pass_time("20s")
    (job,) = sim.all("Job")
    assert o.stamp_of(job) == sim.stamp("sync", "CronJob")


def test_with_jobs_switched_off_dropping_the_annotation_ends_the_debt(sim):
    sim.start(create_jobs="off")
    schedule(sim)
    rotate(sim, 1, then="20s")
    sim.patch("sync", {"metadata": {"annotations": o.ours(run_on_change="false")}}, "CronJob")
    sim.pass_time("40s")
    assert "owed_job" not in sim.state("sync", "CronJob")
    assert sim.reasons("sync")[-1] == "Resolved"


def test_a_change_that_a_restore_takes_back_starts_no_job(sim):
    sim.start()
    schedule(sim)
    sim.pass_time("5s")
    backup = sim.backup()
    with sim.refuse(500, kind="Job"):
        rotate(sim, 1, then="5s")
        unlisted = sim.refuse(500, kind="CronJob", verb="list")
        sim.restore(backup)
    with unlisted:
        sim.pass_time("14s")
    sim.pass_time("30s")
    assert sim.all("Job") == []
