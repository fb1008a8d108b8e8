"""A setting that is not honoured, or stands where it is not read, gets a warning."""

from dataclasses import replace

import pytest

from restamp.model.workload import read_workload
from restamp.selection import warnings as notices
from restamp.selection import warnings as unread
from restamp.server.features import about_workload
from tests.support import objects as o
from tests.support.pure import INSTALL, kind_named, observed

AUTO, SEARCH = "reloader.stakater.com/auto", "reloader.stakater.com/search"
STRATEGY = "reloader.stakater.com/rollout-strategy"
EXCLUDE = "secrets.exclude.reloader.stakater.com/reload"
WAVE = "wave.pusher.com/update-on-config-change"
CSI = {"volumes": [{"name": "v", "csi": {"driver": "secrets-store.csi.k8s.io"}}]}


def web(own=None, on_template=None, *fragments, kind="Deployment", **metadata):
    obj = o.workload("web", o.env_from("db"), *fragments, kind=kind, annotations=own)
    o.template_of(obj)["metadata"]["annotations"] = on_template
    obj["metadata"] |= metadata
    return obj


def cron_job(on_job):
    obj = web(kind="CronJob")
    obj["spec"]["jobTemplate"]["metadata"] = {"annotations": on_job}
    return obj


def observe(obj, install=INSTALL):
    workload = read_workload(kind_named(obj["kind"]), "shop", obj, install)
    found, warnings = observed(workload, {"db": {}}, install)
    return found, about_workload(workload, install) + warnings


@pytest.mark.parametrize(
    ("obj", "words"),
    [
        (web({AUTO: "true"}, None, CSI), "enableCSIIntegration"),
        (web(None, None, CSI), "enableCSIIntegration"),
        (web({f"secretproviderclass.{AUTO}": "true"}, None, CSI), "enableCSIIntegration"),
        (web({EXCLUDE: "a"}, {EXCLUDE: "db"}), "is not read from this pod template"),
        (web(None, {WAVE: "true"}), "is not read from this pod template"),
        (web({AUTO: "false"}, {SEARCH: "true"}), "is not read from this pod template"),
        (web({"reloader.stakater.com/ignore": "true"}), "it belongs on a source"),
        (web({"wave.pusher.com/extra-secrets": "a"}), f"has no effect without {WAVE}"),
        (web({STRATEGY: "restart"}), "restart is not honoured here"),
        (web({STRATEGY: "Restart"}, kind="Rollout"), "is not exactly"),
        (web({"secrets.reloader.stakater.com/reload": "db"}), "mean secret.reloader.stakater.com/"),
        (web(labels=o.ours(enabled="false")), "has no effect as a label"),
        (cron_job(o.ours(hold="true")), "has no effect on the Job template"),
        (web(o.ours(progress_deadline="1m")), "has a deadline of its own"),
        (web(o.ours(watch="static", include_secrets="db")), "watch has no effect beside"),
    ],
)
def test_a_warning(obj, words):
    (warning,) = observe(obj)[1]
    assert words in warning
    workload = read_workload(kind_named(obj["kind"]), "shop", obj, INSTALL)
    is_mistake = "enableCSIIntegration" not in words
    assert notices.mistakes_in(workload, INSTALL) == [warning] * is_mistake


@pytest.mark.parametrize(
    "obj",
    [
        web(o.ours(extra_secrets="synced"), None, CSI),
        web(o.ours(watch="static"), None, CSI),
        web({f"secretproviderclass.{AUTO}": "false", AUTO: "true"}, None, CSI),
        web(None, {AUTO: "true", "reloader.stakater.com/last-reloaded-from": "x"}),
        web({AUTO: "true", EXCLUDE: "a"}, {AUTO: "true", EXCLUDE: "a"}),
        web({f"configmap.{AUTO}": "true"}, {AUTO: "true"}),
        web({STRATEGY: "restart"}, kind="Rollout"),
        web({"argocd.argoproj.io/sync-wave": "1"}, labels={"argocd.argoproj.io/hook": "a"}),
    ],
)
def test_no_warning(obj):
    assert observe(obj)[1] == []


def test_a_list_of_a_kind_that_the_installation_ignores():
    install = replace(INSTALL, source_kinds=("ConfigMap",))
    (warning,) = observe(web(o.ours(extra_secrets="db")), install)[1]
    assert "--resources-to-ignore" in warning


def test_a_workloads_annotation_on_a_source_or_a_namespace():
    given = {AUTO: "true", "reloader.stakater.com/match": "true"}
    expected = f"{AUTO} has no effect here; it belongs on a workload"
    assert list(unread.on_source(given, INSTALL.reloader_names)) == [expected]
    namespace = INSTALL.read_namespace({"metadata": {"annotations": {AUTO: "true"}}})
    assert namespace.problems(()) == namespace.mistakes == [f"on the namespace: {expected}"]


@pytest.mark.parametrize("asking", [{AUTO: "true"}, o.ours(enabled="true", hold="maybe")])
@pytest.mark.parametrize(
    ("api_version", "kind", "is_copy"),
    [
        ("serving.knative.dev/v1", "Revision", True),
        ("flagger.app/v1beta1", "Canary", True),
        ("example.com/v1", "Canary", False),
    ],
)
def test_annotations_that_a_controller_copied_do_not_ask(asking, api_version, kind, is_copy):
    owner = {"apiVersion": api_version, "kind": kind, "name": "web", "controller": True}
    found, warnings = observe(web(asking, ownerReferences=[owner]))
    assert bool(found.unmanaged) == is_copy
    assert not (is_copy and warnings)
