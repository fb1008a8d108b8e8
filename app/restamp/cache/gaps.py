"""Reads back the versions of a source that went by in an outage, until etcd's last compaction."""

from restamp.cache.sources import SourceCache, Version
from restamp.errors import SuppressStatus
from restamp.evidence.gaps import Gap, after_outage, with_gap
from restamp.evidence.history import MARGIN, History, State, StateKind
from restamp.kube.informer import Outage
from restamp.model.source import Source
from restamp.model.versions import is_older
from restamp.stamp.digest import Key

# Many sources are read back at once, and each holds a version while it waits for the next.
_MOST_READS, _MOST_KEYS = 64, 1000
# An absence has no version that leads to the one before. So an outage is searched for an earlier
# source at even steps: one for each second that it lasted, and at most this many.
_MOST_STEPS = 32


async def with_unread(
    sources: SourceCache,
    history: History,
    version: Version,
    found: Source | None,
    key: Key,
    now: float,
) -> History:
    """Adds what went by unread before a version. A late watch or read is an outage too."""
    managers = found.meta.managers if found else ()
    if history.live.kind is StateKind.GAP:
        return after_outage(history, history.live.earliest, managers)
    if version.outage and (found or not version.version):
        gap = Gap(version.earliest, version.since, last=found, first=found)
        await _read_back(sources, history, gap, version.outage)
        return with_gap(history, gap, key)
    if version.outage or (version.follows_unread and now > version.earliest + MARGIN):
        return after_outage(history, version.earliest, managers)
    unread = State(StateKind.GAP, version.earliest, version.earliest)
    return history.then(unread) if version.follows_unread else history


async def _read_back(sources: SourceCache, history: History, gap: Gap, outage: Outage) -> None:
    """Steps back to the history's last version, or else to the beginning of the outage."""
    # That may be the Lease's version, of another resource. It ends the search, and proves nothing.
    first, at = _number(outage.first), _number(outage.last)
    known = history.version or outage.first
    gap.is_unbroken = first <= at  # otherwise a restore of etcd has taken versions back
    step = 1 + (at - first) // max(1, min(int(gap.ended - gap.began), _MOST_STEPS))
    with SuppressStatus(410):
        for _ in range(_MOST_READS):
            found = gap.first
            if found and len(found.content) <= _MOST_KEYS and is_older(known, found.meta.version):
                at = int(found.meta.version) - 1
            elif found is None and 0 < first < at:
                at = max(first, at - step)
            else:
                return
            gap.step_back(await sources.as_of(history.source, str(at)))


def _number(version: str) -> int:
    return int(version) if version.isdecimal() else 0
