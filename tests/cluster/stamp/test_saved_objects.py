"""People save, copy and restore workloads, with restamp's annotations in them."""

from restamp.demo.processes import wait_for
from tests.support import objects as o


def saved(ns, name, kind="Deployment"):
    obj = ns.get(name, kind)
    metadata = {key: obj["metadata"][key] for key in ("name", "annotations")}
    return {key: obj[key] for key in ("apiVersion", "kind", "spec")} | {"metadata": metadata}


def test_a_held_stateful_set_that_is_recreated_over_its_pods_still_rolls_once(ns):
    kind = "StatefulSet"
    held = o.workload("db", o.env_from("db"), kind=kind, annotations=o.ours(hold="true"))
    stamp = o.stamp_of(ns.create(o.secret("db", a="1"), held))
    ns.set_secret("db", a="2")
    ns.wait_event("db", "Held")
    manifest = saved(ns, "db", kind)
    ns.kubectl("delete", "statefulset/db", "--cascade=orphan")
    assert o.stamp_of(ns.create(manifest)) == stamp
    ns.barrier()
    assert ns.stamp("db", kind) == stamp
    ns.annotate("db", o.ours(hold=None), kind)
    wait_for(lambda: ns.stamp("db", kind) != stamp, "the rollout")
    ns.barrier()
    assert ns.record("db", kind)["rollout"]["number"] == 1


def test_applying_a_saved_copy_again_is_no_undo(ns):
    web = o.workload("web", o.env_from("db"), annotations=o.ours(snapshot="all"))
    ns.create(o.secret("db", a="1"), web)
    ns.wait_rollouts("web", 0)
    manifest = saved(ns, "web")
    ns.kubectl("apply", "-f-", objects=[manifest])
    ns.set_secret("db", a="2")
    ns.wait_rollouts("web", 1)
    rotated = o.template_of(ns.get("web"))
    for command in (["apply"], ["apply", "--server-side", "--force-conflicts"], ["replace"]):
        ns.kubectl(*command, "-f-", objects=[manifest])
        assert o.template_of(ns.get("web")) == rotated
    ns.expect(web=1)
    assert "pinned" not in ns.record("web")


def test_a_copy_in_another_namespace_is_adopted(ns, new_namespace):
    conf = o.config_map("conf", a="1")
    ns.create(conf, o.workload("web", o.env_from("conf", "configMap")))
    other = new_namespace(mode=None)
    other.create(conf, saved(ns, "web"))
    other.label("true")
    wait_for(lambda: other.record("web") != ns.record("web"), "adoption")
    other.expect(web=0)
    assert other.events("web", "ConfigChanged") == []


def test_a_deployment_whose_annotations_are_nearly_full_gets_its_replica_set(ns):
    full = {"a": "x" * (256 * 1024 - 200)}
    ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db"), annotations=full))
    assert "256 KiB" in ns.warnings[0]
    wait_for(lambda: ns.all("ReplicaSet"), "the ReplicaSet")


def test_a_stateful_set_that_is_applied_over_its_orphans_keeps_its_revision(ns):
    kind = "StatefulSet"
    manifest = o.workload("db", o.env_from("db"), kind=kind)
    ns.create(o.secret("db", a="1"), manifest)
    ns.set_secret("db", a="2")
    ns.wait_event("db", "ConfigChanged")
    stamp = ns.stamp("db", kind)
    wait_for(lambda: ns.exists("db-0", "Pod"), "the pod")
    ns.delete("db-0", "Pod")

    def revision_of_pod():
        pods = (p["metadata"] for p in ns.all("Pod") if stamp in o.annotations_of(p).values())
        return next((pod["labels"]["controller-revision-hash"] for pod in pods), None)

    revision = wait_for(revision_of_pod, "a pod with the second stamp")
    ns.kubectl("delete", "statefulset/db", "--cascade=orphan")
    ns.barrier()
    assert o.stamp_of(ns.create(manifest)) == stamp
    adopted = wait_for(lambda: ns.get("db", kind)["status"].get("updateRevision"), "its controller")
    assert adopted == revision
