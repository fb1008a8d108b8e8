"""The watcher goes by what pods have: it rolls a stale one once, and a new one never."""

from unittest.mock import patch

import pytest

from restamp.errors import TimedOutError, UserError
from restamp.model.times import timestamp
from restamp.watcher.reconcile import Reconciler
from tests.sim.evidence.pods import (
    make_pod,
    replace_pods,
    run,
    running,
    start_containers,
    wait_line,
    word,
    write,
)
from tests.sim.harness.playing import (
    add_revision,
    report_deadline_exceeded,
    report_healthy,
    report_rolling,
)
from tests.sim.readers import has, roll
from tests.support import objects as o


def change_and_back(sim, pause="200ms"):
    """The container of `web-0` restarts in between."""
    write(sim, pause, password="between")
    start_containers(sim, "web-0")
    sim.pass_time(pause)
    write(sim, password="0")


def set_image(sim):
    (container,) = sim.get("web")["spec"]["template"]["spec"]["containers"]
    spec = {"containers": [container | {"image": "app:2"}]}
    sim.patch("web", {"spec": {"template": {"spec": spec}}})


def rolls_once(sim, **more):
    sim.pass_time("30s")
    assert sim.rollouts("web") == 1
    replace_pods(sim, **more)
    sim.pass_time("10m", stride=2)
    assert (sim.rollouts("web"), word(sim)) == (1, "current")


def test_a_restart_between_a_change_and_its_reversal_rolls_once(sim):
    sim.start()
    running(sim)
    change_and_back(sim)
    assert word(sim) == "stale"
    rolls_once(sim)
    assert sim.events("web", "ConfigChanged") == ["Secret/db changed"]


def test_a_reversal_with_no_start_in_between_rolls_nothing(sim):
    sim.start()
    running(sim)
    write(sim, "200ms", password="between")
    write(sim, "1m", password="0")
    assert (sim.rollouts("web"), word(sim)) == (0, "current")


def test_so_it_does_before_the_watcher_has_seen_a_new_workload(sim):
    sim.start()
    running(sim)
    with sim.stall_watches(kind="Deployment"):
        sim.create(o.workload("late", o.env("db", "password")))
        write(sim, "200ms", password="between")
        run(sim, "late-0", "late")
        write(sim, "2s", password="0")
    sim.pass_time("30s")
    assert sim.rollouts("late") == 1


@pytest.mark.parametrize("rewrites", [0, 12])
def test_so_it_does_if_the_version_in_between_can_no_longer_be_read(sim, rewrites):
    sim.start()
    running(sim)
    with sim.refuse(401, kind="Secret"):
        write(sim, "1s", password="0", host="1")
        change_and_back(sim, "1s")
        for number in range(rewrites):
            sim.annotate("db", {"note": str(number)}, "Secret")
        sim.pass_time("10s")
        if not rewrites:
            sim.api.store.compact()
    rolls_once(sim)


def test_so_it_does_while_restamp_is_down(sim):
    replica = sim.start()
    running(sim)
    replica.kill()
    change_and_back(sim, "10s")
    sim.restart(replica)
    rolls_once(sim)


@pytest.mark.parametrize(("fault", "pause"), [("late", "10s"), ("cut", "40s"), ("expired", "40s")])
def test_so_it_does_while_the_watch_is_broken(sim, fault, pause):
    sim.start()
    running(sim)
    write(sim, "2m", password="0", host="1")
    with sim.stall_watches(kind="Secret"):
        change_and_back(sim, pause)
        if fault == "expired":
            sim.expire_watches()
    rolls_once(sim)


@pytest.mark.parametrize("is_cut", [False, True])
def test_a_reversal_is_no_all_clear_while_the_watch_of_pods_hangs_or_has_just_broken(sim, is_cut):
    sim.start()
    running(sim)
    pods = {"kind": "Pod", "user": "replica-1"}
    with sim.refuse(503, **pods) if is_cut else sim.stall_watches(**pods):
        sim.api.cut_watches("Pod")
        sim.pass_time("1s")
        change_and_back(sim, "100ms")
        assert word(sim) == "unknown"
    rolls_once(sim)


@pytest.mark.parametrize("is_expired", [False, True])
def test_a_new_image_after_an_unseen_reversal_is_the_one_rollout(sim, is_expired):
    sim.start()
    running(sim)
    write(sim, "2m", password="0", host="1")
    with sim.stall_watches(kind="Secret"):
        change_and_back(sim, "10s")
        sim.pass_time("10s")
        set_image(sim)
        sim.pass_time("1s")
        if is_expired:
            sim.expire_watches()
    sim.pass_time("1m")
    assert sim.rollouts("web") == 1


@pytest.mark.parametrize("lag", ["0s", "50ms"])
def test_so_is_one_that_comes_with_the_reversal(sim, lag):
    sim.start()
    running(sim)
    write(sim, "1s", password="between")
    start_containers(sim, "web-0")
    with sim.stall_watches(kind="Secret"):
        write(sim, password="0")
        set_image(sim)
        sim.pass_time(lag)
    sim.pass_time("1m")
    assert sim.rollouts("web") == 1


def test_so_is_one_that_overtakes_the_touch(sim):
    sim.start()
    running(sim)
    with sim.delay("3s", verb="patch", kind="Deployment", user="replica-1"):
        change_and_back(sim)
        sim.pass_time("3s")
        set_image(sim)
    sim.pass_time("1m")
    assert sim.requests(verb="patch", kind="Deployment", user="replica-1")
    assert sim.rollouts("web") == 1


@pytest.mark.parametrize("restarts", [False, True])
def test_a_deletion_in_an_outage_may_hide_a_reversal(sim, restarts):
    replica = sim.start()
    running(sim)
    replica.kill()
    if restarts:
        change_and_back(sim, "10s")
    sim.delete("db", "Secret")
    sim.restart(replica)
    sim.pass_time("30s")
    sim.create(o.secret("db", password="0", host="0"))
    sim.pass_time("30s")
    assert sim.rollouts("web") == restarts


def test_a_reversal_within_one_second_that_is_seen_late_rolls_no_later_workload(sim):
    sim.start()
    running(sim)
    write(sim, "10s", password="0", host="1")
    with sim.stall_watches(kind="Secret"):
        write(sim, password="between")
        write(sim, "3s", password="0")
        sim.create(o.workload("late", o.env("db", "password")))
        replace_pods(sim, "late")
        sim.pass_time("8s")
    sim.pass_time("1m")
    assert sim.rollouts("late") == 0


def test_nor_does_a_change_that_is_seen_late_roll_a_later_workload_with_no_stamp(sim):
    sim.start()
    running(sim)
    write(sim, "10s", password="0", host="1")
    with sim.stall_watches(kind="Secret"):
        write(sim, "3s", password="1")
        with sim.block_webhook():
            sim.create(o.workload("late", o.env("db", "password")))
        sim.patch("late", {}, fieldManager="restamp")
        replace_pods(sim, "late")
        sim.pass_time("8s")
    sim.pass_time("1m")
    assert sim.rollouts("late") == 0


@pytest.mark.parametrize("is_in_a_gap", [False, True])
def test_nor_a_late_deletion_a_workload_that_was_stamped_on_the_absence(sim, is_in_a_gap):
    sim.start()
    running(sim, o.env("db", "password", optional=True))
    refused = {"kind": "Secret", "verb": ("watch", "list")}
    with sim.refuse(500, **refused) if is_in_a_gap else sim.stall_watches(kind="Secret"):
        if is_in_a_gap:
            sim.api.cut_watches("Secret")
            sim.pass_time("100ms")
        sim.delete("db", "Secret")
        sim.create(o.workload("late", o.env("db", "password", optional=True)))
        replace_pods(sim, "late")
        sim.pass_time("8s")
        if is_in_a_gap:
            sim.api.store.compact()
    sim.pass_time("1m")
    assert (sim.rollouts("web"), sim.rollouts("late")) == (1, 0)


@pytest.mark.parametrize("optional", [False, True])
@pytest.mark.parametrize("password", ["0", "1"])
def test_nor_a_late_recreation_a_workload_that_was_stamped_on_it(sim, password, optional):
    sim.start()
    running(sim)
    with sim.stall_watches(kind="Secret"):
        sim.delete("db", "Secret")
        sim.create(o.secret("db", password=password, host="0"))
        sim.pass_time("2s")
        sim.create(o.workload("late", o.env("db", "password", optional=optional)))
        replace_pods(sim, "late")
        sim.pass_time("8s")
    sim.pass_time("1m")
    assert (sim.rollouts("late"), word(sim, "late")) == (0, "current")


UNDATED = {
    "the source": (
        lambda sim: sim.delete("db", "Secret"),
        lambda sim: sim.create(o.secret("db", password="0", host="0")),
    ),
    "the key": (
        lambda sim: sim.set_secret("db", password=None),
        lambda sim: write(sim, password="0"),
    ),
}


@pytest.mark.parametrize("what", UNDATED)
@pytest.mark.parametrize(("away", "back"), [("2s", "20s"), ("15s", "10s"), ("20s", "0s")])
@pytest.mark.parametrize("starts", ["before", "meanwhile"])
def test_a_removal_that_is_seen_late_rolls_only_a_pod_that_started_in_it(
    sim, what, away, back, starts
):
    remove, put_back = UNDATED[what]
    sim.start()
    running(sim, o.env("db", "password", optional=True))
    with sim.stall_watches(kind="Secret"):
        replace_pods(sim)
        sim.pass_time("10s")
        remove(sim)
        if starts == "meanwhile":
            replace_pods(sim)
        sim.pass_time(away)
        put_back(sim)
        sim.pass_time(back)
    sim.pass_time("1m")
    assert sim.rollouts("web") == (starts == "meanwhile")


WITHOUT_A_LEADER = {
    "a failover": lambda _sim, leader: leader.kill(),
    "the Lease is refused": lambda sim, _leader: sim.refuse(429, kind="Lease"),
}


@pytest.mark.parametrize("what", UNDATED)
@pytest.mark.parametrize("why", WITHOUT_A_LEADER)
@pytest.mark.parametrize("is_late", [False, True])
@pytest.mark.parametrize("starts", ["before", "meanwhile"])
def test_a_removal_while_nobody_leads_rolls_only_a_pod_that_started_in_it(
    sim, what, why, is_late, starts
):
    remove, put_back = UNDATED[what]
    leader = sim.start()
    sim.start()
    running(sim, o.env("db", "password", optional=True))
    replace_pods(sim)
    WITHOUT_A_LEADER[why](sim, leader)
    if is_late:
        sim.stall_watches(kind="Secret")
    sim.pass_time("12s")
    remove(sim)
    if starts == "meanwhile":
        replace_pods(sim)
    sim.pass_time("1s")
    put_back(sim)
    sim.pass_time("10s")
    sim.heal()
    sim.pass_time("1m")
    assert sim.rollouts("web") == (starts == "meanwhile")


def test_a_removal_is_seen_late_while_no_request_gets_through(sim):
    remove, put_back = UNDATED["the source"]
    sim.start()
    running(sim, o.env("db", "password", optional=True))
    with sim.stall_watches(kind="Secret"), sim.refuse(429, kind="Secret", verb="list"):
        remove(sim)
        replace_pods(sim)
        sim.pass_time("20s")
        put_back(sim)
    rolls_once(sim)


@pytest.mark.parametrize("what", UNDATED)
def test_a_pod_that_started_after_a_write_that_is_seen_late_is_new(sim, what):
    remove, put_back = UNDATED[what]
    sim.start()
    running(sim, o.env("db", "password", optional=True), hold="true")
    remove(sim)
    sim.pass_time("10s")
    with sim.stall_watches(kind="Secret"):
        put_back(sim)
        sim.pass_time("10s")
        start_containers(sim, "web-0")
        sim.pass_time("10s")
        start_containers(sim, "web-0")
        sim.pass_time("10s")
    sim.annotate("web", o.ours(hold=None))
    sim.pass_time("1m")
    assert (sim.rollouts("web"), word(sim)) == (0, "current")


@pytest.mark.parametrize("reverses", [False, True])
def test_many_writes_that_are_seen_late_roll_only_for_a_reversal(sim, reverses):
    sim.start()
    running(sim)
    with sim.stall_watches(kind="Secret"):
        write(sim, "1s", password="between" if reverses else "0")
        replace_pods(sim)
        for number in range(30):
            write(sim, "500ms", password="0", host=str(number))
    sim.pass_time("1m")
    assert sim.rollouts("web") == reverses


def test_a_reversal_among_more_writes_than_are_read_is_not_missed(sim):
    sim.start()
    running(sim, o.env("db", "password"))
    with sim.stall_watches(kind="Secret"):
        write(sim, "1s", host="first")
        write(sim, "1s", password="between")
        replace_pods(sim)
        write(sim, "10s", password="0")
        for number in range(100):
            write(sim, "100ms", password="0", host=str(number))
    rolls_once(sim)


@pytest.mark.parametrize("what", UNDATED)
def test_a_pod_that_was_rolled_for_a_removal_is_new(sim, what):
    sim.start()
    running(sim, o.env("db", "password", optional=True))
    UNDATED[what][0](sim)
    sim.pass_time_until(lambda: sim.rollouts("web"))
    replace_pods(sim)
    sim.pass_time("1m")
    assert (sim.rollouts("web"), word(sim)) == (1, "current")


def test_deleting_a_source_spares_a_pod_that_was_stamped_without_its_key(sim):
    sim.start()
    running(sim, o.env("db", "password", optional=True))
    sim.set_secret("db", password=None)
    sim.pass_time_until(lambda: sim.rollouts("web"))
    replace_pods(sim)
    sim.delete("db", "Secret")
    sim.pass_time("1m")
    assert sim.rollouts("web") == 1


@pytest.mark.parametrize(
    ("starts", "rollouts", "status"),
    [("before", 0, "current"), ("a container", 1, "current"), ("a new image", 2, "current")],
)
def test_a_source_that_comes_and_goes_between_two_lists_leaves_a_gap(sim, starts, rollouts, status):
    sim.start()
    sim.pass_time("10s")
    sim.create(o.workload("web", o.env("db", "password", optional=True)))
    replace_pods(sim)
    sim.pass_time("2m")
    with sim.refuse(503, kind="Secret", verb=("watch", "list")):
        sim.api.cut_watches("Secret")
        sim.create(o.secret("db", password="0"))
        if starts == "a container":
            start_containers(sim, "web-0")
        elif starts == "a new image":
            set_image(sim)
            replace_pods(sim)
        sim.delete("db", "Secret")
        sim.pass_time("5s")
    sim.pass_time("1m")
    assert sim.rollouts("web") == rollouts
    if rollouts:
        replace_pods(sim)
        sim.pass_time("10s")
    assert word(sim) == status


def test_a_pod_is_not_spared_on_an_absence_that_a_hung_watch_still_shows(sim):
    sim.start()
    running(sim, o.env("db", "password", optional=True))
    sim.delete("db", "Secret")
    sim.pass_time("100ms")
    with sim.stall_watches(kind="Secret"):
        sim.create(o.secret("db", password="1"))
        sim.pass_time("7s")
        assert sim.rollouts("web") == 1
        replace_pods(sim)
        sim.pass_time("1s")
        sim.delete("db", "Secret")
        sim.expire_watches()
        sim.pass_time("70s")  # until restamp gives the watch up, and has to list again
    sim.pass_time("1m")
    assert sim.rollouts("web") == 2


def test_edits_of_a_key_that_nothing_reads_leave_a_rotation_proven(sim):
    sim.start()
    running(sim)
    write(sim, "10s", password="1")
    replace_pods(sim)
    for number in range(20):
        write(sim, "1s", host=str(number))
    assert (sim.rollouts("web"), word(sim)) == (1, "current")
    assert wait_line(sim, "password").startswith("Safe to revoke")


def test_such_edits_do_not_hide_a_reversal_from_a_pod_that_is_seen_late(sim):
    sim.start()
    running(sim)
    with sim.stall_watches(kind="Pod"):
        change_and_back(sim)
        for number in range(20):
            write(sim, "100ms", host=str(number))
    rolls_once(sim)


def test_a_replaced_pod_that_a_stalled_watch_still_shows_rolls_nothing(sim):
    sim.start()
    running(sim)
    replace_pods(sim)
    sim.pass_time("1s")
    with sim.stall_watches(kind="Pod"):
        sim.set_image("web", "app:2")
        report_rolling(sim, "web")
        write(sim, "1s", password="between")
        write(sim, "10s", password="0")
        replace_pods(sim)
        sim.pass_time("10s")
    sim.pass_time("30s")
    assert (sim.rollouts("web"), word(sim)) == (1, "current")


def test_a_quiet_watch_of_pods_does_not_delay_the_answer_after_a_reversal(sim):
    sim.start()
    running(sim)
    write(sim, "200ms", password="between")
    write(sim, password="0")
    assert word(sim) == "current"
    lists = len(sim.requests(verb="list", kind="Pod", user="replica-1"))
    sim.annotate("web", {"note": "1"})
    sim.pass_time("10s")
    assert len(sim.requests(verb="list", kind="Pod", user="replica-1")) == lists


def test_a_follower_knows_what_went_by_when_it_takes_over(sim):
    leader = sim.start()
    sim.start()
    running(sim)
    leader.kill()
    change_and_back(sim)
    rolls_once(sim)
    states = sim.get("secret-db", "SourceStatus")["status"]["history"]["states"]
    assert "gap" not in [state["kind"] for state in states]


@pytest.mark.parametrize(
    ("where", "setting", "reason"),
    [("web", "hold", "Held"), ("db", "hold", "Held"), ("shop", "freeze", "Frozen")],
)
def test_holds_apply_also_across_a_restart(sim, where, setting, reason):
    replica, kind = sim.start(), {"web": "Deployment", "db": "Secret"}.get(where, "Namespace")
    running(sim)
    sim.annotate(where, o.ours(**{setting: "true"}), kind)
    change_and_back(sim)
    sim.pass_time("10s")
    assert (word(sim), sim.reasons("web")) == ("held", [reason])
    sim.restart(replica)
    sim.pass_time("10s")
    assert (word(sim), sim.rollouts("web")) == ("held", 0)
    sim.annotate(where, o.ours(**{setting: None}), kind)
    rolls_once(sim)


@pytest.mark.parametrize("restarts", [False, True])
def test_a_held_pod_stays_stale_although_the_history_merges_the_states_that_showed_it(
    sim, restarts
):
    replica = sim.start()
    running(sim, hold="true")
    change_and_back(sim)
    for number in (*range(1, 20), 0):
        write(sim, "10s", password=str(number))
    if restarts:
        sim.restart(replica)
        sim.pass_time("10s")
    assert word(sim) == "held"
    sim.annotate("web", o.ours(hold=None))
    rolls_once(sim)


@pytest.mark.parametrize("restarts_on", [None, 0, 15])
def test_a_held_pod_rolls_after_many_changes_and_a_reversal_only_if_it_took_one(sim, restarts_on):
    sim.start()
    running(sim, hold="true")
    for number in range(30):
        write(sim, "10s", password=f"other {number}")
        if number == restarts_on:
            start_containers(sim, "web-0")
    write(sim, "10s", password="0")
    sim.annotate("web", o.ours(hold=None))
    sim.pass_time("10s")
    assert sim.rollouts("web") == (restarts_on is not None)


def test_a_reversal_rolls_no_pod_from_before_restamp(sim):
    running(sim)
    sim.start()
    sim.pass_time("1m")
    write(sim, "200ms", password="between")
    write(sim, "1m", password="0")
    assert sim.rollouts("web") == 0


@pytest.mark.parametrize("outgoing", ["restarts", "is made"])
@pytest.mark.parametrize("has_new_pod", [False, True])
def test_a_pod_that_a_new_image_is_replacing_makes_nothing_due(sim, outgoing, has_new_pod):
    sim.start()
    running(sim)
    earlier = sim.get("web")
    set_image(sim)
    if has_new_pod:
        run(sim, "web-new", "web")
    report_rolling(sim, "web")
    sim.pass_time("10s")
    write(sim, "200ms", password="between")
    if outgoing == "is made":
        spec = o.template_of(earlier)["spec"] | {"nodeName": "node"}
        metadata = o.pod_metadata(earlier) | {"name": "web-old"}
        sim.create({"kind": "Pod", "metadata": metadata, "spec": spec})
    start_containers(sim, "web-old" if outgoing == "is made" else "web-0")
    write(sim, "1m", password="0")
    assert sim.rollouts("web") == 1


def test_a_pod_of_that_new_image_does(sim):
    sim.start()
    running(sim)
    set_image(sim)
    report_rolling(sim, "web")
    write(sim, "200ms", password="between")
    run(sim, "web-new", "web")
    write(sim, "1m", password="0")
    assert sim.rollouts("web") == 2


@pytest.mark.parametrize("is_near_a_change", [False, True])
def test_a_restart_costs_a_reconcile_only_if_it_changes_an_answer(sim, is_near_a_change):
    sim.start()
    running(sim)
    if is_near_a_change:
        write(sim, "200ms", password="between")
        write(sim, "1s", password="0")
    assert word(sim) == "current"
    with patch.object(Reconciler, "reconcile", autospec=True, return_value=None) as reconcile:
        start_containers(sim, "web-0")
        sim.pass_time("1s")
    assert reconcile.called == is_near_a_change


def test_roll_passes_the_hold_of_a_workload_that_only_its_pod_shows_stale(sim):
    sim.start()
    running(sim, hold="true")
    change_and_back(sim)
    sim.pass_time("10s")
    assert sim.cli.roll("deploy/web") == {"web": (True, "rolled for Secret/db")}
    rolls_once(sim)


def test_stages_apply(sim):
    sim.start()
    running(sim, db=o.ours(stages="1, 100%"))
    sim.create(o.workload("worker", o.env("db", "password")))
    replace_pods(sim, "worker")
    write(sim, "200ms", password="between")
    for pod in ("web-0", "worker-0"):
        start_containers(sim, pod)
    write(sim, "30s", password="0")
    assert (sim.rollouts("web"), sim.rollouts("worker")) == (1, 0)
    replace_pods(sim)
    sim.pass_time("5s")
    assert (sim.rollouts("web"), sim.rollouts("worker")) == (1, 1)


def test_a_source_that_is_ignored_while_the_touch_is_under_way_rolls_nothing(sim):
    sim.start()
    running(sim)
    with sim.delay("2s", verb="patch", kind="Deployment", user="replica-1"):
        change_and_back(sim)
        sim.pass_time("3s")
        sim.annotate("db", o.ours(ignore="true"), "Secret")
        sim.pass_time("30s")
    assert sim.requests(verb="patch", kind="Deployment")
    assert (sim.rollouts("web"), sim.events("web", "WebhookUnreachable")) == (0, [])


def test_a_webhook_that_is_not_reached_is_reported(sim):
    sim.start()
    running(sim)
    with sim.block_webhook():
        change_and_back(sim)
        sim.pass_time_until(lambda: sim.events("web", "WebhookUnreachable"))
    rolls_once(sim)


@pytest.mark.parametrize(("password", "rollouts"), [("0", 0), ("1", 1)])
def test_a_missing_key_arrives_while_another_container_runs(sim, password, rollouts):
    sim.start()
    sim.pass_time("10s")
    sim.create(o.secret("db", password="0"))
    obj = o.workload("web", o.env("db", "password"))
    waiting = o.pod_spec(o.env("db", "token"))["containers"][0] | {"name": "waiting"}
    o.template_of(obj)["spec"]["containers"].append(waiting)
    sim.create(obj)
    make_pod(sim, "web-0", "web")
    start_containers(sim, "web-0", only=["app"])
    sim.pass_time("10s")
    sim.delete("db", "Secret")
    sim.create(o.secret("db", password=password, token="0"))
    sim.pass_time("30s")
    assert sim.rollouts("web") == rollouts


def test_a_source_that_has_arrived_is_annotated_during_a_reconcile(sim):
    sim.start()
    sim.pass_time("10s")
    sim.create(o.secret("slow", a="0"))
    sim.create(o.workload("web", o.env("db", "password"), o.env("slow", "a")))
    with sim.block_webhook():
        sim.create(o.secret("db", password="0"))
        replace_pods(sim)
        sim.pass_time("10s")
        sim.delay("300ms", verb="get", name="slow")
        sim.annotate("slow", {"note": "1"}, "Secret")
        sim.pass_time("100ms")
    sim.annotate("db", {"note": "1"}, "Secret")
    sim.pass_time("1m")
    assert (sim.rollouts("web"), word(sim)) == (0, "current")


@pytest.mark.parametrize("report", [report_rolling, report_deadline_exceeded])
def test_a_source_arrives_for_a_new_template_while_a_pod_of_the_last_one_runs(sim, report):
    sim.start()
    running(sim)
    both = o.pod_spec(o.env("db", "password"), o.env("api", "token"))
    sim.patch("web", {"spec": {"template": {"spec": both}}})
    make_pod(sim, "web-1", "web")
    report(sim, "web")
    sim.pass_time("20s")
    start_containers(sim, "web-0")
    sim.pass_time("20s")
    sim.create(o.secret("api", token="0"))
    sim.pass_time("30s")
    assert sim.rollouts("web") == 1


@pytest.mark.parametrize(("data", "rollouts"), [({"password": "1"}, 1), ({"host": "1"}, 0)])
def test_a_workload_that_was_created_while_restamp_was_down(sim, data, rollouts):
    replica = sim.start()
    sim.pass_time("10s")
    replica.kill()
    running(sim)
    write(sim, "10s", **data)
    sim.restart(replica)
    sim.pass_time("1m")
    assert sim.rollouts("web") == rollouts


@pytest.mark.parametrize(("kind", "verb"), [("Secret", "get"), ("Pod", "list")])
def test_so_it_does_if_the_first_reads_after_that_fail(sim, kind, verb):
    replica = sim.start()
    sim.pass_time("10s")
    replica.kill()
    running(sim)
    write(sim, "10s", password="1")
    with sim.refuse(429, kind=kind, verb=verb, namespace=("", "shop")):
        sim.restart(replica)
        sim.pass_time("2m")
    sim.pass_time("2m")
    assert sim.rollouts("web") == 1


def test_a_label_rolls_no_workload_that_was_created_while_restamp_ran(sim):
    sim.start()
    sim.patch("shop", {"metadata": {"labels": o.ours(enabled=None)}}, "Namespace")
    running(sim)
    write(sim, "10s", password="1")
    sim.patch("shop", {"metadata": {"labels": o.ours(enabled="true")}}, "Namespace")
    sim.pass_time("1m")
    assert (sim.rollouts("web"), word(sim)) == (0, "adopted-older")


@pytest.mark.parametrize(
    ("order", "rollouts"),
    [("create change", 1), ("change create", 0), ("create change opt-in", 0)],
)
def test_a_workload_that_was_created_while_its_source_could_not_be_read(sim, order, rollouts):
    sim.start()
    sim.pass_time("10s")
    sim.create(o.secret("db", password="0"), o.config_map("other", a="0"))
    settings = o.ours(exclude_secrets="db") if "opt-in" in order else {}
    uses = (o.env("db", "password"), o.env_from("other", "configMap"))
    with sim.refuse(500, kind=("Secret", "ConfigMap"), verb="get", user="replica-1"):
        for step in order.split():
            if step == "create":
                sim.create(o.workload("web", *uses, annotations=settings))
                replace_pods(sim)
            elif step == "change":
                write(sim, password="1")
            else:
                sim.annotate("web", o.ours(exclude_secrets=None))
            sim.pass_time("2s")
    sim.pass_time("1m")
    assert sim.rollouts("web") == rollouts


def test_a_change_in_the_second_after_such_a_creation_counts(sim):
    sim.start()
    sim.create(o.secret("db", password="0"), o.config_map("other", a="0"))
    sim.pass_time("10s")
    sim.set_clock(int(sim.clock.now()) + 1.6)
    with sim.refuse(500, kind="ConfigMap", verb="get", user="replica-1"):
        sim.create(o.workload("web", o.env("db", "password"), o.env_from("other", "configMap")))
        replace_pods(sim)
        sim.pass_time("700ms")
        write(sim, "2s", password="1")
    sim.pass_time("1m")
    assert sim.rollouts("web") == 1


@pytest.mark.parametrize(
    ("pause", "later", "rollouts"),
    [("2s", None, 0), ("0s", None, 1), ("2s", {"host": None}, 1), ("2s", {"host": "1"}, 1)],
)
def test_it_does_not_roll_for_a_change_from_earlier_in_that_outage(sim, pause, later, rollouts):
    replica = sim.start()
    running(sim)
    replica.kill()
    sim.pass_time("10s")
    sim.set_clock(int(sim.clock.now()) + 1)
    write(sim, pause, password="1")
    sim.create(o.workload("late", o.env_from("db")))
    replace_pods(sim, "late")
    sim.pass_time("10s")
    if later == {"host": None}:
        sim.set_secret("db", **later)
    elif later:
        write(sim, **later)
    sim.restart(replica)
    sim.pass_time("1m")
    assert (sim.rollouts("web"), sim.rollouts("late")) == (1, rollouts)


def test_a_history_goes_on_after_a_restart_though_nothing_names_its_source(sim):
    replica = sim.start()
    running(sim)
    sim.delete("web")
    sim.delete("web-0", "Pod")
    replica = sim.restart(replica)
    write(sim, "30s", password="1")
    replica.kill()
    sim.pass_time("2s")
    sim.create(o.workload("late", o.env_from("db")))
    replace_pods(sim, "late")
    sim.pass_time("10s")
    sim.restart(replica)
    sim.pass_time("1m")
    assert (sim.rollouts("late"), has(sim)) == (0, {"late-0": "new"})


def test_a_write_in_the_second_of_a_start_may_have_followed_it(sim):
    replica = sim.start()
    sim.create(o.secret("db", password="0"))
    sim.pass_time("10s")
    replica.kill()
    sim.pass_time("10s")
    sim.create(o.workload("web", o.env("db", "password")))
    replace_pods(sim)
    write(sim, "10s", password="1")
    sim.restart(replica)
    rolls_once(sim)


def test_a_rewrite_during_an_outage_that_loses_the_history_rolls_no_earlier_pod(sim):
    replica = sim.start()
    running(sim)
    replica.kill()
    write(sim, "10s", password="0")
    _lost_statuses(sim, replica)
    sim.pass_time("1m")
    assert sim.rollouts("web") == 0


def test_nor_does_a_write_from_just_before_an_outage_that_loses_the_key(sim):
    replica = sim.start()
    sim.pass_time("10s")
    renewed = sim.within("restamp-system").get("restamp", "Lease")["spec"]["renewTime"]
    sim.set_clock(renewed[:19] + "Z")
    sim.create(o.secret("db"))
    write(sim, password="0")
    sim.create(o.workload("web", o.env("db", "password")))
    replace_pods(sim)
    sim.pass_time_until(lambda: sim.names("SourceStatus"))
    replica.kill()
    sim.within("restamp-system").delete("restamp-key", "Secret")
    sim.restart(replica)
    sim.pass_time("1m")
    assert sim.rollouts("web") == 0


def test_a_record_that_a_replace_dropped_while_restamp_was_down_loses_no_change(sim):
    running(sim)
    replica = sim.start()
    sim.pass_time("10s")
    replica.kill()
    write(sim, "10s", password="1")
    sim.replace(o.workload("web", o.env("db", "password")))
    sim.restart(replica)
    rolls_once(sim)


def test_a_pod_that_got_the_rejected_value_past_its_pin_is_replaced_after_the_revert(sim):
    sim.start()
    running(sim, snapshot="all", on_failure="rollback")
    add_revision(sim, "web", 1)
    write(sim, "3s", password="bad")
    report_deadline_exceeded(sim, "web")
    sim.pass_time_until(lambda: sim.rollouts("web") == 2)
    with sim.block_webhook():
        replace_pods(sim)
    sim.pass_time("10s")
    assert word(sim) == "pinned"
    write(sim, "30s", password="0")
    assert sim.rollouts("web") == 3
    replace_pods(sim)
    sim.pass_time("1m")
    assert (sim.rollouts("web"), word(sim)) == (3, "current")


def test_a_pin_that_a_new_key_has_broken_is_reported(sim):
    sim.start()
    running(sim, snapshot="all", on_failure="rollback")
    add_revision(sim, "web", 1)
    write(sim, "3s", password="bad")
    report_deadline_exceeded(sim, "web")
    sim.pass_time_until(lambda: sim.rollouts("web") == 2)
    sim.within("restamp-system").patch("restamp-key", {"stringData": {"key": "k" * 32}}, "Secret")
    sim.pass_time("10s")
    replace_pods(sim)
    sim.pass_time("10s")
    item = sim.cli.status()["web"]
    assert item["status"] == "pinned"
    assert "new pods get the live Secret/db" in item["detail"]
    assert sim.events("web", "NoSnapshot")


def test_a_terminating_pod_with_old_content_is_not_current(sim):
    sim.start()
    running(sim)
    write(sim, "3s", password="1")
    sim.patch("web-0", {"metadata": {"deletionTimestamp": timestamp(sim.clock.now())}}, "Pod")
    run(sim, "web-1", "web")
    report_healthy(sim, "web")
    item = sim.cli.status()["web"]
    assert item["status"] == "rolling"
    assert item["detail"] == "pod/web-0 may still have old content of Secret/db"
    with pytest.raises(TimedOutError):
        sim.cli.wait(timeout="5s")
    sim.delete("web-0", "Pod")
    assert (sim.cli.wait(timeout="5s")[-1], sim.rollouts("web")) == ("current", 1)


def test_a_running_job_with_old_content_is_not_current(sim):
    sim.start()
    sim.pass_time("10s")
    sim.create(o.secret("db", password="0"), o.workload("sync", o.env_from("db"), kind="CronJob"))
    template = o.template_of(sim.get("sync", "CronJob"))
    job = {"apiVersion": "batch/v1", "kind": "Job", "name": "sync-31566960", "uid": "job"}
    metadata = template["metadata"] | {"ownerReferences": [job | {"controller": True}]}
    spec = template["spec"] | {"nodeName": "node"}
    sim.create({"kind": "Pod", "metadata": metadata | {"name": "job"}, "spec": spec})
    start_containers(sim, "job")
    sim.pass_time("10s")
    write(sim, "10s", password="1")
    assert word(sim, "sync") == "rolling"
    sim.set_status("job", "Pod", phase="Succeeded")
    sim.pass_time("1s")
    assert (word(sim, "sync"), sim.rollouts("sync", "CronJob")) == ("current", 1)


def test_what_an_injected_container_reads_as_a_variable_rolls_once_its_pods_can_be_proved(sim):
    sim.start()
    running(sim, o.env_from("other", optional=True))
    replace_pods(sim, injected=o.env("db", "password"))
    sim.pass_time("10s")
    changed = sim.elapsed
    write(sim, "30s", password="1")
    assert sim.rollout_times("web")[0] - changed == pytest.approx(7, abs=0.1)
    rolls_once(sim, injected=o.env("db", "password"))
    assert sim.events("web", "ConfigChanged") == ["Secret/db changed"]


def test_a_volume_that_only_an_injector_adds_is_reported_and_the_advice_works(sim):
    sim.start()
    running(sim)
    replace_pods(sim, injected=o.volume("db"))
    sim.pass_time("10s")
    write(sim, "30s", host="1")
    item = sim.cli.status()["web"]
    assert (sim.rollouts("web"), has(sim)["web-0"]) == (0, "old")
    assert item["detail"] == "its pods have old content of Secret/db, which is not watched"
    assert roll(sim) == {"deployment/web": "rolled for Secret/db"}
    assert roll(sim)["deployment/web"].startswith("already stamped")
    replace_pods(sim, injected=o.volume("db"))
    assert (has(sim), sim.cli.status()["web"]["detail"]) == ({"web-1": "new"}, "")


def test_an_ignored_source_of_an_injected_container_rolls_nothing(sim):
    sim.start()
    running(sim, o.env_from("other", optional=True), db=o.ours(ignore="true"))
    replace_pods(sim, injected=o.env("db", "password"))
    sim.pass_time("10s")
    write(sim, "1m", password="1")
    assert sim.rollouts("web") == 0


def test_a_held_workload_that_was_scaled_from_zero_is_spared(sim):
    sim.start()
    running(sim, hold="true")
    sim.delete("web-0", "Pod")
    write(sim, "10s", password="1")
    assert word(sim) == "held"
    replace_pods(sim)
    sim.annotate("web", o.ours(hold=None))
    sim.pass_time("1m")
    assert (sim.rollouts("web"), word(sim)) == (0, "current")


def test_one_on_an_old_copy_is_not_spared(sim):
    sim.start()
    running(sim, hold="true", snapshot="all")
    write(sim, "10s", password="1")
    replace_pods(sim)
    sim.annotate("web", o.ours(hold=None))
    rolls_once(sim)


def test_an_adopted_pod_that_is_older_than_a_write_is_no_all_clear(sim):
    running(sim)
    write(sim, "10s", password="1")
    sim.start()
    sim.pass_time("1m")
    assert (sim.rollouts("web"), word(sim)) == (0, "adopted-older")
    with pytest.raises(UserError, match="restamp roll -n shop --users-of secret/db"):
        sim.cli.wait()
    sim.refuse(403, kind="Secret", user="cli")
    assert word(sim) == "adopted-older"
    sim.heal()
    roll(sim)
    rolls_once(sim)


def test_a_key_that_was_removed_before_adoption_leaves_it_adopted(sim):
    running(sim, o.env_from("db"))
    sim.set_secret("db", host=None)
    sim.start()
    sim.pass_time("1m")
    assert (word(sim), sim.cli.wait(), sim.rollouts("web")) == ("adopted", ["adopted"], 0)


def test_wait_gives_no_all_clear_for_kinds_that_it_may_not_list(sim):
    sim.start()
    running(sim)
    sim.refuse(403, verb="list", kind="StatefulSet", user="cli")
    with pytest.raises(UserError, match=r"you may not list statefulsets\.apps"):
        sim.cli.wait()
    assert sim.cli.wait("deploy/web") == ["current"]


@pytest.mark.parametrize("age", ["2s", "10s"])
def test_opting_in_rolls_nothing_for_an_earlier_change(sim, age):
    sim.start()
    running(sim, enabled="false")
    start_containers(sim, "web-0")
    sim.pass_time(age)
    write(sim, "10s", password="1")
    sim.annotate("web", o.ours(enabled=None))
    sim.pass_time("1m")
    assert (sim.rollouts("web"), word(sim)) == (0, "adopted-older")


def _new_key(sim, replica):
    sim.within("restamp-system").patch("restamp-key", {"stringData": {"key": "k" * 32}}, "Secret")


def _lost_statuses(sim, replica):
    replica.kill()
    for kind in ("SourceStatus", "WorkloadStatus"):
        for name in sim.names(kind):
            sim.delete(name, kind)
    sim.restart(replica)


def _outage_with_a_restart_and_a_label(sim, replica):
    replica.kill()
    sim.pass_time("1m")
    start_containers(sim, "web-1")
    sim.pass_time("10s")
    sim.patch("db", {"metadata": {"labels": {"new": "label"}}}, "Secret")
    sim.restart(replica)


def _failover(sim, replica):
    sim.start()
    replica.kill()


def _crash_loop(sim, replica):
    for _ in range(10):
        start_containers(sim, "web-1")
        sim.pass_time("3s")


def _rewritten_with_the_same_content(sim, replica):
    for _ in range(20):
        obj = sim.get("db", "Secret")
        sim.delete("db", "Secret")
        sim.create({"kind": "Secret", "metadata": {"name": "db"}, "data": obj["data"]})
        start_containers(sim, "web-1")
        sim.pass_time("1s")


def _labelled_faster_than_it_is_read(sim, replica):
    with sim.delay("1s", kind="Secret"):
        for number in range(50):
            sim.patch("db", {"metadata": {"labels": {"n": str(number)}}}, "Secret")
            start_containers(sim, "web-1")


def _relabelled_namespace(sim, replica):
    sim.label("false")
    sim.pass_time("10s")
    sim.label("true")


@pytest.mark.parametrize(
    "event",
    [
        _new_key,
        _lost_statuses,
        _outage_with_a_restart_and_a_label,
        _failover,
        _crash_loop,
        _rewritten_with_the_same_content,
        _labelled_faster_than_it_is_read,
        _relabelled_namespace,
    ],
)
def test_nothing_rolls_running_pods_but_a_change(sim, event):
    replica = sim.start()
    running(sim)
    write(sim, "3s", password="1")
    replace_pods(sim)
    event(sim, replica)
    sim.pass_time("2m")
    assert (sim.rollouts("web"), word(sim) in ("current", "adopted")) == (1, True)
    write(sim, "3s", password="2")
    assert sim.rollouts("web") == 2


def test_a_pod_that_stays_stale_rolls_once_for_each_state(sim):
    """Nothing replaces the pod, which gets each new stamp in place."""
    sim.start()
    running(sim)
    change_and_back(sim)
    for _ in range(10):
        sim.pass_time("30s")
        sim.annotate("web-0", {o.STAMP: sim.stamp("web")}, "Pod")
    assert sim.rollouts("web") == 1


def recreate_over_its_pod(sim, manifest):
    """As `kubectl delete --cascade=orphan`, and an apply of a manifest with no stamp."""
    kind = manifest["kind"]
    if kind != "Deployment":  # its pods stay with their ReplicaSet
        sim.patch("web-0", {"metadata": {"ownerReferences": None}}, "Pod")
    sim.delete("web", kind)
    sim.pass_time("1s")
    return o.stamp_of(sim.create(manifest))


@pytest.mark.parametrize("kind", ["StatefulSet", "DaemonSet", "Deployment"])
@pytest.mark.parametrize(
    ("history", "keeps_stamp"),
    [("adopted", True), ("rolled", True), ("other key", True), ("held", False), ("unseen", False)],
)
def test_a_workload_that_adopts_orphans_takes_their_stamp_unless_they_lack_a_change(
    sim, kind, history, keeps_stamp
):
    settings = o.ours(hold="true") if history == "held" else None
    manifest = o.workload("web", o.env("db", "password"), kind=kind, annotations=settings)
    if history != "adopted":
        sim.start()
    sim.create(o.secret("db", password="0", host="0"), manifest)
    if history != "adopted":
        write(sim, "3s", password="1")
    run(sim, "web-0", "web", kind=kind)
    if history == "adopted":
        sim.start()
    sim.pass_time("10s")
    with sim.stall_watches(kind="Secret" if history == "unseen" else "ConfigMap"):
        if history != "adopted" and history != "rolled":
            write(sim, "10s", **{"host" if history == "other key" else "password": "2"})
        of_pod = sim.stamp("web", kind)
        stamp = recreate_over_its_pod(sim, manifest)
    assert (stamp == of_pod) == keeps_stamp
    sim.pass_time("1m")
    assert sim.stamp("web", kind) == stamp
    sim.annotate("web", o.ours(hold=None), kind)
    write(sim, "10s", password="3")
    assert sim.stamp("web", kind) != stamp


@pytest.mark.parametrize("was_listed", [False, True])
@pytest.mark.parametrize(
    ("change", "rollouts"),
    [({"host": "1"}, 0), ({"host": None}, 0), ({"password": "1"}, 1), ({"password": None}, 1)],
)
def test_a_pending_change_rolls_only_if_a_new_key_list_still_has_its_key(
    sim, was_listed, change, rollouts
):
    sim.start()
    running(sim, o.env_from("db"), hold="true", exclude_secrets="db[port]" if was_listed else "x")
    ((key, value),) = change.items()
    sim.patch("db", {"data": {key: None}, "stringData": {key: value} if value else {}}, "Secret")
    sim.pass_time("10s")
    assert word(sim) == "held"
    sim.annotate("web", o.ours(exclude_secrets="db[host]", hold=None))
    sim.pass_time("30s")
    assert sim.rollouts("web") == rollouts
    assert rollouts or word(sim) == "current"
