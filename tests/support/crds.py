"""Small stand-in CRDs: the real groups and names, with open schemas."""

from restamp.demo.processes import wait_for
from tests.support.api import GROUPS, plural_of
from tools.generate import ROOT

OPEN = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}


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
