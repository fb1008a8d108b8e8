"""Every container that reads a source, with its answer, its owner and what to do about it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from restamp.evidence.history import History
from restamp.evidence.rule import LISTED, Answer, Stamp, UnknownReason, Use, judge, stamp_of
from restamp.model.options import NamespaceOptions
from restamp.model.pod import Container, Pod
from restamp.model.references import Reference, keys_read
from restamp.model.source import SourceId, WatchedKeys, covers
from restamp.model.workload import Workload
from restamp.stamp.copies import decode_copies, origin_of
from restamp.stamp.record import Record
from restamp.stamp.stored import record_or_empty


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
    # The source's staged rollout has stopped at a failure.
    is_stopped: bool = False
    # The only keys that were asked about, if any.
    asked_keys: tuple[str, ...] = ()
    # A freeze holds that workload, so `restamp roll` would refuse.
    is_frozen: bool = False
    # restamp only observes that workload.
    is_observed: bool = False
    # Its stamp was made since the source was last written, so another would give it nothing.
    is_fresh: bool = False

    @property
    def is_worth_a_roll(self) -> bool:
        """Whether a new stamp would replace the container, and nothing else is about to."""
        is_present = self.workload is not None and self.pod.stamp == self.workload.stamp
        is_futile = self.answer.unknown_reason is UnknownReason.IMMUTABLE
        return is_present and not (is_futile or self.pod.is_terminating or self.is_fresh)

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


def uses_of_watched(
    pod: Pod,
    source: SourceId,
    references: Sequence[tuple[Container, Reference]],
    keys: WatchedKeys,
    stamp: Stamp | None,
    rereads_files: bool = False,
) -> list[list[Use]]:
    """By container, the ways in which a pod may read these keys of a source.

    If the pod does not name them all, its programs are taken to fetch them as they start.
    """
    uses = _uses(pod, references, keys, stamp, rereads_files)
    if not (references and covers(keys_read([r for _, r in references]), keys)):
        listed = Reference(source, LISTED, keys, True, any(r.required for _, r in references))
        for container in pod.containers:
            use = Use(pod, container, listed, keys, stamp=stamp)
            uses.setdefault(container.name, []).append(use)
    return list(uses.values())


def _uses(
    pod: Pod,
    references: Iterable[tuple[Container, Reference]],
    keys: WatchedKeys,
    stamp: Stamp | None,
    rereads_files: bool,
) -> dict[str, list[Use]]:
    uses: dict[str, list[Use]] = {}
    for container, reference in references:
        read = reference.keys if keys is None else _among(keys, reference.keys)
        if read != ():
            use = Use(pod, container, reference, read, rereads_files, stamp)
            uses.setdefault(container.name, []).append(use)
    return uses


def _among(keys: tuple[str, ...], read: WatchedKeys) -> tuple[str, ...]:
    return keys if read is None else tuple(key for key in read if covers(keys, (key,)))


def readers_in(
    pod: Pod,
    workload: Workload | None,
    namespace: NamespaceOptions,
    histories: Mapping[SourceId, History],
    keys: Mapping[SourceId, Collection[str]],
    now: float,
) -> Iterator[Reader]:
    """The pod's readers of the sources in `histories`. `keys` narrows some of those.

    A pod also reads the sources that its workload only names in a list.
    """
    rereads = workload is not None and workload.options_in(namespace).watch == "static"
    record = record_or_empty(workload) if workload else Record()
    named = uses_by_source(pod)
    for source in (s for s in dict.fromkeys((*named, *record.entries)) if s in histories):
        asked = tuple(sorted(keys.get(source, ())))
        stamp = stamp_of(workload, record, source) if workload else None
        if source in named:
            found = list(_uses(pod, named[source], asked or None, stamp, rereads).values())
        elif workload and any(r.source == source for r in workload.references):
            continue  # a pod of an earlier template, which did not read it
        else:
            scope = record.entries[source].scope
            watched = _among(asked, scope) if asked else scope
            found = uses_of_watched(pod, source, (), watched, stamp) if watched != () else []
        is_fresh = stamp is not None and stamp.version == histories[source].version
        for uses in found:
            answer = judge(uses, histories[source], now)
            yield Reader(
                pod,
                uses[0].container.name,
                source,
                answer,
                workload,
                asked_keys=asked,
                is_fresh=is_fresh,
            )


def is_among(reader: Reader, consumers: Collection[str]) -> bool:
    """`consumers` are `kind/name` in lower case, of pods, their owners or workloads."""
    pod, workload = reader.pod, reader.workload
    named = [("pod", pod.name), *([pod.owner] if pod.owner else [])]
    named += [(workload.id.kind.name, workload.id.name)] if workload else []
    return reader.consumer in consumers or any(
        f"{kind.lower()}/{name}" in consumers for kind, name in named
    )
