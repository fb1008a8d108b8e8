"""DaemonSet."""

from restamp.model.kind import (
    CONTROLLER_REVISION,
    DONE,
    EMPTY,
    LAGGING,
    ON_DELETE,
    ROLLING,
    UNAVAILABLE,
    OutdatedPods,
    Progress,
    WorkloadKind,
    copied_by_controller,
    is_observed,
)
from restamp.model.objects import Json, mapping, number, text
from restamp.model.pod_template import Normalizer


class DaemonSet(WorkloadKind):
    short_name, is_always_served, revisions = "ds", True, CONTROLLER_REVISION
    immutable = ("selector",)
    normalizer = Normalizer(compares_notation=True)

    def copied_from(self, obj: Json) -> str | None:
        return copied_by_controller(obj)

    def progress(self, obj: Json, spec: Json, status: Json) -> Progress:
        if not is_observed(obj, status):
            return LAGGING
        if (wanted := number(status, "desiredNumberScheduled")) == 0:
            return EMPTY
        is_updated = number(status, "updatedNumberScheduled") >= wanted
        if is_updated and number(status, "numberAvailable") >= wanted:
            return DONE
        if text(mapping(spec, "updateStrategy"), "type") == "OnDelete":
            return UNAVAILABLE if is_updated else ON_DELETE
        return ROLLING

    def outdated_pods(self, obj: Json, spec: Json) -> OutdatedPods | None:
        wanted = number(mapping(obj, "status"), "desiredNumberScheduled")
        return super().outdated_pods(obj, spec) and OutdatedPods(wanted)


KIND = DaemonSet("DaemonSet", "apps", "v1", "daemonsets")
