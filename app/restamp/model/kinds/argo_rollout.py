"""Argo Rollout. With `workloadRef` it runs a Deployment's template, so that is what is stamped."""

from restamp.model import names
from restamp.model.kind import (
    DONE,
    EMPTY,
    PAUSED,
    ROLLING,
    UNAVAILABLE,
    Phase,
    Progress,
    WorkloadKind,
    WorkloadRef,
    empty_or_lagging,
)
from restamp.model.kinds.deployment import DEPLOYMENT
from restamp.model.objects import Json, annotations, entries, mapping, number, text
from restamp.model.times import timestamp

_UNPROMOTED = Progress(Phase.WAITING, "its Rollout waits to be promoted")


class ArgoRollout(WorkloadKind):
    short_name, can_restart, refers_to = "ro", True, DEPLOYMENT
    pod_owner, revision_label = "ReplicaSet", "rollouts-pod-template-hash"
    keeps_stable = True
    read_paths = (("spec", "workloadRef"),)

    def template(self, obj: Json) -> Json:
        return {} if mapping(obj, "spec", "workloadRef") else super().template(obj)

    def workload_ref(self, obj: Json) -> WorkloadRef | None:
        reference = mapping(obj, "spec", "workloadRef")
        if text(reference, "kind") != DEPLOYMENT.name:
            return None
        seen = text(mapping(obj, "status"), "workloadObservedGeneration")
        return WorkloadRef(DEPLOYMENT, text(reference, "name"), seen)

    def progress(self, obj: Json, spec: Json, status: Json) -> Progress:
        stable, current = text(status, "stableRS"), text(status, "currentPodHash")
        is_canary = stable and current and stable != current
        if status.get("abort"):
            return Progress(Phase.FAILED, "it was aborted", "its Rollout was aborted")
        if unknown := empty_or_lagging(obj, spec, status):
            progress = unknown
        elif text(status, "phase") == "Degraded":
            progress = Progress(Phase.FAILED, "it is degraded")
        elif text(spec, "restartAt") > text(status, "restartedAt"):
            progress = ROLLING  # a pause does not stop a restart
        elif spec.get("paused"):
            is_available = number(status, "availableReplicas") >= number(spec, "replicas", 1)
            progress = PAUSED if is_canary else DONE if is_available else UNAVAILABLE
        elif _awaits_promotion(spec, status):
            progress = _UNPROMOTED
        else:
            progress = DONE if text(status, "phase") == "Healthy" else ROLLING
        if is_canary and progress is not EMPTY:
            return progress._replace(canary="its Rollout is in the middle of a canary")
        return progress

    def stamp_blocker(self, obj: Json, spec: Json) -> str | None:
        if not mapping(spec, "workloadRef"):
            return None
        if self.workload_ref(obj) is None:
            return "config changes roll nothing here: workloadRef must name a Deployment"
        if annotations(obj).get(names.RELOADER_STRATEGY) == "restart":
            return (
                "the restart strategy is not honoured with workloadRef: the Deployment is stamped"
            )
        return None

    def restart_patch(self, now: float) -> list[Json]:
        # Rounded up: Argo restarts only pods that are older, by whole seconds.
        return [{"op": "add", "path": "/spec/restartAt", "value": timestamp(int(now) + 1)}]


def _awaits_promotion(spec: Json, status: Json) -> bool:
    """Whether Argo has paused the Rollout, and will not resume it by itself."""
    reasons = {text(pause, "reason") for pause in entries(status, "pauseConditions")}
    if "CanaryPauseStep" in reasons:
        steps = dict(enumerate(entries(mapping(spec, "strategy", "canary"), "steps")))
        step = steps.get(number(status, "currentStepIndex"), {})
        return "pause" in step and mapping(step, "pause").get("duration") is None
    if "BlueGreenPause" in reasons:
        return mapping(spec, "strategy", "blueGreen").get("autoPromotionEnabled") is False
    return any(reason.startswith("Inconclusive") for reason in reasons)


KIND = ArgoRollout("Rollout", "argoproj.io", "v1alpha1", "rollouts")
