"""Which pods are older than their config, as far as the sources' metadata can tell."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from restamp.evidence.history import History
from restamp.evidence.readers import readers_in, uses_by_source
from restamp.evidence.rule import Has, UnknownReason
from restamp.model.objects import Json, entries, mapping, text
from restamp.model.options import WorkloadOptions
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
    # False only for an optional source that does not exist, which is a state that can last.
    needs_action: bool


class KnownSources(NamedTuple):
    histories: Mapping[SourceId, History]
    # The kinds that could not be listed.
    refused: Collection[str] = ()

    def history(self, source: SourceId) -> History:
        if source.kind in self.refused:
            return History(source, f"you may not list {source.kind}s")
        return self.histories.get(source) or History(source, f"the {source.kind} does not exist")


def without_api_access(pod: Json) -> Json:
    """Drops the volume with the token and cluster CA that every pod gets, which is not config."""
    spec = mapping(pod, "spec")
    volumes = [v for v in entries(spec, "volumes") if not text(v, "name").startswith(_API_ACCESS)]
    return pod | {"spec": spec | {"volumes": volumes}}


def findings_in(
    pod: Pod, workload: Workload | None, defaults: WorkloadOptions, known: KnownSources, now: float
) -> Iterator[Finding]:
    uses = uses_by_source(pod)
    histories = {source: known.history(source) for source in uses}
    for reader in readers_in(pod, workload, defaults, histories, {}, now):
        source, (has, evidence, reason, is_older) = reader.source, reader.answer
        if not is_older and reason not in (UnknownReason.UNREAD, UnknownReason.UNDATED):
            continue
        if reason is UnknownReason.UNREAD and not histories[source].unknown_because:
            command = f"restamp status {source.kind.lower()}/{source.name}"
            evidence = f"it uses a snapshot's copy, which takes values to compare; run {command}"
        is_absent = source not in known.histories and source.kind not in known.refused
        needs_action = not is_absent or any(r.required for _, r in uses[source])
        where = (pod.namespace, reader.consumer, source, pod.name, reader.container)
        yield Finding(*where, is_older, has, evidence, needs_action)
