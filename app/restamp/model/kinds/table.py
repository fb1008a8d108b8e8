"""The kinds table: the built-in kinds, and the entries of --extra-kinds."""

import re
from collections.abc import Iterable

from restamp.model import names
from restamp.model.kind import WorkloadKind
from restamp.model.kinds import (
    argo_rollout,
    clone_set,
    cron_job,
    daemon_set,
    deployment,
    deployment_config,
    knative_service,
    stateful_set,
)
from restamp.model.objects import Json, annotations, controller_of, mapping, text

# In the order of the chart's rules and the commands' output.
BUILT_IN_KINDS: list[WorkloadKind] = [
    deployment.KIND,
    stateful_set.KIND,
    daemon_set.KIND,
    cron_job.KIND,
    argo_rollout.KIND,
    deployment_config.KIND,
    knative_service.KIND,
    clone_set.KIND,
]
CORE_KINDS = [kind for kind in BUILT_IN_KINDS if kind.is_always_served]
# For messages: "Deployment, StatefulSet or DaemonSet".
*_OTHERS, _LAST = (kind.name for kind in BUILT_IN_KINDS if kind.revisions)
KINDS_WITH_REVISIONS = f"{', '.join(_OTHERS)} or {_LAST}"
# A Job is never stamped. The webhook sees it only to warn that it will not be recreated.
JOB = WorkloadKind("Job", "batch", "v1", "jobs")
# An operator's pod with the evict label gets a record at creation, and is its own template.
POD = WorkloadKind("Pod", "", "v1", "pods", ())
# Kinds that make pods from a template. For their pods, the evict setting belongs on the template or
# the workload.
TEMPLATE_OWNERS = {("apps", "ReplicaSet"), ("", "ReplicationController")} | {
    (kind.group, kind.name) for kind in (*BUILT_IN_KINDS, JOB)
}

_ENTRY = re.compile(r"([a-z0-9.-]*)/(v[a-z0-9]+)/([a-z0-9-]+)(?::\.?([\w-]+(?:\.[\w-]+)*))?")
_NEVER = {("apps", "replicasets"), ("batch", "jobs"), ("", "pods")}


def parse_kind(entry: str) -> WorkloadKind:
    """Parses `group/version/resource[:path.to.template]`. A built-in kind keeps its other rules."""
    match = _ENTRY.fullmatch(entry)
    if match is None:
        raise ValueError(f"{entry!r} is not group/version/resource:path.to.template")
    group, version, resource, path = match.groups()
    if (group, resource) in _NEVER:
        raise ValueError(f"{resource} cannot be stamped; their owners are")
    known = (kind for kind in BUILT_IN_KINDS if (kind.group, kind.resource) == (group, resource))
    kind = next(known, WorkloadKind(resource, group, version, resource))
    template_path = tuple(path.split(".")) if path else kind.template_path
    return kind._replace(version=version, template_path=template_path)


def with_extra_kinds(entries: Iterable[str]) -> list[WorkloadKind]:
    """The built-in and extra kinds. An entry can replace a built-in kind to change its version."""
    every = (*BUILT_IN_KINDS, *map(parse_kind, entries))
    return list({(kind.group, kind.resource): kind for kind in every}.values())


def is_operators_pod(pod: Json) -> bool:
    """Whether the pod has the evict label, and comes from no template that restamp can stamp."""
    owner = controller_of(pod)
    is_templated = owner and (owner.api_version.rpartition("/")[0], owner.kind) in TEMPLATE_OWNERS
    asks = text(mapping(pod, "metadata", "labels"), names.STRATEGY) == names.EVICT
    return asks and not is_templated and names.STAMP not in annotations(pod)
