"""The chart's MutatingAdmissionPolicy, for a restamp that runs outside the cluster."""

from restamp.demo.processes import wait_for
from tests.support import objects as o
from tests.support.control_plane import mutating_policies_version
from tools.manifests import render

API = f"admissionregistration.k8s.io/{mutating_policies_version()}/MutatingAdmissionPolicy"


def install_keep_policy(space, values=None):
    """`space` is a labelled namespace. No restamp may be running yet: it would keep stamps too."""
    values = (values or {}) | {"keepStampPolicy": True}
    objects = [obj for obj in render(values, apis=[API]) if "AdmissionPolicy" in obj["kind"]]
    space.kubectl("create", "-f-", objects=objects)
    wait_for_policy(space)


def wait_for_policy(space):
    space.create(stamped(o.workload("zz-policy", replicas=0)))
    path = space.path("Deployment", "zz-policy")

    def is_kept():
        # An API server that has just started answers 503 until it has read the schemas.
        reply = space.http.put(path, json=o.workload("zz-policy"), params={"dryRun": "All"})
        return reply.is_success and o.stamp_of(reply.json())

    wait_for(is_kept, "the policy")
    space.delete("zz-policy")


def stamped(workload, **annotations):
    o.template_of(workload)["metadata"]["annotations"] = {o.STAMP: "1" * 20} | annotations
    return workload
