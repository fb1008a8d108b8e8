"""Reads back the versions of a source that went by in an outage, until etcd's last compaction."""

from restamp.cache.sources import SourceCache
from restamp.errors import SuppressStatus
from restamp.evidence.gaps import Gap
from restamp.evidence.history import History
from restamp.kube.informer import Outage
from restamp.model.versions import is_older

_MOST_READS = 64
# An absence has no version that leads to the one before. So an outage is searched for an earlier
# source at even steps: one for each second that it lasted, and at most this many.
_MOST_STEPS = 32


async def read_gap(sources: SourceCache, history: History, gap: Gap, outage: Outage) -> None:
    """Steps back to the history's last version, or else to the beginning of the outage."""
    # The Lease's version is of another resource, so it only ends the search, and proves nothing.
    first, at = _number(outage.first), _number(outage.last)
    step = 1 + (at - first) // max(1, min(int(gap.ended - gap.began), _MOST_STEPS))
    with SuppressStatus(410):
        for _ in range(_MOST_READS):
            if gap.first and is_older(history.version or outage.first, gap.first.meta.version):
                at = int(gap.first.meta.version) - 1
            elif gap.first is None and 0 < first < at:
                at = max(first, at - step)
            else:
                return
            gap.step_back(await sources.as_of(history.source, str(at)))


def _number(version: str) -> int:
    return int(version) if version.isdecimal() else 0
