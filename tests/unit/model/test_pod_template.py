"""A write changes the template only if the kind's controller would replace pods for it."""

import pytest

from restamp.model.kinds.table import parse_kind
from restamp.model.objects import patched
from restamp.model.pod_template import parse_quantity
from restamp.stamp.write import same_template
from tests.support import objects as o
from tests.support import spellings as s
from tests.support.pure import admit, kind_named

KNATIVE = kind_named("Service")
MODIFIER = "serving.knative.dev/lastModifier"


def is_same(kind, pair):
    return same_template(kind, *map(s.template_with, pair))


@pytest.mark.parametrize("kind", [kind_named("Rollout"), parse_kind("example.com/v1/widgets")])
def test_spellings(kind):
    assert [pair for pair in s.SAME + s.DIFFERENT if is_same(kind, pair)] == s.SAME


def test_controllers_that_compare_the_encoding_heed_an_amounts_notation():
    kinds = ["Deployment", "StatefulSet", "DaemonSet", "CloneSet", "DeploymentConfig", "Service"]
    assert [k for k in kinds if is_same(kind_named(k), s.NOTATION)] == ["Deployment", "Service"]
    for pair in (("1024Mi", "1Gi"), ("1.5Ki", "1536"), ("0Mi", 0), ("15e2", "1500")):
        assert is_same(kind_named("CloneSet"), [s.requests(memory=amount) for amount in pair])


@pytest.mark.parametrize("written", ["1e999999999", "9" * 5000, "", "1 Gi", "1gi", None, []])
def test_what_is_no_quantity_is_compared_as_written(written):
    assert parse_quantity(written) is None
    assert not is_same(kind_named("Rollout"), (s.requests(cpu=written), s.requests(cpu=1)))


@pytest.mark.parametrize(("count", "is_decoded"), [(9_900, True), (10_000, False)])
def test_a_template_past_the_limit_is_compared_as_written(count, is_decoded):
    pair = [s.container(args=["a"] * count, **more) for more in ({}, {"tty": False})]
    assert is_same(kind_named("Rollout"), pair) == is_decoded
    stamped = s.template_with(pair[0])
    stamped["metadata"]["annotations"] = {o.STAMP: "a"}
    assert same_template(kind_named("Rollout"), stamped, s.template_with(pair[0]))


def test_kruise_pulls_always_by_default():
    assert is_same(kind_named("CloneSet"), ({}, s.container(imagePullPolicy="Always")))
    assert not is_same(kind_named("CloneSet"), ({}, s.container(imagePullPolicy="IfNotPresent")))


def test_an_image_that_is_left_blank_for_its_trigger_is_no_change():
    kind = kind_named("DeploymentConfig")
    assert is_same(kind, ({}, s.container(image=" ")))
    assert is_same(kind, (s.container(image=""), {}))
    assert not is_same(kind, ({}, s.container(image="app:2")))
    assert not is_same(kind, ({}, s.container(image="", args=["new"])))


TCP = {"readinessProbe": {"successThreshold": 1, "tcpSocket": {"port": 0}}}
VOLUMES = [{"name": "s", "secret": {"secretName": "db"}}, {"name": "e", "emptyDir": {}}]
PORTS = {"ports": [{"containerPort": 80}]}


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ([{}], [{"name": "user-container", "resources": {}} | TCP]),
        (
            [{"name": "user-container-0"}, PORTS],
            [{"name": "user-container-0"}, {"name": "user-container-1"} | PORTS | TCP],
        ),
        (
            [{"name": "a", "volumeMounts": [{"name": "s"}, {"name": "e"}]}],
            [{"name": "a", "volumeMounts": [{"name": "s", "readOnly": True}, {"name": "e"}]} | TCP],
        ),
    ],
)
def test_knatives_defaults_are_no_change(written, stored):
    defaults = {"timeoutSeconds": 300, "containerConcurrency": 0}
    before = {"spec": {"containers": stored, "volumes": VOLUMES} | defaults}
    after = {"containers": written, "volumes": VOLUMES}
    assert same_template(KNATIVE, before, {"spec": after})
    assert not same_template(KNATIVE, before, {"spec": after | {"timeoutSeconds": 60}})


@pytest.mark.parametrize(("traffic", "modifier"), [(None, "first"), ([{"tag": "a"}], "second")])
def test_knatives_last_modifier_goes_back_with_the_stamp(traffic, modifier):
    secrets, web = {"db": {"a": "1"}}, o.workload("web", o.env_from("db"), kind="Service")
    web["metadata"]["annotations"] = {MODIFIER: "first"}
    stored = patched(web, admit(None, web, secrets, kind=KNATIVE).patch)
    web = web | {"metadata": {"name": "web", "annotations": {MODIFIER: "second"}}}
    web["spec"] = web["spec"] | {"traffic": traffic}
    after = patched(web, admit(stored, web, secrets, kind=KNATIVE).patch)
    assert (o.stamp_of(after), o.annotations_of(after)[MODIFIER]) == (o.stamp_of(stored), modifier)
