"""What the commands say that each pod has. The stand-in keeps no managedFields to go by."""

import pytest

from restamp.cli.wait.query import wait_for_readers
from restamp.errors import ApiError, TimedOutError, UserError
from tests.sim.harness.playing import report_healthy
from tests.sim.readers import DB, age, has, roll, run_pod
from tests.sim.stories import deploy, rotate
from tests.support import objects as o


def wait(sim, ignored=(), changed_after=None):
    sim.cli.query(
        lambda reader, _: wait_for_readers(reader, DB, changed_after, ignored, 0, lambda _: None)
    )


@pytest.mark.parametrize("may_patch", [True, False])
def test_after_a_rotation_only_the_new_pod_is_new_however_soon_it_starts(sim, may_patch):
    sim.start()
    deploy(sim, "web")
    age(sim)
    run_pod(sim, "before", "web")
    run_pod(sim, "bare", spec=o.pod_spec(o.env_from("db")))
    age(sim)
    rotate(sim, 1)
    run_pod(sim, "after", "web")
    if not may_patch:
        sim.refuse(403, message="cannot patch", verb="patch", user="cli")
    assert has(sim) == {"before": "old", "bare": "old", "after": "new"}
    sim.delete("before", "Pod")
    report_healthy(sim, "web")
    with pytest.raises(TimedOutError, match=r"pod/bare \(old\)"):
        wait(sim)
    wait(sim, ignored={"pod/bare"})


def test_a_write_of_another_key_leaves_a_pod_new_for_anyone_who_asks(sim):
    sim.start()
    deploy(sim, "web")
    run_pod(sim, "pod", "web")
    sim.set_secret("db", host="other")
    assert has(sim) == {"pod": "new"}
    sim.refuse(403, message="cannot patch", verb="patch", user="cli")
    assert (has(sim), sim.cli.notes) == ({"pod": "new"}, {})


@pytest.mark.parametrize(("lasts", "at_first"), [("300ms", "unknown"), ("10s", "new")])
def test_a_pod_that_started_between_a_change_and_its_revert_is_not_new_after(sim, lasts, at_first):
    sim.start()
    deploy(sim, "web", hold="true")
    age(sim)
    rotate(sim, "between", then=lasts)
    run_pod(sim, "pod", "web")
    assert has(sim) == {"pod": at_first}
    rotate(sim, 0, then="100ms")
    assert has(sim) == {"pod": "unknown"}
    sim.pass_time("5s")
    assert (has(sim), sim.rollouts("web")) == ({"pod": "unknown"}, 0)


def test_roll_users_of_rolls_an_adopted_workload_once_and_lists_the_rest(sim):
    off = o.workload("off", o.env_from("db"), annotations=o.ours(enabled="false"))
    sim.create(o.secret("db", password="0"), o.workload("web", o.env_from("db")), off)
    for name in ("web", "off"):
        run_pod(sim, f"{name}-old", name)
    sim.start()
    sim.pass_time("1s")
    report_healthy(sim, "web")
    assert has(sim) == {"web-old": "unknown", "off-old": "unknown"}

    first, second = roll(sim), roll(sim)

    assert first["deployment/web"] == "rolled for Secret/db"
    assert first["deployment/off"].startswith("not rolled: restart deployment/off")
    assert second["deployment/web"].startswith("already stamped")
    run_pod(sim, "web-new", "web")
    assert (has(sim)["web-new"], sim.rollouts("web"), sim.rollouts("off")) == ("new", 1, 0)


def test_a_pinned_workloads_pod_is_judged_by_its_copy(sim):
    sim.start()
    deploy(sim, "web", snapshot="all", hold="true")
    rotate(sim, 1)
    sim.pass_time("10s")
    run_pod(sim, "late", "web")
    assert has(sim) == {"late": "old"}
    assert roll(sim) == {"deployment/web": "rolled for Secret/db"}
    run_pod(sim, "next", "web")
    assert has(sim) == {"late": "old", "next": "new"}


def test_a_pod_is_not_new_through_a_template_until_that_has_rendered(sim):
    replica = sim.start()
    template = o.config_template("conf", {"f": "$(DB_PASSWORD)"}, o.env("db", "password"))
    sim.create(o.secret("db", password="0", host="h"), template)
    sim.pass_time("1s")
    sim.create(o.workload("web", o.env_from("conf")))
    run_pod(sim, "pod", "web")
    assert (has(sim), has(sim, DB._replace(keys=["host"]))) == ({"pod": "new"}, {})
    replica.kill()
    rotate(sim, 1)
    assert has(sim) == {"pod": "unknown"}
    sim.delete("pod", "Pod")
    with pytest.raises(TimedOutError, match="Secret/conf to be rendered"):
        wait(sim)
    sim.restart(replica)
    sim.pass_time("5s")
    run_pod(sim, "next", "web")
    report_healthy(sim, "web")
    wait(sim)


@pytest.mark.parametrize("kind", ["Pod", "ConfigTemplate"])
def test_a_list_that_is_refused_is_an_error(sim, kind):
    sim.create(o.secret("db", password="0"))
    sim.refuse(403, verb="list", kind=kind)
    with pytest.raises(ApiError):
        has(sim)


def test_a_source_that_is_absent_or_refused_is_no_all_clear(sim):
    with pytest.raises(UserError, match="Secret/db does not exist"):
        wait(sim)
    with pytest.raises(TimedOutError):
        wait(sim, changed_after=0)
    sim.create(o.secret("db", password="0"))
    sim.refuse(403, verb="get", kind="Secret")
    with pytest.raises(UserError, match="you may not get Secret/db"):
        wait(sim)


def test_plain_wait_names_the_consumers_that_it_did_not_cover(sim):
    sim.start()
    deploy(sim, "web")
    run_pod(sim, "bare", spec=o.pod_spec(o.env_from("db")))
    age(sim)
    rotate(sim, 1)
    run_pod(sim, "after", "web")
    report_healthy(sim, "web")
    sim.cli.wait()
    (note,) = sim.cli.notes
    assert note.startswith("not covered: pod/bare may have an old Secret/db")
