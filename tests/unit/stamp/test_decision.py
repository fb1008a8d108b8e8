"""Rows of the admission decision that depend on the kind, the owner or a saved object."""

import copy
import json

import jsonpatch
import pytest

from restamp.model.kind import Phase, Progress
from restamp.model.options import SourceOptions
from restamp.model.workload import read_workload
from restamp.stamp.state import NO_STATE
from restamp.stamp.stored import record_of, unsealed
from restamp.watcher.evaluate import evaluate
from restamp.watcher.replacements import as_seen, with_replacement
from tests.support import objects as o
from tests.support.pure import INSTALL, KEY, NOW, admit, kind_named, observation_of, secret_id

FIRST, SECOND = {"db": {"a": "1"}}, {"db": {"a": "2"}}
HEALTHY = {"observedGeneration": "1", "phase": "Healthy", "stableRS": "a", "currentPodHash": "a"}


def stored(old, new, secrets, manager="apply", now=NOW):
    return jsonpatch.apply_patch(
        new, admit(old, new, secrets, manager, now=now, kind=kind_named(new["kind"])).patch
    )


def web(kind="Deployment", **more):
    obj = o.workload("web", o.env_from("db"), kind=kind, **more)
    obj["metadata"]["generation"] = 1
    return obj


def with_image(obj, image):
    obj = copy.deepcopy(obj)
    o.template_of(obj)["spec"]["containers"][0]["image"] = image
    return obj


@pytest.mark.parametrize("image", ["app:1", "app:2"])
def test_an_owned_workload_takes_the_stamp_that_its_owner_copies_to_it(image):
    def child(stamp, image):
        obj = web(image=image)
        obj["metadata"]["ownerReferences"] = [{"controller": True}]
        o.template_of(obj)["metadata"]["annotations"] = {o.STAMP: stamp} if stamp else {}
        return obj

    old = stored(None, child("first", "app:1"), FIRST)
    assert o.stamp_of(stored(old, child("second", image), SECOND)) == "second"
    assert o.stamp_of(stored(old, child(None, "app:1"), SECOND)) == "first"


@pytest.mark.parametrize(("secrets", "restarts"), [(FIRST, False), (SECOND, True)])
def test_a_secret_that_comes_with_an_image_restarts_the_stable_pods(secrets, restarts):
    rollout = web("Rollout", annotations={"reloader.stakater.com/rollout-strategy": "restart"})
    old = stored(None, rollout, FIRST)
    assert ("restartAt" in stored(old, with_image(old, "app:2"), secrets)["spec"]) == restarts


def test_reverting_an_adopted_rollouts_image_gives_the_stable_template():
    adopted = stored(web("Rollout"), web("Rollout"), FIRST, "restamp")
    canary = stored(adopted, with_image(adopted, "app:2"), FIRST)
    assert o.template_of(stored(canary, with_image(canary, "app:1"), FIRST)) == o.template_of(
        adopted
    )


@pytest.mark.parametrize(
    ("status", "then_image", "is_held"),
    [
        (HEALTHY, "app:1", False),
        (HEALTHY, "app:2", True),
        (HEALTHY | {"currentPodHash": "b"}, "app:1", True),
    ],
)
def test_the_canary_guard_lets_a_fix_through_if_only_config_differs(status, then_image, is_held):
    old = stored(None, web("Rollout"), FIRST) | {"status": status}
    rolled = stored(old, old, SECOND, "restamp-roll")
    last = stored(rolled, with_image(rolled, then_image), SECOND)
    state = NO_STATE
    for obj in (old, rolled, last):
        workload = read_workload(kind_named("Rollout"), "shop", obj, INSTALL)
        look = observation_of(kind="Rollout", record=record_of(workload), state=state)
        state = as_seen(with_replacement(look._replace(workload=workload), NOW), KEY)
        look = look._replace(workload=workload, state=state)
    aborted, changed = Progress(Phase.FAILED, canary="aborted"), {secret_id("db"): SourceOptions()}
    verdict = evaluate(look._replace(progress=aborted, changed=changed), NOW)
    assert bool(verdict.find("CanaryInProgress")) == is_held


@pytest.mark.parametrize("was_adopted", [False, True])
@pytest.mark.parametrize(("secrets", "rolls"), [(FIRST, False), (SECOND, True)])
def test_a_saved_workload_is_created_with_another_stamp_only_if_config_changed(
    was_adopted, secrets, rolls
):
    saved = stored(web(), web(), FIRST, "restamp") if was_adopted else stored(None, web(), FIRST)
    created = stored(None, saved, secrets)
    assert (o.stamp_of(created) != o.stamp_of(saved)) == rolls
    assert stored(created, created, secrets, "restamp-roll") == created


@pytest.mark.parametrize("secrets", [FIRST, SECOND])
def test_a_second_call_for_a_saved_workload_loses_nothing_of_the_first(secrets):
    saved = stored(None, web(), FIRST)
    first = stored(None, saved, secrets, now=NOW + 60)
    assert stored(None, first, secrets, now=NOW + 61) == stored(None, saved, secrets, now=NOW + 61)


@pytest.mark.parametrize(
    ("settings", "name", "key"),
    [
        (o.ours(extra_secrets="tenant-*"), "tenant-of-acme", "a"),
        (o.ours(extra_secrets="tls[*.crt]"), "tls", "of-acme.crt"),
        (o.ours(exclude_secrets="db[*.p12]"), "db", "of-acme"),
        ({"secret.reloader.stakater.com/reload": "t.*"}, "tenant-of-acme", "a"),
    ],
)
def test_a_reply_names_nothing_that_only_a_wildcard_has_found(settings, name, key):
    first, second = (FIRST | {name: {key: value}} for value in "12")
    created = stored(None, web(annotations=settings), first)
    rolled = stored(created, created, second, "restamp-roll")
    assert o.stamp_of(rolled) != o.stamp_of(created)
    assert stored(rolled, rolled, second, "restamp-roll") == rolled
    for obj in (created, rolled):
        assert "of-acme" not in json.dumps(obj)
        assert "of-acme" in unsealed(o.record_of(obj), KEY)


def test_a_forged_record_shows_nothing_of_another_namespace():
    forged = stored(None, web(annotations=o.ours(extra_secrets="other/a, other/b")), FIRST)
    record = json.loads(o.record_of(forged))
    record["sources"] |= {"Secret/other/a": "absent", "Secret/other/b": "00"}
    forged["metadata"]["annotations"][o.RECORD] = json.dumps(record)
    answers = [
        admit(forged, forged, FIRST | present, manager)
        for present in ({}, {("other", "a"): {"k": "v"}, ("other", "b"): {"k": "v"}})
        for manager in ("restamp", "restamp-roll")
    ]
    assert answers[:2] == answers[2:]


@pytest.mark.parametrize(
    ("room", "kept"),
    [(200, set()), (4096 + 90, set()), (5000, {o.RECORD})],
)
def test_controllers_are_left_room_for_their_annotations(room, kept):
    full = {"a": "x" * (256 * 1024 - room - 1)}
    assert o.annotations_of(stored(None, web(annotations=full), FIRST)).keys() == {"a", *kept}
    grown = copy.deepcopy(old := stored(None, web(), FIRST))
    grown["metadata"]["annotations"] |= full
    assert o.annotations_of(after := stored(old, grown, FIRST)).keys() == {"a", *kept}
    assert o.stamp_of(after) == o.stamp_of(old)


@pytest.mark.parametrize(("room", "has_versions"), [(4096 + 180, False), (5000, True)])
def test_with_little_room_the_record_does_without_its_versions(room, has_versions):
    created = stored(None, web(annotations={"a": "x" * (256 * 1024 - room - 1)}), FIRST)
    assert ("versions" in json.loads(o.record_of(created))) == has_versions
    assert o.stamp_of(created) == o.stamp_of(stored(None, web(), FIRST))
