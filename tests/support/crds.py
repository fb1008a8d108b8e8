"""Small stand-in CRDs: the real groups and names, with open schemas."""

from restamp.demo.processes import wait_for
from tests.support.api import GROUPS, plural_of
from tools.generate import ROOT

OPEN = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
STATUS_KINDS = ("SourceStatus", "WorkloadStatus")
STATUS_CRDS = [f"{plural_of(kind)}.restamp.dev" for kind in STATUS_KINDS]


def install_crd(cluster, kind, schema=OPEN, has_status=True):
    group, version = GROUPS[kind].split("/")
    plural = plural_of(kind)
    served = {"name": version, "served": True, "storage": True}
    served["subresources"] = {"status": {}} if has_status else {}
    cluster.apply(
        {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{plural}.{group}"},
            "spec": {
                "group": group,
                "scope": "Namespaced",
                "names": {"kind": kind, "plural": plural},
                "versions": [served | {"schema": {"openAPIV3Schema": schema}}],
            },
        }
    )
    wait_for(lambda: cluster.http.get(cluster.path(kind)).is_success, f"{kind} to be served")


def set_status(ns, name, kind, **status):
    """Plays the kind's controller."""
    return ns.patch(f"{name}/status", {"status": status}, kind)


def install_template_crd(api):
    api.kubectl("apply", "--server-side", "-f", ROOT / "manifests/crds")
    wait_for(lambda: api.http.get(api.path("ConfigTemplate")).is_success, "the CRD")


def stored_status_crds(cluster):
    return [cluster.get(name, "CustomResourceDefinition") for name in STATUS_CRDS]


def remove_status_crds(cluster):
    cluster.kubectl("delete", "crd", *STATUS_CRDS, "--ignore-not-found")
    wait_for(lambda: not any(cluster.exists("", kind) for kind in STATUS_KINDS), "the CRDs to go")
