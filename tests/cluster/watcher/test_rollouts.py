"""What rolls, and what does not."""

import base64
import json

import pytest

from restamp.demo.processes import wait_for
from tests.support import objects as o
from tests.support.api import metric

ITEM_A = [{"key": "a", "path": "conf/a.txt"}]
ITEMS = [*ITEM_A, {"key": "b", "path": "b.txt"}]


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet", "CronJob"])
def test_a_changed_secret_rolls_exactly_its_consumers(ns, kind):
    ns.create(o.secret("db", password="old"), o.secret("other", password="old"))
    created = ns.create(o.workload("web", o.env_from("db"), kind=kind))
    ns.create(o.workload("neighbour", o.env_from("other"), kind=kind))
    assert o.stamp_of(created)
    ns.expect(kind, web=0)

    ns.set_secret("db", password="new")

    ns.expect(kind, web=1, neighbour=0)
    assert ns.causes("web") == ["Secret/db changed"]
    assert ns.events("neighbour", "ConfigChanged") == []


@pytest.mark.parametrize("kind", ["secret", "configMap"])
def test_every_reference_form_counts_at_key_level(ns, kind):
    only_a = {
        "env": o.env("s", "a", kind),
        "init-env": o.init(o.env("s", "a", kind)),
        "items": o.volume("s", kind, items=ITEM_A),
        "projected-items": o.projected("s", kind, items=ITEM_A),
        "sub-path": o.volume("s", kind, [{"subPath": "a"}]),
        "projected-sub-path": o.projected("s", kind, [{"subPath": "a"}]),
        "sub-path-of-items": o.volume("s", kind, [{"subPath": "conf"}], items=ITEMS),
    }
    whole = {
        "env-from": o.env_from("s", kind),
        "init-env-from": o.init(o.env_from("s", kind)),
        "sidecar": o.init(o.env_from("s", kind), restartPolicy="Always"),
        "volume": o.volume("s", kind),
        "projected": o.projected("s", kind),
        "sub-path-and-whole": o.volume("s", kind, [{"subPath": "a"}, {}]),
        "sub-path-expr": o.volume("s", kind, [{"subPathExpr": "$(FILE)"}]),
    }
    csi = {"driver": "example.com", "nodePublishSecretRef": {"name": "s"}}
    never = {
        "pull-secret": {"imagePullSecrets": [{"name": "s"}]},
        "driver": {"volumes": [{"name": "v", "csi": csi}]},
    }
    build, edit = (
        (o.secret, ns.set_secret) if kind == "secret" else (o.config_map, ns.set_config_map)
    )
    ns.create(build("s", a="1", b="1"))
    ns.create(*(o.workload(n, ref, replicas=0) for n, ref in (only_a | whole | never).items()))

    edit("s", b="2")
    ns.expect(**dict.fromkeys(whole, 1), **dict.fromkeys(only_a | never, 0))
    edit("s", a="2")
    ns.expect(**dict.fromkeys(whole, 2), **dict.fromkeys(only_a, 1), **dict.fromkeys(never, 0))


def test_binary_data_counts_and_metadata_does_not(ns):
    ns.create(o.config_map("c"), o.workload("web", o.volume("c", "configMap")))
    ns.patch("c", {"metadata": {"labels": {"a": "b"}, "annotations": {"a": "b"}}}, "ConfigMap")
    ns.expect(web=0)
    ns.patch("c", {"binaryData": {"blob": base64.b64encode(b"\xff\0").decode()}}, "ConfigMap")
    ns.expect(web=1)


def test_content_that_concatenates_alike_is_a_change(ns):
    ns.create(o.config_map("c", a="1;b=2"), o.workload("web", o.env_from("c", "configMap")))
    ns.set_config_map("c", a="1", b="2")
    ns.expect(web=1)


def test_going_back_to_earlier_content_makes_a_new_replica_set(ns):
    ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db")))
    for count, value in enumerate("21", 1):
        ns.set_secret("db", a=value)
        ns.wait_rollouts("web", count)
    assert len(ns.all("ReplicaSet", labelSelector="app=web")) == 3


def test_an_optional_source_or_key_that_comes_or_goes_is_a_change(ns):
    ns.create(o.secret("there", other="1"))
    ns.create(o.workload("source", o.env_from("late", optional=True)))
    assert ns.warnings == []
    ns.create(o.workload("key", o.env("there", "late", optional=True)))

    ns.create(o.secret("late", a="1"))
    ns.set_secret("there", late="")
    ns.expect(source=1, key=1)

    ns.delete("late", "Secret")
    ns.patch("there", {"data": {"late": None}}, "Secret")
    ns.expect(source=2, key=2)


@pytest.mark.parametrize(("again", "rollouts"), [("old", 0), ("new", 1)])
def test_a_recreated_secret_rolls_only_if_it_differs(ns, restamp, again, rollouts):
    ns.create(o.secret("db", a="old"), o.workload("web", o.env_from("db")))
    ns.delete("db", "Secret")
    assert "Secret/db is missing" in ns.wait_event("web", "SourceMissing")[0]
    assert metric(restamp, "restamp_stale_workloads", reason="SourceMissing") == 1
    ns.expect(web=0)

    ns.create(o.secret("db", a=again))

    ns.expect(web=rollouts)
    assert metric(restamp, "restamp_stale_workloads", reason="SourceMissing") == 0
    assert ns.wait_event("web", "Resolved") == [
        "it no longer waits for a missing source or key; there is nothing to do"
    ]


def test_a_change_waits_while_another_required_key_is_missing(ns):
    ns.create(o.secret("db", a="1"), o.secret("tls", crt="1", other="1"))
    ns.create(o.workload("web", o.env_from("db"), o.env("tls", "crt")))
    ns.patch("tls", {"data": {"crt": None}}, "Secret")
    assert "key crt of Secret/tls" in ns.wait_event("web", "SourceMissing")[0]
    ns.set_secret("db", a="2")
    ns.expect(web=0)
    ns.set_secret("tls", crt="1")
    ns.expect(web=1)


def test_a_source_that_arrives_after_its_workload_rolls_nothing(ns):
    for _ in range(2):  # the second time, a namesake has been deleted before
        ns.create(o.workload("web", o.env_from("db")))
        assert ns.warnings == [
            "restamp: Secret/db is missing, so new pods cannot start until it exists"
        ]
        ns.create(o.secret("db", a="1"))
        wait_for(lambda: ns.record("web")["sources"]["Secret/db"] != "awaited", "the arrival")
        ns.expect(web=0)
        ns.set_secret("db", a="2")
        ns.expect(web=1)
        born = ns.get("db", "Secret")["metadata"]["creationTimestamp"]
        ns.delete("web")
        ns.delete("db", "Secret")
        probe = o.config_map("clock")
        wait_for(
            lambda born=born, probe=probe: (
                ns.create(probe, dryRun="All")["metadata"]["creationTimestamp"] > born
            ),
            "the API server's next second",
        )


@pytest.mark.parametrize("edits", [0, 1])
def test_a_source_that_arrived_unseen_rolls_only_if_it_changed_too(start, space, edits):
    replica = start()
    space.create(o.workload("web", o.env_from("db")))
    wait_for(lambda: metric(replica, "restamp_leader"), "restamp to lead")
    replica.process.stop()
    space.create(o.secret("db", a="1"))
    if edits:
        space.set_secret("db", a="2")
    replica.launch()
    wait_for(lambda: space.record("web")["sources"]["Secret/db"] != "awaited", "the record")
    space.expect(web=edits)


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet"])
def test_history_shows_the_cause_and_an_image_change_does_not_inherit_it(ns, kind):
    ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db"), kind=kind))
    ns.set_secret("db", a="2")
    ns.wait_rollouts("web", 1, kind)
    ns.set_image("web", "app:2", kind)
    ns.wait_rollouts("web", 2, kind)
    rows = ns.kubectl("rollout", "history", f"{kind}/web").stdout.strip().splitlines()[2:]
    assert [row.split(None, 1)[1] for row in rows] == [
        "<none>",
        "restamp: Secret/db changed",
        "<none>",
    ]


def test_a_users_own_change_cause_stays(ns):
    mine = {o.CAUSE: "release 7"}
    ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db"), annotations=mine))
    ns.set_secret("db", a="2")
    ns.expect(web=1)
    assert o.annotations_of(ns.get("web"))[o.CAUSE] == "release 7"


def test_a_cron_job_is_stamped_and_not_run(ns):
    ns.create(o.config_map("c", a="1"))
    for name, suspend in (("active", False), ("suspended", True)):
        ns.create(o.workload(name, o.env_from("c", "configMap"), kind="CronJob", suspend=suspend))
    ns.set_config_map("c", a="2")
    ns.expect("CronJob", active=1, suspended=1)
    assert ns.all("Job") == []


def test_users_objects_stay_theirs_and_no_value_gets_out(ns, restamp):
    values = ["hunter2-first-value", "hunter2-second-value"]
    ns.kubectl("apply", "-f-", objects=[o.secret("db", a=values[0])])
    ns.create(o.workload("web", o.env_from("db"), o.env("db", "a")))
    written = ns.set_secret("db", a=values[1])
    ns.expect(web=1)

    assert ns.get("db", "Secret") == written
    metadata = ns.get("web")["metadata"]
    assert not metadata.keys() & {"finalizers", "ownerReferences"}
    assert "restamp" not in json.dumps([entry["manager"] for entry in metadata["managedFields"]])
    seen = json.dumps([ns.all(kind) for kind in ("Deployment", "ReplicaSet", "Event")])
    seen += restamp.log.read_text()
    for value in values:
        assert value not in seen
        assert base64.b64encode(value.encode()).decode() not in seen


def test_a_key_that_is_used_before_it_exists_and_then_edited_unseen_is_not_missed(start, space):
    replica = start()
    space.create(o.secret("db", a="1"), o.workload("web", o.env("db", "a")))
    space.wait_rollouts("web", 0)
    space.replace(o.workload("web", o.env("db", "a"), o.env("db", "b")))
    replica.process.stop()
    space.set_secret("db", b="the blocked pods start on this")
    space.set_secret("db", b="real")
    replica.launch()
    space.expect(web=2)
