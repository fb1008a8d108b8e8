"""The chart's values, once: values.yaml, its schema and its reference page are made from this."""

import json
import textwrap
from typing import NamedTuple

import yaml

from restamp.model.installation import RELOADER_NAMES
from restamp.model.options import SourceOptions, WorkloadOptions, settings_of
from restamp.server.settings import Settings
from restamp.webhook.registration import TIMEOUT_SECONDS
from tools.reference import page, table


class Value(NamedTuple):
    default: object
    schema: dict
    meaning: str


def array(items, **more):
    return {"type": "array", "items": items, **more}


def closed(properties, required=()):
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | ({"required": list(required)} if required else {})


def whole(least, most=None):
    return {"type": "integer", "minimum": least} | ({"maximum": most} if most else {})


def flag(name, schema, default=None):
    field = Settings.model_fields[name]
    usual = list(field.default) if isinstance(field.default, tuple) else field.default
    return Value(usual if default is None else default, schema, field.description)


def defaults(options):
    scalar = {"type": ["string", "integer", "boolean"]}
    return closed(dict.fromkeys(settings_of(options, ""), scalar))


def camel(name):
    first, *rest = name.split("_")
    return first + "".join(map(str.title, rest))


TEXT, SWITCH, OBJECT = {"type": "string"}, {"type": "boolean"}, {"type": "object"}
LABELS = {"type": "object", "additionalProperties": TEXT}
NAME = {"type": "string", "pattern": "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"}
NAMES = array(NAME, uniqueItems=True)
DURATION = {"type": "string", "pattern": r"^(0|([0-9]*\.?[0-9]+(ms|s|m|h))+)$"}
PORT = whole(1024, 65535)
KIND = closed(
    dict.fromkeys(("group", "version", "resource", "templatePath"), TEXT),
    ("group", "version", "resource"),
)
EXPRESSION = closed(
    {
        "key": TEXT,
        "operator": {"enum": ["In", "NotIn", "Exists", "DoesNotExist"]},
        "values": array(TEXT),
    },
    ("key", "operator"),
)


def _with_selector(schema):
    return schema | {
        "properties": {"selector": TEXT} | schema["properties"],
        "required": ["selector"],
    }


RENAMED = [camel(name.removesuffix("_annotation")) for name in RELOADER_NAMES]

VALUES = {
    "name": Value(
        "restamp",
        NAME,
        "Of the chart's objects. Each installation needs its own, and its own namespace.",
    ),
    "image.repository": Value("restamp", TEXT, "Where you pushed the image."),
    "image.tag": Value("", TEXT, "Empty is the chart's appVersion."),
    "image.digest": Value(
        "",
        TEXT | {"pattern": "^(sha256:[0-9a-f]{64})?$"},
        "Such as sha256:0a1b... It decides the image, whatever the tag.",
    ),
    "image.pullPolicy": Value(
        "IfNotPresent", {"enum": ["Always", "IfNotPresent", "Never"]}, "As in a container."
    ),
    "imagePullSecrets": Value([], array(closed({"name": TEXT}, ["name"])), "As in a pod."),
    "settle": flag("settle", DURATION),
    "rate": flag("rate", {"type": "number", "minimum": 0}),
    "hold": flag("hold", SWITCH),
    "observe": flag("observe", SWITCH),
    "maxConcurrentRollouts": flag("max_concurrent_rollouts", whole(0)),
    "defaults.workload": Value(
        {}, defaults(WorkloadOptions), "Settings for every workload, such as bake: 5m."
    ),
    "defaults.selected": Value(
        [],
        array(_with_selector(defaults(WorkloadOptions))),
        "Settings for the workloads with some labels: [{selector: app=prometheus, watch: static}].",
    ),
    "defaults.source": Value(
        {}, defaults(SourceOptions), 'Settings for every source, such as stages: "1, 10%, 100%".'
    ),
    "defaultMode": flag("default_mode", {"enum": ["false", "annotated", "true", False, True]}),
    "allowCrossNamespace": flag("allow_cross_namespace", SWITCH),
    "extraKinds": Value(
        [], array(KIND), "More kinds, each with group, version, resource and templatePath."
    ),
    "annotationNames": Value(
        {},
        closed(dict.fromkeys(RENAMED, TEXT)),
        f"Other names for Reloader's annotations. Keys: {', '.join(RENAMED)}.",
    ),
    "namespaces": flag("namespaces", NAMES),
    "namespacesToIgnore": flag("namespaces_to_ignore", NAMES),
    "namespaceSelector": Value(
        {},
        closed({"matchLabels": LABELS, "matchExpressions": array(EXPRESSION)}),
        "Leave alone the namespaces that these matchLabels and matchExpressions do not select.",
    ),
    "resourceLabelSelector": flag("resource_label_selector", TEXT),
    "resourcesToIgnore": Value(
        [],
        array({"enum": ["configmaps", "secrets"]}, maxItems=1),
        "Never read this kind of source, and get no permission to: configmaps or secrets.",
    ),
    "ignoredWorkloadTypes": flag("ignored_workload_types", array(NAME)),
    "logLevel": flag("log_level", {"enum": ["debug", "info", "warning", "error"]}),
    "logFormat": flag("log_format", {"enum": ["json", "text"]}),
    "snapshots.configMaps": Value(
        False, SWITCH, "Let snapshots make and delete copies of ConfigMaps."
    ),
    "snapshots.secrets": Value(False, SWITCH, "The same for Secrets."),
    "snapshots.grace": flag("snapshot_grace", DURATION),
    "configTemplates.enabled": Value(
        False,
        SWITCH,
        "Let restamp write the outputs of ConfigTemplates, and the edit role write templates.",
    ),
    "statusDefinitions": Value(
        True,
        SWITCH,
        "Install and update the CRDs of SourceStatus and WorkloadStatus, unless they exist and are "
        "not this release's.",
    ),
    "enableCSIIntegration": flag("enable_csi_integration", SWITCH),
    "readPods": Value(
        True,
        SWITCH,
        "Let restamp list and watch pods. Without that it rolls by records alone, a bake sees no "
        "restarts, and `status` and `wait` cannot prove that a workload is `current`.",
    ),
    "patchPods": flag("patch_pods", SWITCH),
    "readOwnNamespace": Value(
        True, SWITCH, "With namespaces: let restamp read its own too, so that a freeze there works."
    ),
    "evictPods": flag("evict_pods", SWITCH),
    "createJobs": Value(
        True, SWITCH, "Let restamp create Jobs, which only restamp.dev/run-on-change needs."
    ),
    "trackJobs": Value(
        True,
        SWITCH,
        "Let restamp add the Job of run-on-change to its CronJob's active Jobs, so that "
        "concurrencyPolicy counts it.",
    ),
    "notifications.secretName": Value(
        "", TEXT, "A Secret of URLs: url gets all, and restamp.dev/notify names the other keys."
    ),
    "notifications.format": flag("notify_format", {"enum": ["json", "slack", "teams", "gchat"]}),
    "notifications.heading": flag("notify_heading", TEXT),
    "certificates.lifetime": flag("cert_lifetime", DURATION),
    "certificates.secretName": Value(
        "", TEXT, "Serve this Secret's tls.crt and tls.key, and take caBundle from its ca.crt."
    ),
    "certificates.injectCaFrom": Value(
        "", TEXT, "Leave caBundle to cert-manager, which takes it from this Certificate."
    ),
    "certificates.clientCaConfigMap": Value(
        "", TEXT, "Accept only callers with a certificate from this ConfigMap's ca.crt."
    ),
    "replicas": Value(2, whole(0), "Every replica answers admission; one touches."),
    "timeoutSeconds": Value(
        TIMEOUT_SECONDS, whole(1, 30), "The longest that a write waits for restamp."
    ),
    "skipRoutineWrites": Value(
        True, SWITCH, "Keep from restamp the writes that change nothing that it reads."
    ),
    "keepStampPolicy": Value(
        False,
        SWITCH,
        "Where the cluster serves MutatingAdmissionPolicy, install one that keeps the stamp and "
        "the record while restamp is down. An API server that has just started then refuses some "
        "writes.",
    ),
    "shutdownDelay": flag("shutdown_delay", whole(0), default=5),
    "port": flag("port", PORT),
    "metricsPort": flag("metrics_port", PORT),
    "hostNetwork": Value(
        False,
        SWITCH,
        "For control planes that cannot reach pod addresses. The restricted level forbids it.",
    ),
    "resources": Value(
        {"requests": {"cpu": "50m", "memory": "128Mi"}, "limits": {"memory": "512Mi"}},
        OBJECT,
        "As in a container. A CPU limit would slow every write.",
    ),
    "nodeSelector": Value({}, LABELS, "As in a pod."),
    "tolerations": Value([], array(OBJECT), "As in a pod."),
    "affinity": Value({}, OBJECT, "As in a pod."),
    "topologySpreadConstraints": Value(
        [],
        array(OBJECT | {"required": ["topologyKey", "maxSkew", "whenUnsatisfiable"]}),
        "In place of the spread over nodes. One without a labelSelector gets that of restamp's "
        "pods.",
    ),
    "podSecurityContext": Value(
        {}, OBJECT, "Merged over runAsNonRoot and the RuntimeDefault seccomp profile."
    ),
    "containerSecurityContext": Value(
        {}, OBJECT, "Merged over a read-only root, no privilege escalation and no capabilities."
    ),
    "serviceAccount.annotations": Value({}, LABELS, "For restamp's ServiceAccount."),
    "priorityClassName": Value("", TEXT, "As in a pod."),
    "extraLabels": Value({}, LABELS, "For every object but the CRDs, and for the pods."),
    "podAnnotations": Value({}, LABELS, "For the pods."),
    "extraEnv": Value([], array(OBJECT | {"required": ["name"]}), "As a container's env."),
    "extraArgs": Value(
        [], array(TEXT), "More flags of restamp serve. One that a chart value sets is refused."
    ),
    "extraVolumes": Value([], array(OBJECT | {"required": ["name"]}), "As a pod's volumes."),
    "extraVolumeMounts": Value(
        [], array(OBJECT | {"required": ["name", "mountPath"]}), "As a container's volumeMounts."
    ),
    "flowSchema.enabled": Value(
        True, SWITCH, "Give restamp's reads a priority level of their own at the API server."
    ),
    "flowSchema.shares": Value(10, whole(1), "That level's nominalConcurrencyShares."),
    "networkPolicy.enabled": Value(False, SWITCH, "Limit who can reach restamp's ports."),
    "networkPolicy.apiServerFrom": Value(
        [],
        array(OBJECT),
        "The peers that the API server's calls come from: its addresses, or the konnectivity "
        "agents on AKS and GKE. Required if enabled.",
    ),
    "networkPolicy.metricsFrom": Value(
        [], array(OBJECT), "The peers that may read metrics. Empty is everyone."
    ),
    "serviceMonitor.enabled": Value(
        False, SWITCH, "Make a ServiceMonitor for Prometheus Operator."
    ),
    "serviceMonitor.alerts": Value(False, SWITCH, "Make a PrometheusRule with restamp's alerts."),
    "serviceMonitor.runbookUrl": Value(
        "", TEXT, "Where your people can read docs/on-call.md. Each alert links to its section."
    ),
    "serviceMonitor.interval": Value("30s", DURATION, "How often to scrape."),
    "serviceMonitor.labels": Value({}, LABELS, "The labels that your Prometheus selects by."),
}


def values_yaml():
    lines, section = ["# Made by `make generate` from tools/chart_values.py."], ""
    for path, value in VALUES.items():
        parent, _, name = path.rpartition(".")
        lines += [""] if not parent or parent != section else []
        lines += [f"{parent}:"] if parent and parent != section else []
        section, indent = parent, "  " * bool(parent)
        lines += [f"{indent}# {line}" for line in textwrap.wrap(value.meaning, 94)]
        lines.append(textwrap.indent(yaml.safe_dump({name: value.default}), indent).rstrip())
    return "\n".join(lines) + "\n"


def schema_json():
    # Helm passes `global` to every subchart.
    properties = {"global": OBJECT}
    for path, value in VALUES.items():
        parent, _, name = path.rpartition(".")
        holder = properties.setdefault(parent, closed({}))["properties"] if parent else properties
        holder[name] = value.schema
    return json.dumps(closed(properties), indent=2) + "\n"


def values_page():
    rows = [(f"`{path}`", f"`{json.dumps(v.default)}`", v.meaning) for path, v in VALUES.items()]
    return page("Chart values", table(("Value", "Default", "Meaning"), rows))
