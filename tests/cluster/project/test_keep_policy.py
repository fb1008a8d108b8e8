"""The chart's MutatingAdmissionPolicy, with restamp down and beside it."""

import copy

import pytest

from restamp.demo.processes import wait_for
from restamp.demo.replica import ReplicaProcess
from restamp.stamp.decision import UNDO_WARNING
from tests.support import objects as o
from tests.support.api import Api, unique
from tests.support.control_plane import ControlPlane, mutating_policies_version
from tests.support.crds import install_crd
from tests.support.keep_policy import install_keep_policy, stamped
from tools.manifests import render

pytestmark = pytest.mark.skipif(not mutating_policies_version(), reason="it is beta from 1.34 on")

COPIES = "restamp.dev/snapshots"
OWN = {o.RECORD: "record", o.CAUSE: "restamp: Secret/db changed"}
EVERY = {*OWN, o.STAMP, COPIES}
WIDGETS = {"group": "example.com", "version": "v1", "resource": "widgets"}
OWNER = {"apiVersion": "v1", "kind": "Node", "name": "a", "uid": "1", "controller": True}


@pytest.fixture(scope="module")
def space():
    """On a control plane of its own, where the policy changes no other test's writes."""
    with ControlPlane(controllers="deployment,replicaset") as plane:
        cluster = Api.connect(plane)
        with cluster.http:
            for kind in ("Rollout", "Widget"):
                install_crd(cluster, kind)
            (space := cluster.within("default")).label("true")
            values = {"extraKinds": [WIDGETS | {"templatePath": "spec.workers.pod"}]}
            install_keep_policy(space, values)
            yield space


def ours_on(obj):
    found = o.annotations_of(obj) | o.annotations_of(o.template_of(obj) or {})
    return {key: value for key, value in found.items() if key in EVERY}


def replaced(space, obj, manager="kubectl-replace"):
    path = space.path(obj["kind"], obj["metadata"]["name"])

    def attempt():
        version = space.http.get(path).json()["metadata"]["resourceVersion"]
        obj["metadata"]["resourceVersion"] = version
        reply = space.http.put(path, json=obj, params={"fieldManager": manager})
        # 503 until the API server has the schema of a new kind.
        assert reply.status_code in (200, 409, 503), reply.text
        return reply.is_success and reply.json()

    return wait_for(attempt, "the update")


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "CronJob", "Rollout", "Widget"])
@pytest.mark.slow
def test_a_replace_loses_nothing(space, kind):
    name = unique("web")
    before = space.create(stamped(o.workload(name, kind=kind, annotations=OWN), **{COPIES: "{}"}))
    after = replaced(space, o.workload(name, kind=kind))
    assert (ours_on(after), after["spec"]) == (ours_on(before), before["spec"])


@pytest.mark.parametrize(
    "metadata",
    [
        {},
        {"metadata": None},
        {"metadata": {"annotations": None}},
        {"metadata": {"annotations": {"blank": None}}},
        {"metadata": {"annotations": {"port": 9090}}},
    ],
    ids=str,
)
@pytest.mark.slow
def test_a_template_with_odd_metadata_loses_nothing(space, metadata):
    """A chart's bare `annotations:` is null, and a CloneSet's schema keeps that."""
    obj = o.workload(unique("web"), kind="Rollout")
    before = copy.deepcopy(obj)
    before["metadata"]["annotations"] = {o.RECORD: "record"}
    before = space.create(stamped(before))
    obj["spec"]["template"] = {"spec": o.template_of(obj)["spec"]} | metadata
    assert ours_on(replaced(space, obj)) == ours_on(before)


@pytest.mark.slow
def test_a_stored_template_with_null_annotations_keeps_its_record(space):
    obj = o.workload(unique("web"), kind="Rollout", annotations=OWN)
    o.template_of(obj)["metadata"]["annotations"] = None
    space.create(obj)
    del obj["metadata"]["annotations"]
    assert o.annotations_of(replaced(space, obj)) == OWN


@pytest.mark.slow
def test_a_rollout_that_takes_a_workload_ref_gets_no_stamp_back(space):
    """Argo refuses a template with annotations beside one, and a Go client sends this stub."""
    obj = o.workload(unique("web"), kind="Rollout")
    space.create(stamped(copy.deepcopy(obj)))
    stub = {"metadata": {}, "spec": {}}
    obj["spec"] |= {"workloadRef": {"kind": "Deployment", "name": "web"}, "template": stub}
    assert o.template_of(replaced(space, obj)) == stub


def new_image(obj):
    o.template_of(obj)["spec"]["containers"][0]["image"] = "app:2"


def annotated(**annotations):
    return lambda obj: obj["metadata"].update(annotations=annotations)


@pytest.mark.parametrize(
    ("edit", "manager", "kept"),
    [
        (new_image, "kubectl-replace", {o.RECORD, o.STAMP}),
        (lambda obj: stamped(obj, **{o.STAMP: "earlier"}), "helm", {o.RECORD}),
        (annotated(**{o.RECORD: "earlier"}), "helm", {o.CAUSE, o.STAMP, COPIES}),
        (annotated(**{o.CAUSE: "mine"}), "helm", EVERY - {o.CAUSE}),
        (annotated(**{o.RECORD: "record"}), "", {o.RECORD}),
        (annotated(), "", EVERY),
        (annotated(large="é" * 131_050), "helm", set()),
        (lambda obj: obj["spec"].pop("template"), "helm", {o.RECORD}),
        (lambda obj: obj["spec"].update(template=None), "helm", {o.RECORD}),
    ],
    ids=["image", "stamp", "record", "cause", "undo", "operator", "no room", "no template", "null"],
)
@pytest.mark.slow
def test_what_is_kept(space, edit, manager, kept):
    obj = o.workload(unique("web"), kind="Rollout")
    before = stamped(copy.deepcopy(obj), **{COPIES: "{}"})
    before["metadata"]["annotations"] = OWN
    space.create(before)
    edit(obj)
    after = ours_on(replaced(space, obj, manager))
    assert {key for key, value in ours_on(before).items() if after.get(key) == value} == kept


@pytest.mark.slow
def test_the_stamp_that_an_owner_copies_is_the_owners_to_drop(space):
    obj = o.workload(unique("web"))
    obj["metadata"]["ownerReferences"] = [OWNER]
    space.create(stamped(copy.deepcopy(obj)))
    assert o.stamp_of(replaced(space, obj)) is None


@pytest.mark.slow
def test_with_restamp_down_a_replace_rolls_nothing_and_loses_no_change(space):
    stamps, adopted = (o.workload(name, o.env_from("db")) for name in ("stamps", "adopted"))
    space.create(o.secret("db", a="1"), adopted)
    with ReplicaProcess(space.plane, "--settle=100ms"):
        space.create(stamps)
        space.wait_recorded("adopted")
    space.set_secret("db", a="2")
    space.kubectl("replace", "-f-", objects=[stamps, adopted])
    assert [space.rollouts(name) for name in ("stamps", "adopted")] == [0, 0]
    with ReplicaProcess(space.plane, "--settle=100ms"):
        space.expect(stamps=1, adopted=1)

        undone = space.kubectl("rollout", "undo", "deployment/adopted")
        assert UNDO_WARNING in undone.stderr

        stamps["metadata"]["annotations"] = o.ours(enabled="false")
        space.kubectl("replace", "-f-", objects=[stamps])
        assert (space.record("stamps"), bool(space.stamp("stamps"))) == (None, True)
        space.expect(stamps=1, adopted=1)
        new_image(stamps)
        space.kubectl("replace", "-f-", objects=[stamps])
        assert ours_on(space.get("stamps")) == {}


@pytest.mark.parametrize(
    ("values", "served", "versions"),
    [
        ({"keepStampPolicy": True}, [], set()),
        ({"keepStampPolicy": True}, ["v1beta1"], {"v1beta1"}),
        ({"keepStampPolicy": True}, ["v1beta1", "v1"], {"v1"}),
        ({}, ["v1"], set()),
    ],
)
@pytest.mark.slow
def test_the_chart_installs_it_if_asked_to_where_it_is_served(values, served, versions):
    apis = [f"admissionregistration.k8s.io/{version}/MutatingAdmissionPolicy" for version in served]
    policies = (obj for obj in render(values, apis=apis) if "AdmissionPolicy" in obj["kind"])
    assert {obj["apiVersion"].partition("/")[2] for obj in policies} == versions
