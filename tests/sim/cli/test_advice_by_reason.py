"""For every reason: reach it, take the advice, and see that it cures the state and does no harm.

The workload in question is always `web`, and it reads the Secret `db`. Beside it, a bad value of
the Secret `cache` has stopped at its first stage, and no advice may take that any further.
"""

import base64
import json
import re
import shlex
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import pytest

from restamp.cli.common.session import Session
from restamp.cli.common.statuses import statuses
from restamp.model.conditions import Reason, StatusReason
from restamp.model.times import timestamp
from restamp.watcher.status import WORDS, WorkloadStatus
from tests.sim.evidence import pods
from tests.sim.harness.members import Members
from tests.sim.harness.members import run as run_members
from tests.sim.harness.playing import report_healthy
from tests.sim.harness.services import Services
from tests.sim.stories import ROLLING_TOUCH
from tests.support import objects as o
from tests.support.command import restamp_main
from tests.support.oversized import listed
from tools.statuses import ADVICE

ROLLS_BACK = {"snapshot": "all", "on_failure": "rollback"}
PAUSE_PERIOD = "deployment.reloader.stakater.com/pause-period"
# Longer than any hold, bake or back-off in these cases.
PATIENCE = 90


class Shop:
    """The namespace, with its controllers and someone at a terminal."""

    def __init__(self, sim):
        self.sim, self.services, self.members = sim, Services(sim), None
        # A second installation of restamp.
        self.second = None
        # Called each second, as further controllers.
        self.controllers = []
        sim.create(o.secret("db", password="0"))
        self.replica = sim.start(evict_pods=True)
        sim.create(o.secret("cache", o.ours(stages="1", bake="15s"), password="0"))
        self.services.deploy("mail", "search", reads=o.env("cache", "password"))
        sim.set_secret("cache", password="bad")
        self.run(5)
        self.services.restart_container("mail")
        assert self.on_bad_values() == {"mail"}

    def deploy(self, *names, **settings):
        self.services.deploy(*names, **settings)
        for name in names:
            self.sim.patch(name, {"metadata": {"labels": {"app": name}}})

    def add_members(self, count, **settings):
        self.members = Members(self.sim, "web", count, **settings)
        self.controllers.append(self.members.step)

    def run(self, seconds):
        for _ in range(seconds):
            for step in self.controllers:
                step()
            self.services.run(1)

    def rotate(self, password="1", then=4):
        self.sim.set_secret("db", password=password)
        self.run(then)

    def restart_restamp(self, **settings):
        self.replica.stop()
        self.replica = self.sim.restart(self.replica, **settings)

    def row(self):
        return next(r for r in self.sim.cli.query(statuses) if r.report.workload.id.name == "web")

    def type(self, command, code=0):
        """Runs a `restamp` command, with the manual's placeholders filled in."""
        command = command.replace("secret/NAME", "secret/db").replace("NAME", "web")
        return restamp_main(*shlex.split(command)[1:], code=code).stdout

    def on_bad_values(self):
        return {name for name, had in self.services.passwords.items() if "bad" in had}

    def passwords(self):
        """Of the pods of `web`, if they are played."""
        if self.members:
            return set(self.members.passwords)
        return set(self.services.passwords.get("web", ())[-1:])


@pytest.fixture
def shop(sim, monkeypatch):
    def run(session, work, is_quiet=False):
        return sim.cli.query(lambda reader, _: work(replace(reader, selector=session.selector)))

    monkeypatch.setattr(Session, "run", run)
    return Shop(sim)


# Ways into each state.


def changed(then=4, **settings):
    def reach(shop):
        shop.deploy("web", **settings)
        shop.rotate(then=then)

    return reach


def changed_under(fault):
    def reach(shop):
        shop.deploy("web")
        fault(shop.sim)
        shop.rotate(then=12)

    return reach


def annotated(annotations, name="web", kind="Deployment"):
    return changed_under(lambda sim: sim.annotate(name, annotations, kind))


def changed_twice(shop):
    changed(min_interval="30s")(shop)
    shop.rotate("2")


def flapping(shop):
    shop.deploy("web")
    for number in range(1, 8):
        shop.rotate(str(number), then=0)
        while shop.passwords() != {str(number)} and not shop.sim.events("web", "Flapping"):
            shop.run(1)


def behind_api(db, password="1", crashes=False, web=None):
    def reach(shop):
        shop.sim.annotate("db", o.ours(bake="15s", **db), "Secret")
        shop.deploy("api")
        shop.deploy("web", **web or {})
        shop.rotate(password, then=16 if password == "bad" else 6)
        if crashes:
            shop.services.restart_container("api")
            shop.run(2)

    return reach


def failed(**settings):
    def reach(shop):
        shop.sim.annotate("db", o.ours(stages="1", bake="15s"), "Secret")
        shop.deploy("web", "worker", **settings)
        shop.rotate("bad", then=20)

    return reach


def pinned_and_another_change(shop):
    shop.sim.create(o.config_map("conf", a="0"))
    failed(extra_configmaps="conf", **ROLLS_BACK)(shop)
    shop.sim.set_config_map("conf", a="1")
    shop.run(4)


def report_rollout(shop, phase="Healthy", current="1"):
    seen = shop.sim.get("web", "Rollout")["metadata"]["generation"]
    hashes = {"stableRS": "1", "currentPodHash": current}
    shop.sim.set_status("web", "Rollout", observedGeneration=seen, phase=phase, **hashes)


def in_a_canary(shop):
    shop.sim.create(o.workload("web", o.env("db", "password"), kind="Rollout"))
    report_rollout(shop)
    shop.sim.set_image("web", "app:2", "Rollout")
    report_rollout(shop, "Progressing", current="2")
    shop.rotate()


def missing(shop):
    shop.deploy("web")
    shop.sim.delete("db", "Secret")
    shop.run(4)


def recreated(deploy):
    def reach(shop):
        shop.restart_restamp(snapshots="none")
        shop.sim.patch("db", {"immutable": True}, "Secret")
        deploy(shop)
        pods.run(shop.sim, "other", spec=o.pod_spec(o.env("db", "password")))
        shop.run(1)
        shop.sim.delete("db", "Secret")
        shop.sim.create(o.secret("db", password="1") | {"immutable": True})
        shop.run(10)

    return reach


def on_delete(shop):
    shop.add_members(1)
    shop.sim.annotate("web", o.ours(strategy=None), "StatefulSet")
    shop.rotate()


def paused(shop):
    shop.deploy("web")
    shop.sim.patch("web", {"spec": {"paused": True}})
    shop.sim.set_secret("db", password="1")
    shop.sim.pass_time(4)
    seen = shop.sim.get("web")["metadata"]["generation"]
    shop.sim.set_status("web", observedGeneration=seen, updatedReplicas=0)
    shop.sim.pass_time(1)


def no_room_in_the_budget(shop):
    shop.add_members(2)
    shop.sim.refuse(429, message="disruption budget", verb="create", kind="Pod")
    shop.rotate(then=8)


def unreadable(shop):
    shop.deploy("web")
    shop.sim.refuse(403, verb="get", name="db", user=shop.replica.name)
    shop.restart_restamp()
    shop.run(12)


def job_refused(shop):
    asks = o.ours(run_on_change="true")
    shop.sim.create(o.workload("web", o.env("db", "password"), kind="CronJob", annotations=asks))
    shop.sim.refuse(403, message="exceeded quota", verb="create", kind="Job")
    shop.rotate(then=12)


def overlapping(shop):
    shop.deploy("web")
    sim, own = shop.sim, {"name": "second", "namespace": "second"}
    settings = shop.replica.settings.model_copy(update=own | {"webhook_url": "https://second.test"})
    transport = sim.network.transport("second")
    shop.second = type(shop.replica)("second", settings, sim.loop, sim.clock, transport)
    sim.api.admission.servers["second.test"] = shop.second.review
    shop.second.start()
    # Both write its status, so the reason shows only from time to time.
    sim.pass_time_until(
        lambda: sim.events("web", Reason.OVERLAP) and shop.row().find(Reason.OVERLAP)
    )


def beside_a_restless_webhook(shop):
    async def label_anew(_path, _query, body):
        request = json.loads(body)["request"]
        patch = [{"op": "add", "path": "/spec/template/metadata/labels/n", "value": request["uid"]}]
        response = {"uid": request["uid"], "allowed": True}
        if request["object"]["metadata"]["name"] == "web":
            response["patch"] = base64.b64encode(json.dumps(patch).encode()).decode()
        return json.dumps({"response": response})

    rule = {"apiGroups": ["apps"], "apiVersions": ["v1"], "resources": ["deployments"]}
    webhook = {"rules": [rule | {"operations": ["UPDATE"]}], "failurePolicy": "Ignore"}
    webhook |= {"clientConfig": {"url": "https://other.test"}, "timeoutSeconds": 5}
    with shop.sim.block_webhook():
        shop.deploy("web")
        shop.sim.api.admission.servers["other.test"] = label_anew
        other = {"metadata": {"name": "other"}, "webhooks": [webhook]}
        shop.sim.create(other | {"kind": "MutatingWebhookConfiguration"})
    shop.run(20)


def write_record_format(shop, by):
    with shop.sim.block_webhook():
        record = shop.sim.record("web")
        shop.sim.annotate("web", {o.RECORD: json.dumps(record | {"v": record["v"] + by})})


def newer_record(shop):
    shop.deploy("web")
    write_record_format(shop, +1)
    shop.rotate()


def no_pods(shop):
    shop.deploy("web")
    shop.sim.patch("web", {"spec": {"replicas": 0}})
    shop.sim.delete(*shop.sim.names("Pod", labelSelector="app=web"), "Pod")
    del shop.services.passwords["web"]
    shop.controllers.append(lambda: report_healthy(shop.sim, "web"))
    shop.rotate()


def set_template(shop, text):
    shop.sim.patch("url", {"spec": {"files": {"password": text}}}, "ConfigTemplate")


def behind_a_template(shop):
    files = {"password": "$(DB_PASSWORD)"}
    shop.sim.create(o.config_template("url", files, o.env("db", "password")))
    shop.run(1)
    shop.deploy("web", reads=o.env("url", "password"))


def template_misspelt(shop):
    behind_a_template(shop)
    set_template(shop, "$(MISSPELT)")
    shop.rotate()


def input_lacks_a_key(shop):
    behind_a_template(shop)
    shop.rotate(None)


def template_slow(shop):
    behind_a_template(shop)
    shop.sim.delay("20s", kind="ConfigTemplate", user=shop.replica.name, times=1)
    shop.rotate()


def opted_in_after_a_change(shop):
    shop.deploy("web", enabled="false")
    shop.run(10)
    shop.rotate(then=10)
    shop.sim.annotate("web", o.ours(enabled=None))
    shop.run(2)


def from_before_restamp(shop):
    shop.replica.stop()
    shop.deploy("web")
    shop.run(10)
    shop.replica = shop.sim.restart(shop.replica)
    shop.run(2)


def old_pod_terminating(shop):
    shop.deploy("web")
    pods.run(shop.sim, "web-old", "web")
    shop.run(10)
    now = timestamp(shop.sim.clock.now())
    shop.sim.patch("web-old", {"metadata": {"deletionTimestamp": now}}, "Pod")
    shop.rotate(then=6)


def restamp_down(shop):
    shop.deploy("web")
    shop.replica.kill()
    shop.rotate(then=20)


# Ways to take the advice. Each gets the words that it follows.


def wait(shop, words):
    """The test lets time pass after any advice."""


def run_it(shop, words):
    shop.type(words)


def annotate(annotations, name="web", kind="Deployment"):
    return lambda shop, _: shop.sim.annotate(name, annotations, kind)


def correct(shop, _):
    shop.rotate("fixed")


def remove_the_fault(shop, _):
    shop.sim.heal()


def restart_web(shop, _):
    now = {"kubectl.kubernetes.io/restartedAt": timestamp(shop.sim.clock.now())}
    shop.sim.patch("web", {"spec": {"template": {"metadata": {"annotations": now}}}})


def repair_api(shop, _):
    shop.sim.set_image("api", "app:2")


def promote(shop, _):
    shop.controllers.append(lambda: report_rollout(shop))


def revert_the_image(shop, _):
    shop.sim.set_image("web", "app:1", "Rollout")
    shop.controllers.append(lambda: report_rollout(shop))


def create_db(shop, _):
    shop.sim.create(o.secret("db", password="1"))


def rename_db(shop, _):
    shop.sim.create(o.secret("db-2", password="1"))
    spec = {"template": {"spec": o.pod_spec(o.env("db-2", "password"))}}
    shop.sim.patch("web", {"spec": spec}, "StatefulSet" if shop.members else "Deployment")


def rename_db_and_delete_the_pod(shop, words):
    rename_db(shop, words)
    shop.run(1)
    shop.sim.delete("web-0", "Pod")


def allow_snapshots(shop, words):
    shop.restart_restamp(snapshots="secrets")
    restart_web(shop, words)


def delete_pod(name):
    return lambda shop, _: shop.sim.delete(name, "Pod")


def resume(shop, _):
    shop.sim.patch("web", {"spec": {"paused": None}})


def let_the_job_start(shop, _):
    shop.sim.heal()
    shop.sim.pass_time_until(lambda: shop.sim.all("Job"))


def open_the_way(shop, words):
    assert "did not reach restamp" in shop.type(words, code=1)
    shop.sim.heal()


def uninstall_the_second(shop, words):
    assert "restamp and second" in shop.type(words, code=1)
    shop.second.stop()
    shop.sim.delete("second", "MutatingWebhookConfiguration")


def calm_the_webhook(shop, _):
    shop.sim.delete("other", "MutatingWebhookConfiguration")


def upgrade(shop, _):
    """There is no later release to run, so the record becomes one that this release reads."""
    write_record_format(shop, -1)


def see_that_wait_ends(shop, _):
    shop.type("restamp wait deployment/web --timeout 0")


def correct_the_template(shop, _):
    set_template(shop, "$(DB_PASSWORD)")


def bring_restamp_back(shop, words):
    assert "see that restamp's pods are ready" in shop.type(words, code=1)
    shop.replica = shop.sim.restart(shop.replica)


class Case(NamedTuple):
    reason: str
    reach: Callable
    # Quoted from the table of statuses, or from the detail that `status` shows.
    words: str
    take: Callable
    end: str = "current"
    # The status that it shows, if that is not the reason's usual one.
    shown: str | None = None


ROLL = "restamp roll deployment/NAME"
OBSERVED = changed(then=10, observe="true")
FROZEN = annotated(o.ours(freeze="true"), "shop", "Namespace")
WINDOW = changed(window="1 12 * * * for 1h")
PAUSING = annotated({PAUSE_PERIOD: "30s"})
WAITS = {
    Reason.WAITING_FOR_ORDER: {"db": {}, "web": {"order": "1"}},
    Reason.WAITING_FOR_STAGE: {"db": {"stages": "1"}},
    Reason.WAITING_FOR_SLOT: {"db": {"max_concurrent": "1"}, "web": {"settle": "4s"}},
}
CASES = [
    Case(Reason.WOULD_ROLL, OBSERVED, "Roll it with your present tool", restart_web),
    Case(
        Reason.WOULD_ROLL,
        OBSERVED,
        "leave observe mode",
        annotate(o.ours(observe=None)),
    ),
    Case(Reason.FROZEN, FROZEN, "Lift the", annotate(o.ours(freeze=None), "shop", "Namespace")),
    Case(Reason.HELD, changed(hold="true"), "Lift the hold", annotate(o.ours(hold=None))),
    Case(Reason.HELD, changed(hold="true"), ROLL, run_it),
    Case(
        Reason.UNREADABLE_HOLD,
        changed(min_interval="soon"),
        "Correct the annotation",
        annotate(o.ours(min_interval="1m")),
    ),
    Case(Reason.CANARY, in_a_canary, "Promote the canary", promote),
    Case(Reason.CANARY, in_a_canary, "revert its image", revert_the_image),
    Case(Reason.FLAPPING, flapping, "Stop one of the writers", wait),
    Case(Reason.PAUSE_PERIOD, PAUSING, "Wait", wait),
    Case(Reason.PAUSE_PERIOD, PAUSING, ROLL, run_it),
    Case(Reason.MIN_INTERVAL, changed_twice, "Wait", wait),
    Case(Reason.MIN_INTERVAL, changed_twice, ROLL, run_it),
    Case(Reason.OUTSIDE_WINDOW, WINDOW, "Wait", wait),
    Case(Reason.OUTSIDE_WINDOW, WINDOW, ROLL, run_it),
    *(Case(reason, behind_api(**how), "Wait", wait) for reason, how in WAITS.items()),
    *(
        Case(reason, behind_api(password="bad", **how), "correct the value", correct)
        for reason, how in WAITS.items()
    ),
    *(
        Case(reason, behind_api(crashes=True, **how), "repair that workload", repair_api)
        for reason, how in WAITS.items()
    ),
    Case(Reason.SOURCE_MISSING, missing, "Create the source", create_db),
    Case(Reason.SOURCE_RECREATED, recreated(lambda s: s.deploy("web")), "a new name", rename_db),
    Case(
        Reason.SOURCE_RECREATED,
        recreated(lambda shop: shop.deploy("web")),
        "and then run `kubectl rollout restart`",
        allow_snapshots,
    ),
    Case(Reason.STAMPED_NOT_ROLLED, paused, "Resume it", resume),
    Case(Reason.STAMPED_NOT_ROLLED, on_delete, "delete its old pods", delete_pod("web-0")),
    Case(Reason.EVICTION_BLOCKED, no_room_in_the_budget, "Make room", remove_the_fault),
    Case(
        Reason.EVICTION_STOPPED,
        recreated(lambda shop: shop.add_members(1)),
        "delete the old pods yourself",
        rename_db_and_delete_the_pod,
    ),
    Case(Reason.ROLLOUT_FAILED, failed(), "Correct the value", correct),
    Case(Reason.PINNED, failed(**ROLLS_BACK), "Correct the value", correct),
    Case(Reason.REJECTED, pinned_and_another_change, "Correct the value", correct),
    Case(Reason.JOB_NOT_STARTED, job_refused, "Remove the cause", let_the_job_start),
    Case(
        Reason.WEBHOOK_UNREACHABLE,
        changed_under(lambda sim: sim.block_webhook()),
        "restamp doctor",
        open_the_way,
    ),
    Case(Reason.OVERLAP, overlapping, "restamp doctor -A", uninstall_the_second),
    Case(
        Reason.TOUCH_FAILED,
        changed_under(lambda sim: sim.refuse(403, message="denied by policy", **ROLLING_TOUCH)),
        "Exempt restamp",
        remove_the_fault,
    ),
    Case(
        Reason.READ_FAILED,
        unreadable,
        "Grant the permission",
        remove_the_fault,
        shown="unknown",
    ),
    Case(
        Reason.RECORDING_SKIPPED,
        beside_a_restless_webhook,
        "leave an unchanged template alone",
        calm_the_webhook,
    ),
    Case(
        Reason.TOO_MANY_SOURCES,
        annotated(o.ours(extra_secrets=listed(1000))),
        "within the limit",
        annotate(o.ours(extra_secrets=None)),
    ),
    Case(
        Reason.LIMIT_EXCEEDED,
        annotated(o.ours(exclude_secrets=listed(1001))),
        "within the limit",
        annotate(o.ours(exclude_secrets=None)),
    ),
    Case(Reason.NEWER_RECORD, newer_record, "Upgrade restamp", upgrade),
    Case(
        StatusReason.UNMANAGED,
        lambda shop: shop.deploy("web", enabled="false"),
        "Opt it in",
        annotate(o.ours(enabled="true")),
    ),
    Case(StatusReason.SETTLING, changed(settle="20s"), "If that lasts", wait),
    Case(
        StatusReason.SOURCE_CHANGED,
        changed_under(lambda sim: sim.delay("15s", times=1, **ROLLING_TOUCH)),
        "If that lasts",
        wait,
    ),
    Case(StatusReason.ROLLING, changed(), "Wait", wait),
    Case(StatusReason.BAKING, changed(then=8, bake="15s"), "Wait", wait),
    Case(StatusReason.NO_PODS, no_pods, "Nothing", see_that_wait_ends, "stamped-not-rolled"),
    Case(StatusReason.TEMPLATE_FAILING, template_misspelt, "the template", correct_the_template),
    Case(StatusReason.TEMPLATE_FAILING, input_lacks_a_key, "its input", correct),
    Case(StatusReason.TEMPLATE_PENDING, template_slow, "If that lasts", wait),
    Case(
        StatusReason.OLDER_PODS,
        opted_in_after_a_change,
        "restamp roll -n shop --users-of secret/db",
        run_it,
    ),
    Case(StatusReason.ADOPTED, from_before_restamp, "restamp roll --users-of secret/NAME", run_it),
    Case(StatusReason.OUTDATED_PODS, old_pod_terminating, "Wait", delete_pod("web-old")),
    Case(StatusReason.UNPROVEN, restamp_down, "restamp doctor", bring_restamp_back),
]


def test_every_reason_and_every_status_has_a_case():
    assert {case.reason for case in CASES} == {*Reason, *StatusReason}
    words = {WORDS.get(case.reason, "stale") for case in CASES} | {case.end for case in CASES}
    assert words == set(WorkloadStatus)


def test_every_roll_in_the_table_has_a_case_that_runs_it():
    advised = {
        (reason, command)
        for reason, advice in ADVICE.items()
        for command in re.findall(r"`(restamp roll .+?)`", advice)
    }
    assert advised <= {(case.reason, case.words) for case in CASES if case.take is run_it}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.reason}: {case.words}")
def test_the_advice_cures_it_and_spreads_no_rejected_value(shop, case):
    case.reach(shop)
    # The commands show a change that is settling as any other change.
    reason = StatusReason.SOURCE_CHANGED if case.reason is StatusReason.SETTLING else case.reason
    _, status, conditions = shop.row()
    assert [each.reason for each in conditions[:1]] == [reason], status
    assert status.word == (case.shown or WORDS.get(reason, "stale"))
    assert reason not in set(Reason) or shop.sim.events("web", reason)
    assert case.words in f"{ADVICE[reason]} {status.detail}"
    on_bad_values = shop.on_bad_values()

    case.take(shop, case.words)
    # A command must do more than time alone would.
    for _ in range(2 if case.take is run_it else PATIENCE // 3):
        shop.run(3)
        if (status := shop.row().status).word == case.end:
            break
    assert status.word == case.end, status
    assert shop.passwords() <= {shop.sim.secret("db")["password"]}
    shop.run(3)
    assert shop.on_bad_values() == on_bad_values


@pytest.mark.parametrize("command", sorted({case.words for case in CASES if case.take is run_it}))
def test_an_advised_command_refuses_a_value_whose_failure_a_hold_hides(shop, command):
    behind_api({"stages": "1"}, "bad", web={"hold": "true"})(shop)
    assert "has failed in Deployment/api" in shop.type(command, code=1)
    shop.run(3)
    assert shop.on_bad_values() == {"mail", "api"}


def test_a_freeze_does_not_hide_that_failure_from_whoever_would_force_it(shop):
    behind_api({"stages": "1"}, "bad")(shop)
    shop.sim.annotate("shop", o.ours(freeze="true"), "Namespace")
    shop.run(1)
    assert "has failed in Deployment/api" in shop.type(ROLL, code=1)


def test_a_changed_source_that_restamp_may_not_read_is_shown_as_that(shop):
    changed_under(lambda sim: sim.refuse(403, verb="get", name="db", user="replica-1"))(shop)
    assert "cannot read its config" in shop.row().status.detail


def test_a_pod_that_has_only_just_been_made_is_not_called_broken(sim):
    """Its controller has made it from the earlier revision."""
    sim.start()
    sim.create(o.secret("db", password="0"))
    members = Members(sim, "pg", 2, snapshot="all")
    ordered = {"updateStrategy": {"type": "RollingUpdate"}}
    metadata = {"annotations": o.ours(strategy=None)}
    sim.patch("pg", {"metadata": metadata, "spec": ordered}, "StatefulSet")
    run_members(sim, 2, members)
    old = sim.get("pg-0", "Pod")
    sim.set_secret("db", password="1")
    run_members(sim, 40, members)
    sim.delete("pg-0", "Pod")
    kept = {k: old["metadata"][k] for k in ("name", "labels", "annotations", "ownerReferences")}
    sim.create({"kind": "Pod", "metadata": kept, "spec": old["spec"]})
    for seconds, is_broken in ((20, False), (15, True)):
        sim.pass_time(seconds)
        assert ("is broken" in sim.cli.status()["pg"]["detail"]) == is_broken
