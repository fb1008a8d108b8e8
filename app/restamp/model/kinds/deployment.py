"""Deployment."""

import math

from restamp.model.kind import (
    DONE,
    PAST_DEADLINE,
    PAUSED,
    ROLLING,
    UNAVAILABLE,
    Kind,
    Phase,
    Progress,
    WorkloadKind,
    copied_by_controller,
    empty_or_lagging,
    status_condition,
)
from restamp.model.objects import Json, number, text
from restamp.model.times import parse_timestamp

_RECOVERING = Progress(Phase.ROLLING, was_complete=True)
_TIMED = Progress(Phase.ROLLING, has_deadline=True)


class Deployment(WorkloadKind):
    short_name, immutable = "deploy", ("selector",)
    pod_owner, revision_label = "ReplicaSet", "pod-template-hash"
    is_always_served = has_deadline = runs_restamp = True
    revisions = Kind("ReplicaSet", "apps", "v1", "replicasets")

    def copied_from(self, obj: Json) -> str | None:
        return copied_by_controller(obj)

    def progress(self, obj: Json, spec: Json, status: Json) -> Progress:
        wanted, updated = number(spec, "replicas", 1), number(status, "updatedReplicas")
        if unknown := empty_or_lagging(obj, spec, status):
            return unknown
        is_updated = updated >= max(wanted, number(status, "replicas"))
        is_available = number(status, "availableReplicas") >= updated
        if spec.get("paused"):
            return (DONE if is_available else UNAVAILABLE) if is_updated else PAUSED
        reason = text(status_condition(status, "Progressing"), "reason")
        if reason == "ProgressDeadlineExceeded":
            return PAST_DEADLINE
        if is_updated and is_available:
            return DONE
        # Once a rollout has been complete, its controller no longer times it.
        if reason.endswith("Available") and is_updated:
            return _RECOVERING
        return _TIMED if reason and not reason.endswith("Available") else ROLLING

    def rollout_ended(self, status: Json) -> float | None:
        """Reads the end from the Progressing condition, which later scaling does not update."""
        condition = status_condition(status, "Progressing")
        if text(condition, "reason") == "NewReplicaSetAvailable":
            return parse_timestamp(text(condition, "lastUpdateTime"), 0) or None
        # The condition's status is Unknown while the Deployment is paused.
        return math.inf if text(condition, "status") in ("True", "False") else None


DEPLOYMENT = KIND = Deployment("Deployment", "apps", "v1", "deployments")
