"""Builders of API objects. A pod's config is given as fragments of its spec."""

import copy
import json
import zlib

RECORD = "restamp.dev/sources"
NOTES = "state.restamp.dev/notes"
STAMP = "restamp.dev/config-hash"
CAUSE = "kubernetes.io/change-cause"

API_VERSIONS = {
    "Deployment": "apps/v1",
    "StatefulSet": "apps/v1",
    "DaemonSet": "apps/v1",
    "CronJob": "batch/v1",
    "Job": "batch/v1",
    "Rollout": "argoproj.io/v1alpha1",
    "DeploymentConfig": "apps.openshift.io/v1",
    "Service": "serving.knative.dev/v1",
    "CloneSet": "apps.kruise.io/v1alpha1",
    "Widget": "example.com/v1",
    "Gadget": "example.com/v1",
}


def ours(**settings):
    """restamp's annotations: include_secrets="a" is restamp.dev/include-secrets: a."""
    return {f"restamp.dev/{key.replace('_', '-')}": value for key, value in settings.items()}


def secret(name, annotations=None, labels=None, **data):
    metadata = {"name": name, "annotations": annotations or {}, "labels": labels or {}}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data}


def config_map(name, annotations=None, **data):
    metadata = {"name": name, "annotations": annotations or {}}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}


def env(name, key, kind="secret", **more):
    selector = {f"{kind}KeyRef": {"name": name, "key": key, **more}}
    return {"env": [{"name": f"{name}_{key}".upper().replace("-", "_"), "valueFrom": selector}]}


def env_from(name, kind="secret", **more):
    return {"envFrom": [{f"{kind}Ref": {"name": name, **more}}]}


def volume(name, kind="secret", mounts=({},), **more):
    selector = {"secretName" if kind == "secret" else "name": name, **more}
    return _mounted(f"{kind.lower()}-{name}", {kind: selector}, mounts)


def projected(name, kind="secret", mounts=({},), **more):
    sources = [{kind: {"name": name, **more}}]
    return _mounted(f"projected-{name}", {"projected": {"sources": sources}}, mounts)


def init(fragment, **more):
    return {"initContainers": [{"name": "init", "image": "init:1", **fragment, **more}]}


def _mounted(name, body, mounts):
    return {
        "volumes": [{"name": name, **body}],
        "volumeMounts": [
            {"name": name, "mountPath": f"/{name}/{i}", **mount} for i, mount in enumerate(mounts)
        ],
    }


def pod_spec(*fragments, image="app:1"):
    container = {"name": "app", "image": image}
    spec = {"containers": [container]}
    for fragment in fragments:
        for field, items in fragment.items():
            holder = container if field in ("env", "envFrom", "volumeMounts") else spec
            holder.setdefault(field, []).extend(copy.deepcopy(items))
    return spec


def workload(name, *fragments, kind="Deployment", annotations=None, image="app:1", **spec):
    template = {"metadata": {"labels": {"app": name}}, "spec": pod_spec(*fragments, image=image)}
    body = {"selector": {"matchLabels": {"app": name}}, "template": template}
    if kind in ("CronJob", "Job"):
        template["spec"]["restartPolicy"] = "Never"
        body = {"template": template}
    if kind == "CronJob":
        body = {"schedule": "0 0 29 2 *", "jobTemplate": {"spec": body}}
    if kind == "StatefulSet":
        body["serviceName"] = name
    if kind == "Widget":
        body = {"workers": {"pod": template}}
    metadata = {"name": name} | ({"annotations": dict(annotations)} if annotations else {})
    return {
        "apiVersion": API_VERSIONS[kind],
        "kind": kind,
        "metadata": metadata,
        "spec": body | spec,
    }


def template_of(obj):
    spec = obj["spec"]
    if "workers" in spec:
        return spec["workers"]["pod"]
    return spec.get("jobTemplate", obj)["spec"].get("template", {})


def annotations_of(obj):
    return (obj.get("metadata") or {}).get("annotations") or {}


def stamp_of(obj):
    return annotations_of(template_of(obj)).get(STAMP)


def record_of(obj):
    return annotations_of(obj).get(RECORD)


def config_template(name, files, *fragments, **spec):
    """Its variables are given as a container's are."""
    container = pod_spec(*fragments)["containers"][0]
    variables = {"vars": container.get("env", []), "varsFrom": container.get("envFrom", [])}
    return {
        "apiVersion": "restamp.dev/v1alpha1",
        "kind": "ConfigTemplate",
        "metadata": {"name": name},
        "spec": variables | {"files": files} | spec,
    }


def pod_metadata(obj, revision=None):
    """What the controller of a stored Deployment or StatefulSet gives each pod of its template."""
    template, name = template_of(obj), obj["metadata"]["name"]
    revision = revision or f"{zlib.crc32(json.dumps(template, sort_keys=True).encode()):x}"
    owner = {"kind": obj["kind"], "name": name, "uid": obj["metadata"]["uid"]}
    label = "controller-revision-hash"
    if obj["kind"] == "Deployment":
        owner |= {"kind": "ReplicaSet", "name": f"{name}-{revision}"}
        label = "pod-template-hash"
    return template["metadata"] | {
        "labels": template["metadata"]["labels"] | {label: revision},
        "ownerReferences": [owner | {"apiVersion": "apps/v1", "controller": True}],
    }
