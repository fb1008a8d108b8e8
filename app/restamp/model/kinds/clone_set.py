"""OpenKruise CloneSet."""

from restamp.model import names
from restamp.model.kind import (
    DONE,
    ON_DELETE,
    PARTITION,
    PAST_DEADLINE,
    PAUSED,
    ROLLING,
    UNAVAILABLE,
    OutdatedPods,
    Progress,
    WorkloadKind,
    empty_or_lagging,
    has_partition,
    status_condition,
    update_strategy,
)
from restamp.model.objects import Json, entries, mapping, number, text
from restamp.model.pod_template import POD_DEFAULTS, Normalizer, container_defaults
from restamp.model.references import sites
from restamp.model.text import listing, quoted

_STAMP_FIELD = f"metadata.annotations['{names.STAMP}']"


def _container_defaults(container: Json) -> Json:
    return container_defaults(container) | {"imagePullPolicy": "Always"}


class CloneSet(WorkloadKind):
    short_name = "clone"
    read_paths = (("spec", "updateStrategy"), ("spec", "paused"))
    normalizer = Normalizer({**POD_DEFAULTS, "containers": _container_defaults}, True)

    def progress(self, obj: Json, spec: Json, status: Json) -> Progress:
        if unknown := empty_or_lagging(obj, spec, status):
            return unknown
        wanted, pods = number(spec, "replicas", 1), number(status, "replicas")
        good, strategy = number(status, "updatedReadyReplicas"), update_strategy(spec)
        if number(spec, "minReadySeconds"):
            # Kruise leaves the count out when it is zero, and its older releases have none.
            at_least = good - (pods - number(status, "availableReplicas"))
            good = number(status, "updatedAvailableReplicas", max(at_least, 0))
        if good >= max(wanted, pods):
            return DONE
        if strategy.get("paused") or strategy.get("type") == "OnDelete":
            if number(status, "updatedReplicas") >= max(wanted, pods):
                return UNAVAILABLE
            return PAUSED if strategy.get("paused") else ON_DELETE
        expected = number(
            status, "expectedUpdatedReplicas", 0 if has_partition(strategy) else wanted
        )
        if expected < wanted and good >= expected:
            return PARTITION
        reason = status_condition(status, "Progressing").get("reason")
        return PAST_DEADLINE if reason == "ProgressDeadlineExceeded" else ROLLING

    def keeps_old_pods(self, spec: Json) -> bool:
        return super().keeps_old_pods(spec) or bool(self.stamp_blocker({"spec": spec}, spec))

    def outdated_pods(self, obj: Json, spec: Json) -> OutdatedPods | None:
        if self.stamp_blocker(obj, spec) and not super().keeps_old_pods(spec):
            return OutdatedPods(number(spec, "replicas", 1))
        return super().outdated_pods(obj, spec)

    def stamp_blocker(self, obj: Json, spec: Json) -> str | None:
        """Warns of in-place updates, which restart only containers with the stamp in a variable."""
        strategy, template = update_strategy(spec), self.template(obj)
        if not (text(strategy, "podUpdatePolicy") or text(strategy, "type")).startswith("InPlace"):
            return None
        advice = f"use ReCreate, or give the container a variable from {_STAMP_FIELD}"
        containers = entries(mapping(template, "spec"), "containers")
        if not any(map(_has_stamp, containers)):
            return f"an in-place update takes a new stamp without restarting; {advice}"
        if left := _readers(template, "initContainers"):
            return f"an in-place update does not run {_named(left)} again; use ReCreate"
        if left := [c for c in _readers(template, "containers") if not _has_stamp(c)]:
            return f"an in-place update does not restart {_named(left)}; {advice}"
        return None


def _has_stamp(container: Json) -> bool:
    return any(
        text(mapping(variable, "valueFrom", "fieldRef"), "fieldPath") == _STAMP_FIELD
        for variable in entries(container, "env")
    )


def _readers(template: Json, group: str) -> list[Json]:
    """The containers that read a Secret or ConfigMap."""
    found = list(sites(template))
    volumes = {site.volume for site in found if site.volume}
    places = {site.path[2] for site in found if site.path[1] == group}
    return [
        container
        for place, container in enumerate(entries(mapping(template, "spec"), group))
        if str(place) in places
        or any(text(mount, "name") in volumes for mount in entries(container, "volumeMounts"))
    ]


def _named(containers: list[Json]) -> str:
    return f"container {listing(quoted(text(container, 'name')) for container in containers)}"


KIND = CloneSet("CloneSet", "apps.kruise.io", "v1alpha1", "clonesets")
