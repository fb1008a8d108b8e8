"""Converts every value of Reloader's chart. No message quotes a value, which may be secret."""

from collections.abc import Iterable

from restamp.cli.migrate import pod, scope
from restamp.cli.migrate.files import find_values
from restamp.cli.migrate.pod import carry_variables
from restamp.cli.migrate.values import ChartValues, Given, KeyPath, dotted, is_empty


def _in(section: str, keys: str) -> list[str]:
    return [f"{section}.{key}" for key in keys.split()]


_POD = "reloader.deployment"
_MONITOR = (
    "namespace scheme tlsConfig timeout annotations honorLabels metricRelabelings relabelings"
)
_KEYS_BY_NOTE = {
    "restamp rolls when a source that a pod uses as optional appears, or a required one comes back "
    "with other content; pods that waited for a source start by themselves": [
        "reloader.reloadOnCreate"
    ],
    "restamp rolls when an optional source is deleted; for a required one it reports SourceMissing "
    "and keeps the pods, since new ones could not start": ["reloader.reloadOnDelete"],
    "restamp always sets the pod template's annotation restamp.dev/config-hash, and no variable": [
        "reloader.reloadStrategy"
    ],
    "after a restart, restamp always rolls what changed while it was down, and nothing else": [
        "reloader.syncAfterRestart"
    ],
    "restamp covers Argo Rollouts and DeploymentConfigs wherever the cluster has them, unless "
    "ignoredWorkloadTypes has rollouts or deploymentconfigs": _in(
        "reloader", "isArgoRollouts isOpenshift"
    ),
    "restamp never pauses a Deployment, so it notes no time of a pause": [
        "reloader.custom_annotations.pauseTime"
    ],
    "restamp always elects a leader, with a Lease of 15 s": ["reloader.leaderElection"],
    "restamp has its own image; set image.repository": [
        *_in("image", "name repository tag digest"),
        "global.imageRegistry",
    ],
    "restamp's objects, its ServiceAccount too, are named by the value name": [
        "nameOverride",
        "fullnameOverride",
        "reloader.serviceAccount.name",
    ],
    "it is the umbrella chart's switch for Reloader; restamp's chart has none": ["enabled"],
    "Reloader's chart does not read it either": [
        "kubernetes.host",
        "reloader.legacy.rbac",
        f"{_POD}.imagePullSecrets",
    ],
    "restamp is not written in Go, and has no such setting": [
        *_in("reloader", "enablePProf pprofAddr"),
        *_in(_POD, "gomaxprocsOverride gomemlimitOverride"),
    ],
    "restamp's root file system is read-only, unless containerSecurityContext says otherwise": [
        "reloader.readOnlyRootFileSystem"
    ],
    "restamp has metrics of its own; see docs/reference/monitoring.md": [
        "reloader.enableMetricsByNamespace"
    ],
    "restamp's selector is fixed, and extraLabels labels all of its objects": _in(
        "reloader", "matchLabels rbac.labels serviceAccount.labels"
    ),
    "restamp's chart always makes its ServiceAccount and RBAC, and mounts the token": [
        *_in("reloader", "rbac.enabled serviceAccount.create"),
        "reloader.serviceAccount.automountServiceAccountToken",
        f"{_POD}.automountServiceAccountToken",
    ],
    "restamp keeps its own resources, because a CPU limit would slow every write and its memory "
    "differs; see the value resources": [f"{_POD}.resources"],
    "restamp has its own probes": _in(_POD, "livenessProbe readinessProbe"),
    "restamp's Deployment keeps 3 revisions": [f"{_POD}.revisionHistoryLimit"],
    "restamp's Deployment has Kubernetes' default; use a post-renderer to change that": _in(
        _POD, "annotations dnsConfig hostUsers runtimeClassName schedulerName"
    ),
    "restamp always has a Service, for its webhook and its metrics": ["reloader.service"],
    "restamp's ServiceMonitor is in its own namespace, and takes only interval and labels": [
        *_in("reloader.serviceMonitor", f"{_MONITOR} bearerTokenFile targetLabels"),
        *_in("reloader.podMonitor", f"{_MONITOR} bearerTokenSecret podTargetLabels"),
    ],
    "restamp always has a disruption budget that lets one pod go": ["reloader.podDisruptionBudget"],
    "restamp has no NetworkPolicy until you set networkPolicy.enabled and apiServerFrom, because "
    "the API server must reach it; that policy does not limit egress": _in(
        "reloader.netpol", "enabled to"
    ),
    "restamp's chart makes no VerticalPodAutoscaler": ["reloader.verticalPodAutoscaler"],
}
UNMATCHED = {tuple(key.split(".")): said for said, keys in _KEYS_BY_NOTE.items() for key in keys}


def migrate(
    files: Iterable[tuple[str, bytes]], home: str | None = None, under: str | None = None
) -> ChartValues:
    """Converts Reloader's values. `home` is its namespace, and `under` the key that has them."""
    values, notes = find_values(files, known_keys(), under)
    given, chart = Given(values), ChartValues(notes=notes)
    _carry(given, chart, home)
    unmatched: dict[str, list[str]] = {}
    for path, value in given.rest(UNMATCHED):
        if path not in UNMATCHED:
            chart.note(dotted(path), "left out; it is no value of Reloader's chart 2.2")
        elif not is_empty(value):
            unmatched.setdefault(UNMATCHED[path], []).append(dotted(path))
    for said in dict.fromkeys(UNMATCHED.values()):
        if said in unmatched:
            chart.note(", ".join(sorted(unmatched[said])), f"no equal; {said}")
    return chart


def known_keys() -> set[KeyPath]:
    _carry(nothing := Given({}), ChartValues(), None)
    return nothing.asked | UNMATCHED.keys()


def _carry(given: Given, chart: ChartValues, home: str | None) -> None:
    scope.carry_mode(given, chart)
    scope.carry_namespaces(given, chart, home)
    scope.carry_kinds(given, chart)
    pod.carry_logging(given, chart)
    pod.carry_image(given, chart)
    pod.carry_placement(given, chart)
    pod.carry_access(given, chart)
    pod.carry_metadata(given, chart)
    pod.carry_monitor(given, chart)
    carry_variables(given, chart)
