"""Opting in and out rolls nothing."""

import pytest

from restamp.demo.processes import wait_for
from tests.support import objects as o
from tests.support.command import restamp_main

OWNER = {"apiVersion": "v1", "kind": "ConfigMap", "name": "operator", "controller": True}


def test_adoption_rolls_nothing_and_the_next_change_rolls_once(restamp, new_namespace):
    ns = new_namespace(mode=None)
    ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db")))
    assert ns.record("web") is None
    ns.label("true")
    ns.wait_recorded("web")
    ns.expect(web=0)
    assert ns.stamp("web") is None
    ns.set_secret("db", a="2")
    ns.expect(web=1)


def test_a_namespace_labelled_a_moment_ago_works_with_a_stale_cache(start, proxy, new_namespace):
    async def hang_namespace_watch(request):
        if request.path == "/api/v1/namespaces" and "watch" in request.query:
            await proxy.loop.create_future()

    proxy.fault = hang_namespace_watch
    start(kubeconfig=proxy.kubeconfig())
    ns = new_namespace()
    assert o.stamp_of(ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db"))))


@pytest.mark.parametrize(
    ("mode", "enabled", "is_managed"),
    [
        ("true", None, True),
        ("true", " FALSE ", False),
        ("annotated", None, False),
        ("annotated", "True", True),
        ("false", "true", False),
        (None, "true", False),
    ],
)
def test_who_is_managed(restamp, new_namespace, mode, enabled, is_managed):
    ns = new_namespace(mode)
    annotations = o.ours(enabled=enabled) if enabled else None
    ns.create(o.secret("db", a="1"))
    created = ns.create(o.workload("web", o.env_from("db"), annotations=annotations))
    assert bool(o.stamp_of(created)) == bool(o.record_of(created)) == is_managed


def test_opting_out_keeps_the_stamp_until_the_template_next_changes(ns):
    ns.create(o.secret("db", a="1"))
    stamp = o.stamp_of(ns.create(o.workload("web", o.env_from("db"))))
    after = ns.replace(o.workload("web", o.env_from("db"), annotations=o.ours(enabled="false")))
    assert (o.stamp_of(after), o.record_of(after)) == (stamp, None)
    ns.set_secret("db", a="2")
    ns.expect(web=0)

    ns.annotate("web", o.ours(enabled=None))
    ns.wait_recorded("web")
    ns.expect(web=0)

    ns.annotate("web", o.ours(enabled="false"))
    assert o.stamp_of(ns.set_image("web", "app:2")) is None


def test_labelling_a_namespace_false_drops_its_records_and_rolls_nothing(ns):
    ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db")))
    ns.label("false")
    wait_for(lambda: ns.record("web") is None, "the record to go")
    ns.replace(o.workload("web", o.env_from("db")))
    ns.set_secret("db", a="2")
    ns.label("true")
    ns.wait_recorded("web")
    ns.expect(web=0)


def test_a_controllers_workload_is_managed_only_if_it_asks(ns):
    owner = OWNER | {"uid": ns.create(o.config_map("operator"))["metadata"]["uid"]}
    ns.create(o.secret("db", a="1"))

    def desired(name, annotations=None):
        obj = o.workload(name, o.env_from("db"), kind="StatefulSet", annotations=annotations)
        obj["metadata"]["ownerReferences"] = [owner]
        return obj

    ns.create(desired("silent"), desired("asks", o.ours(enabled="true")))
    ns.set_secret("db", a="2")
    ns.expect("StatefulSet", asks=1, silent=0)
    assert ns.record("silent", "StatefulSet") is None

    # The operator writes its own idea of the object, again and again.
    before = ns.get("asks", "StatefulSet")
    versions = {
        ns.replace(desired("asks", o.ours(enabled="true")))["metadata"]["resourceVersion"]
        for _ in range(3)
    }
    assert (len(versions), ns.warnings) == (1, [])
    assert ns.stamp("asks", "StatefulSet") == o.stamp_of(before)
    ns.expect("StatefulSet", asks=1)


def test_restamp_does_not_manage_itself(ns):
    own = o.workload("restamp", o.env_from("db"), annotations=o.ours(enabled="true"))
    own["metadata"]["labels"] = {"app.kubernetes.io/name": "restamp"}
    ns.create(o.secret("db", a="1"), own)
    ns.barrier()
    assert ns.record("restamp") is None


def test_a_workload_that_watches_nothing_gets_no_stamp(ns):
    ns.create(o.workload("web"))
    assert (ns.stamp("web"), ns.record("web")["sources"]) == (None, {})


def test_a_create_keeps_the_stamp_it_brings_and_not_the_record(ns):
    restored = o.workload("web", o.env_from("db"), annotations={o.RECORD: '{"v":99}'})
    o.template_of(restored)["metadata"]["annotations"] = {o.STAMP: "from-a-backup"}
    ns.create(o.secret("db", a="1"), restored)
    assert (ns.stamp("web"), ns.watched("web")) == ("from-a-backup", {"Secret/db"})
    ns.expect(web=0)


def test_a_workload_with_too_many_sources_is_admitted_as_it_is(ns):
    fragments = [o.env_from(f"s{number}", optional=True) for number in range(1001)]
    created = ns.create(o.workload("web", *fragments, replicas=0))
    assert "1001 sources and the limit is 1000" in ns.warnings[0]
    assert (o.stamp_of(created), o.record_of(created)) == (None, None)
    ns.wait_event("web", "TooManySources")


def test_a_workload_whose_annotations_are_nearly_full_is_admitted(ns):
    ns.create(o.secret("db", a="1"))
    full = {"filler": "x" * (256 * 1024 - 40)}
    created = ns.create(o.workload("web", o.env_from("db"), kind="CronJob", annotations=full))
    assert "256 KiB" in ns.warnings[0]
    assert (o.stamp_of(created), o.record_of(created)) == (None, None)
    assert "256 KiB" in ns.wait_event("web", "TouchFailed")[0]


@pytest.mark.parametrize("mode", ["annotated", "false", None])
def test_a_setting_on_an_unmanaged_workload_says_how_to_opt_in(restamp, new_namespace, plane, mode):
    ns = new_namespace(mode=mode)
    ns.create(o.workload("plain"))
    ns.create(o.workload("web", annotations=o.ours(hold="true"), replicas=0))
    assert ["to opt in" in warning for warning in ns.warnings] == [True] * bool(mode)

    def said(command):
        done = restamp_main(command, "deploy", "-n", ns.name, f"--kubeconfig={plane.kubeconfig}")
        return done.stdout + done.stderr

    for command in ("status", "explain"):
        assert said(command).count("nothing heeds restamp.dev/hold; to opt in") == 1
    ns.label("annotated")
    ns.annotate("web", o.ours(enabled="true"))
    assert "opt in" not in said("status") + said("explain")
    ns.patch("plain", {"metadata": {"labels": o.ours(hold="true")}})
    assert 'deployment/plain: "restamp.dev/hold" has no effect as a label' in said("status")
