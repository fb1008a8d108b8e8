"""The tools that people deploy with, and other webhooks."""

import itertools
import json
import subprocess

import pytest

from restamp.demo.binaries import program
from restamp.demo.processes import wait_for
from tests.support import objects as o
from tests.support.servers import OtherWebhook


@pytest.mark.parametrize("flags", [(), ("--server-side",)], ids=["client-side", "server-side"])
def test_apply_and_diff_see_no_drift(ns, flags):
    def manifests(value, image="app:1"):
        return [o.secret("db", a=value), o.workload("web", o.env_from("db"), image=image)]

    ns.kubectl("apply", *flags, "-f-", objects=manifests("1"))
    ns.kubectl("apply", *flags, "-f-", objects=manifests("2"))
    ns.expect(web=1)
    ns.kubectl("apply", *flags, "-f-", objects=manifests("2"))
    assert ns.kubectl("diff", *flags, "-f-", objects=manifests("2")[1:]).stdout == ""
    ns.expect(web=1)
    ns.kubectl("apply", *flags, "-f-", objects=manifests("2", "app:2"))
    ns.expect(web=2)


def test_replace_and_a_bare_annotations_key_roll_nothing(ns):
    web = o.workload("web", o.env_from("db"))
    o.template_of(web)["metadata"]["annotations"] = None
    ns.kubectl("apply", "-f-", objects=[o.secret("db", a="1"), web])
    ns.set_secret("db", a="2")
    ns.wait_rollouts("web", 1)
    before = ns.record("web")
    for verb in ("apply", "replace"):
        assert "restamp" not in ns.kubectl(verb, "-f-", objects=[web]).stderr
    ns.expect(web=1)
    assert ns.record("web") == before
    assert o.annotations_of(ns.get("web"))[o.CAUSE] == "restamp: Secret/db changed"


def test_a_dry_run_gives_the_stamp_of_the_real_write(ns):
    ns.create(o.secret("db", a="1"))
    web = o.workload("web", o.env_from("db"))
    assert o.stamp_of(ns.create(web, dryRun="All")) == o.stamp_of(ns.create(web)) is not None


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet"])
@pytest.mark.parametrize("adopted", [False, True], ids=["stamped", "adopted"])
def test_undoing_a_config_rollout_warns_and_changes_nothing(restamp, new_namespace, kind, adopted):
    ns = new_namespace(None if adopted else "true")
    ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db"), kind=kind))
    ns.label("true")
    ns.wait_recorded("web", kind)
    ns.expect(kind, web=0)
    ns.set_secret("db", a="2")
    ns.wait_rollouts("web", 1, kind)
    before = ns.record("web", kind)

    undo = ns.kubectl("rollout", "undo", f"{kind}/web")

    assert "rollout undo does not bring config back" in undo.stderr
    ns.expect(kind, web=1)
    assert ns.record("web", kind) == before


def test_undoing_an_image_change_works_without_a_warning(ns):
    ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db")))
    ns.wait_rollouts("web", 0)
    ns.set_image("web", "app:2")
    ns.wait_rollouts("web", 1)
    assert "restamp" not in ns.kubectl("rollout", "undo", "deployment/web").stderr
    ns.expect(web=2)
    assert len(ns.all("ReplicaSet", labelSelector="app=web")) == 2


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_helm_install_upgrade_and_rollback(start, space, helm, tmp_path):
    start("--settle=2s")
    chart = tmp_path / "shop"
    (chart / "templates").mkdir(parents=True)
    (chart / "Chart.yaml").write_text("apiVersion: v2\nname: shop\nversion: 1.0.0\n")
    (chart / "values.yaml").write_text("password: one\nimage: app:1\n")
    db = o.secret("db")
    db["data"] = {"a": "{{ .Values.password | b64enc }}"}
    for obj in (db, o.workload("web", o.env_from("db"), image="{{ .Values.image }}")):
        (chart / "templates" / f"{obj['kind']}.yaml").write_text(json.dumps(obj))

    def run(*arguments):
        flags = [f"--kubeconfig={space.plane.kubeconfig}", f"--namespace={space.name}"]
        command = [program(helm), *flags, *arguments]
        done = subprocess.run(command, env={"HOME": tmp_path}, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    run("install", "shop", chart)
    run("upgrade", "shop", chart)
    assert space.rollouts("web") == 0
    run("upgrade", "shop", chart, "--set=password=two")
    space.wait_rollouts("web", 1)
    run("upgrade", "shop", chart, "--set=password=three,image=app:2")
    space.expect(web=2)
    run("rollback", "shop")
    space.expect(web=3)


async def inject_sidecar(request):
    if len(o.template_of(request["object"])["spec"]["containers"]) > 1:
        return None
    sidecar = {"name": "mesh", "image": "mesh:1", **o.env_from("mesh")}
    return [{"op": "add", "path": "/spec/template/spec/containers/-", "value": sidecar}]


@pytest.mark.parametrize("prefix", ["aa", "zz"], ids=["earlier", "later"])
def test_beside_a_sidecar_injector(ns, prefix):
    web = o.workload("web", o.env_from("db"))
    with OtherWebhook(ns, inject_sidecar, prefix):
        ns.create(o.secret("db", a="1"), o.secret("mesh", a="1"), web)
        assert ns.watched("web") == {"Secret/db", "Secret/mesh"}
        ns.set_secret("mesh", a="2")
        ns.expect(web=1)
        before = ns.get("web")
        after = ns.replace(web)
        assert ns.warnings == []
        assert o.record_of(after) == o.record_of(before)
        assert o.annotations_of(after)[o.CAUSE] == "restamp: Secret/mesh changed"
        ns.expect(web=1)


def test_a_later_injector_does_not_make_a_replace_stamp_an_adopted_workload(restamp, new_namespace):
    ns, web = new_namespace(None), o.workload("web", o.env_from("db"))
    with OtherWebhook(ns, inject_sidecar):
        ns.create(o.secret("db", a="1"), o.secret("mesh", a="1"), web)
        ns.label("true")
        ns.wait_recorded("web")
        assert o.stamp_of(ns.replace(web)) is None
        ns.expect(web=0)


def test_adoption_is_skipped_where_another_webhook_would_roll_the_pods(restamp, new_namespace):
    ns, counter = new_namespace(None), itertools.count()

    async def change_on_every_write(request):
        path = "/spec/template/metadata/labels/n"
        return [{"op": "add", "path": path, "value": str(next(counter))}]

    ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db")))
    with OtherWebhook(ns, change_on_every_write):
        ns.label("true")
        assert "another webhook" in ns.wait_event("web", "RecordingSkipped")[0]
        ns.expect(web=0)
        assert ns.record("web") is None

        # From the next rollout on it is managed, although every touch changes the template.
        ns.set_image("web", "app:2")
        ns.set_secret("db", a="2")
        assert ns.causes("web") == ["Secret/db changed"]


def test_a_workload_that_a_policy_denies_is_reported_and_retried(ns):
    denied = set()

    async def deny(request):
        return "frozen by policy" if request["name"] in denied else None

    ns.create(o.secret("db", a="1"), *(o.workload(name, o.env_from("db")) for name in "abc"))
    with OtherWebhook(ns, deny):
        denied.add("a")
        ns.set_secret("db", a="2")
        assert "frozen by policy" in ns.wait_event("a", "TouchFailed")[0]
        ns.expect(a=0, b=1, c=1)
        denied.clear()
        ns.expect(a=1)
    assert len(ns.events("a", "TouchFailed")) == 1


def test_touches_that_hang_do_not_hold_up_other_workloads(ns):
    hanging, is_over = set(), []

    async def hang(request):
        if request["name"].startswith("slow") and not is_over:
            hanging.add(request["name"])
            try:
                await other.loop.create_future()
            finally:
                hanging.discard(request["name"])

    slow = [o.workload(f"slow-{n}", o.env_from("slow"), replicas=0) for n in range(20)]
    ns.create(
        o.secret("slow", a="1"), o.secret("db", a="1"), o.workload("web", o.env_from("db")), *slow
    )
    with OtherWebhook(ns, hang) as other:
        ns.set_secret("slow", a="2")
        wait_for(lambda: len(hanging) == 20, "more hanging touches than there are workers")
        ns.set_secret("db", a="2")
        ns.wait_rollouts("web", 1)
        assert len(hanging) == 20
        is_over.append(True)
