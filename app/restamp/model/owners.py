"""Which workload a pod belongs to: by its owner reference and revision label, never by selector."""

from collections.abc import Callable, Iterable, Sequence

from restamp.model.pod import EXTRA_KIND, Pod
from restamp.model.workload import Workload

_NO_WORKLOADS = ("ReplicaSet", "Job")


def owner_names(pod: Pod) -> list[str]:
    """The names that a workload which controls the pod can have, the outermost first."""
    if pod.owner is None:
        # An orphan. A StatefulSet or DaemonSet names its pods after itself.
        return [pod.name.rpartition("-")[0]] if pod.revision else []
    named = (*pod.made_for, pod.owner)
    return list(dict.fromkeys(name for kind, name in named if kind not in _NO_WORKLOADS))


def controls(workload: Workload, pod: Pod) -> bool:
    """Whether it made the pod, itself or through a ReplicaSet or the like, in its namespace."""
    kind, _, name = workload.id
    if pod.controller and pod.owner == (workload.kind_name, name):
        # Two API groups can have a kind of one name, as Kruise and Kubernetes have StatefulSet.
        return pod.controller.uid in ("", workload.uid)
    return (EXTRA_KIND if kind.is_extra else kind.name, name) in pod.made_for


def workloads_of(pod: Pod, named: Callable[[str], Iterable[Workload]]) -> list[Workload]:
    """The workloads that the pod belongs to. The first is the one whose template it runs.

    `named` gives the workloads of one name in the pod's namespace.
    """
    found = [each for name in owner_names(pod) for each in named(name) if controls(each, pod)]
    refs = filter(None, (each.template_holder for each in found))
    holders = [each for ref in refs for each in named(ref.name) if each.id == ref]
    parents = [
        parent
        for each in found
        for parent in (named(each.controller.name) if each.controller else ())
        if hands_down(parent, each)
    ]
    return holders + found + parents


def of_latest_revision(pods: Sequence[Pod], since: float) -> list[Pod]:
    """The pods of the revision that began last, if that began at `since` or later.

    A new image keeps the stamp, and no status names a Deployment's revision. So revisions are
    told apart by their first pods.
    """
    first = {pod.revision: pod.created for pod in sorted(pods, key=lambda pod: -pod.created)}
    latest = max((since, *first.values()))
    return [pod for pod in pods if first[pod.revision] == latest]


def hands_down(parent: Workload, child: Workload) -> bool:
    """Whether `parent` is of an extra kind, and runs its pods through the workload `child`."""
    return bool(parent.id.kind.is_extra and child.controller and child.controller.uid == parent.uid)


class Owners:
    """Finds a pod's workload among some that have been listed."""

    def __init__(self, workloads: Iterable[Workload]) -> None:
        self._named: dict[tuple[str, str], list[Workload]] = {}
        for workload in workloads:
            self._named.setdefault(workload.id[1:], []).append(workload)

    def of(self, pod: Pod) -> Workload | None:
        found = workloads_of(pod, lambda name: self._named.get((pod.namespace, name), ()))
        return found[0] if found else None
