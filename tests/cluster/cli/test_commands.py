"""The command line, for someone with the edit or view role in one namespace."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from restamp.demo.processes import wait_for
from tests.support import objects as o
from tests.support.command import as_role, items, restamp_cli
from tests.support.fleet import Kubelet, is_complete

HOLD = o.ours(hold="true")


@pytest.fixture
def cli(space):
    return as_role(space, "edit")


def uses(name, source="db", **more):
    return o.workload(name, o.env_from(source), **more)


def wait_healthy(ns):
    wait_for(lambda: all(map(is_complete, ns.all("Deployment"))), "all to be healthy")


def is_stuck(deployment, has_failed):
    """Its controller has counted the new pod, and so has nothing more to write."""
    status = deployment["status"]
    counts = (status["observedGeneration"], status["replicas"], status.get("updatedReplicas"))
    is_late = any(c["reason"] == "ProgressDeadlineExceeded" for c in status["conditions"])
    return is_late == has_failed and counts == (deployment["metadata"]["generation"], 2, 1)


def states(run, *arguments):
    return {item["name"]: item for item in items(run("status", "-ojson", *arguments))}


def test_status_tells_every_state_apart(ns, cli):
    ns.create(*(o.secret(name, a="1") for name in ("db", "quiet", "gone", "old")))
    on_delete = {"updateStrategy": {"type": "OnDelete"}}
    with Kubelet(ns):
        ns.create(
            uses("current", "quiet"),
            uses("rolling"),
            uses("failed", progressDeadlineSeconds=1),
            uses("stale", annotations=o.ours(settle="1h")),
            uses("held", annotations=o.ours(window="0 0 29 2 * for 1s")),
            uses("stamped-not-rolled", kind="StatefulSet", **on_delete),
            uses("blocked", "gone"),
            uses("adopted-older", "old", annotations=o.ours(enabled="false")),
            uses("unmanaged", annotations=o.ours(enabled="false")),
        )
        wait_healthy(ns)
    started = max(pod["metadata"]["creationTimestamp"] for pod in ns.all("Pod"))
    edits = (ns.set_secret("old", a=str(n))["metadata"]["managedFields"] for n in range(2, 9999))
    wait_for(lambda: next(edits)[-1]["time"] > started, "an edit in a later second")
    ns.annotate("adopted-older", o.ours(enabled=None))
    ns.set_secret("db", a="2")
    ns.delete("gone", "Secret")
    ns.wait_event("failed", "RolloutFailed")
    ns.wait_event("stamped-not-rolled", "StampedNotRolled")
    ns.wait_event("held", "OutsideWindow")
    # A busy controller can pass so short a deadline before it has counted the pod, and again after.
    wait_for(lambda: is_stuck(ns.get("failed"), has_failed=True), "its last failure")
    wait_for(lambda: is_stuck(ns.get("rolling"), has_failed=False), "its new pod")
    before = ns.all("Deployment")

    found = states(cli)

    assert {name: item["status"] for name, item in found.items()} == {n: n for n in found}
    assert len(found) == 9
    assert (found["stale"]["causes"], found["stale"]["since"][:2]) == (["Secret/db"], "20")
    assert found["held"]["until"].endswith("-02-29T00:00:00Z")
    assert 'restamp.dev/enabled: "false"' in found["unmanaged"]["detail"]
    assert found["rolling"]["lastRollout"]["cause"] == "Secret/db"
    assert ns.all("Deployment") == before

    view = as_role(ns, "view")
    assert "you may not patch workloads" in view("status").stderr
    seen = {name: item["status"] for name, item in states(view).items()}
    unknown = dict.fromkeys(("current", "stale", "adopted-older"), "unknown")
    assert seen == {name: name for name in found} | unknown
    assert "Secret/db" in view("explain", "deploy/held").stdout
    for command in ("wait", "roll"):
        assert "edit role" in view(command, "deploy/held", code=1).stderr


def test_it_takes_kubectls_spellings(ns, cli, plane):
    labelled = uses("api")
    labelled["metadata"]["labels"] = {"tier": "back"}
    ns.create(o.secret("db", a="1"), uses("web"), labelled, uses("db", kind="StatefulSet"))
    for arguments, names in [
        (["deploy/web", "sts/db"], {"web", "db"}),
        (["deployments.apps", "web", "api"], {"web", "api"}),
        (["-l", "tier=back"], {"api"}),
    ]:
        assert set(states(cli, *arguments)) == names
    assert yaml.safe_load(cli("status", "sts", "-o", "yaml").stdout)["items"][0]["name"] == "db"

    admin = (f"--kubeconfig={plane.kubeconfig}", "--context=sandbox")
    header, *rows = restamp_cli(*admin, "status", "-A", "-owide").stdout.splitlines()
    (row,) = (row for row in rows if ns.name in row and "deployment/web" in row)
    assert row[header.index("STAMP") :].startswith(ns.stamp("web"))
    assert "\x1b" not in row
    assert "is not in namespace" in cli("status", "deploy/nope", code=1).stderr
    assert "such as deploy/NAME" in cli("status", "deplo/web", code=2).stderr
    assert "forbidden" in cli("status", "-A", code=1).stderr
    words = f"restamp status {admin[0]} -n {ns.name} deploy/w"
    completing = {"_RESTAMP_COMPLETE": "complete_bash", "COMP_WORDS": words, "COMP_CWORD": "5"}
    assert restamp_cli(variables=completing).stdout.split() == ["deploy/web"]


def test_explain_says_which_rule_decided_and_who_uses_a_source(ns, cli):
    sidecar = {"containers": [{"name": "config-reloader", "image": "r:1"}]}
    fragments = (o.env("db", "a"), o.volume("conf", "configMap"), o.volume("tls"), sidecar)
    settings = o.ours(exclude_configmaps="conf", wach="all")
    ns.create(o.secret("db", a="1"), o.secret("tls", o.ours(ignore="true")), o.config_map("conf"))
    ns.create(o.workload("web", *fragments, annotations=settings, strategy={"type": "Recreate"}))
    ns.create(uses("off", annotations=o.ours(enabled="false")), o.workload("other"))
    ns.set_secret("db", a="2")
    ns.wait_rollouts("web", 1)

    (web,) = items(cli("explain", "deploy/web", "-ojson"))
    assert [(s["name"], s["watched"], s["keys"], s["why"]) for s in web["sources"]] == [
        ("conf", False, None, "excluded by restamp.dev/exclude-configmaps"),
        ("db", True, ["a"], "selected by the namespace"),
        ("tls", False, None, "it has restamp.dev/ignore"),
    ]
    text = cli("explain", "deploy/web").stdout
    for words in ("for Secret/db", "env[a]", "reload sidecar", "Recreate", "restamp.dev/watch?"):
        assert words in text
    users = items(cli("explain", "secret/db", "-ojson"))
    assert [(user["name"], user["watched"]) for user in users] == [("off", False), ("web", True)]


def test_plan_foretells_what_the_apply_then_does(ns, cli):
    db, conf = o.secret("db", a="hunter2", b="1"), o.config_map("conf", x="1", y="1")
    ns.kubectl("apply", "-f-", objects=[db, conf])
    ns.apply(o.config_map("conf", theirs="1"))
    ns.create(
        o.workload("by-a", o.env("db", "a")),
        o.workload("by-b", o.env("db", "b")),
        uses("held", annotations=HOLD),
        o.workload("loses-y", o.env("conf", "y", "configMap")),
        o.workload("loses-optional", o.env("conf", "y", "configMap", optional=True)),
        uses("waiting", "new"),
        o.workload("by-theirs", o.env("conf", "theirs", "configMap")),
    )
    change = [
        o.secret("db", a="hunter3", b="1"),
        o.config_map("conf", x="1"),
        o.secret("new", k="v"),
    ]
    stored = ns.all("Secret")

    done = cli("plan", "-f-", "-ojson", objects=change)

    assert {item["name"]: (item["effect"], item["causes"]) for item in items(done)} == {
        "by-a": ("roll", {"Secret/db": ["a"]}),
        "held": ("held", {"Secret/db": ["a"]}),
        "loses-y": ("blocked", {"ConfigMap/conf": ["y"]}),
        "loses-optional": ("roll", {"ConfigMap/conf": ["y"]}),
        "waiting": ("starts", {"Secret/new": ["k"]}),
    }
    text = cli("plan", "-f-", objects=change).stdout
    assert not any(value in text + done.stdout for value in ("hunter", "aHVudGVy"))
    assert ns.all("Secret") == stored
    assert "Nothing would roll." in cli("plan", "-f-", objects=[db, conf]).stdout
    blind = as_role(ns, "view")("plan", "-f-", "-ojson", objects=change[:1])
    assert {item["effect"] for item in items(blind)} == {"may-roll", "held"}

    ns.kubectl("apply", "-f-", objects=change)
    rolls = {"by-a": 1, "loses-optional": 1}
    ns.expect(**rolls, **dict.fromkeys(("by-b", "held", "loses-y", "waiting"), 0))


def test_wait_outlasts_the_settle_time_and_the_rollout(ns, cli):
    with Kubelet(ns), ThreadPoolExecutor() as pool:
        ns.create(o.secret("db", a="1"), uses("web", annotations=o.ours(settle="1h")))
        assert cli("wait", "deploy/web").stdout.endswith("deployment/web: current\n")
        ns.set_secret("db", a="2")
        assert "deployment/web (stale)" in cli("wait", "--timeout=1s", code=3).stderr

        waiting = pool.submit(cli, "wait", "deploy/web")
        ns.annotate("web", o.ours(settle="2s"))
        assert waiting.result().stdout.endswith("current\n")
        assert (ns.rollouts("web"), is_complete(ns.get("web"))) == (1, True)

    ns.patch("web", {"spec": {"progressDeadlineSeconds": 1}})
    ns.set_secret("db", a="3")
    assert "the rollout of deployment/web has failed" in cli("wait", code=1).stderr
    assert "no managed workload" in cli("wait", "-l", "no=such", code=1).stderr


def test_roll_releases_held_workloads_and_no_others(ns, cli):
    ns.create(o.secret("db", a="1"), o.secret("quiet", a="1"), uses("current", "quiet"))
    ns.create(*(uses(name, annotations=HOLD) for name in "abc"))
    ns.set_secret("db", a="2")
    for unclear in ([], ["deploy"], ["deploy/"], ["deploy", ""], ["deploy/a", "deploy"]):
        cli("roll", *unclear, code=2)
    assert cli("roll", "deploy/a", "deploy/current").stdout.splitlines() == [
        "deployment/a rolled for Secret/db",
        "deployment/current already has its current config",
    ]
    ns.expect(a=1, b=0, c=0, current=0)
    assert ns.causes("a") == ["Secret/db changed"]
    cli("roll", "--all")
    ns.expect(a=1, b=1, c=1, current=0)


def results(done):
    return {item["check"]: item["result"] for item in items(done)}


def test_doctor_on_a_sound_installation(ns, cli):
    assert results(cli("doctor", "-ojson")) == {"registration": "skipped"} | dict.fromkeys(
        ("webhook", "certificate", "leader", "permissions", "leftovers"), "ok"
    )
    assert ns.all("Deployment") == []


def test_doctor_finds_what_was_left_behind_and_its_fixes_work(ns, new_namespace, plane):
    forgotten = new_namespace(mode=None)
    forgotten.create(uses("web", annotations={"reloader.stakater.com/auto": "true"}))
    paused_at = {"deployment.reloader.stakater.com/paused-at": "2026-01-01T00:00:00Z"}
    parked = uses("parked", annotations={"wave.pusher.com/scheduling-disabled": "my-scheduler"})
    o.template_of(parked)["spec"]["schedulerName"] = "wave.pusher.com/invalid"
    ns.create(uses("paused", annotations=paused_at, paused=True), parked)
    doctor = ("doctor", "-A", "-ojson", f"--kubeconfig={plane.kubeconfig}")

    fixes = [item["fix"] for item in items(restamp_cli(*doctor, code=1)) if item["fix"]]

    assert len(fixes) == 3
    for fix in fixes:
        ns.kubectl(*shlex.split(fix)[1:])
    assert set(results(restamp_cli(*doctor)).values()) == {"ok"}
    assert o.template_of(ns.get("parked"))["spec"]["schedulerName"] == "my-scheduler"


@pytest.mark.parametrize("label", ["true", None])
def test_with_the_webhook_down_nothing_is_called_current(start, space, cli, label):
    space.label(label)
    replica = start("--default-mode=true")
    with Kubelet(space):
        space.create(o.secret("db", a="1"), uses("web"))
        wait_healthy(space)
    space.wait_recorded("web")
    replica.process.stop()
    done = cli("status", "-ojson")
    assert (items(done)[0]["status"], "run restamp doctor" in done.stderr) == ("unknown", True)
    cli("wait", "--timeout=0", code=3)
    cli("roll", "deploy/web", code=1)
    assert "firewall" in cli("doctor", code=1).stdout or not label


def test_an_explanation_is_never_stored(ns):
    ns.create(o.secret("db", a="1"), uses("web"))
    assert "explanation" not in json.dumps(
        ns.patch("web", {}, fieldManager="restamp-explain")["metadata"]["annotations"]
    )
