"""What the MutatingWebhookConfiguration should say. The chart renders the same."""

from collections.abc import Iterable, Sequence

from restamp.model import names
from restamp.model.installation import InstallSettings
from restamp.model.kind import Kind, WorkloadKind
from restamp.model.kinds.table import JOB, POD
from restamp.model.labels import Requirement, as_label_selector
from restamp.model.objects import Json
from restamp.model.options import Mode

# Above this many bytes of annotations, any change to them calls the webhook. It is just below 252
# KiB, where the webhook drops the record to leave room.
_NEARLY_FULL = 250_000
# With more annotations or labels than this, the loops might pass the API server's budget for CEL.
_MANY = 200
_OUR_KEYS = r"(?i)^restamp[./]|reloader[.]stakater[.]|^wave[.]pusher[.]com/"

CONDITION = f"""\
oldObject == null
|| request.options.?fieldManager.orValue('').startsWith('restamp')
|| request.options.?fieldManager.orValue('') in {list(names.HELM_MANAGERS)} && !request.dryRun
|| object.?spec.?template != oldObject.?spec.?template
|| object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences
{{fields}}|| ['annotations', 'labels'].exists(field,
  [[object, oldObject].map(o, o.metadata[?field].orValue(dyn({{{{}}}})))].exists(pair,
    pair[0] != pair[1] && pair.exists(side, size(side) > {_MANY}
      || side.map(key, size(key) + size(bytes(side[key]))).sum() > {_NEARLY_FULL}
      || side.exists(key, pair[0][?key] != pair[1][?key]
        && (key in [{{keys}}] || key.matches('{_OUR_KEYS}'))))))"""
FIELD = """\
|| request.resource.group == '{group}' && request.resource.resource == '{resource}'
  && object{path} != oldObject{path}
"""
KEYS = (names.CHANGE_CAUSE, names.APP_LABEL)

TIMEOUT_SECONDS = 5
_NAME_LABEL = "kubernetes.io/metadata.name"
# Excludes restamp's own objects, so that restamp can be repaired while it is down.
_NOT_RESTAMP = Requirement(names.APP_LABEL, frozenset(["restamp"]), True)
_ASKS = (
    "[object.metadata, object.spec.template.metadata].exists(m, has(m.annotations) && "
    "m.annotations.exists(k, k.contains('reloader.stakater.com/') || k in {keys}))"
)


def matters(install: InstallSettings, kinds: Sequence[WorkloadKind]) -> str:
    """Builds the CEL condition for the writes that the webhook might change or warn of."""
    fields = (
        FIELD.format(group=kind.group, resource=kind.resource, path=selector(path))
        for kind in kinds
        for path in (*kind.read_paths, kind.template_path)
        if path != Kind._field_defaults["template_path"]
    )
    return CONDITION.format(fields="".join(fields), keys=listed([*KEYS, *renamed(install)]))


def renamed(install: InstallSettings) -> list[str]:
    """The names that Reloader's annotations have been given, outside its own domain."""
    keys = install.reloader_names.values()
    return sorted({key for key in keys if "reloader.stakater.com/" not in key})


def listed(keys: Iterable[str]) -> str:
    return ", ".join(f"'{key}'" for key in keys)


def selector(path: Sequence[str]) -> str:
    return "".join(f"[?'{name}']" for name in path)


def webhooks(
    install: InstallSettings,
    kinds: Sequence[WorkloadKind],
    client_config: Json,
    jobs: bool,
    snapshots: bool,
) -> list[Json]:
    """Builds the configuration's `webhooks`.

    A selector cannot say "or", so labelled and unlabelled namespaces get separate entries.
    """
    # Also for the label `false`: stamps must survive there until the template next changes.
    audiences = {"": [Requirement(names.NAMESPACE_LABEL, None)]}
    if install.default_mode is not Mode.NONE:
        audiences["unlabelled-"] = [
            Requirement(names.NAMESPACE_LABEL, None, negated=True),
            Requirement(_NAME_LABEL, frozenset(["kube-system"]), negated=True),
        ]
    entries = []
    for prefix, requirements in audiences.items():
        common = {
            "admissionReviewVersions": ["v1"],
            "clientConfig": client_config,
            "failurePolicy": "Ignore",
            "matchPolicy": "Equivalent",
            "reinvocationPolicy": "IfNeeded",
            "sideEffects": "NoneOnDryRun",
            "timeoutSeconds": TIMEOUT_SECONDS,
            "namespaceSelector": as_label_selector([*requirements, *_narrowing(install)]),
            "objectSelector": as_label_selector([_NOT_RESTAMP]),
        }
        rules = [_rule(kind, ["CREATE", "UPDATE"]) for kind in kinds]
        conditions = [{"name": "matters", "expression": matters(install, kinds)}]
        entry: Json = {"name": f"{prefix}workloads.restamp.dev", "rules": rules}
        entries.append(entry | common | {"matchConditions": conditions})
        if jobs:
            entries.append({"name": f"{prefix}jobs.restamp.dev"} | _jobs_that_ask(install) | common)
        if snapshots:
            entries.append({"name": f"{prefix}pods.restamp.dev"} | _MARKED_PODS | common)
        if install.evict_pods:
            asks = Requirement(names.STRATEGY, frozenset([names.EVICT]))
            entry = {"name": f"{prefix}evicted-pods.restamp.dev", "rules": [_rule(POD, ["CREATE"])]}
            entries.append(
                entry | common | {"objectSelector": as_label_selector([_NOT_RESTAMP, asks])}
            )
    return entries


def _jobs_that_ask(install: InstallSettings) -> Json:
    expression = _ASKS.format(keys=[names.NAMESPACE_LABEL, *renamed(install)])
    return {
        "rules": [_rule(JOB, ["CREATE"])],
        "matchConditions": [{"name": "asks", "expression": expression}],
    }


def _narrowing(install: InstallSettings) -> Iterable[Requirement]:
    if install.namespaces:
        yield Requirement(_NAME_LABEL, frozenset(install.namespaces))
    if install.ignored_namespaces:
        yield Requirement(_NAME_LABEL, frozenset(install.ignored_namespaces), negated=True)
    yield from install.namespace_selector


def _rule(kind: Kind, operations: list[str]) -> Json:
    return {
        "apiGroups": [kind.group],
        "apiVersions": [kind.version],
        "resources": [kind.resource],
        "operations": operations,
        "scope": "Namespaced",
    }


_MARKED_PODS = {
    "rules": [_rule(POD, ["CREATE"])],
    "matchConditions": [
        {
            "name": "marked",
            "expression": "has(object.metadata.annotations) && "
            f"'{names.COPIES}' in object.metadata.annotations",
        }
    ],
}
