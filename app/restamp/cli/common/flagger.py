"""Flagger serves from `NAME-primary`, a copy of its target that reads copies of the sources.

restamp stamps the target, which mostly has no pods. The primary gets that stamp and the sources'
content only when Flagger promotes the canary.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from restamp.cli.common.reader import ClusterReader
from restamp.cli.common.targets import Target
from restamp.kube.resources import Resource
from restamp.model.kind import Phase
from restamp.model.source import SourceId
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.copies import decode_copies, origin_of

_CANARIES = Resource("flagger.app", "v1beta1", "canaries")
_SUFFIX = "-primary"


def is_primary(workload: Workload) -> bool:
    owner = workload.controller
    return bool(workload.copied_from and owner and owner.kind == "Canary")


async def find_primaries(
    reader: ClusterReader, targets: Sequence[Target], found: Sequence[Workload]
) -> dict[WorkloadId, Workload]:
    """The primaries by their targets. `found` lacks them if a name or a selector has chosen it."""
    is_partial = reader.selector or any(target.name for target in targets)
    if found and is_partial and await reader.discovery.serves(_CANARIES):
        kinds = [Target(kind) for kind in {workload.id.kind for workload in found}]
        found = [workload for workload, _ in await replace(reader, selector="").find(kinds)]
    return {w.id._replace(name=w.id.name.removesuffix(_SUFFIX)): w for w in found if is_primary(w)}


def is_promoted(target: Workload, primary: Workload) -> bool:
    return primary.stamp == target.stamp and primary.progress.phase in (Phase.DONE, Phase.EMPTY)


def primary_copies(workloads: Iterable[Workload]) -> dict[SourceId, SourceId]:
    """Each of Flagger's copies that a primary reads, with the source that it is a copy of."""
    return {
        source: origin_of(source._replace(name=source.name.removesuffix(_SUFFIX)), snapshot)
        for primary in filter(is_primary, workloads)
        for snapshot in [decode_copies(primary.copies, primary.id.namespace)]
        for source in (reference.source for reference in primary.references)
        if source.name.endswith(_SUFFIX)
    }
