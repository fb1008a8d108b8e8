"""StatefulSet."""

from restamp.model.kind import (
    CONTROLLER_REVISION,
    DONE,
    ON_DELETE,
    PARTITION,
    ROLLING,
    UNAVAILABLE,
    OutdatedPods,
    Progress,
    WorkloadKind,
    empty_or_lagging,
)
from restamp.model.objects import Json, mapping, number, text
from restamp.model.pod_template import Normalizer


class StatefulSet(WorkloadKind):
    short_name, is_always_served, revisions = "sts", True, CONTROLLER_REVISION
    immutable = ("selector", "serviceName", "podManagementPolicy")
    normalizer = Normalizer(compares_notation=True)

    def progress(self, obj: Json, spec: Json, status: Json) -> Progress:
        wanted, updated = number(spec, "replicas", 1), number(status, "updatedReplicas")
        if unknown := empty_or_lagging(obj, spec, status):
            return unknown
        counted = "availableReplicas" if number(spec, "minReadySeconds") else "readyReplicas"
        is_available = number(status, counted) >= wanted
        finished = DONE if is_available else UNAVAILABLE
        strategy = mapping(spec, "updateStrategy")
        if text(strategy, "type") == "OnDelete":
            return ON_DELETE if updated < number(status, "replicas") else finished
        partition = number(mapping(strategy, "rollingUpdate"), "partition")
        if partition < wanted and (not is_available or updated < wanted - partition):
            return ROLLING
        return PARTITION if updated < wanted else finished

    def outdated_pods(self, obj: Json, spec: Json) -> OutdatedPods | None:
        recreates = text(mapping(spec, "updateStrategy"), "type") == "Recreate"
        if self.keeps_old_pods(spec) or recreates or spec.get("podManagementPolicy") == "Parallel":
            return super().outdated_pods(obj, spec)
        return OutdatedPods(number(spec, "replicas", 1), only_broken=True)


KIND = StatefulSet("StatefulSet", "apps", "v1", "statefulsets")
