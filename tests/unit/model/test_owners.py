"""Which workload a pod belongs to."""

import pytest

from restamp.model.installation import InstallSettings
from restamp.model.kinds.table import BUILT_IN_KINDS, parse_kind
from restamp.model.owners import Owners, workloads_of
from restamp.model.pod import reduce_pod
from restamp.model.workload import read_workload

KINDS = {kind.name: kind for kind in BUILT_IN_KINDS}
WIDGET, KRUISE = parse_kind("example.com/v1/widgets"), parse_kind("apps.kruise.io/v1/statefulsets")
HASH, ARGO = {"pod-template-hash": "5d8f"}, {"rollouts-pod-template-hash": "5d8f"}
KNATIVE = HASH | {"serving.knative.dev/service": "web"}


def controlled_by(owner, uid=None):
    kind, name = owner.split("/")
    reference = {"kind": kind, "name": name, "uid": uid or owner, "controller": True}
    return {"ownerReferences": [reference]}


def workload(named, kind=None, uid=None, owner=None, **spec):
    kind_name, name = named.split("/")
    metadata = {"name": name, "uid": uid or named} | (controlled_by(owner) if owner else {})
    obj = {"kind": kind_name, "metadata": metadata, "spec": spec}
    return read_workload(kind or KINDS[kind_name], "shop", obj, InstallSettings())


def pod(owner, labels, uid=None, **more):
    metadata = {"name": "a", "namespace": "shop", "labels": labels} | more
    return reduce_pod({"metadata": metadata | controlled_by(owner, uid)})


EVERYONE = [
    *(workload(f"{kind}/web") for kind in KINDS),
    workload("StatefulSet/web", KRUISE, uid="kruise"),
    workload("Widget/web", WIDGET),
    workload("Deployment/web-api"),
    workload("Deployment/web-00001-deployment"),
    workload("Deployment/inner", owner="Widget/web"),
    workload("Rollout/runner", workloadRef={"kind": "Deployment", "name": "web"}),
]


@pytest.mark.parametrize(
    ("found", "uids"),
    [
        (pod("ReplicaSet/web-5d8f", HASH), ["Deployment/web"]),
        (pod("ReplicaSet/web-api-5d8f", HASH), ["Deployment/web-api"]),
        (pod("ReplicaSet/web-5d8f", ARGO), ["Rollout/web"]),
        (pod("ReplicaSet/runner-5d8f", ARGO), ["Deployment/web", "Rollout/runner"]),
        (pod("ReplicaSet/web-debug", {}), []),
        (pod("ReplicaSet/web-debug", HASH), []),
        (pod("Job/web-31557600", {}), ["CronJob/web"]),
        (pod("Job/web-manual", {}, annotations={"restamp.dev/config-hash": "0a"}), ["CronJob/web"]),
        (pod("Job/web-migrate", {}), []),
        (pod("Job/web-20300107", {}), []),
        (pod("ReplicationController/web-3", {"deploymentconfig": "web"}), ["DeploymentConfig/web"]),
        (pod("ReplicationController/web-3", {}), []),
        (
            pod("ReplicaSet/web-00001-deployment-5d8f", KNATIVE),
            ["Service/web", "Deployment/web-00001-deployment"],
        ),
        (pod("CloneSet/web", {}), ["CloneSet/web"]),
        (pod("StatefulSet/web", {}), ["StatefulSet/web"]),
        (pod("StatefulSet/web", {}, uid="kruise"), ["kruise"]),
        (pod("Widget/web", {}), ["Widget/web"]),
        (pod("ReplicaSet/web-7c", {"example.com/revision": "7c"}), ["kruise", "Widget/web"]),
        (pod("ReplicaSet/inner-5d8f", HASH), ["Deployment/inner", "Widget/web"]),
    ],
)
def test_whose_pod_it_is(found, uids):
    owners = workloads_of(found, lambda name: [w for w in EVERYONE if w.id.name == name])
    assert [owner.uid for owner in owners] == uids
    assert Owners(EVERYONE).of(found) == (owners[0] if owners else None)
