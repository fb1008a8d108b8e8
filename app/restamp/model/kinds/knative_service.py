"""Knative Service."""

from restamp.model.kind import (
    DONE,
    LAGGING,
    ROLLING,
    Phase,
    Progress,
    WorkloadKind,
    is_observed,
    status_condition,
)
from restamp.model.objects import Json, annotations, entries, mapping, number, set_annotations, text
from restamp.model.pod_template import Normalizer, fixed
from restamp.model.text import listing, quoted

_MODIFIER = "serving.knative.dev/lastModifier"
_HANDLERS = {"tcpSocket", "httpGet", "exec", "grpc"}
_WRITABLE = {"emptyDir", "persistentVolumeClaim", "ephemeral"}


def _readiness_defaults(probe: Json) -> Json:
    timed = {"failureThreshold": 3, "timeoutSeconds": 1} if "periodSeconds" in probe else {}
    return {"successThreshold": 1} | timed


class KnativeService(WorkloadKind):
    short_name = "ksvc"
    pod_owner, revision_label = "ReplicaSet", "serving.knative.dev/revision"
    # Knative's stock defaults. Its webhook adds these, and few of Kubernetes' defaults.
    normalizer = Normalizer(
        {
            "spec": fixed(timeoutSeconds=300, containerConcurrency=0),
            "readinessProbe": _readiness_defaults,
            "ports": fixed(protocol="TCP"),
            "resourceFieldRef": fixed(divisor="0"),
        }
    )

    def name_behind(self, owner: str, pod: Json) -> str:
        """Knative shortens the names of what it makes, so only its label has the Service's."""
        return text(mapping(pod, "metadata", "labels"), "serving.knative.dev/service")

    def normalized(self, template: Json) -> object:
        spec = mapping(template, "spec")
        containers = _named(entries(spec, "containers"), "user-container")
        writable = {text(v, "name") for v in entries(spec, "volumes") if v.keys() & _WRITABLE}
        filled = {
            "containers": [_defaulted(c, len(containers) == 1, writable) for c in containers],
            "initContainers": _named(entries(spec, "initContainers"), "init-container"),
        }
        return super().normalized(template | {"spec": spec | filled})

    def keep_valid(self, old: Json, new: Json) -> list[Json]:
        """Restores `lastModifier` if the spec is unchanged, or Knative would deny the write.

        Knative's webhook sets that annotation when a write's stamp differs from the stored one. If
        restamp then puts the stored stamp back, the modifier has to go back too.
        """
        modifier = annotations(old).get(_MODIFIER)
        if annotations(new).get(_MODIFIER) in (None, modifier):
            return []
        before, after = (Normalizer({}).normalized(mapping(obj, "spec")) for obj in (old, new))
        return set_annotations(new, (), {_MODIFIER: modifier}) if before == after else []

    def progress(self, obj: Json, spec: Json, status: Json) -> Progress:
        if not is_observed(obj, status):
            return LAGGING
        ready = status_condition(status, "Ready").get("status")
        if ready == "False":
            return Progress(Phase.FAILED, "its latest revision is not ready")
        if ready != "True":
            return ROLLING
        latest = text(status, "latestCreatedRevisionName")
        if older := [quoted(name) for name in _pinned(spec) if name != latest]:
            how = "send it to the latest revision in spec.traffic"
            return Progress(Phase.WAITING, f"its traffic is pinned to {listing(older)}; {how}")
        return DONE

    def keeps_old_pods(self, spec: Json) -> bool:
        return bool(_pinned(spec))

    def stamp_blocker(self, obj: Json, spec: Json) -> str | None:
        if not text(mapping(spec, "template", "metadata"), "name"):
            return None
        return (
            "Knative refuses a new stamp while spec.template.metadata.name names the revision; "
            "remove the name to let config changes roll"
        )


def _pinned(spec: Json) -> list[str]:
    """The revisions that get traffic by name."""
    served = (target for target in entries(spec, "traffic") if number(target, "percent"))
    return [name for target in served if (name := text(target, "revisionName"))]


def _named(containers: list[Json], stem: str) -> list[Json]:
    taken = {text(container, "name") for container in containers}
    numbered = (f"{stem}-{i}" for i in range(len(containers)) if f"{stem}-{i}" not in taken)
    free = numbered if len(containers) > 1 else iter([stem])
    return [c if c.get("name") else c | {"name": next(free)} for c in containers]


def _defaulted(container: Json, is_alone: bool, writable: set[str]) -> Json:
    probe = mapping(container, "readinessProbe")
    if (is_alone or container.get("ports")) and not probe.keys() & _HANDLERS:
        container = container | {"readinessProbe": probe | {"tcpSocket": {}}}
    mounts = [
        mount if text(mount, "name") in writable else mount | {"readOnly": True}
        for mount in entries(container, "volumeMounts")
    ]
    return container | {"volumeMounts": mounts}


KIND = KnativeService("Service", "serving.knative.dev", "v1", "services")
