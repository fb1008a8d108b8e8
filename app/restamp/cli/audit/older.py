"""Which pods are older than their config, as far as the sources' metadata can tell."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from restamp.evidence.history import History
from restamp.evidence.readers import readers_in, uses_by_source
from restamp.evidence.rule import Has, UnknownReason
from restamp.model.objects import Json, entries, mapping, text
from restamp.model.options import NamespaceOptions
from restamp.model.pod import Pod
from restamp.model.source import SourceId
from restamp.model.workload import Workload

_API_ACCESS = "kube-api-access-"


class Finding(NamedTuple):
    """A container that is older than a source, or for which the audit cannot tell."""

    namespace: str
    consumer: str
    source: SourceId
    pod: str
    container: str
    is_older: bool
    has: Has
    evidence: str
    # The container is not in its workload's template, and whether it reads the source only once.
    is_injected: bool = False
    is_static: bool = False


class KnownSources(NamedTuple):
    histories: Mapping[SourceId, History]
    # The kinds that could not be listed.
    refused: Collection[str] = ()
    # Those that have keys, and whose managedFields do not say when they were written.
    undated: Collection[SourceId] = ()

    def history(self, source: SourceId) -> History:
        if source.kind in self.refused:
            return History(source, unknown_because=f"you may not list {source.kind}s")
        absent = History(source, unknown_because=f"the {source.kind} does not exist")
        return self.histories.get(source) or absent


def without_api_access(pod: Json) -> Json:
    """Drops the volume with the token and cluster CA that every pod gets, which is not config."""
    spec = mapping(pod, "spec")
    volumes = [v for v in entries(spec, "volumes") if not text(v, "name").startswith(_API_ACCESS)]
    return pod | {"spec": spec | {"volumes": volumes}}


def findings_in(
    pod: Pod,
    workload: Workload | None,
    namespace: NamespaceOptions,
    known: KnownSources,
    now: float,
) -> Iterator[Finding]:
    uses = uses_by_source(pod)
    histories = {source: known.history(source) for source in uses}
    for reader in readers_in(pod, workload, namespace, histories, {}, now):
        source, (has, evidence, reason, is_older, *_) = reader.source, reader.answer
        is_absent = source not in known.histories and source.kind not in known.refused
        if is_absent and not any(reference.required for _, reference in uses[source]):
            continue
        if reason is UnknownReason.NO_HISTORY and not is_older and source in known.undated:
            evidence = "nothing says when its keys last changed"
        elif not is_older and reason is not UnknownReason.UNREAD:
            continue
        if reason is UnknownReason.UNREAD and not histories[source].unknown_because:
            command = f"restamp status {source.kind.lower()}/{source.name}"
            evidence = f"it uses a snapshot's copy, which takes values to compare; run {command}"
        where = (pod.namespace, reader.consumer, source, pod.name, reader.container)
        is_injected = workload is not None and reader.container not in workload.containers
        is_static = all(r.static for c, r in uses[source] if c.name == reader.container)
        yield Finding(*where, is_older, has, evidence, is_injected, is_static)
