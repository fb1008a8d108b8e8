"""Copies, the pods that use them, rollback and collection."""

import base64
import json

import pytest

from restamp.demo.processes import wait_for
from restamp.model.references import sites
from tests.support import objects as o
from tests.support.command import as_role, items
from tests.support.fleet import Kubelet, is_complete, rolled

ALL = o.ours(snapshot="all")
LIST = "restamp.dev/snapshots"


def web(name="web", annotations=ALL, **more):
    return o.workload(name, o.volume("conf", "configMap"), annotations=annotations, **more)


def copies(ns, kind="ConfigMap"):
    return {c["metadata"]["name"]: c for c in ns.all(kind, labelSelector="restamp.dev/copy")}


def listed(obj):
    return json.loads(o.annotations_of(o.template_of(obj)).get(LIST, "{}"))


def pod_from(ns, template):
    """What admission makes of a pod, whoever creates it."""
    metadata = {"name": "probe", "annotations": o.annotations_of(template)}
    wait_for(lambda: ns.exists("default", "ServiceAccount"), "the service account")
    spec = template["spec"] | {"automountServiceAccountToken": False}
    return ns.create({"kind": "Pod", "metadata": metadata, "spec": spec}, dryRun="All")


def used_by_new_pods(ns, name="web", kind="Deployment"):
    return [site.name for site in sites(pod_from(ns, o.template_of(ns.get(name, kind))))]


def seen_by_new_pods(ns, name="web", kind="Deployment"):
    (source,) = used_by_new_pods(ns, name, kind)
    return ns.get(source, "ConfigMap")["data"]["a"]


def test_every_reference_form_is_redirected_in_the_pod_and_not_in_the_workload(ns):
    fragments = [
        fragment
        for kind in ("secret", "configMap")
        for fragment in (
            o.env("s", "a", kind),
            o.env_from("s", kind),
            o.volume("s", kind, [{"subPath": "a"}]),
        )
    ]
    fragments += [o.projected("s"), o.init(o.env_from("s", "configMap"))]
    stays = [o.env_from("excluded"), o.env_from("awaited"), {"imagePullSecrets": [{"name": "s"}]}]
    ns.create(o.secret("s", {"note": "x"}, {"team": "a"}, a="1"), o.config_map("s", a="1"))
    ns.create(o.secret("excluded", a="1"))
    settings = ALL | o.ours(exclude_secrets="excluded", extra_secrets="s*")
    stored = ns.create(o.workload("web", *fragments, *stays, annotations=settings))

    assert {site.name for site in sites(o.template_of(stored))} == {"s", "excluded", "awaited"}
    (pod,) = wait_for(lambda: ns.all("Pod"), "the pod")
    (secret,), (config_map,) = copies(ns, "Secret").values(), copies(ns).values()
    expected = {"Secret": secret["metadata"]["name"], "ConfigMap": config_map["metadata"]["name"]}
    named = [(s.kind, s.name) for s in sites(pod) if s.name != "kube-root-ca.crt"]
    assert sum(name == expected[kind] for kind, name in named) == 8
    assert {name for _, name in named} - set(expected.values()) == {"excluded", "awaited"}
    assert pod["spec"]["imagePullSecrets"] == [{"name": "s"}]
    assert (secret["immutable"], secret["data"]) == (True, {"a": "MQ=="})
    assert secret["metadata"]["labels"] == {"restamp.dev/copy": "true"}
    assert secret["metadata"]["annotations"] == {"restamp.dev/copy-of": "s"}
    ns.barrier()
    assert ns.watched("web") == {"Secret/s", "ConfigMap/s", "Secret/awaited"}


def test_configmaps_leaves_secrets_live_and_a_dry_run_makes_no_copy(ns):
    ns.create(o.secret("db", a="1"), o.config_map("conf", a="1"))
    fragments = (o.env_from("db"), o.volume("conf", "configMap"))
    obj = o.workload("web", *fragments, annotations=o.ours(snapshot="configmaps"))
    probe = ns.create(obj, dryRun="All")
    assert copies(ns) == {}
    assert listed(ns.create(obj)) == listed(probe) == {"ConfigMap/conf": next(iter(copies(ns)))}
    assert copies(ns, "Secret") == {}


def test_long_names_large_sources_and_shared_content(ns):
    name, blob = ".".join(["n" * 62] * 4) + ".x", base64.b64encode(b"\xff" * 2**20).decode()
    assert len(name) == 253
    ns.create(o.config_map(name) | {"binaryData": {"blob": blob}})
    for consumer in "ab":
        ns.create(o.workload(consumer, o.env_from(name, "configMap"), annotations=ALL))
    ((copy, stored),) = copies(ns).items()
    assert stored["binaryData"] == {"blob": blob}
    assert used_by_new_pods(ns, "a") == used_by_new_pods(ns, "b") == [copy]


def test_an_optional_source_stays_absent_for_the_revision_that_lacked_it(ns):
    before = ns.create(o.workload("web", o.env_from("late", optional=True), annotations=ALL))
    ns.create(o.secret("late", a="1"))
    ns.expect(web=1)
    (old,) = (site.name for site in sites(pod_from(ns, o.template_of(before))))
    assert not ns.exists(old, "Secret")
    assert used_by_new_pods(ns) == list(copies(ns, "Secret"))


def test_turning_snapshots_on_or_off_waits_for_the_next_rollout(ns):
    ns.create(o.config_map("conf", a="0"), web(annotations=None))
    for count, (value, had) in enumerate([("all", False), ("none", True)]):
        ns.replace(web(annotations=o.ours(snapshot=value)))
        ns.expect(web=count)
        assert bool(listed(ns.get("web"))) == had
        ns.set_config_map("conf", a=value)
        ns.wait_rollouts("web", count + 1)
        assert bool(listed(ns.get("web"))) != had


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet"])
def test_undo_brings_config_back_until_the_next_edit(ns, kind):
    ns.create(o.config_map("conf", a="good"))
    first = ns.apply(web(kind=kind))
    ns.wait_rollouts("web", 0, kind)
    ns.set_config_map("conf", a="bad")
    ns.wait_rollouts("web", 1, kind)

    assert "restamp" not in ns.kubectl("rollout", "undo", f"{kind}/web").stderr

    ns.apply(web(kind=kind))
    ns.expect(kind, web=2)
    assert o.template_of(ns.get("web", kind)) == o.template_of(first)
    assert seen_by_new_pods(ns, kind=kind) == "good"
    assert "rolled back" in ns.wait_event("web", "Pinned")[0]
    ns.set_config_map("conf", a="fixed")
    ns.expect(kind, web=3)
    assert (seen_by_new_pods(ns, kind=kind), "pinned" in ns.record("web", kind)) == ("fixed", False)


def test_a_new_image_ends_a_pin_and_an_earlier_image_makes_none(ns):
    ns.create(o.config_map("conf", a="1"), web(annotations=ALL | o.ours(hold="true")))
    ns.wait_rollouts("web", 0)
    ns.set_image("web", "app:2")
    ns.wait_rollouts("web", 1)
    ns.set_config_map("conf", a="2")
    ns.apply(web(annotations=ALL | o.ours(hold="true")))
    ns.wait_rollouts("web", 2)
    assert seen_by_new_pods(ns) == "2"
    ns.kubectl("rollout", "undo", "deploy/web")
    assert (seen_by_new_pods(ns), ns.record("web")["pinned"]) == ("1", "undo")
    ns.set_image("web", "app:3")
    assert (seen_by_new_pods(ns), "pinned" in ns.record("web")) == ("2", False)


def test_with_a_copy_gone_pods_get_the_live_source_and_undo_warns(ns):
    before = ns.create(o.config_map("conf", a="1"), web())
    ns.wait_rollouts("web", 0)
    ns.set_config_map("conf", a="2")
    ns.wait_rollouts("web", 1)
    ns.delete(listed(before)["ConfigMap/conf"], "ConfigMap")
    assert [site.name for site in sites(pod_from(ns, o.template_of(before)))] == ["conf"]
    assert "does not bring config back" in ns.kubectl("rollout", "undo", "deploy/web").stderr
    ns.expect(web=1)


def test_a_failed_rollout_goes_back_by_itself_and_the_bad_value_stops_there(ns):
    settings = ALL | o.ours(on_failure="rollback")
    with Kubelet(ns) as kubelet:
        ns.create(o.config_map("conf", o.ours(max_concurrent="1"), a="good"))
        ns.create(*(web(f"web-{n}", settings, progressDeadlineSeconds=3) for n in range(2)))
        wait_for(lambda: all(map(is_complete, ns.all("Deployment"))), "health")
        kubelet.set_healthy(False)
        written = ns.set_config_map("conf", a="bad")
        first = wait_for(lambda: [name for name, n in rolled(ns).items() if n], "one to roll")[0]
        assert "failed and was rolled back" in ns.wait_event(first, "Pinned")[0]
        wait_for(lambda: is_complete(ns.get(first)), "the old revision")
        ns.barrier()
        assert (seen_by_new_pods(ns, first), sum(rolled(ns).values())) == ("good", 1)
        assert ns.get("conf", "ConfigMap") == written
        cli = as_role(ns, "edit")
        assert items(cli("status", f"deploy/{first}", "-ojson"))[0]["status"] == "pinned"
        assert "rolled back" in cli("wait", f"deploy/{first}", code=1).stderr

        for name in rolled(ns):
            ns.patch(name, {"spec": {"progressDeadlineSeconds": 600}})
        kubelet.set_healthy(True)
        ns.set_config_map("conf", a="fixed")
        wait_for(lambda: sum(rolled(ns).values()) == 3, "the fix to reach both")
        wait_for(lambda: "last_good_revision" not in ns.state(first), "success to be noted")
        ns.set_config_map("conf", a="bad")
        ns.wait_event(first, "RejectedContent")
        assert seen_by_new_pods(ns, first) == "fixed"


def test_an_undo_keeps_the_sources_slot_until_the_value_is_corrected(ns):
    with Kubelet(ns) as kubelet:
        ns.create(o.config_map("conf", o.ours(max_concurrent="1"), a="good"))
        ns.create(web("web-0"), web("web-1"))
        wait_for(lambda: all(map(is_complete, ns.all("Deployment"))), "health")
        kubelet.set_healthy(False)
        ns.set_config_map("conf", a="bad")
        first = wait_for(lambda: [name for name, n in rolled(ns).items() if n], "one to roll")[0]
        (other,) = set(rolled(ns)) - {first}
        ns.wait_rollouts(first, 1)
        ns.kubectl("rollout", "undo", f"deploy/{first}")
        ns.wait_event(first, "Pinned")
        wait_for(lambda: is_complete(ns.get(first)), "the old revision")
        ns.barrier()
        assert [seen_by_new_pods(ns, name) for name in (first, other)] == ["good", "good"]

        kubelet.set_healthy(True)
        ns.set_config_map("conf", a="fixed")
        wait_for(lambda: seen_by_new_pods(ns, other) == "fixed", "the fix to reach the other")


def test_a_stateful_set_is_rolled_back_at_its_own_deadline(ns):
    settings = ALL | o.ours(on_failure="rollback", progress_deadline="2s")
    with Kubelet(ns):
        ns.create(o.config_map("conf", a="good"), web(annotations=settings, kind="StatefulSet"))
        wait_for(lambda: ns.get("web", "StatefulSet")["status"].get("readyReplicas"), "health")
    ns.set_config_map("conf", a="bad")
    ns.wait_event("web", "Pinned")
    assert seen_by_new_pods(ns, kind="StatefulSet") == "good"


def test_an_undo_is_whole_if_the_revisions_record_matches_the_uncopied_sources(ns):
    fragments = (o.env_from("db"), o.volume("conf", "configMap"))
    ns.create(o.secret("db", a="1"), o.config_map("conf", a="good"))
    ns.create(o.workload("web", *fragments, annotations=o.ours(snapshot="configmaps")))
    ns.wait_rollouts("web", 0)
    ns.set_config_map("conf", a="bad")
    ns.wait_rollouts("web", 1)
    ns.kubectl("rollout", "undo", "deploy/web")
    assert ns.record("web")["pinned"] == "undo"
    ns.set_config_map("conf", a="good")
    wait_for(lambda: "pinned" not in ns.record("web"), "the pin to end")
    ns.expect(web=2)


def test_history_and_diff_show_lines_of_config_maps_and_only_keys_of_secrets(ns):
    ns.create(o.config_map("conf", a="one\ntwo\n"), o.secret("db", old="hunter2", same="1"))
    ns.create(o.workload("web", o.volume("conf", "configMap"), o.env_from("db"), annotations=ALL))
    for count, change in enumerate(
        [
            lambda: ns.set_config_map("conf", a="one\nthree\n"),
            lambda: ns.set_secret("db", old="hunter3", new="hunter4"),
            lambda: ns.set_image("web", "app:2"),
        ]
    ):
        ns.wait_rollouts("web", count)
        change()
    ns.wait_rollouts("web", 3)
    cli = as_role(ns, "edit")
    assert [item["cause"] for item in items(cli("history", "deploy/web", "-ojson"))] == [
        "created",
        "restamp: ConfigMap/conf changed",
        "restamp: Secret/db changed",
        "image app:1 to app:2",
    ]
    assert cli("diff", "deploy/web", 1, 3).stdout.splitlines() == [
        "ConfigMap/conf key a: changed",
        *(f"    {line}" for line in ("@@ -1,2 +1,2 @@", " one", "-two", "+three")),
        "Secret/db key new: added",
        "Secret/db key old: changed",
    ]
    assert cli("diff", "deploy/web").stdout == "pod template: image app:1 to app:2\n"
    assert "1, 2, 3, 4" in cli("diff", "deploy/web", 9, code=1).stderr


def test_a_quota_that_refuses_the_copy_gets_a_warning_and_plain_stamping(ns):
    full = {"hard": {"configmaps": "1"}, "used": {"configmaps": "1"}}
    ns.create(o.config_map("conf", a="1"))
    ns.create({"kind": "ResourceQuota", "metadata": {"name": "q"}, "spec": {"hard": full["hard"]}})
    ns.patch("q/status", {"status": full}, "ResourceQuota")
    probe = o.config_map("probe")
    path = ns.path("ConfigMap") + "?dryRun=All"
    wait_for(lambda: "exceeded quota" in ns.http.post(path, json=probe).text, "the quota")
    stored = ns.create(web())
    assert "no snapshot of ConfigMap/conf, which stays live" in ns.warnings[0]
    assert (listed(stored), bool(o.stamp_of(stored))) == ({}, True)
    ns.set_config_map("conf", a="2")
    ns.wait_rollouts("web", 1)
    wait_for(
        lambda: "exceeded quota" in str(ns.events("web", "NoSnapshot")), "the cause in an Event"
    )


def test_without_the_switch_there_is_a_warning_and_plain_stamping(start, space):
    start("--snapshots=none")
    space.barrier()
    stored = space.create(o.config_map("conf", a="1"), web())
    assert "has no permission" in space.warnings[0]
    assert (listed(stored), copies(space), bool(o.stamp_of(stored))) == ({}, {}, True)


def test_a_forged_list_or_copy_redirects_nothing(ns, new_namespace):
    other = new_namespace()
    for space in (ns, other):
        space.create(o.config_map("conf", a=space.name), web())
    ns.create(o.config_map("mine", a="1"), o.config_map("private", a="1"))
    (real,), (foreign,) = copies(ns), copies(other)
    forged = f"mine-restamp-{'0' * 20}"
    ns.create(o.config_map(forged, o.ours(copy_of="mine"), a="1"))
    template = o.template_of(o.workload("pod", o.volume("mine", "configMap")))
    targets = ("private", real, foreign, forged, f"../../{other.name}/configmaps/conf", "", 7)
    for value in (*(json.dumps({"ConfigMap/mine": target}) for target in targets), "[", "[1]"):
        template["metadata"]["annotations"] = {LIST: value}
        assert [site.name for site in sites(pod_from(ns, template))] == ["mine"]

    edit = {"metadata": {"annotations": {LIST: json.dumps({"ConfigMap/conf": "private"})}}}
    assert listed(ns.patch("web", {"spec": {"template": edit}})) == {"ConfigMap/conf": real}


@pytest.mark.slow
def test_collection_takes_only_unused_copies_that_restamp_made(start, space):
    replica, ns = start("--snapshot-grace=1s"), space
    ns.barrier()
    ns.create(o.config_map("conf", a="0"), web(replicas=0, revisionHistoryLimit=2))
    (in_use,) = copies(ns)
    wait_for(lambda: ns.exists("default", "ServiceAccount"), "the service account")
    spec = o.pod_spec(o.volume(in_use, "configMap"))
    ns.create({"kind": "Pod", "metadata": {"name": "by-hand"}, "spec": spec})
    forged = o.config_map(f"conf-restamp-{'0' * 20}", o.ours(copy_of="conf"), a="0")
    ns.create(forged)
    for edit in range(1, 7):
        ns.set_config_map("conf", a=str(edit))
        ns.patch("web", {}, fieldManager="restamp-roll")
        ns.wait_rollouts("web", edit)
    replica.process.stop()
    replica.launch()

    def contents():
        return sorted(copy["data"]["a"] for copy in copies(ns).values())

    wait_for(lambda: contents() == ["0", "4", "5", "6"], "those beyond the history to go")
    ns.delete("web")
    wait_for(lambda: contents() == ["0"], "all but the pod's to go")
    ns.delete("by-hand", "Pod")
    wait_for(lambda: contents() == [], "the last to go")
    assert ns.exists(forged["metadata"]["name"], "ConfigMap")


def test_a_failed_change_to_an_uncopied_source_is_reported_and_not_rolled_back(ns):
    settings = o.ours(snapshot="configmaps", on_failure="rollback")
    fragments = (o.env_from("db"), o.volume("conf", "configMap"))
    with Kubelet(ns):
        ns.create(o.secret("db", a="good"), o.config_map("conf", a="1"))
        ns.create(o.workload("web", *fragments, annotations=settings))
        wait_for(lambda: is_complete(ns.get("web")), "health")
    ns.patch("web", {"spec": {"progressDeadlineSeconds": 1}})
    ns.set_secret("db", a="bad")
    ns.wait_event("web", "RolloutFailed")
    ns.expect(web=1)
    ns.kubectl("rollout", "undo", "deploy/web")
    ns.wait_event("web", "Pinned")


def test_promoting_a_partitioned_stateful_set_late_is_no_failure(ns):
    settings = ALL | o.ours(on_failure="rollback")
    partition = {"updateStrategy": {"rollingUpdate": {"partition": 1}}}
    with Kubelet(ns):
        ns.create(o.config_map("conf", a="1"), web(annotations=settings, kind="StatefulSet"))
        wait_for(lambda: ns.get("web", "StatefulSet")["status"].get("readyReplicas"), "health")
    ns.patch("web", {"spec": partition}, "StatefulSet")
    ns.set_config_map("conf", a="2")
    ns.wait_event("web", "StampedNotRolled")
    ns.annotate("web", o.ours(progress_deadline="1ms"), "StatefulSet")
    ns.patch(
        "web", {"spec": {"updateStrategy": {"rollingUpdate": {"partition": 0}}}}, "StatefulSet"
    )
    ns.expect("StatefulSet", web=1)


def test_an_undo_while_restamp_is_down_is_reported(start, space):
    replica = start()
    space.barrier()
    space.create(o.config_map("conf", a="1"), web(kind="StatefulSet"))
    space.wait_rollouts("web", 0, "StatefulSet")
    space.set_config_map("conf", a="2")
    space.wait_rollouts("web", 1, "StatefulSet")
    replica.process.stop()
    space.kubectl("rollout", "undo", "statefulset/web")
    replica.launch()
    space.wait_event("web", "Pinned")
