"""A pod as the cache holds it, in half the memory: a large cluster has tens of thousands."""

import marshal
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from restamp.model.pod import Container, Pod, Restart
from restamp.model.workload import Workload

# The fields that tell one template's pods apart, and that are plain values.
_OWN = (
    *("uid", "version", "node", "created", "started"),
    *("ready_since", "refreshed", "is_terminating", "has_ended"),
)
_BLANK = dict.fromkeys((*_OWN, "name", "restarts"))


def sharing_references(pod: Pod, workloads: Iterable[Workload]) -> Pod:
    """An equal pod, which holds no second copy of a reference that these workloads hold."""
    held = {reference: reference for each in workloads for reference in each.references}
    containers = (
        c._replace(references=tuple(held.get(r, r) for r in c.references)) for c in pod.containers
    )
    return pod._replace(containers=tuple(containers))


@dataclass(frozen=True, slots=True)
class PackedPod:
    # What it has in common with the other pods of its template. They share this object.
    common: Pod
    own: bytes

    @classmethod
    def of(cls, pod: Pod, sibling: "PackedPod | None") -> "PackedPod":
        idle = tuple(Container(c.name, None, False, c.references) for c in pod.containers)
        common = pod._replace(**_BLANK, containers=idle)  # type: ignore[arg-type]
        own: Any = (
            tuple(getattr(pod, field) for field in _OWN),
            tuple((c.started, c.is_running, c.previous_end) for c in pod.containers),
            tuple(map(tuple, pod.restarts)),
        )
        shared = sibling.common if sibling and sibling.common == common else common
        # A copy, since marshal shrinks a larger buffer in place, which would fragment the heap.
        return cls(shared, bytes(bytearray(marshal.dumps(own))))

    def unpack(self, name: str) -> Pod:
        values, runs, restarts = marshal.loads(self.own)
        containers = tuple(
            Container(idle.name, started, is_running, idle.references, ended)
            for idle, (started, is_running, ended) in zip(self.common.containers, runs, strict=True)
        )
        return self.common._replace(
            **dict(zip(_OWN, values, strict=True)),
            name=name,
            containers=containers,
            restarts=tuple(map(Restart._make, restarts)),
        )
