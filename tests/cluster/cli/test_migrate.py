"""Moving from Reloader: Helm takes the values, and `doctor` names what restamp leaves out."""

import pytest
import yaml

from restamp.model.labels import parse_selector
from tests.cluster.chart import settings_of
from tests.support import objects as o
from tests.support.command import items, restamp_main
from tests.support.reloader_values import EVERYWHERE, HELM_RELEASE, UMBRELLA
from tools.manifests import render


def rendered(tmp_path, text, helm="helm4"):
    (file := tmp_path / "values.yaml").write_text(text)
    printed = restamp_main("migrate", "reloader", "-f", file).stdout
    return render(yaml.safe_load(printed), "default", helm)


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_the_values_reach_the_server_and_kubernetes_accepts_the_pod(cluster, tmp_path, helm):
    objects = rendered(tmp_path, EVERYWHERE, helm)
    settings = settings_of(objects)
    theirs = yaml.safe_load(EVERYWHERE)["reloader"]
    assert settings.install().namespace_selector == parse_selector(theirs["namespaceSelector"])
    assert settings.install().source_selector == parse_selector(theirs["resourceLabelSelector"])
    assert settings.namespaces_to_ignore == ("lab", "kube-system", "2024")
    assert settings.configmap_auto_annotation == "shop.example/configmaps"
    assert (settings.default_mode, settings.observe) == ("true", True)
    own = [obj for obj in objects if obj["kind"] in ("Deployment", "ServiceAccount")]
    cluster.kubectl("create", "--dry-run=server", "--validate=strict", "-f-", objects=own)


def test_nested_values_reach_the_server(tmp_path):
    assert settings_of(rendered(tmp_path, UMBRELLA)).namespaces == ("billing", "shop")
    assert settings_of(rendered(tmp_path, HELM_RELEASE)).ignored_workload_types == ("jobs",)


def test_doctor_names_the_owned_workloads_that_only_reloader_covers(ns):
    def owned():
        done = restamp_main(
            "doctor", "-ojson", f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name
        )
        return [(c["result"], c["found"]) for c in items(done) if c["check"] == "owned"]

    ns.create(o.secret("db", a="1"), o.workload("plain", o.env_from("db"), replicas=0))
    assert owned() == []
    uid = ns.get("db", "Secret")["metadata"]["uid"]
    owner = {"apiVersion": "v1", "kind": "Secret", "name": "db", "uid": uid, "controller": True}
    for name, enabled in {"broker": None, "asks": "true", "declines": "false"}.items():
        asks = o.ours(enabled=enabled) if enabled else {}
        workload = o.workload(name, o.env_from("db"), annotations=asks, replicas=0)
        workload["metadata"]["ownerReferences"] = [owner]
        ns.create(workload)
    ((result, found),) = owned()
    assert (result, found.partition(";")[0]) == (
        "ok",
        f"a controller owns Deployment/{ns.name}/broker",
    )

    reloader = o.workload("reloader", replicas=0)
    o.template_of(reloader)["spec"]["containers"][0]["args"] = ["--auto-reload-all=true"]
    ns.create(reloader)
    ((result, found),) = owned()
    assert (result, found.endswith("/reloader has that flag")) == ("warning", True)
