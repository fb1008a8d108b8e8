"""Every container that reads a source, with its answer, its owner and what to do about it."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from restamp.evidence.history import History
from restamp.evidence.rule import Answer, Use, judge
from restamp.model.options import WorkloadOptions
from restamp.model.pod import Container, Pod
from restamp.model.references import Reference
from restamp.model.source import SourceId, covers
from restamp.model.workload import Workload
from restamp.stamp.copies import decode_copies, origin_of


class Reader(NamedTuple):
    pod: Pod
    container: str
    # What it reads. That may be the output of a ConfigTemplate whose input was asked about.
    source: SourceId
    answer: Answer
    # None if no workload of a known kind owns it.
    workload: Workload | None
    # That workload waits for its stage or its order.
    awaits_turn: bool = False
    # The only keys that were asked about, if any.
    asked_keys: tuple[str, ...] = ()
    # A freeze holds that workload, so `restamp roll` would refuse.
    is_frozen: bool = False

    @property
    def consumer(self) -> str:
        """`KIND/NAME` of what a person would restart."""
        if self.workload:
            return self.workload.kubectl_name
        kind, name = self.pod.owner or ("pod", self.pod.name)
        return f"{kind.lower()}/{name}"


def uses_by_source(pod: Pod) -> dict[SourceId, list[tuple[Container, Reference]]]:
    """The pod's references by source. A reference to a copy counts for its source."""
    listed = decode_copies(pod.copies, pod.namespace) if pod.copies else {}
    found: dict[SourceId, list[tuple[Container, Reference]]] = {}
    for container in pod.containers:
        for reference in container.references:
            found.setdefault(origin_of(reference.source, listed), []).append((container, reference))
    return found


def earlier_nodes(pods: Iterable[Pod], source: SourceId, created: float) -> set[str]:
    """Where a container ran on a source of this name before this one was created."""
    return {
        pod.node
        for pod in pods
        for container in pod.containers
        if pod.node and container.started is not None and container.started + 1 < created
        if any(r.source == source and r.required for r in container.references)
    }


def readers_in(
    pod: Pod,
    workload: Workload | None,
    defaults: WorkloadOptions,
    histories: Mapping[SourceId, History],
    keys: Mapping[SourceId, Collection[str]],
    now: float,
) -> Iterator[Reader]:
    """The pod's readers of the sources in `histories`. `keys` narrows some of those."""
    rereads = workload is not None and workload.options.over(defaults).watch == "static"
    for source, references in uses_by_source(pod).items():
        if source not in histories:
            continue
        uses: dict[str, list[Use]] = {}
        asked = tuple(sorted(keys.get(source, ())))
        for container, reference in references:
            read = reference.keys
            if asked:
                read = tuple(key for key in asked if covers(read, (key,)))
            if read != ():
                uses.setdefault(container.name, []).append(
                    Use(pod, container, reference, read, rereads)
                )
        for name, found in uses.items():
            answer = judge(found, histories[source], now)
            yield Reader(pod, name, source, answer, workload, asked_keys=asked)


def is_among(reader: Reader, consumers: Collection[str]) -> bool:
    """`consumers` are `kind/name` in lower case, of pods, their owners or workloads."""
    pod, workload = reader.pod, reader.workload
    named = [("pod", pod.name), *([pod.owner] if pod.owner else [])]
    named += [(workload.id.kind.name, workload.id.name)] if workload else []
    return reader.consumer in consumers or any(
        f"{kind.lower()}/{name}" in consumers for kind, name in named
    )
