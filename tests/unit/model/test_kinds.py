"""What each controller's status and settings say about the pods."""

import pytest

from restamp.model.kind import ROLLING
from restamp.model.kinds.table import parse_kind
from tests.support import objects as o
from tests.support.pure import kind_named

PODS = {"replicas": 2, "updatedReplicas": 2, "readyReplicas": 2, "availableReplicas": 2}
WARMING = PODS | {"availableReplicas": 1}
PENDING = PODS | {"readyReplicas": 0, "availableReplicas": 0}
OLD = PODS | {"updatedReplicas": 0}
NODES = {"desiredNumberScheduled": 2, "updatedNumberScheduled": 2}
SLOW, PAUSED = {"minReadySeconds": 30}, {"paused": True}
CLONES = {"updatedReadyReplicas": 2}
READY = {"conditions": [{"type": "Ready", "status": "True"}], "latestCreatedRevisionName": "web-2"}
CANARY = {"phase": "Paused", "stableRS": "a", "currentPodHash": "b", "currentStepIndex": 0}


def updating(**strategy):
    return {"updateStrategy": strategy}


def progressing(reason):
    return {"conditions": [{"type": "Progressing", "status": "False", "reason": reason}]}


def traffic(**shares):
    targets = [{"revisionName": n.replace("_", "-"), "percent": p} for n, p in shares.items()]
    return {"traffic": [*targets, {"latestRevision": True, "percent": 100 - sum(shares.values())}]}


def pausing(reason):
    return CANARY | {"pauseConditions": [{"reason": reason}]}


def step(**pause):
    return {"strategy": {"canary": {"steps": [{"pause": pause}]}}}


def blue_green(**fields):
    return {"strategy": {"blueGreen": fields}}


def progress(kind, spec, status):
    row = parse_kind("example.com/v1/widgets") if kind == "Extra" else kind_named(kind)
    obj = {"metadata": {"generation": 2}, "spec": {"replicas": 2} | spec}
    return row.progress(obj, obj["spec"], {"observedGeneration": 2} | status)


ON_DELETE = updating(type="OnDelete")
CASES = [
    ("Deployment", PAUSED, PODS, "done"),
    ("Deployment", PAUSED, PENDING, "rolling"),
    ("StatefulSet", SLOW, WARMING, "rolling"),
    ("StatefulSet", SLOW, PODS, "done"),
    ("StatefulSet", ON_DELETE, PENDING, "rolling"),
    ("StatefulSet", updating(rollingUpdate={"partition": 2}), PENDING, "rolling"),
    ("DaemonSet", ON_DELETE, NODES, "rolling"),
    ("DaemonSet", ON_DELETE, NODES | {"numberAvailable": 2}, "done"),
    ("CloneSet", SLOW, WARMING | CLONES | {"updatedAvailableReplicas": 1}, "rolling"),
    ("CloneSet", SLOW, WARMING | CLONES, "rolling"),
    ("CloneSet", SLOW, PODS | CLONES, "done"),
    ("CloneSet", ON_DELETE, OLD, "waiting"),
    ("CloneSet", ON_DELETE, PENDING, "rolling"),
    ("CloneSet", updating(partition="100%"), OLD, "waiting"),
    ("CloneSet", updating(partition=0), OLD, "rolling"),
    ("CloneSet", updating(rollingUpdate=PAUSED), OLD, "waiting"),
    ("CloneSet", {}, OLD | progressing("ProgressDeadlineExceeded"), "failed"),
    ("DeploymentConfig", {}, PODS, "done"),
    ("DeploymentConfig", {}, OLD | progressing("RolloutCancelled"), "failed"),
    ("DeploymentConfig", {}, OLD | progressing("ReplicationControllerCreateError"), "failed"),
    ("DeploymentConfig", {"test": True}, {}, "empty"),
    ("DeploymentConfig", PAUSED, PODS, "waiting"),
    ("DeploymentConfig", {"template": {"spec": o.pod_spec(image=" ")}}, PODS, "waiting"),
    ("Service", traffic(web_1=100), READY, "waiting"),
    ("Service", traffic(web_1=10), READY, "waiting"),
    ("Service", traffic(web_1=0), READY, "done"),
    ("Service", traffic(web_2=100), READY, "done"),
    ("Rollout", PAUSED, PODS, "done"),
    ("Rollout", PAUSED, WARMING, "rolling"),
    ("Rollout", PAUSED | {"restartAt": "2030"}, PODS, "rolling"),
    ("Rollout", step(), pausing("CanaryPauseStep"), "waiting"),
    ("Rollout", step(duration="5m"), pausing("CanaryPauseStep"), "rolling"),
    ("Rollout", step(duration="5m"), pausing("InconclusiveAnalysisRun"), "waiting"),
    ("Rollout", blue_green(autoPromotionEnabled=False), pausing("BlueGreenPause"), "waiting"),
    ("Rollout", blue_green(autoPromotionSeconds=60), pausing("BlueGreenPause"), "rolling"),
    ("Extra", {}, {}, "done"),
    ("Extra", {}, PODS, "done"),
    ("Extra", {}, OLD, "rolling"),
    ("Extra", SLOW, WARMING, "rolling"),
    ("Extra", PAUSED, OLD, "waiting"),
    ("Extra", ON_DELETE, OLD, "waiting"),
]


def test_phases():
    assert [(*case[:3], progress(*case[:3]).phase) for case in CASES] == CASES


def test_pods_that_a_person_replaced_are_not_timed_from_the_stamp():
    assert progress("StatefulSet", ON_DELETE, PENDING) != ROLLING


FROM_STAMP = {"fieldRef": {"fieldPath": f"metadata.annotations['{o.STAMP}']"}}
STAMPED = {"name": "app", "env": [{"name": "STAMP", "valueFrom": FROM_STAMP}]}
READER = {"name": "proxy"} | o.env_from("db")
MOUNTER = {"name": "proxy", "volumeMounts": o.volume("db")["volumeMounts"]}
IN_PLACE = updating(type="InPlaceIfPossible")


@pytest.mark.parametrize(
    ("strategy", "containers", "first", "words"),
    [
        (updating(type="ReCreate"), [READER], [], None),
        (IN_PLACE, [STAMPED, {"name": "logs"}], [{"name": "init"}], None),
        (IN_PLACE, [STAMPED, READER], [], 'does not restart container "proxy"'),
        (IN_PLACE, [STAMPED, MOUNTER], [], 'does not restart container "proxy"'),
        (IN_PLACE, [STAMPED], [READER], 'does not run container "proxy" again'),
        (updating(rollingUpdate={"podUpdatePolicy": "InPlaceOnly"}), [READER], [], "in-place"),
    ],
)
def test_what_an_in_place_update_leaves_running(strategy, containers, first, words):
    pod = {"containers": containers, "initContainers": first, "volumes": o.volume("db")["volumes"]}
    spec = strategy | {"template": {"spec": pod}}
    blocker = kind_named("CloneSet").stamp_blocker({"spec": spec}, spec)
    assert words in blocker if words else blocker is None
