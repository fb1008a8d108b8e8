"""Why it restarted, with real field managers, revisions and conditions."""

import time

import pytest

from restamp.demo.processes import wait_for
from restamp.model.times import parse_timestamp
from tests.support import objects as o
from tests.support.command import as_role, items, restamp_main


def ask(ns, *arguments, **options):
    return restamp_main(*arguments, f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name, **options)


def pods(ns, kind="Deployment"):
    """Those of the present stamp."""
    stamp = ns.stamp("web", kind)
    found = [pod for pod in ns.all("Pod") if o.annotations_of(pod).get(o.STAMP) == stamp]
    return {pod["metadata"]["name"] for pod in found}


def test_the_manager_is_the_one_that_wrote_the_key(ns):
    def apply(manager, field, **data):
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, field: data}
        flags = ("--server-side", "--force-conflicts", f"--field-manager={manager}")
        ns.kubectl("apply", *flags, "-f-", objects=[secret])

    apply("helm", "data", a="MQ==", b="MQ==", c="MQ==")
    ns.create(o.workload("web", o.env_from("db")))
    steps = [
        (lambda: apply("helm", "data", a="Mg==", b="MQ==", c="MQ=="), "key a by helm"),
        (lambda: apply("my <b>bot", "stringData", b="hunter2"), 'key b by "my <b>bot"'),
        (lambda: ns.patch("db", {"data": {"c": None}}, "Secret"), "key c"),
    ]
    for count, (change, _) in enumerate(steps, 1):
        change()
        ns.wait_rollouts("web", count)
    said = [f"Secret/db changed ({details})" for _, details in steps]
    wait_for(lambda: len(ns.events("web", "ConfigChanged")) == 3, "the Events")
    assert sorted(ns.events("web", "ConfigChanged")) == said
    assert "for Secret/db (key c)" in ask(ns, "explain", "deploy/web").stdout
    everywhere = items(ask(ns, "history", "-A", "--since=6h", "-ojson"))
    assert [item["message"] for item in everywhere if item["namespace"] == ns.name] == said
    assert ask(ns, "history", "--since=6h").stdout.count("deployment/web") == 3


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet"])
def test_history_shows_a_config_rollout_beside_the_users_change_cause(ns, kind):
    web = o.workload("web", o.env_from("db"), kind=kind, annotations={o.CAUSE: "release 7"})
    ns.create(o.secret("db", a="1", b="1"), web)
    ns.wait_rollouts("web", 0, kind)
    ns.patch("db", {"stringData": {"a": "2"}}, "Secret", fieldManager="vault")
    ns.wait_rollouts("web", 1, kind)
    ns.set_image("web", "app:2", kind)
    ns.wait_rollouts("web", 2, kind)
    rows = ask(ns, "history", f"{kind}/web").stdout.splitlines()[1:]
    assert [row.split(None, 3)[3] for row in rows] == [
        "release 7",
        "restamp: Secret/db changed (key a by vault); change-cause: release 7",
        "release 7",
    ]


def test_a_pod_is_the_rollouts_until_that_has_ended(ns):
    def explain(name):
        return items(ask(ns, "explain", f"pod/{name}", "-ojson"))[0]

    def ended():
        conditions = ns.get("web")["status"]["conditions"]
        done = [c for c in conditions if c["reason"] == "NewReplicaSetAvailable"]
        return done and parse_timestamp(done[0]["lastUpdateTime"], 0)

    ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db")))
    (first,) = wait_for(lambda: pods(ns), "a pod")
    assert explain(first)["detail"] == "it is of revision 1: created"
    ns.patch("db", {"stringData": {"a": "2"}}, "Secret", fieldManager="vault")
    (second,) = wait_for(lambda: pods(ns) - {first}, "a new pod")
    ready = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
    ns.patch(f"{second}/status", {"status": ready}, "Pod")
    end = wait_for(ended, "the rollout to end")
    wait_for(lambda: time.time() > end + 1, "the next second")
    ns.patch("web", {"spec": {"replicas": 2}})
    (third,) = wait_for(lambda: pods(ns) - {second}, "another pod")
    ns.patch(f"{third}/status", {"status": ready}, "Pod")
    wait_for(lambda: ns.get("web")["status"].get("readyReplicas") == 2, "both to be ready")

    rolled, scaled = explain(second), explain(third)
    assert (rolled["madeBy"], scaled["madeBy"]) == ("config-rollout", "not-restamp")
    assert rolled["configRollout"]["keys"] == [
        {"source": "Secret/db", "key": "a", "manager": "vault"}
    ]
    assert (rolled["workload"], rolled["sources"][0]["has"]) == ("deployment/web", "new")
    assert "for Secret/db (key a by vault)" in ask(ns, "explain", "pod", second, "-A").stdout
    assert "history --since" in ask(ns, "explain", f"pod/{first}x", code=1).stderr


def test_the_view_role_is_enough_for_a_stateful_sets_pod(ns):
    web = o.workload("web", o.env_from("db"), kind="StatefulSet", podManagementPolicy="Parallel")
    ns.create(o.secret("db", a="1"), web)
    wait_for(lambda: ns.all("Pod"), "a pod")
    ns.patch("db", {"stringData": {"a": "2"}}, "Secret", fieldManager="vault")
    ns.wait_rollouts("web", 1, "StatefulSet")
    wait_for(lambda: pods(ns, "StatefulSet"), "a new pod")
    cli = as_role(ns, "view")
    shown = cli("explain", "pod/web-0").stdout
    assert "Made by:         config-rollout" in shown
    assert "for Secret/db (key a by vault)" in shown
    assert "new   its template was stamped with the live content" in shown
    assert "kube-root-ca" not in shown
    assert "(key a by vault)" in cli("history", "--since=1h").stdout


def test_history_and_diff_name_a_password_that_came_with_an_image(ns):
    off = o.ours(enabled="false")
    ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db"), annotations=off))
    ns.annotate("web", o.ours(enabled=None, hold="true"))
    wait_for(lambda: any(map(o.record_of, ns.all("ReplicaSet"))), "its record on the revision")
    ns.set_secret("db", a="2")
    ns.set_image("web", "app:2")
    ns.wait_rollouts("web", 1)
    cli = as_role(ns, "view")
    assert "image app:1 to app:2, config changed" in cli("history", "deploy/web").stdout
    assert cli("diff", "deploy/web").stdout.splitlines()[-1] == "Secret/db: changed"
