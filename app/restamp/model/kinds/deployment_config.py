"""OpenShift DeploymentConfig."""

from restamp.model.kind import EMPTY, PAUSED, Phase, Progress, WorkloadKind, status_condition
from restamp.model.kinds.deployment import DEPLOYMENT
from restamp.model.objects import Json, entries, mapping, text
from restamp.model.pod_template import Normalizer
from restamp.model.times import parse_timestamp

_TEST = Progress(Phase.EMPTY, "it is a test, so it has no replicas between rollouts")
_NO_IMAGE = Progress(Phase.WAITING, "its image trigger has not filled in an image")
_FAILURES = {
    "RolloutCancelled": "it was cancelled",
    "ReplicationControllerCreateError": "its ReplicationController cannot be created",
}


class DeploymentConfig(WorkloadKind):
    short_name = "dc"
    pod_owner, revision_label = "ReplicationController", "deployment"
    normalizer = Normalizer(compares_notation=True)

    def name_behind(self, owner: str, pod: Json) -> str:
        name = text(mapping(pod, "metadata", "labels"), "deploymentconfig")
        return name if name == owner.rpartition("-")[0] else ""

    def same_template(self, first: Json, second: Json) -> bool:
        """Compares templates, ignoring blank images: the image trigger puts the same one back."""
        first, second = _with_images_of(second, first), _with_images_of(first, second)
        return super().same_template(first, second)

    def progress(self, obj: Json, spec: Json, status: Json) -> Progress:
        progress = DEPLOYMENT.progress(obj, spec, status)
        if spec.get("test") or progress is EMPTY:
            return _TEST if spec.get("test") else progress
        # This kind's status counts the last rollout's pods as updated, whatever the template.
        if spec.get("paused"):
            return PAUSED
        if not all(map(_has_image, entries(mapping(self.template(obj), "spec"), "containers"))):
            return _NO_IMAGE
        condition = status_condition(status, "Progressing")
        if not progress.is_lagging and (failure := _FAILURES.get(text(condition, "reason"))):
            progress = Progress(Phase.FAILED, failure)
        if _is_automatic(spec):
            return progress
        last = parse_timestamp(text(condition, "lastUpdateTime"), 0.0)
        how = "it has no ConfigChange trigger; run oc rollout latest"
        return progress._replace(manual=(last, how))

    def keeps_old_pods(self, spec: Json) -> bool:
        return super().keeps_old_pods(spec) or not _is_automatic(spec)


def _is_automatic(spec: Json) -> bool:
    # With no list at all, OpenShift adds the trigger itself.
    return spec.get("triggers") is None or any(
        trigger.get("type") == "ConfigChange" for trigger in entries(spec, "triggers")
    )


def _has_image(container: Json) -> bool:
    return bool(text(container, "image").strip())


def _with_images_of(other: Json, template: Json) -> Json:
    spec = dict(mapping(template, "spec"))
    for group in ("initContainers", "containers"):
        filled = filter(_has_image, entries(mapping(other, "spec"), group))
        known = {text(container, "name"): container["image"] for container in filled}
        spec[group] = [
            c if _has_image(c) else c | {"image": known.get(text(c, "name"))}
            for c in entries(spec, group)
        ]
    return template | {"spec": spec}


KIND = DeploymentConfig("DeploymentConfig", "apps.openshift.io", "v1", "deploymentconfigs")
