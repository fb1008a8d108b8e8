"""Settings that do nothing, because the workload is not managed or they are labels."""

from dataclasses import replace

import pytest

from restamp.model.kinds.deployment import DEPLOYMENT
from restamp.model.labels import parse_selector
from restamp.model.workload import read_workload
from restamp.selection import warnings
from restamp.selection.rules import Unmanaged
from restamp.selection.select import select
from tests.support import objects as o
from tests.support.command import items, restamp_main
from tests.support.pure import INSTALL

HOLD, ENABLED = o.ours(hold="true"), o.ours(enabled="true")
OWNED = {"ownerReferences": [{"kind": "Thing", "name": "a", "controller": True}]}
LABEL = "label its namespace restamp.dev/enabled=annotated"
ANNOTATE = 'give it the annotation restamp.dev/enabled: "true"'


def web(annotations=None, pod_labels=None, **metadata):
    obj = o.workload("web", o.env_from("db"), annotations=annotations)
    obj["metadata"] |= metadata
    o.template_of(obj)["metadata"]["labels"] |= pod_labels or {}
    return obj


def read(obj, mode, install=INSTALL):
    labels = o.ours(enabled=mode) if mode else {}
    namespace = install.read_namespace({"metadata": {"name": "shop", "labels": labels}})
    return read_workload(DEPLOYMENT, "shop", obj, install), namespace, install


@pytest.mark.parametrize(
    ("obj", "mode", "steps"),
    [
        (web(HOLD), "annotated", [ANNOTATE]),
        (web(HOLD), None, [LABEL, ANNOTATE]),
        (web(HOLD), "false", [LABEL, ANNOTATE]),
        (web(ENABLED), None, [LABEL]),
        (web(o.ours(extra_secrets="a")), None, [LABEL]),
        (web(HOLD, **OWNED), "true", [ANNOTATE]),
        (web(labels=ENABLED), "annotated", [ANNOTATE]),
        (web(pod_labels=ENABLED), None, [LABEL, ANNOTATE]),
        (web(pod_labels=o.ours(strategy="evict")), None, [LABEL]),
    ],
)
def test_the_warning_gives_the_steps_that_opt_in(obj, mode, steps):
    (warning,) = warnings.about_opting_in(*read(obj, mode))
    assert warning.endswith(f"; to opt in, {' and '.join(steps)}")
    if ANNOTATE in steps:
        own = obj["metadata"].get("annotations") or {}
        obj = obj | {"metadata": obj["metadata"] | {"annotations": own | ENABLED}}
    followed = read(obj, "annotated" if LABEL in steps else mode)
    assert not isinstance(select(*followed), Unmanaged)
    assert warnings.about_opting_in(*followed) == []


@pytest.mark.parametrize(
    ("obj", "mode"),
    [
        (web(), None),
        (web(HOLD), "true"),
        (web(o.ours(enabled="false", hold="true")), "annotated"),
        (web(pod_labels=o.ours(strategy="evict")), "annotated"),
        (web({"argocd.argoproj.io/sync-wave": "1"}), "annotated"),
    ],
)
def test_no_warning(obj, mode):
    workload, namespace, install = read(obj, mode)
    assert warnings.about_opting_in(workload, namespace, install) == []
    assert warnings.about_misplaced(workload) == []


def test_a_label_would_not_help_a_namespace_that_the_installation_leaves_out():
    install = replace(INSTALL, ignored_namespaces=("shop",))
    (warning,) = warnings.about_opting_in(*read(web(ENABLED), "true", install))
    assert warning.endswith("add its namespace to those that the installation covers")


def test_the_steps_survive_the_limit_on_a_warnings_length():
    many = {f"restamp.dev/{n}{'x' * 60}": "" for n in range(30)}
    (warning,) = warnings.about_opting_in(*read(web(many), None))
    assert len(f"restamp: {warning}") <= 256


@pytest.mark.parametrize(
    ("obj", "where"),
    [
        (web(pod_labels=HOLD), "as a label of the pods;"),
        (web(None, HOLD, labels=HOLD), "as a label;"),
    ],
)
def test_a_workloads_setting_as_a_label(obj, where):
    (warning,) = warnings.about_misplaced(read(obj, "true")[0])
    assert where in warning


def test_a_sources_setting_as_a_label_unless_the_installation_selects_by_it():
    obj = o.secret("db")
    obj["metadata"]["labels"] = o.ours(trigger="true", copy="true")
    problem = "restamp.dev/trigger has no effect as a label; make it an annotation"
    assert list(INSTALL.read_source(obj).problems.values()) == [problem]
    assert f"Secret/db: {problem}" in restamp_main("explain", "-f-", objects=[obj], code=1).stderr
    selecting = replace(INSTALL, source_selector=parse_selector("restamp.dev/trigger"))
    assert not selecting.read_source(obj).problems


def test_a_namespaces_setting_as_a_label():
    metadata = {"name": "shop", "labels": o.ours(enabled="true", freeze="true")}
    obj = {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}
    problem = "restamp.dev/freeze has no effect as a label; make it an annotation"
    assert INSTALL.read_namespace(obj).problems(()) == [f"on the namespace: {problem}"]
    assert problem in restamp_main("explain", "-f-", objects=[obj], code=1).stderr


def test_explain_warns_and_does_not_fail():
    flags = ("-f-", "--default-mode=annotated", "-ojson")
    (found,) = items(restamp_main("explain", *flags, objects=[web(HOLD)]))
    assert found["warnings"] == [
        f"not managed, so nothing heeds restamp.dev/hold; to opt in, {ANNOTATE}"
    ]
