"""Asks the Lease whether restamp runs, and whether its statuses are up to date."""

import asyncio
from collections.abc import Collection

from restamp.cli.common.reader import ClusterReader
from restamp.errors import SuppressStatus
from restamp.kube import lease
from restamp.kube.resources import LEASES
from restamp.model.objects import mapping, text

# The leader renews the Lease every 2 s, and gives it up after 10 s without success.
_ALIVE_FOR, _ASK_EVERY = 10.0, 0.2
# For its next renewal, and for it to catch up. That takes it longer with many --namespaces.
_RENEWS_WITHIN, _CATCHES_UP_WITHIN = 6.0, 15.0


async def is_alive(reader: ClusterReader, home: str) -> bool:
    """A Lease that looks old may only be by another clock, so then it must be seen to move."""
    if (renewal := await _renewal(reader, home)) is None:
        return False
    is_fresh = abs(reader.client.clock.now() - renewal[0]) < _ALIVE_FOR
    return is_fresh or await _catches_up(reader, home, ())


async def has_caught_up(reader: ClusterReader, home: str, namespaces: Collection[str]) -> bool:
    """Whether the leader has written all that happened in those before this command began."""
    if reader.is_caught_up(home, namespaces):
        return await is_alive(reader, home)
    return await _catches_up(reader, home, namespaces)


async def _catches_up(reader: ClusterReader, home: str, namespaces: Collection[str]) -> bool:
    """Clocks differ, so the present is reckoned back from the leader's next renewal."""
    clock, first, present = reader.client.clock, await _renewal(reader, home), None
    began = asked = clock.monotonic()
    while first and clock.monotonic() < began + (_CATCHES_UP_WITHIN if present else _RENEWS_WITHIN):
        await asyncio.sleep(_ASK_EVERY)
        last_asked, asked = asked, clock.monotonic()
        renewed, written = await _renewal(reader, home) or first
        if present is None and renewed != first[0]:
            present = renewed - (last_asked - began)
        if present is not None and written.until >= present and written.covers(namespaces):
            reader.caught_up[home] = written
            return True
    return False


async def _renewal(reader: ClusterReader, home: str) -> tuple[float, lease.Written] | None:
    with SuppressStatus(403):
        obj = await reader.client.get(LEASES.path(home, lease.NAME)) or {}
        is_held = bool(text(mapping(obj, "spec"), "holderIdentity"))
        return lease.renewal_of(obj)[0] * is_held, lease.written_of(obj)
    reader.note(f"you may not get the Lease {home}/{lease.NAME}, which says whether restamp runs")
    return None
