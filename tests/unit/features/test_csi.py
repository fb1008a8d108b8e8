"""Which SecretProviderClasses are followed, and which pods have rotated."""

import math

import pytest

from restamp.features.csi import selection as secrets_store
from restamp.features.csi.rotation import Mount, rotated_pod
from restamp.model.installation import InstallSettings
from restamp.model.limits import LimitError
from restamp.model.options import Mode, NamespaceOptions, SourceOptions, WorkloadOptions
from restamp.model.pod import reduce_pod
from restamp.model.times import timestamp
from restamp.model.workload import read_workload
from restamp.selection.rules import Unmanaged
from restamp.selection.select import select
from restamp.server.features import about_selection, about_workload
from restamp.stamp.legacy import read_legacy
from restamp.stamp.state import ClassState, Verification
from tests.support import objects as o
from tests.support.pure import kind_named
from tests.support.secrets_store import volume

ON, OFF = InstallSettings(follows_csi=True), InstallSettings()
AUTO, SEARCH = "reloader.stakater.com/auto", "reloader.stakater.com/search"
TYPED, RELOAD = (f"secretproviderclass.reloader.stakater.com/{end}" for end in ("auto", "reload"))
EXCLUDE = "secretproviderclasses.exclude.reloader.stakater.com/reload"
CLASSES = {
    "a": {"reloader.stakater.com/match": "true"},
    "b": {},
    "ignored": {"reloader.stakater.com/ignore": "true"},
}


def judge(own, on_template=None, defaults=None, install=ON, kind="Deployment", classes=CLASSES):
    """The classes that are followed and the warnings, in an `annotated` namespace."""
    obj = o.workload("web", *map(volume, classes), kind=kind, annotations=own)
    o.template_of(obj)["metadata"]["annotations"] = on_template
    workload = read_workload(kind_named(kind), "shop", obj, install)
    namespace = NamespaceOptions(Mode.ANNOTATED, True, WorkloadOptions.parse(defaults or {}))
    warnings = about_workload(workload, install)
    if isinstance(selection := select(workload, namespace, install), Unmanaged):
        return None, warnings
    followed = [
        name
        for name, rules in secrets_store.rules_by_class(workload, selection, install).items()
        if not isinstance(rules, str)
        if secrets_store.choose(rules, SourceOptions.parse(CLASSES[name]), ON.reloader_names).usage
    ]
    return "".join(followed), warnings + about_selection(workload, selection, install)


@pytest.mark.parametrize(
    ("own", "on_template", "defaults", "followed"),
    [
        (o.ours(csi="true"), None, None, "ab"),
        (o.ours(enabled="true"), None, o.ours(csi="true"), "ab"),
        ({}, None, o.ours(csi="true"), None),
        ({AUTO: "true"}, None, None, "ab"),
        ({AUTO: "true", TYPED: "false"}, None, None, "ab"),
        ({AUTO: "false", TYPED: "1"}, None, None, "ab"),
        ({AUTO: "true", EXCLUDE: "x, a"}, None, None, "b"),
        ({AUTO: "true"} | o.ours(csi="false"), None, None, ""),
        ({AUTO: "true"} | o.ours(watch="static"), None, None, ""),
        ({TYPED: "true"}, None, o.ours(csi="false"), "ab"),
        ({TYPED: "false"} | o.ours(enabled="true"), None, o.ours(csi="true"), ""),
        ({RELOAD: "[b-z].*"}, None, None, "b"),
        ({SEARCH: "true"}, None, None, "a"),
        ({}, {RELOAD: "a"}, None, "a"),
        ({f"secret.{AUTO}": "true"}, {TYPED: "true"}, None, "ab"),
    ],
)
def test_what_is_followed(own, on_template, defaults, followed):
    assert judge(own, on_template, defaults) == (followed, [])


@pytest.mark.parametrize(
    ("own", "more", "words"),
    [
        (o.ours(csi="true"), {"install": OFF}, "needs the chart value enableCSIIntegration"),
        ({RELOAD: "a"}, {"install": OFF}, "needs the chart value enableCSIIntegration"),
        ({AUTO: "true"}, {"install": OFF}, "needs the chart value enableCSIIntegration"),
        (
            o.ours(watch="static"),
            {"install": OFF, "defaults": o.ours(csi="true")},
            "needs the chart value enableCSIIntegration",
        ),
        (o.ours(enabled="true"), {}, 'set restamp.dev/csi to "true" to follow'),
        (o.ours(csi="true"), {"kind": "CronJob"}, "each of its Jobs mounts"),
        ({RELOAD: "a,other"}, {}, "for other: its pods do not mount that class"),
        ({RELOAD: "(?=x)"}, {}, "is not an RE2 pattern"),
        ({TYPED: "yes"}, {}, 'counts as "false"'),
        ({SEARCH: "true"}, {"on_template": {TYPED: "true"}}, "is not read from this pod template"),
    ],
)
def test_a_warning(own, more, words):
    (warning,) = judge(own, **more)[1]
    assert words in warning


def test_too_many_classes_are_refused_only_if_they_are_followed():
    many = [f"class-{n}" for n in range(51)]
    assert judge(o.ours(enabled="true", csi="false"), classes=many) == ("", [])
    with pytest.raises(LimitError, match="50 SecretProviderClasses"):
        judge(o.ours(csi="true"), classes=many)


@pytest.mark.parametrize(
    ("created", "written", "started", "metadata", "has_rotated"),
    [
        (100, 300, 110, {}, True),
        (100, math.inf, 110, {}, True),
        # While its image was pulled.
        (100, 300, 310, {}, False),
        (100, 300, None, {}, False),
        (100, 300, 110, {"deletionTimestamp": timestamp(400)}, False),
        (100, 300, 110, {"uid": "its successor"}, False),
        # The status is from an earlier pod of the name, and the node's clock is a little behind.
        (50, 113, 110, {}, False),
        (50, math.inf, 110, {}, False),
        (50, 300, 110, {}, True),
    ],
)
def test_a_pod_is_judged_against_its_own_start(created, written, started, metadata, has_rotated):
    state = {"running": {"startedAt": timestamp(started)}} if started else {"waiting": {}}
    pod = {
        "metadata": {"uid": "1", "creationTimestamp": timestamp(100)} | metadata,
        "spec": o.pod_spec(volume("a")),
        "status": {"containerStatuses": [{"name": "app", "state": state}]},
    }
    found = rotated_pod(Mount("a", "web-0", "1", created, 1, written, b""), reduce_pod(pod))
    assert bool(found and found.is_stale) == has_rotated


def test_golden_notes_of_a_class_hold_under_any_stamp():
    stored = (
        '{"namespace":"shop","stamp":"0a",'
        '"trial":{"began":2.0,"sources":{"SecretProviderClass/a":""}},'
        '"classes":{"a":{"adopted":1.0,"replaced":2.0,"template":"0b","streak":3}}}'
    )
    state = read_legacy("shop", '{"v":1,"key":"00","sources":{}}', stored, "another").state
    assert state.classes == {"a": ClassState(adopted=1, replaced=2, template="0b", streak=3)}
    assert state.verification == Verification(2, {"SecretProviderClass/a": ""})
