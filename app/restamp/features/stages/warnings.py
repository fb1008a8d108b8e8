"""Says which workloads a source's stages cannot delay."""

from collections.abc import Mapping

from restamp.model.source import Source, SourceId
from restamp.model.text import bare_or_quoted, listing
from restamp.model.workload import Workload


def past_the_stages(workload: Workload, watched: Mapping[SourceId, Source | None]) -> list[str]:
    staged = [s for s, found in watched.items() if found and found.meta.options.stages]
    if not (workload.checksum and staged):
        return []
    which = listing(source.seen_from(workload.id.namespace) for source in sorted(staged))
    return [
        f"stages cannot delay a release that moves its {bare_or_quoted(workload.checksum)}: it "
        f"then takes {which} at once, and its failure stops the other users"
    ]
