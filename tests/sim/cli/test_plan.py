"""`plan` says what the watcher then does, also where a file changes what is watched."""

import json

import pytest

from restamp.cli.manifests.loading import Manifest
from restamp.cli.plan.query import plan, plan_rotation
from restamp.errors import ApiError
from tests.support import objects as o
from tests.support.changes import objects_of, random_change

SEARCH = {"reloader.stakater.com/search": "true"}
MATCH = {"reloader.stakater.com/match": "true"}
NO_MATCH = {"reloader.stakater.com/match": "false"}
IGNORE = {"reloader.stakater.com/ignore": "true"}
ONLY_ANNOTATED = o.ours(enabled="only-annotated")


@pytest.mark.parametrize(
    ("asks", "before", "after", "password", "effect"),
    [
        ({}, {}, IGNORE, "1", None),
        ({}, {}, IGNORE | o.ours(ignore="false"), "1", "roll"),
        ({}, IGNORE, {}, "1", None),
        ({}, o.ours(ignore="true"), o.ours(ignore="false"), "1", None),
        (SEARCH, MATCH, NO_MATCH, "1", None),
        (SEARCH, MATCH, {}, "1", "roll"),
        (SEARCH, {}, MATCH, "1", "roll"),
        (SEARCH, {}, MATCH, "0", None),
        (ONLY_ANNOTATED, {}, o.ours(trigger="true"), "1", "roll"),
        (ONLY_ANNOTATED, o.ours(trigger="true"), o.ours(trigger="false"), "1", None),
        (o.ours(extra_secrets="d*"), {}, IGNORE, "1", None),
    ],
)
def test_a_file_that_changes_a_sources_annotations(sim, asks, before, after, password, effect):
    sim.start()
    sim.label("annotated" if asks else "true")
    sim.create(o.secret("db", before, password="0"))
    sim.create(o.workload("web", o.env_from("db"), annotations=asks))
    sim.pass_time("3s")
    file = o.secret("db", after, password=password)
    assert sim.cli.plan(file).get("web") == effect
    sim.patch("db", file, "Secret")
    sim.pass_time("3s")
    assert sim.rollouts("web") == (effect == "roll")


def test_the_end_of_a_short_gap_in_watching_may_roll(sim):
    sim.start()
    sim.create(o.secret("db", password="0"), o.workload("web", o.env_from("db")))
    sim.annotate("db", o.ours(ignore="true"), "Secret")
    sim.pass_time("3s")
    file = o.secret("db", o.ours(ignore="false"), password="1")
    assert sim.cli.plan(file) == {"web": "may-roll"}
    sim.patch("db", file, "Secret")
    sim.pass_time("3s")
    assert sim.rollouts("web") == 1


LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
HOLD, OFF = o.ours(hold="true"), o.ours(enabled="false")
ON_DELETE = {"kind": "StatefulSet", "updateStrategy": {"type": "OnDelete"}}


def apply(sim, *objects):
    """The stand-in has no apply. With no other writer, a replace comes to the same."""
    for obj in objects:
        annotations = o.annotations_of(obj) | {LAST_APPLIED: json.dumps(obj)}
        obj = obj | {"metadata": obj["metadata"] | {"annotations": annotations}}
        write = sim.replace if sim.get(obj["metadata"]["name"], obj["kind"]) else sim.create
        try:
            write(obj)
        except ApiError:  # a recording touch for the source came between its read and its write
            write(obj)
    sim.pass_time("3s")


def db(value="0", annotations=None, name="db"):
    return o.config_map(name, annotations, a=value, b="0")


def web(annotations=None, source="db", key=None, **more):
    use = o.env(source, key, "configMap") if key else o.env_from(source, "configMap")
    return o.workload("web", use, annotations=annotations, **more)


def template(sim, kind="Deployment", name="web"):
    return o.template_of(sim.get(name, kind))


RENAMED = o.config_map("db", c="0")
PULL_REQUESTS = {
    "nothing": ([web()], [db(), web()], None, ""),
    "only replicas": ([web()], [web(replicas=3)], None, ""),
    "a hashed name": ([web()], [db("1", name="db-2"), web(source="db-2")], "roll", "template"),
    "a misspelt name": ([web()], [db("1", name="db-2"), web(source="db-3")], "blocked", "db-3"),
    "a key renamed in both": ([web(key="a")], [RENAMED, web(key="c")], "roll", "template"),
    "a key renamed in one": ([web(key="a")], [RENAMED, web(key="a")], "blocked", "lack a key"),
    "an image alone": ([web()], [web(image="app:2")], "roll", "its pod template changes"),
    "an unmanaged image": ([web(OFF)], [web(OFF, image="app:2")], "roll", "template"),
    "an image and a hold": ([web(HOLD)], [db("1"), web(HOLD, image="app:2")], "roll", "its hold"),
    "the workload first": ([web()], [web(image="app:2"), db("1")], "roll", "may roll twice"),
    "OnDelete": ([web(**ON_DELETE)], [db("1")], "stamped-not-rolled", "OnDelete"),
    "a new pause": ([web()], [db("1"), web(paused=True)], "stamped-not-rolled", "paused"),
    "a new hold": ([web()], [db("1"), web(HOLD)], "held", "restamp.dev/hold"),
    "a hold that goes": ([web(HOLD)], [db("1"), web()], "roll", ""),
    "a hold that goes later": ([web(HOLD), db("1")], [web()], "roll", "an earlier change"),
    "a hold that stays": ([web(HOLD), db("1")], [db("1"), web(HOLD, replicas=2)], None, ""),
    "a source's hold that goes": ([web(), db("1", HOLD)], [db("1")], "roll", "an earlier change"),
    "observing": ([web()], [db("1"), web(o.ours(observe="true"))], "would-roll", "observes"),
    "opting out": ([web()], [db("1"), web(OFF)], "opts-out", "keep the old ConfigMap/db"),
    "opting in": ([web(OFF)], [db("1"), web()], "opts-in", "keep the old ConfigMap/db"),
    "an exclusion": ([web()], [db("1"), web(o.ours(exclude_configmaps="db"))], None, ""),
    "a late key list": ([web()], [db("1"), web(o.ours(include_configmaps="db[b]"))], "roll", ""),
}


@pytest.mark.parametrize("name", PULL_REQUESTS)
def test_a_pull_request(sim, name):
    history, files, effect, detail = PULL_REQUESTS[name]
    sim.start()
    for obj in (db(), *history):
        apply(sim, obj)
    kind = history[0]["kind"]
    before = template(sim, kind)
    assert sim.cli.plan(*files).get("web") == effect
    assert detail in sim.cli.plan(*files, field="detail").get("web", "")
    apply(sim, *files)
    if effect != "blocked":
        assert (template(sim, kind) != before) == (effect in ("roll", "stamped-not-rolled"))


@pytest.mark.parametrize("seed", range(3))
def test_random_pull_requests_one_after_another(sim, seed):
    """The second finds changes that still wait, and records that the first has left."""
    sim.start()
    for name in (f"w{n}" for n in range(12)):
        first, second = random_change(f"{seed} {name}")
        same = {field: first[field] for field in ("kind", "source")}
        third = random_change(f"{seed} {name} again")[1] | same
        apply(sim, *objects_of(name, first))
        for side in (second, second | {"settings": "", "source_settings": ""}, third):
            files = objects_of(name, side)
            before, effect = template(sim, files[1]["kind"], name), sim.cli.plan(*files).get(name)
            apply(sim, *files)
            has_rolled = template(sim, files[1]["kind"], name) != before
            if effect not in ("may-roll", "blocked", "stamped-not-rolled"):
                assert has_rolled == (effect == "roll"), (effect, first, second, side)


def test_the_servers_settings_count_for_a_workload_in_the_files(sim):
    sim.start(workload_default="hold=true")
    apply(sim, db(), web(o.ours(hold="false")))
    assert sim.cli.plan(db("1"), web(o.ours(hold="false"))) == {"web": "roll"}
    assert sim.cli.plan(db("1"), web()) == {"web": "held"}


@pytest.mark.parametrize(("allowed", "effect"), [(True, "roll"), (False, "stamped-not-rolled")])
def test_eviction_reaches_the_pods_where_it_is_allowed(sim, allowed, effect):
    sim.start(evict_pods=allowed)
    apply(sim, db(), web(**ON_DELETE))
    assert sim.cli.plan(db("1"), web(o.ours(strategy="evict"), **ON_DELETE)) == {"web": effect}


def test_a_new_workload_is_judged_with_the_sources_beside_it(sim):
    sim.start()
    assert sim.cli.plan(db(), web()) == {"web": "created"}
    assert sim.cli.plan(db(), web(key="c")) == sim.cli.plan(web()) == {"web": "blocked"}


def test_an_encrypted_secret_may_roll_the_consumers_of_its_keys(sim):
    sim.start()
    consumers = (o.workload(f"by-{key}", o.env("db", key)) for key in "ab")
    sim.create(o.secret("db", a="0", b="0"), *consumers)
    encrypted = o.secret("db", a="ENC[AES256_GCM,data:x,iv:y,tag:z,type:str]", b="0")
    assert sim.cli.plan(encrypted) == {"by-a": "may-roll"}


def test_a_rotation_reaches_through_a_template_only_by_the_keys_that_it_reads(sim):
    sim.start()
    sim.create(
        o.secret("db", a="0", b="0"), o.config_template("conf", {"f": "x"}, o.env("db", "a"))
    )
    sim.pass_time("3s")
    sim.create(o.workload("web", o.env_from("conf")))

    def effects(key):
        found = sim.cli.query(lambda reader, _: plan_rotation(reader, "Secret", "db", [key]))
        return [change.effect for _, change in found.changes]

    assert (effects("a"), effects("b")) == (["may-roll"], [])


def test_a_consumer_with_a_new_template_does_not_wait_for_its_stage(sim):
    sim.start()
    consumers = [o.workload(name, o.env_from("db", "configMap")) for name in "ab"]
    stages = o.ours(stages="1, 100%")
    apply(sim, db("0", stages), web(), *consumers)
    first = o.workload("b", o.env_from("db", "configMap"), annotations=o.ours(order="-1"))
    assert sim.cli.plan(db("1", stages), first, web(image="app:2"), field="stage") == {
        "b": 1,
        "a": 2,
        "web": None,
    }


def test_a_rollouts_annotations_count_for_the_deployment_that_it_runs(sim):
    sim.start()

    def rollout(annotations=None):
        reference = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
        obj = o.workload("canary", kind="Rollout", annotations=annotations)
        return obj | {"spec": {"workloadRef": reference}}

    apply(sim, db(), web(replicas=0), rollout())
    assert sim.cli.plan(db("1"), web(replicas=0), rollout()) == {"web": "roll"}
    assert sim.cli.plan(db("1"), rollout(HOLD)) == {"web": "held"}
    apply(sim, db("1"), rollout(HOLD))
    assert sim.reasons("web")[-1] == "Held"


def test_the_end_of_the_installations_freeze_rolls_what_waits_in_any_namespace(sim):
    sim.start()
    own = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "restamp-system"}}
    apply(sim, db(), web())
    sim.annotate("restamp-system", o.ours(freeze="true"), "Namespace")
    apply(sim, db("1"))
    thawed = own | {"metadata": own["metadata"] | {"annotations": o.ours(freeze="false")}}

    async def everywhere(reader, _):
        reader.namespace = ""
        return await plan(reader, [Manifest("file", "shop", thawed)])

    assert [found.effect for _, found in sim.cli.query(everywhere).changes] == ["roll"]
    sim.patch("restamp-system", thawed, "Namespace")
    sim.pass_time("3s")
    assert sim.rollouts("web") == 1


def test_a_shared_source_points_to_the_other_namespaces(sim):
    sim.start()
    for annotations, is_noted in (({}, False), (o.ours(allow_namespaces="*"), True)):
        sim.cli.plan(db("1", annotations))
        assert any("-A shows them" in note for note in sim.cli.notes) == is_noted
