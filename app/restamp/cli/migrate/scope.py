"""Converts the values that say which workloads and sources Reloader covers."""

import re

from restamp.cli.migrate.values import ChartValues, Given
from restamp.errors import UserError
from restamp.model.labels import Selector, as_label_selector, parse_selector

_NAMESPACE = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")
_ANNOTATION = re.compile(r"([-a-z0-9.]+/)?[-\w.]+", re.ASCII)
_LONGEST_SELECTOR = 4096
_ANNOTATION_NAMES = {
    "auto": "auto",
    "configmap": "configmap",
    "secret": "secret",
    "configmap_auto": "configmapAuto",
    "secret_auto": "secretAuto",
    "search": "autoSearch",
    "match": "searchMatch",
    "ignore": "ignore",
    "pausePeriod": "pauseDeployment",
    "configmap_exclude": "configmapExclude",
    "secret_exclude": "secretExclude",
    "secretproviderclass": "secretproviderclass",
    "secretproviderclass_auto": "secretproviderclassAuto",
    "secretproviderclass_exclude": "secretproviderclassExclude",
}


def carry_mode(given: Given, chart: ChartValues) -> None:
    is_for_all = given.get("reloader.autoReloadAll", bool)
    chart.set("defaultMode", "true" if is_for_all else "annotated")
    if is_for_all:
        chart.note(
            "reloader.autoReloadAll",
            'became defaultMode "true", which leaves out the workloads that a controller owns, as '
            "Reloader does not; restamp doctor -A names them. It takes in Argo Rollouts, "
            "DeploymentConfigs, CloneSets and Knative Services, unless ignoredWorkloadTypes has "
            "them",
        )
    renamed = {}
    for theirs, ours in _ANNOTATION_NAMES.items():
        if name := given.get(key := f"reloader.custom_annotations.{theirs}", str):
            if not _ANNOTATION.fullmatch(name):
                raise UserError(f"{key} is not an annotation's key")
            renamed[ours] = name
    chart.set("annotationNames", renamed)
    if given.raw("reloader.webhookUrl"):
        chart.set("observe", True)
        chart.note(
            "reloader.webhookUrl",
            "it means that Reloader only notifies, so observe is true: restamp rolls nothing, and "
            "leaves WouldRoll Events in place of posts to that URL. restamp's --webhook-url is its "
            "own address, so do not put the URL there"
            + (
                ". Reloader's chart 2.2 drops webhookUrl unless custom_annotations is set too; if "
                "your Reloader does roll, set observe to false"
            )
            * (not renamed),
        )


def carry_kinds(given: Given, chart: ChartValues) -> None:
    def ignored(*kinds: str) -> list[str]:
        return [kind.lower() for kind in kinds if given.get(f"reloader.ignore{kind}", bool)]

    if len(sources := ignored("Secrets", "ConfigMaps")) > 1:
        raise UserError("reloader.ignoreSecrets and ignoreConfigMaps leave nothing; drop one")
    chart.set("resourcesToIgnore", sources)
    chart.set("ignoredWorkloadTypes", ignored("Jobs", "CronJobs"))
    chart.set("enableCSIIntegration", given.get("reloader.enableCSIIntegration", bool))
    if _selector(given, key := "reloader.resourceLabelSelector"):
        chart.set("resourceLabelSelector", given.get(key, str).strip())


def carry_namespaces(given: Given, chart: ChartValues, home: str | None) -> None:
    """Converts the choice of namespaces. `home` is the namespace that Reloader runs in."""
    is_global = given.get(key := "reloader.watchGlobally", bool) or given.raw(key) is None
    listed = _names(given, "reloader.namespaces")
    ignored = _names(given, "reloader.ignoreNamespaces")
    selector = _selector(given, "reloader.namespaceSelector")
    own = _names(given, "namespace") or _checked([home] if home else [], "--namespace")
    if is_global and listed:
        raise UserError("reloader.namespaces needs watchGlobally: false, or Reloader's chart fails")
    if is_global:
        if given.raw("namespace"):
            chart.note("namespace", "restamp runs in the namespace that you give to Helm with -n")
        chart.set("namespacesToIgnore", ignored)
        chart.set("namespaceSelector", as_label_selector(selector) if selector else None)
        # Reloader goes by this variable, whoever sets it.
        variables = given.texts("reloader.deployment.env.open")
        only = _checked(variables.get("KUBERNETES_NAMESPACE", "").split(), "KUBERNETES_NAMESPACE")
        chart.set("namespaces", only)
        if only:
            chart.note("KUBERNETES_NAMESPACE", "became namespaces")
    elif not own and not listed:
        raise UserError(
            "reloader.watchGlobally is false; say with -n which namespace Reloader is in"
        )
    else:
        chart.set("namespaces", sorted({*own, *listed}))
        if not own:
            chart.note("reloader.namespaces", "Reloader also watches its own; give that with -n")
        for name, value in {"ignoreNamespaces": ignored, "namespaceSelector": selector}.items():
            if value:
                chart.note(f"reloader.{name}", "left out; it has no effect without watchGlobally")
    covered = chart.values.get("namespaces", [] if "kube-system" in ignored else ["kube-system"])
    if "kube-system" in covered:
        chart.note(
            "defaultMode",
            "unlike Reloader, it leaves out kube-system; for workloads there, label that namespace "
            "restamp.dev/enabled=annotated",
        )


def _names(given: Given, key: str) -> list[str]:
    value = given.raw(key) or []
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) or type(item) is int for item in items):
        raise UserError(f"{key} must be a list of namespaces, or text with commas between them")
    return _checked([name.strip() for item in items for name in str(item).split(",")], key)


def _checked(names: list[str], key: str) -> list[str]:
    for place, name in enumerate(names, 1):
        if name and not _NAMESPACE.fullmatch(name):
            raise UserError(f"{key}: item {place} is not the name of a namespace")
    return list(dict.fromkeys(filter(None, names)))


def _selector(given: Given, key: str) -> Selector:
    if len(selector := given.get(key, str)) > _LONGEST_SELECTOR:
        raise UserError(f"{key} is over {_LONGEST_SELECTOR} characters")
    try:
        return parse_selector(selector)
    except ValueError:
        raise UserError(
            f"{key} is no label selector; write key=value, key, !key or key in (a,b)"
        ) from None
