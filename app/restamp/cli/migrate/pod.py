"""Converts the values for Reloader's pod. Secret values are replaced by references, not copied."""

import re

from restamp.cli.migrate.values import ChartValues, Given, as_texts
from restamp.errors import UserError
from restamp.model.objects import Json
from restamp.model.text import bare_or_quoted, listing

_POD = "reloader.deployment."
_LOG_LEVELS = {level: level for level in ("debug", "info", "warning", "error")}
_LOG_LEVELS |= {"trace": "debug", "warn": "warning", "fatal": "error", "panic": "error"}
_NAMES_RELOADER = re.compile(r"provider|group|version|app|release|app\.kubernetes\.io/.*")
_INTERVAL = re.compile(r"([0-9]+(ms|s|m|h))+")
_REPLICAS = 2


def carry_logging(given: Given, chart: ChartValues) -> None:
    if level := given.get("reloader.logLevel", str).lower():
        if level not in _LOG_LEVELS:
            raise UserError(f"reloader.logLevel is not one of {', '.join(_LOG_LEVELS)}")
        chart.set("logLevel", _LOG_LEVELS[level])
        if level not in (_LOG_LEVELS[level], "warn"):
            chart.note("reloader.logLevel", f"became {_LOG_LEVELS[level]}, the nearest level")
    if form := given.get("reloader.logFormat", str):
        chart.set("logFormat", "json" if form == "json" else "text")


def carry_image(given: Given, chart: ChartValues) -> None:
    policy = given.get("image.pullPolicy", str)
    if policy not in ("", "Always", "IfNotPresent", "Never"):
        raise UserError("image.pullPolicy is not Always, IfNotPresent or Never")
    chart.set("image.pullPolicy", policy)
    key = "global.imagePullSecrets"
    names = [item.get("name") if isinstance(item, dict) else item for item in given.get(key, list)]
    if not all(isinstance(name, str) for name in names):
        raise UserError(f"each item of {key} must be the name of a Secret")
    chart.set("imagePullSecrets", [{"name": name} for name in names])
    if names:
        chart.note(key, "carried over; those Secrets must be in restamp's namespace")


def carry_placement(given: Given, chart: ChartValues) -> None:
    replicas = given.get(_POD + "replicas", int)
    if given.get("reloader.enableHA", bool) and replicas > _REPLICAS:
        chart.set("replicas", replicas)
    elif given.raw(_POD + "replicas") not in (None, _REPLICAS):
        chart.note(
            _POD + "replicas", f"restamp runs {_REPLICAS}, since writes wait for its webhook"
        )
    chart.set("nodeSelector", given.texts(_POD + "nodeSelector"))
    chart.set("tolerations", given.objects(_POD + "tolerations"))
    chart.set("priorityClassName", given.get(_POD + "priorityClassName", str))
    chart.set("affinity", affinity := given.get(_POD + "affinity", dict))
    if affinity.get("podAntiAffinity"):
        chart.note(
            _POD + "affinity",
            "carried over; if it selects Reloader's pods, use app.kubernetes.io/name: restamp",
        )
    key = _POD + "topologySpreadConstraints"
    spreads = given.objects(key, "topologyKey", "maxSkew", "whenUnsatisfiable")
    # The chart fills in the selector of its own pods.
    ours = [{k: v for k, v in spread.items() if k != "labelSelector"} for spread in spreads]
    chart.set("topologySpreadConstraints", ours)


def carry_access(given: Given, chart: ChartValues) -> None:
    chart.set("podSecurityContext", given.get(_POD + "securityContext", dict))
    chart.set("containerSecurityContext", given.get(_POD + "containerSecurityContext", dict))
    chart.set("extraVolumes", volumes := given.objects(_POD + "volumes", "name"))
    chart.set("extraVolumeMounts", given.objects(_POD + "volumeMounts", "name", "mountPath"))
    if volumes:
        chart.note(_POD + "volumes", "carried over; what they name must be in restamp's namespace")
    key = "reloader.serviceAccount.annotations"
    chart.set("serviceAccount.annotations", annotations := _metadata(given, chart, key))
    if annotations:
        chart.note(key, "carried over; a cloud role that they name must trust restamp's account")
    chart.set("networkPolicy.metricsFrom", given.objects("reloader.netpol.from"))


def carry_metadata(given: Given, chart: ChartValues) -> None:
    chart.set("podAnnotations", _metadata(given, chart, _POD + "pod.annotations"))
    labels = _metadata(given, chart, _POD + "labels")
    chart.set("extraLabels", {k: v for k, v in labels.items() if not _NAMES_RELOADER.fullmatch(k)})
    if theirs := listing(map(bare_or_quoted, filter(_NAMES_RELOADER.fullmatch, labels))):
        chart.note(_POD + "labels", f"left out {theirs}, which would describe Reloader")


def carry_monitor(given: Given, chart: ChartValues) -> None:
    # The later one wins, and Reloader's chart has deprecated its ServiceMonitor.
    for key in ("reloader.serviceMonitor", "reloader.podMonitor"):
        interval = given.get(f"{key}.interval", str)
        labels = _metadata(given, chart, f"{key}.labels")
        if not given.get(f"{key}.enabled", bool):
            if interval or labels:
                chart.note(key, "its interval and labels are left out, since it is not enabled")
            continue
        if interval and not _INTERVAL.fullmatch(interval):
            raise UserError(f"{key}.interval must be in ms, s, m or h, such as 30s")
        chart.set("serviceMonitor.enabled", True)
        chart.set("serviceMonitor.interval", interval)
        chart.set("serviceMonitor.labels", labels)
        chart.note(key, "became restamp's ServiceMonitor; its metrics are named restamp_*")


def _metadata(given: Given, chart: ChartValues, key: str) -> Json:
    found = given.texts(key)
    templates = [name for name, value in found.items() if "{{" in name + value]
    if templates:
        named = listing(map(bare_or_quoted, templates))
        chart.note(key, f"left out {named}, since restamp's chart renders no template in a value")
    return {name: found[name] for name in sorted(found.keys() - set(templates))}


_ENV = "reloader.deployment.env."
_SECRET = "restamp-env"
_READ = re.compile(
    "ALERT_(ON_RELOAD|SINK|ADDITIONAL_INFO|WEBHOOK_(URL|PROXY))|(?i:(HTTPS?|NO)_PROXY)"
    "|SSL_CERT_(FILE|DIR)"
)


def carry_variables(given: Given, chart: ChartValues) -> None:
    def read(section: str, found: dict[str, str]) -> dict[str, str]:
        unread = [name for name, value in found.items() if value and not _READ.fullmatch(name)]
        if unread:
            named = ", ".join(map(bare_or_quoted, unread))
            chart.note(_ENV + section, f"left out {named}, which restamp does not read")
        return {name: value for name, value in found.items() if value and _READ.fullmatch(name)}

    # In the order of Reloader's chart, where the later of two with one name wins.
    variables: dict[str, Json] = {}
    for name, value in read("open", given.texts(_ENV + "open")).items():
        is_secret = name == "ALERT_WEBHOOK_URL" or ("PROXY" in name.upper() and "@" in value)
        variables[name] = _from_secret(_SECRET, name) if is_secret else {"value": value}
    for name in read("secret", given.texts(_ENV + "secret")):
        variables[name] = _from_secret(_SECRET, name)
    for secret, keys in given.get(_ENV + "existing", dict).items():
        section = f"existing.{bare_or_quoted(secret)}"
        if found := read(section, as_texts(keys, _ENV + section)):
            variables |= {name: _from_secret(secret, key) for name, key in found.items()}
            chart.note(_ENV + section, "carried over; that Secret must be in restamp's namespace")
    for name, path in read("field", given.texts(_ENV + "field")).items():
        variables[name] = {"valueFrom": {"fieldRef": {"fieldPath": path}}}

    chart.set("extraEnv", [{"name": name} | source for name, source in variables.items()])
    if moved := [name for name, v in variables.items() if v == _from_secret(_SECRET, name)]:
        chart.note(
            _ENV.rstrip("."),
            f"secret values are not copied; before you install, make the Secret {_SECRET} in "
            f"restamp's namespace, with the keys {listing(moved, len(moved))}",
        )


def _from_secret(name: str, key: str) -> Json:
    return {"valueFrom": {"secretKeyRef": {"name": name, "key": key}}}
