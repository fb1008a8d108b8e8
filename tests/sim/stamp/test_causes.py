"""Which keys a rollout is put down to, and what `history` and `explain pod/NAME` make of it."""

import json
import random

import pytest

from restamp.cli.explain.cluster import explain_pods, pod_data
from restamp.cli.history import caused_revisions, rolled_within
from tests.sim.features.snapshots.stories import pin_for_a_bad_config_map
from tests.sim.harness.members import Members, run
from tests.sim.harness.playing import add_revision, report_healthy
from tests.support import objects as o

ALL, ONE = o.env_from("db"), o.env("db", "a")


def begin(sim, reads=ALL, annotations=None, kind="Deployment", **settings):
    replica = sim.start()
    own = o.ours(**settings) | (annotations or {})
    sim.create(
        o.secret("db", a="0", b="0", c="0"), o.workload("web", reads, annotations=own, kind=kind)
    )
    if kind == "Deployment":
        report_healthy(sim, "web")
    sim.pass_time("3s")
    return replica


def write(sim, *edits, then="3s"):
    for data in edits:
        sim.set_secret("db", **data)
        sim.pass_time(then)


def said(sim):
    return [m.removeprefix("Secret/db changed") for m in sim.events("web", "ConfigChanged")]


def rolled(sim, seconds, *words):
    found = sim.cli.query(lambda reader, wanted: rolled_within(reader, wanted, seconds), *words)
    return [(item.name, item.message) for item in found]


def explain(sim, pod):
    (report,) = sim.cli.query(lambda reader, _: explain_pods(reader, pod))
    return pod_data(report)


@pytest.mark.parametrize(
    ("settings", "edits", "details"),
    [
        ({}, [{"a": "1"}], " (key a)"),
        ({}, [{"a": None, "z": "1"}], " (keys a, z)"),
        ({}, [{"a": "1"}, {"b": "1"}, {"a": "2"}], " (keys a, b)"),
        ({}, [{"a": "1", "b": "1"}, {"a": "0"}], " (key b)"),
        ({}, [dict.fromkeys("abcdefg", "1")], " (keys a, b, c, d, e, and 2 more)"),
        ({}, [{"k" * 253: "1"}], f" (key {'k' * 61}...)"),
        # More than the cache keeps.
        ({}, [{"a": "1"}, *({"b": str(n)} for n in range(1, 13))], ""),
        ({}, [{f"k{n}": "1" for n in range(65)}], ""),
        ({"exclude_secrets": "db[b]"}, [{"a": "1", "b": "1"}], " (key a)"),
        ({"include_secrets": "db[a*]"}, [{"a2": "1", "b": "1"}], " (key a2)"),
        ({"include_secrets": "db[a*]"}, [{"a2": "1"}, {"b": "1"}, {"a3": "1"}], " (keys a2, a3)"),
        ({"include_secrets": "db[a*,b]"}, [{"a": None}], " (key a)"),
        ({"snapshot": "all"}, [{"c": "1"}], " (key c)"),
    ],
)
def test_the_keys_are_those_that_differ_from_what_the_pods_had(sim, settings, edits, details):
    begin(sim, hold="true", **settings)
    write(sim, *edits)
    sim.annotate("web", o.ours(hold=None))
    sim.pass_time("3s")
    assert said(sim) == [details]


@pytest.mark.parametrize(("listed", "watched"), [("db", "abcz"), ("db[a*,b*,z*]", "abz")])
def test_after_random_edits_and_restarts_the_keys_are_right_or_left_out(sim, listed, watched):
    replica, chance, named = begin(sim, hold="true", include_secrets=listed), random.Random(0), 0
    for _ in range(20):
        before, count = sim.secret("db"), sim.rollouts("web")
        for _ in range(chance.randint(1, 4)):
            data = {key: chance.choice(["0", "1", None]) for key in chance.sample("abcz", 2)}
            write(sim, data, then=chance.choice(["1ms", "1s"]))
            if chance.random() < 0.1:
                replica = sim.restart(replica)
                sim.pass_time("3s")
        sim.pass_time("3s")
        sim.cli.roll("deploy/web")
        if sim.rollouts("web") > count:
            keys = [item["key"] for item in sim.cli.status()["web"]["lastRollout"]["keys"]]
            after = sim.secret("db")
            assert keys in ([], [key for key in watched if before.get(key) != after.get(key)])
            named += bool(keys)
    assert named >= 10


def test_each_rollout_has_its_own_keys_and_no_unwatched_one(sim):
    begin(sim, include_secrets="db[a,b]")
    write(sim, {"c": "1"}, {"a": "hunter2"}, {"b": "1", "c": "2"})
    assert said(sim) == [" (key a)", " (key b)"]
    assert sim.cli.status()["web"]["lastRollout"]["keys"] == [
        {"source": "Secret/db", "key": "b", "manager": None}
    ]
    assert "Secret/db changed (key a)" in str(sim.logs)
    assert "hunter2" not in json.dumps([sim.get("web"), sim.all("Event"), str(sim.logs)])


@pytest.mark.parametrize(("reads", "details"), [(ALL, " (keys a, b)"), (ONE, " (key a)")])
def test_the_keys_are_known_after_a_restart_also_of_an_edit_while_it_was_down(sim, reads, details):
    replica = begin(sim, reads, hold="true")
    replica.stop()
    write(sim, {"a": "1"})
    sim.start()
    sim.pass_time("3s")
    write(sim, {"b": "1"})
    sim.annotate("web", o.ours(hold=None))
    sim.pass_time("3s")
    assert said(sim) == [details]


def test_the_next_leader_knows_the_keys_too(sim):
    first = begin(sim, hold="true")
    sim.start()
    sim.pass_time("3s")
    write(sim, {"b": "1"})
    first.kill()
    sim.annotate("web", o.ours(hold=None))
    sim.pass_time("30s")
    assert said(sim) == [" (key b)"]


def test_another_namespaces_keys_are_not_told(sim):
    sim.start()
    shared = sim.new_namespace("shared")
    shared.create(o.secret("ca", o.ours(allow_namespaces="*"), private="0"))
    extra = o.ours(extra_secrets="shared/ca")
    sim.create(o.secret("db", a="0"), o.workload("web", ALL, annotations=extra))
    sim.pass_time("3s")
    shared.set_secret("ca", private="1")
    write(sim, {"a": "1"})
    assert said(sim) == ["Secret/shared/ca, Secret/db changed (Secret/db: key a)"]
    assert "private" not in json.dumps([sim.get("web"), sim.all("Event")])


def test_history_tells_config_rollouts_from_the_users_revisions(sim):
    begin(sim, annotations={o.CAUSE: "release 7"})
    add_revision(sim, "web", 1)
    write(sim, {"a": "1"})
    add_revision(sim, "web", 2)
    with sim.block_webhook():
        sim.set_image("web", "app:2")
    add_revision(sim, "web", 3)
    sim.set_secret("db", b="1")
    sim.set_image("web", "app:3")
    add_revision(sim, "web", 4)
    revisions = sim.cli.query(caused_revisions, "deploy/web")
    assert [(r.cause, r.rollout and r.rollout.details) for r in revisions] == [
        ("release 7", None),
        ("restamp: Secret/db changed", "key a"),
        *[("release 7", None)] * 2,
    ]


def test_a_paused_workloads_revision_shows_its_image_too(sim):
    begin(sim)
    add_revision(sim, "web", 1)
    sim.patch("web", {"spec": {"paused": True}})
    sim.set_secret("db", b="1")
    sim.set_image("web", "app:2")
    add_revision(sim, "web", 2)
    last = sim.cli.query(caused_revisions, "deploy/web")[-1]
    assert last.cause == "image app:1 to app:2, restamp: Secret/db changed"


def test_since_lists_each_rollout_once_and_outlasts_the_events(sim):
    begin(sim)
    sim.create(o.workload("api", ONE))
    for number, key in enumerate("abc", 1):
        write(sim, {key: "1"}, then="1m")
        add_revision(sim, "web", number)
    web = [("web", f"Secret/db changed (key {key})") for key in "abc"]
    assert rolled(sim, 3600) == [("api", "Secret/db changed (key a)"), *web]
    for name in sim.names("Event"):
        sim.delete(name, "Event")
    assert (rolled(sim, 3600, "deploy/web"), sim.cli.notes) == (web, {})
    assert (rolled(sim, 150), rolled(sim, 30)) == (web[1:], [])
    sim.delete("web-2", "ReplicaSet")
    assert rolled(sim, 3600, "deploy/web") == web
    sim.leader.kill()
    sim.delete("deployment-web", "WorkloadStatus")
    assert rolled(sim, 3600, "deploy/web") == [("web", "Secret/db changed")] * 2
    assert "earlier rollouts of deployment/web are no longer on record" in str(sim.cli.notes)


def test_since_has_what_only_an_event_tells(sim):
    begin(sim, kind="CronJob")
    write(sim, {"a": "1"}, {"b": "1"})
    both = [("web", f"Secret/db changed (key {key})") for key in "ab"]
    assert (rolled(sim, 60), rolled(sim, 60, "deploy")) == (both, [])
    sim.delete("web", "CronJob")
    assert rolled(sim, 60) == both


def test_since_has_more_than_the_last_ten_while_their_events_last(sim):
    begin(sim)
    write(sim, *({"a": str(number)} for number in range(1, 13)), then="3m")
    assert rolled(sim, 3600) == [("web", "Secret/db changed (key a)")] * 12
    for name in sim.names("Event"):
        sim.delete(name, "Event")
    assert len(rolled(sim, 3600)) == 10
    assert "earlier rollouts of deployment/web are no longer on record" in str(sim.cli.notes)


def test_a_rollback_is_listed_and_explains_its_pods(sim):
    pin_for_a_bad_config_map(sim)
    assert [message for _, message in rolled(sim, 60)] == [
        "ConfigMap/conf changed (key a)",
        "rolled back after a failure",
    ]
    template = o.template_of(sim.get("web"))
    metadata = o.pod_metadata(sim.get("web"), "1") | {"name": "web-1-a"}
    sim.create({"kind": "Pod", "metadata": metadata, "spec": template["spec"]})
    assert explain(sim, "web-1-a")["madeBy"] == "rollback"


@pytest.mark.parametrize("is_operators", [False, True])
def test_an_eviction_explains_the_pod_that_followed_it(sim, is_operators):
    sim.start(evict_pods=True)
    sim.create(o.secret("db", password="0"))
    pg = Members(sim, "pg", 2, is_operators=is_operators)
    assert explain(sim, "pg-0")["madeBy"] != "eviction"
    sim.set_secret("db", password="1")
    run(sim, 15, pg)
    found = explain(sim, "pg-0")
    assert (found["madeBy"], found["owner"].partition("/")[2]) == ("eviction", "pg")
    assert "pod/pg-0 evicted" in found["detail"]
    assert "password" in str(found["configRollout"] or found["detail"])
    assert rolled(sim, 60) == [("pg", "Secret/db changed (key password)")]
